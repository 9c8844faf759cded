import { type ComponentChildren, h } from "preact";
import { useEffect, useMemo, useRef } from "preact/hooks";
import { createMarkdownParser, FRONT_MATTER, isSectionHeading } from "../../model/markdown.ts";
import { useAddress } from "../data/address.ts";
import { decoded, documentPath } from "../data/paths.ts";
import { type Heading, headingNamed, uniqueName } from "./headings.ts";

import { Link } from "./link.tsx";

// The parser's tokens become elements directly. No string is ever handed to the browser as markup.

const parser = createMarkdownParser();

type Token = ReturnType<typeof parser.parse>[number];

const wordsOf = (inline: Token | undefined) =>
  inline?.children?.map(({ tag, content }) => (tag === "br" ? " " : content)).join("") ?? "";

const TICK_BOX = /^\[([ xX])\] /;

/** Parses a text. Front matter becomes a block of code, each heading gets an id, and a list item that starts with a box gets that. */
function parse(text: string) {
  const tokens = parser.parse(
    text.replace(FRONT_MATTER, (_, fields) => `~~~~~~\n${fields}~~~~~~\n`),
    {},
  );
  const headings: Heading[] = [];
  for (const [at, token] of tokens.entries()) {
    if (isSectionHeading(token, tokens[at + 1]?.content ?? "")) {
      const level = Number(token.tag[1]);
      const above = headings.findLast((other) => other.level < level)?.trail ?? [];
      const heading = {
        id: `section-${headings.length}`,
        level,
        trail: [...above, wordsOf(tokens[at + 1])],
      };
      headings.push(heading);
      token.attrSet("id", heading.id);
    }
    const first = token.type === "list_item_open" ? tokens[at + 2]?.children?.[0] : undefined;
    if (first?.type === "text" && TICK_BOX.test(first.content)) first.type = "tick_box";
  }
  return { tokens, headings };
}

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
  if (type === "html_block") return <p>{elements(parser.parseInline(content.trim(), {}), from)}</p>;
  if (type === "tick_box") {
    const isTicked = TICK_BOX.exec(content)?.[1] !== " ";
    return (
      <>
        <input
          type="checkbox"
          class="tick"
          disabled
          checked={isTicked}
          aria-label={isTicked ? "Done" : "Not done"}
        />{" "}
        {content.replace(TICK_BOX, "")}
      </>
    );
  }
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

function branch(open: Token, children: ComponentChildren, from: string) {
  if (open.hidden) return children;
  if (open.tag === "a") return link(`${open.attrGet("href")}`, children, from);
  if (open.tag === "ol") return <ol start={Number(open.attrGet("start") ?? 1)}>{children}</ol>;
  if (open.tag === "table")
    return h("div", { class: "table", tabIndex: 0 }, <table>{children}</table>);
  if (open.tag === "th" || open.tag === "td")
    return h(open.tag, { class: /center|right/.exec(`${open.attrGet("style")}`)?.[0] }, children);
  if (open.type !== "heading_open") return h(open.tag, null, children);
  // The page's own title is its only first-level heading.
  const level = Math.min(Number(open.tag[1]) + 1, 6);
  return h(`h${level}`, { id: open.attrGet("id") }, children);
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
      siblings.push(branch(tokens[start] ?? token, children, from));
      children = siblings;
    }
  }
  return children;
}

export function Markdown({ text, from = "" }: { text: string; from?: string }) {
  const content = useMemo(() => {
    const { tokens } = parse(text);
    // Only the page's own document has headings to go to.
    for (const token of tokens) if (token.type === "heading_open") token.attrs = null;
    return elements(tokens, from);
  }, [text, from]);
  return <div class="prose">{content}</div>;
}

/** A document's text beside its headings. */
export function Outlined({ text, from }: { text: string; from: string }) {
  const { content, headings } = useMemo(() => {
    const { tokens, headings } = parse(text);
    return { content: elements(tokens, from), headings };
  }, [text, from]);
  const listed = headings.filter(({ level }) => level < 4);

  const scrollTo = (name: string) =>
    document.getElementById(headingNamed(headings, name)?.id ?? "")?.scrollIntoView();
  const latestScroll = useRef(scrollTo);
  latestScroll.current = scrollTo;
  const { hash } = useAddress().page;
  useEffect(() => {
    if (hash) latestScroll.current(decoded(hash.slice(1)));
  }, [hash, from]);

  return (
    <div class="outlined">
      <article class="prose">{content}</article>
      {listed.length > 1 && (
        <nav class="outline" aria-label="Outline">
          <h2>Outline</h2>
          {listed.map((heading) => {
            const name = uniqueName(headings, heading);
            return (
              <Link
                class={`under-h${heading.level}`}
                href={`#${encodeURIComponent(name)}`}
                onClickCapture={() => scrollTo(name)}
              >
                {heading.trail.at(-1) || "Untitled"}
              </Link>
            );
          })}
        </nav>
      )}
    </div>
  );
}
