import { createMarkdownParser } from "../../src/model/markdown.ts";

const parser = createMarkdownParser();

/** Each paragraph, heading or cell as the console shows it: its tag, and its text without markup. */
export function shown(markdown: string): [tag: string, text: string][] {
  const tokens = parser.parse(markdown, {});
  return tokens.flatMap(({ children }, at) => {
    const texts = children?.map(({ tag, content }) => (tag === "br" ? "\n" : content));
    return texts ? [[tokens[at - 1].tag, texts.join("")]] : [];
  });
}
