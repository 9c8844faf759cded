import { headingsOf } from "../documents/headings.ts";
import { type Layout, readText } from "../documents/pieces.ts";
import { sectionAt } from "../documents/sections.ts";
import type { Sql } from "../sql.ts";

// Names the section that a hit is in. The exact name comes from parsing all the text before the hit.
// One search can afford only so much of that, and then looks for the nearest heading above.

const PARSED_CHARACTERS = 300_000;
const PARSED_LINES = 5000;
const NEARBY_CHARACTERS = 16_000;
const NEARBY_LINES = 40;
const LONGEST_TITLE = 200;
const FENCE = /^ {0,3}(?:```|~~~)/;
const BARE_FENCE = /^[ `~]*\r?$/;
const HEADING = /^ {0,3}#/;
const UNDERLINE = /^ {0,3}(?:=+|-+)\s*$/;

/** Finds the sections for one search, which should ask for its best hits first. */
export class HitSections {
  readonly #sql: Sql;
  #charactersLeft = PARSED_CHARACTERS;
  #linesLeft = PARSED_LINES;

  constructor(sql: Sql) {
    this.#sql = sql;
  }

  /** `end` is the end of the piece that holds the offset. */
  nameAt(layout: Layout, offset: number, end: number): string | undefined {
    if (end <= this.#charactersLeft) {
      this.#charactersLeft -= end;
      const text = readText(this.#sql, layout, 0, end);
      const lineCount = text.split(/[\r\n]\n?/, this.#linesLeft + 1).length;
      if (lineCount <= this.#linesLeft) {
        this.#linesLeft -= lineCount;
        return sectionAt(text, offset);
      }
    }
    const start = Math.max(offset - NEARBY_CHARACTERS, 0);
    const text = readText(this.#sql, layout, start, end);
    const lineEnd = text.indexOf("\n", offset - start);
    const lines = text.slice(0, lineEnd === -1 ? undefined : lineEnd).split("\n");
    return lastHeadingOf(start > 0 ? lines.slice(1) : lines);
  }
}

/** Gives none if it cannot be told whether the lines start inside a block of code. */
function lastHeadingOf(lines: string[]): string | undefined {
  const marks: string[] = [];
  for (let at = lines.length - 1; at >= 0 && marks.length < NEARBY_LINES; at--) {
    const line = lines[at] ?? "";
    if (FENCE.test(line) || HEADING.test(line)) marks.unshift(line);
    else if (UNDERLINE.test(line) && !FENCE.test(lines[at - 1] ?? "")) {
      marks.unshift(`${lines[at - 1] ?? ""}\n${line}`);
    }
  }
  // Only a fence that names a language is sure to open a block.
  const fences = marks.filter((mark) => FENCE.test(mark));
  const opening = fences.find((fence) => !BARE_FENCE.test(fence));
  if (fences.length > 0 && opening === undefined) return undefined;
  const fencesBefore = opening === undefined ? 0 : fences.indexOf(opening);
  const start = fencesBefore % 2 === 0 ? 0 : marks.findIndex((mark) => FENCE.test(mark)) + 1;
  const title = [...headingsOf(`\n${marks.slice(start).join("\n\n")}`)].at(-1)?.title.trim();
  return title && title.length <= LONGEST_TITLE ? title : undefined;
}
