import { escapeStructure, escapeText, headingOf, tableOf } from "../markdown.ts";

/** What stands before a paragraph in a list. */
export interface ListItem {
  /** From 0. */
  level: number;
  isBullet: boolean;
  /** The number as the author sees it, such as `2.1(a)`. A bullet has only its box or tick, if any. */
  label: string;
}

export interface Paragraph {
  markdown: string;
  item?: ListItem | undefined;
  headingLevel?: number | undefined;
  isQuote?: boolean;
}

/** A merged cell's content is in its first place, and the other places are empty. */
export interface Table {
  rows: Block[][][];
}

export type Block = Paragraph | Table;

/** An item of a Markdown list that later paragraphs can still be nested in. */
interface OpenItem {
  level: number;
  marker: string;
}

const MARKDOWN_NUMBER = /^(0|[1-9]\d{0,8})[.)]$/;

export function markdownOfBlocks(blocks: Block[]): string {
  const written: string[] = [];
  let list = new ListWriter();
  for (const block of blocks.flatMap(withoutLayout)) {
    if (!("rows" in block) && block.item && !block.headingLevel) {
      written.push(list.write(block, block.item));
      continue;
    }
    list = new ListWriter();
    written.push(`\n\n${"rows" in block ? tableOf(cellTexts(block)) : standalone(block)}`);
  }
  return written.join("").trimStart();
}

function standalone(paragraph: Paragraph): string {
  const text = labelled(paragraph);
  if (paragraph.headingLevel) return headingOf(Math.min(paragraph.headingLevel, 6), text);
  return escapeStructure(text).replace(/^/gm, paragraph.isQuote ? "> " : "");
}

function labelled({ item, markdown }: Paragraph): string {
  return item?.label ? `${escapeText(item.label)} ${markdown}`.trim() : markdown;
}

/**
 * Markdown numbers a list's items itself, counting on from the first. So a paragraph is written as
 * an item only where that gives its own number. Any other is a paragraph that starts with its label.
 */
class ListWriter {
  #open: OpenItem[] = [];
  #followsItem = false;

  /** Returns the paragraph, after the line ends that part it from the one before. */
  write(paragraph: Paragraph, item: ListItem): string {
    const parents = this.#open.filter(({ level }) => level < item.level);
    const sibling = this.#open[parents.length];
    const indent = " ".repeat(parents.reduce((sum, { marker }) => sum + marker.length + 1, 0));
    const marker = paragraph.markdown ? markerOf(item, sibling) : undefined;
    const followsItem = this.#followsItem;
    this.#followsItem = marker !== undefined;
    this.#open = marker ? [...parents, { level: item.level, marker }] : parents;
    if (!marker) return `\n\n${escapeStructure(labelled(paragraph)).replace(/^/gm, indent)}`;

    const text = escapeStructure(item.isBullet ? labelled(paragraph) : paragraph.markdown);
    const hanging = `\n${indent}${" ".repeat(marker.length + 1)}`;
    // A list that starts at another number than 1 needs an empty line before it.
    const isTight = followsItem && (sibling !== undefined || /^(-|1[.)])$/.test(marker));
    return `${isTight ? "\n" : "\n\n"}${indent}${marker} ${text.replaceAll("\n", hanging)}`;
  }
}

function markerOf(
  { isBullet, label }: ListItem,
  sibling: OpenItem | undefined,
): string | undefined {
  if (isBullet) return "-";
  if (!MARKDOWN_NUMBER.test(label)) return undefined;
  if (!sibling || sibling.marker.at(-1) !== label.at(-1)) return label;
  const isNext = Number.parseInt(label, 10) === Number.parseInt(sibling.marker, 10) + 1;
  return isNext ? label : undefined;
}

/** A table of one cell only lays out the page, as does one row or column with a table inside. */
function withoutLayout(block: Block): Block[] {
  if (!("rows" in block)) return [block];
  const cells = block.rows.flat();
  const content = cells.flat();
  const isStrip = block.rows.length === 1 || block.rows.length === cells.length;
  const holdsTable = content.some((inner) => "rows" in inner);
  const isLayout = cells.length === 1 || content.length === 0 || (isStrip && holdsTable);
  return isLayout ? content.flatMap(withoutLayout) : [block];
}

function cellTexts({ rows }: Table): string[][] {
  return rows.map((cells) => cells.map((blocks) => blocks.flatMap(linesInCell).join("\n")));
}

/** A cell holds only lines. Each row of a table inside it becomes one, with bars between its cells. */
function linesInCell(block: Block): string[] {
  if ("rows" in block) {
    return cellTexts(block).map((cells) => cells.join(" | ").replaceAll("\n", " "));
  }
  return [block.item?.isBullet && !block.item.label ? `• ${block.markdown}` : labelled(block)];
}
