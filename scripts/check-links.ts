// Fails if a link between the project's pages, or a mention of a page in the code, leads nowhere.
import { existsSync, globSync, readFileSync } from "node:fs";
import path from "node:path";
import MarkdownIt from "markdown-it";

const markdown = new MarkdownIt();
const parse = (file: string) => markdown.parse(readFileSync(file, "utf8"), {});

/** The anchors that GitHub gives a page's headings. */
function anchorsOf(file: string): string[] {
  const tokens = parse(file);
  const headings = tokens.filter((_, index) => tokens[index - 1]?.type === "heading_open");
  return headings.map(({ content }) =>
    content
      .toLowerCase()
      .replace(/[^\p{L}\d _-]/gu, "")
      .replaceAll(" ", "-"),
  );
}

function check(source: string, file: string, anchor?: string): void {
  if (existsSync(file) && (!anchor || anchorsOf(file).includes(anchor))) return;
  console.error(`${source} points to ${file}${anchor ? `#${anchor}` : ""}, which does not exist.`);
  process.exitCode = 1;
}

for (const page of globSync(["README.md", "docs/*.md", "template/*.md"])) {
  for (const token of parse(page).flatMap(({ children }) => children ?? [])) {
    const link = String(token.attrGet("href") ?? token.attrGet("src") ?? "");
    if (!link || URL.canParse(link)) continue;
    const [target, anchor] = link.split("#");
    check(page, target ? path.join(path.dirname(page), target) : page, anchor);
  }
}

const CODE = "{src,scripts,bench,examples,deploy,template}/**/*.{ts,tsx,mjs,md,toml,yaml,yml}";
for (const source of globSync([CODE, "wrangler.toml"])) {
  const mentions = readFileSync(source, "utf8").matchAll(/\b(docs\/[\w-]+\.md)(?:#([\w-]+))?/g);
  for (const [, file = "", anchor] of mentions) check(source, file, anchor);
}
