import MarkdownIt from "markdown-it";
import { type ComponentChildren, h } from "preact";
import { useEffect, useMemo } from "preact/hooks";
import { decoded, documentPath } from "../data/paths.ts";
import { place } from "../data/place.ts";
import { Link } from "./link.tsx";

// The parser's tokens become elements directly. No string is ever handed to the browser as markup.

const parser = new MarkdownIt({ html: false, linkify: true, breaks: true });
parser.linkify.set({ fuzzyLink: false });

type Token = ReturnType<typeof parser.parse>[number];

const anchorOf = (heading: string) =>
  `section-${heading.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-")}`;
const wordsOf = (inline: Token | undefined) =>
  inline?.children?.map(({ content }) => content).join("") ?? "";

function link(href: string, children: ComponentChildren, from: string) {
  if (/^(https?|mailto):/i.test(href))
    return (
      <a href={href} target="_blank" rel="noreferrer">
        {children}
      </a>
    );
  // Any other address that is not a path among the documents is only text.
  const target = URL.parse(
    href,
    `https://documents.invalid${documentPath(from).slice("/documents".length)}`,
  );
  if (target?.host !== "documents.invalid") return <span>{children}</span>;
  return <Link href={`/documents${target.pathname}${target.hash}`}>{children}</Link>;
}

function leaf(token: Token, from: string): ComponentChildren {
  const { type, content } = token;
  if (type === "inline") return elements(token.children ?? [], from);
  if (type === "code_inline") return <code>{content}</code>;
  if (type === "fence" || type === "code_block")
    return (
      <pre>
        <code>{content}</code>
      </pre>
    );
  if (type === "softbreak" || type === "hardbreak") return <br />;
  if (type === "hr") return <hr />;
  // Fetching an image would tell its owner who reads this, and could carry text out in its address.
  if (type === "image") return link(`${token.attrGet("src")}`, `[Image: ${content}]`, from);
  return content;
}

function branch(open: Token, first: Token | undefined, children: ComponentChildren, from: string) {
  if (open.hidden) return children;
  if (open.tag === "a") return link(`${open.attrGet("href")}`, children, from);
  if (open.tag === "ol") return <ol start={Number(open.attrGet("start") ?? 1)}>{children}</ol>;
  if (open.tag === "table")
    return h("div", { class: "table", tabIndex: 0 }, <table>{children}</table>);
  if (open.type !== "heading_open") return h(open.tag, null, children);
  // The page's own title is its only first-level heading.
  const level = Math.min(Number(open.tag[1]) + 1, 6);
  return h(`h${level}`, { id: anchorOf(wordsOf(first)) }, children);
}

function elements(tokens: Token[], from: string): ComponentChildren[] {
  let children: ComponentChildren[] = [];
  const above: { at: number; siblings: ComponentChildren[] }[] = [];
  for (const [at, token] of tokens.entries()) {
    if (token.nesting === 0) children.push(leaf(token, from));
    else if (token.nesting === 1) {
      above.push({ at, siblings: children });
      children = [];
    } else {
      const { at: start = 0, siblings = [] } = above.pop() ?? {};
      siblings.push(branch(tokens[start] ?? token, tokens[start + 1], children, from));
      children = siblings;
    }
  }
  return children;
}

export function Markdown({ text, from = "" }: { text: string; from?: string }) {
  const content = useMemo(() => elements(parser.parse(text, {}), from), [text, from]);
  return <div class="prose">{content}</div>;
}

/** A document's text beside its headings. */
export function Outlined({ text, from }: { text: string; from: string }) {
  const { content, headings } = useMemo(() => {
    const tokens = parser.parse(text, {});
    const headings = tokens.flatMap(({ type, tag }, at) =>
      type === "heading_open" && tag < "h4" ? { tag, words: wordsOf(tokens[at + 1]) } : [],
    );
    return { content: elements(tokens, from), headings };
  }, [text, from]);

  const { hash } = place.useValue();
  useEffect(() => {
    if (hash) document.getElementById(anchorOf(decoded(hash.slice(1))))?.scrollIntoView();
  }, [hash]);

  return (
    <div class="outlined">
      <article class="prose">{content}</article>
      {headings.length > 1 && (
        <nav class="outline" aria-label="Outline">
          <h2>Outline</h2>
          {headings.map(({ tag, words }) => (
            <Link class={`under-${tag}`} href={`#${encodeURIComponent(words)}`}>
              {words || "Untitled"}
            </Link>
          ))}
        </nav>
      )}
    </div>
  );
}
