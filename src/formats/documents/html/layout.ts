import { Refusal } from "../../../model/failure.ts";
import { checkLength, escapeText } from "../markdown.ts";
import { roman } from "../office/numerals.ts";
import { integerOf } from "../office/xml.ts";

// The layout that node-html-markdown lacks: the numbers of a list, the places of cells, and fences.

export type Attributes = Record<string, string>;

export interface Cell {
  text: string;
  colspan: string | undefined;
  rowspan: string | undefined;
}

/** Fenced code, a heading's signs, or the backslash that keeps `- 5` or `1.` from starting a list. */
const BLOCK_MARKUP =
  /^(`{3,})\n([\s\S]*?)\n\1$|^#{1,6} |^\\(?=[-+#>=:|])|(?<=^\d{1,9})\\(?=[.)])/gm;

export class List {
  /** As the `type` attribute spells it: 1, a, A, i or I. A list of bullets has none. */
  readonly #type: string | undefined;
  readonly #step: number;
  /** A reversed list without a start counts down from its length, which is not known yet. */
  #number: number | undefined;
  #length = 0;

  constructor(tag: string, attributes: Attributes) {
    this.#type = tag === "ol" ? (typeOf(attributes) ?? "1") : undefined;
    this.#step = "reversed" in attributes ? -1 : 1;
    this.#number = integerOf(attributes.start) ?? (this.#step === 1 ? 1 : undefined);
  }

  /** The next item's number, or its label, or a function that gives the label once the list has ended. */
  next(attributes: Attributes): number | string | (() => string) {
    if (this.#type === undefined) return "";
    const type = typeOf(attributes) ?? this.#type;
    const index = this.#length++;
    const number = integerOf(attributes.value) ?? this.#number;
    if (number === undefined) return () => labelOf(this.#length - index, type);
    this.#number = number + this.#step;
    return type === "1" && number >= 0 && number < 1e9 ? number : labelOf(number, type);
  }
}

function typeOf({ type = "", style = "" }: Attributes): string | undefined {
  const [, size, name] = /list-style[^;]*(lower|upper)-(alpha|latin|roman)/.exec(style) ?? [];
  if (!name) return /^[1ai]$/i.test(type) ? type : undefined;
  const letter = name === "roman" ? "i" : "a";
  return size === "upper" ? letter.toUpperCase() : letter;
}

function labelOf(number: number, type: string): string {
  const isRoman = /i/i.test(type);
  if (type === "1" || number < 1 || (isRoman && number > 3999)) return `${number}\\.`;
  const label = isRoman ? roman(number) : lettersOf(number);
  return `${/[AI]/.test(type) ? label.toUpperCase() : label}.`;
}

/** HTML counts on from z with aa, ab and ac, where Word has aa, bb and cc. */
function lettersOf(number: number): string {
  if (number === 0) return "";
  return lettersOf(Math.floor((number - 1) / 26)) + String.fromCharCode(97 + ((number - 1) % 26));
}

/** A merged cell's text goes in its first place, and the others stay empty. */
export function gridOf(rows: Cell[][]): string[][] {
  const takenUntil: number[] = [];
  let places = 0;
  const grid = rows.map((cells, row) => {
    const texts: string[] = [];
    for (const { text, colspan, rowspan } of cells) {
      const width = Math.min(Math.max(integerOf(colspan) ?? 1, 1), 1000);
      // A rowspan of 0 reaches to the end.
      const height = (integerOf(rowspan) ?? 1) || rows.length;
      while ((takenUntil[texts.length] ?? 0) > row) texts.push("");
      for (let column = 0; column < width; column++) {
        takenUntil[texts.length] = row + height;
        texts.push(column === 0 ? withoutBlocks(text) : "");
      }
      checkLength((places + texts.length) * " | ".length);
    }
    places += texts.length;
    return texts;
  });
  return grid.filter((texts) => texts.length > 0);
}

/** A table's cell can hold no heading and no block of code, only their text. */
function withoutBlocks(markdown: string): string {
  return markdown.replace(BLOCK_MARKUP, (_, _fence, code = "") => escapeText(code));
}

export function fenced(code: string): string {
  const runs: string[] = code.match(/`{3,}/g) ?? [];
  const fence = "`".repeat(runs.reduce((most, run) => Math.max(most, run.length + 1), 3));
  return `${fence}\n${code.replace(/^\r?\n/, "").trimEnd()}\n${fence}`;
}

/** Puts a marker before the first line, and an indent before the others. */
export function prefixed(text: string, marker: string, indent: string): string {
  if (indent === "") return marker + text;
  const lines = text.split("\n");
  checkLength(text.length + lines.length * indent.length);
  return marker + lines.join(`\n${indent}`);
}

export function checkCount(count: number, limit: number, what: string): void {
  if (count <= limit) return;
  throw new Refusal(
    "limit_exceeded",
    `The file has more than the limit of ${limit} ${what}. Split it, or save it as plain text.`,
  );
}
