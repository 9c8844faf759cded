import { JSONParser, TokenType } from "@streamparser/json";
import { Refusal } from "../../model/failure.ts";
import { hasTooManyValues, tooManyValues } from "../../model/json.ts";
import { LIMITS } from "../../model/limits.ts";
import { isObject } from "../../model/parse.ts";
import { tidy } from "./draft.ts";
import { RECORD_CHARACTERS, recordTooLong } from "./pieces.ts";

/** A JSON object from a file, in which any field may be missing or of the wrong type. */
export type Entry = Readonly<Record<string, unknown>>;

export interface Found {
  row: number;
  entry: Entry;
  /** The key of the top-level object that the entry is inside. */
  under?: string;
}

/** The parser's work for each value grows with its depth. */
const MOST_DEPTH = 200;

export function unknownJson(): Refusal {
  return new Refusal(
    "invalid_argument",
    "The file is JSON, but does not look like the tasks of beads, Task Master, GitHub or a Trello board. If it is, see that they have titles, and name it in format. Otherwise save the tasks as CSV with a title column.",
  );
}

/** Whether an entry has a title, and no field but those named. */
export function hasOnly(entry: Entry, fields: string): boolean {
  const known = fields.split(/\s+/);
  return "title" in entry && Object.keys(entry).every((name) => known.includes(name));
}

export function* startingWith<Item>(first: Item[], rest: Iterable<Item>): Generator<Item> {
  yield* first;
  yield* rest;
}

export function entryOf(value: unknown): Entry {
  return isObject(value) ? value : {};
}

export function listOf(value: unknown): unknown[] {
  if (value === undefined || value === null) return [];
  return Array.isArray(value) ? value : [value];
}

/** A string or number as text, and a list of them as lines. */
export function plain(value: unknown): string {
  if (typeof value === "string") return tidy(value);
  if (typeof value === "number") return `${value}`;
  if (!Array.isArray(value)) return "";
  return tidy(value.filter((item) => typeof item !== "object").join("\n"));
}

export function textAt(value: unknown, name: string): string {
  return plain(entryOf(value)[name]);
}

/** Programs written in Go give the year 1 for a time that is not set. */
export function timeAt(value: unknown, name: string): string {
  const time = textAt(value, name);
  return time.startsWith("0001-01-01") ? "" : time;
}

function required(value: unknown, row: number): Entry {
  if (isObject(value)) return value;
  const message = `Row ${row} is not a JSON object, as each task must be. Remove it, or export the file again.`;
  throw new Refusal("invalid_argument", message);
}

function broken(place: string): Refusal {
  const message = `The file is not valid JSON ${place}: it was cut short, or damaged by an edit or a merge. Mend it there, or export it again.`;
  return new Refusal("invalid_argument", message);
}

/** The objects of JSON Lines. A row is a line. */
export function* jsonLines(pieces: Iterable<string>): Generator<Found> {
  let row = 0;
  for (const line of linesOf(pieces)) {
    row++;
    if (line.length > RECORD_CHARACTERS) throw recordTooLong(row, "Shorten it.");
    if (hasTooManyValues(line)) throw tooManyValues(`Row ${row}`, "Shorten it.");
    if (line.trim() === "") continue;
    let value: unknown;
    try {
      value = JSON.parse(line);
    } catch {
      throw broken(`in row ${row}`);
    }
    yield { row, entry: required(value, row) };
  }
}

function* linesOf(pieces: Iterable<string>): Generator<string> {
  let line = "";
  let afterReturn = false;
  for (const piece of pieces) {
    const text: string = afterReturn && piece.startsWith("\n") ? piece.slice(1) : piece;
    afterReturn = text.endsWith("\r");
    for (const [index, part] of text.split(/\r\n?|\n/).entries()) {
      if (index > 0) yield line;
      line = index > 0 ? part : line + part;
    }
    if (line.length > RECORD_CHARACTERS) break;
  }
  yield line;
}

/** The objects at `paths` in one JSON value. A row is a place among them. */
export function* jsonEntries(pieces: Iterable<string>, paths: string[]): Generator<Found> {
  let row = 0;
  for (const { under, value } of jsonValues(pieces, paths, "task")) {
    row++;
    yield { row, entry: required(value, row), under };
  }
}

/** The values at `paths`, each with the top-level key that it is at or inside. An error calls one a `noun`. */
export function* jsonValues(pieces: Iterable<string>, paths: string[], noun = "entry") {
  const parser = new JSONParser({ paths, keepStack: false, separator: "" });
  const found: { under: string; value: unknown }[] = [];
  let count = 0;
  let sinceLast = 0;
  let valuesSinceLast = 0;
  let depth = 0;
  parser.onToken = ({ token }) => {
    const opens = token === TokenType.LEFT_BRACE || token === TokenType.LEFT_BRACKET;
    if (opens || token === TokenType.COMMA) valuesSinceLast++;
    if (valuesSinceLast > LIMITS.jsonValues) throw tooManyValues(`Row ${count + 1}`, "Shorten it.");
    if (opens) depth++;
    if (token === TokenType.RIGHT_BRACE || token === TokenType.RIGHT_BRACKET) depth--;
    if (depth <= MOST_DEPTH) return;
    throw new Refusal("limit_exceeded", `The JSON is nested more than ${MOST_DEPTH} deep.`);
  };
  parser.onValue = ({ value, key, stack }) => {
    count++;
    sinceLast = 0;
    valuesSinceLast = 0;
    found.push({ under: `${stack[1]?.key ?? key}`, value });
  };
  const feed = (work: () => void) => {
    try {
      work();
    } catch (error) {
      throw error instanceof Refusal ? error : broken(`at ${noun} ${count + 1}`);
    }
  };
  for (const piece of pieces) {
    sinceLast += piece.length;
    feed(() => parser.write(piece));
    if (sinceLast > RECORD_CHARACTERS) throw recordTooLong(count + 1, "Shorten it.");
    yield* found.splice(0);
  }
  if (!parser.isEnded) feed(() => parser.end());
}
