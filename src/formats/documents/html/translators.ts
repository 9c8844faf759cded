import type {
  NodeHtmlMarkdownOptions,
  TranslatorConfig,
  TranslatorConfigObject,
} from "node-html-markdown";
import { escapeStructure, headingOf } from "../markdown.ts";
import { raised } from "../office/spans.ts";
import { prefixed } from "./layout.ts";

type Element = Parameters<NonNullable<TranslatorConfig["postprocess"]>>[0]["node"];

const NOTHING = /(?!)/;

/** The text is escaped already, by rules that leave it easier to read than the converter's do. */
export const OPTIONS: Partial<NodeHtmlMarkdownOptions> = {
  globalEscape: [NOTHING, ""],
  lineStartEscape: [NOTHING, ""],
  maxConsecutiveNewlines: 0,
};

/** These replace the converter's own rules where those would change what the page says. */
export const TRANSLATORS: TranslatorConfigObject = {
  br: { content: "\n" },
  p: { postprocess: ({ content }) => escapeStructure(tidied(content)) },
  "h1,h2,h3,h4,h5,h6": ({ node }) => ({
    postprocess: ({ content }) => headingOf(Number(node.tagName[1]), content),
  }),
  ul: { surroundingNewlines: 2 },
  li: ({ node }) => ({
    surroundingNewlines: 1,
    postprocess: ({ content }) => itemOf(node, content),
  }),
  blockquote: {
    postprocess: ({ content }) => content.trim() && prefixed(withoutLineEnds(content), "> ", "> "),
  },
  a: inline((text, node) => {
    const href = node.getAttribute("href");
    return text === href ? text : `[${text.replaceAll("\n", " ")}](${href})`;
  }),
  b: inline((text, node) => (standsApart(node) ? `**${text}**` : text)),
  i: inline((text, node) => (standsApart(node) ? `*${text}*` : text)),
  // A price that is struck out must not run into the new one.
  s: inline((text, node) => (standsApart(node) ? `~~${text}~~` : ` ~~${text}~~ `)),
  // A note's mark, such as an escaped star, stays as it is.
  sup: inline((text, node) =>
    /^\\[[*]/.test(text) ? text : raised(text, /^\d/.test(textBeside(node, 1))),
  ),
  sub: inline((text, node) => (/\d$/.test(textBeside(node, -1)) ? `_${text}` : text)),
};

/** Markdown allows no space on the inner side of a mark, and no blank line within one. */
function inline(write: (text: string, node: Element) => string): TranslatorConfig {
  return {
    spaceIfRepeatingChar: false,
    postprocess: ({ content, node }) =>
      content.replace(/\S(?:.*\S)?/g, (text) => write(text, node)),
  };
}

/** Markdown may show the signs of a mark that touches other text, in place of the mark. */
function standsApart(node: Element): boolean {
  const isOpen = /^\s/.test(node.text) || /(^|[\s(“"])$/.test(textBeside(node, -1));
  const isClosed = /\s$/.test(node.text) || /^($|[\s.,;:!?)”"])/.test(textBeside(node, 1));
  return isOpen && isClosed && /[\p{L}\p{N}]/u.test(node.text);
}

/** The nearest text before or after an element, in its own line. */
function textBeside(node: Element, step: 1 | -1): string {
  const parent = node.parentNode;
  const siblings = parent.childNodes;
  for (let at = siblings.indexOf(node) + step; siblings[at]; at += step) {
    const sibling = siblings[at];
    if (sibling?.rawTagName === "br") return "";
    if (sibling?.text) return sibling.text;
  }
  return /^(P|H\d)$/.test(parent.tagName) ? "" : textBeside(parent, step);
}

function tidied(paragraph: string): string {
  return paragraph
    .replace(/ {2,}/g, " ")
    .replace(/ ?\n ?/g, "\n")
    .trim();
}

function itemOf(node: Element, content: string): string {
  const marker = node.getAttribute("marker") ?? "";
  const label = node.getAttribute("label");
  // A list within the item needs no blank line above it, unless it starts at another number than 1.
  const text = withoutLineEnds(content).replace(/^([^`\n].*)\n\n(?=(- |1\. )\S)/, "$1\n");
  if (text === "" && !label && !/\d/.test(marker)) return "";
  return prefixed(label ? `${label} ${text}` : text, marker, " ".repeat(marker.length));
}

function withoutLineEnds(text: string): string {
  return text.replace(/^\n+/, "").trimEnd();
}
