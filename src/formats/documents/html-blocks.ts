import { checkLength, tableOf } from "./markdown.ts";

/** An open HTML element, with the Markdown of what it holds so far. */
export interface Element {
  tag: string;
  attributes: Record<string, string>;
  blocks: string[];
  /** Inline text after the last block. */
  line: string;
  /** Only in a table. */
  rows?: Cell[][];
}

export interface Cell {
  text: string;
  columns: number;
  rows: number;
}

const MARKS = new Map([
  ["strong", "**"],
  ["b", "**"],
  ["em", "*"],
  ["i", "*"],
  ["s", "~~"],
  ["del", "~~"],
  ["code", "`"],
]);

export function isInline(tag: string): boolean {
  return tag === "a" || tag === "sup" || MARKS.has(tag);
}

export function inlineOf({ tag, attributes, line }: Element): string {
  const text = line.trim();
  if (text === "") return line;
  // Markdown allows no space on the inner side of a mark.
  const around = (marked: string) => line.replace(text, () => marked);
  if (tag === "sup") return around(raised(text));
  const mark = MARKS.get(tag);
  if (mark) return around(`${mark}${text}${mark}`);
  const target = targetOf(attributes.href);
  return target && target !== text ? around(`[${text}](${target})`) : line;
}

/** A power must not run into its base. A note's mark, an ordinal's ending or a sign like ® may. */
function raised(text: string): string {
  if (/^(\[.*|st|nd|rd|th|[®™*†‡]+)$/s.test(text)) return text;
  return /^[-+−]?[\p{L}\p{N}]+$/u.test(text) ? `^${text}` : `^(${text})`;
}

/** An image is its description, with its address if it has one outside the file. */
export function imageOf({ alt = "", src }: Record<string, string>): string {
  const description = alt.replace(/[\s[\]]+/g, " ").trim();
  const target = targetOf(src);
  if (target) return `![${description}](${target})`;
  return description ? `[Image: ${description}]` : "[Image]";
}

/** Scripts, embedded data and anchors in the same file lead nowhere from the text. */
function targetOf(address = ""): string | undefined {
  const target = address.trim().replace(/[\t\r\n]/g, "");
  if (/^(#|$|data:|javascript:|vbscript:)/i.test(target)) return undefined;
  return target.replace(/[ ()<>]/g, (sign) => `%${sign.charCodeAt(0).toString(16)}`);
}

export function blocksOf({ tag, attributes, blocks, line, rows }: Element): string[] {
  if (rows) return [...blocks, ...tableBlocks(rows)];
  if (tag === "pre") return line.trim() ? [fenced(line)] : [];
  if (blocks.length === 0) return [];
  if (/^h[1-6]$/.test(tag)) {
    return [`${"#".repeat(Number(tag[1]))} ${blocks.join(" ").replaceAll("\n", " ")}`];
  }
  if (tag === "blockquote") return [blocks.join("\n\n").replace(/^/gm, "> ")];
  if (tag === "li") return [blocks.join("\n")];
  if (tag === "ul") return [blocks.map((item) => itemOf("- ", item)).join("\n")];
  if (tag === "ol") {
    const first = /^\d{1,8}$/.test(attributes.start ?? "") ? Number(attributes.start) : 1;
    return [blocks.map((item, index) => itemOf(`${first + index}. `, item)).join("\n")];
  }
  return blocks;
}

function itemOf(marker: string, text: string): string {
  return marker + text.replaceAll("\n", `\n${" ".repeat(marker.length)}`);
}

function fenced(code: string): string {
  const runs: string[] = code.match(/`{3,}/g) ?? [];
  const fence = "`".repeat(runs.reduce((most, run) => Math.max(most, run.length + 1), 3));
  return `${fence}\n${code.replace(/^\r?\n/, "").trimEnd()}\n${fence}`;
}

/** A table of one cell, or with a table inside, only lays out a page. */
function tableBlocks(rows: Cell[][]): string[] {
  const texts = rows.flatMap((row) => row.map((cell) => cell.text));
  const filled = texts.filter((text) => text !== "");
  const isLayout = texts.length === 1 || filled.some((text) => text.includes("\n| --- |"));
  return isLayout || filled.length === 0 ? filled : [tableOf(gridOf(rows))];
}

/** A merged cell's text goes in its first place, and the others stay empty. */
function gridOf(rows: Cell[][]): string[][] {
  const takenUntil: number[] = [];
  let places = 0;
  const grid = rows.map((cells, row) => {
    const texts: string[] = [];
    for (const cell of cells) {
      while ((takenUntil[texts.length] ?? 0) > row) texts.push("");
      for (let column = 0; column < cell.columns; column++) {
        takenUntil[texts.length] = row + cell.rows;
        texts.push(column === 0 ? cell.text : "");
      }
      checkLength((places + texts.length) * " | ".length);
    }
    places += texts.length;
    return texts;
  });
  return grid.filter((texts) => texts.length > 0);
}
