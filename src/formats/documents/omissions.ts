import { escapeText } from "./markdown.ts";

/** What a converter may leave out, and what a warning calls it. */
const PLURALS = {
  image: "images",
  equation: "equations",
  chart: "charts",
  "SmartArt diagram": "SmartArt diagrams",
  "embedded object": "embedded objects",
  "audio or video clip": "audio or video clips",
  "shape without text": "shapes without text",
  "ink drawing": "ink drawings",
  drawing: "drawings",
  "embedded page": "embedded pages",
  "drop-down list": "drop-down lists",
  symbol: "symbols",
  "page header": "page headers",
  "page footer": "page footers",
  comment: "comments",
  "text box": "text boxes",
  "hidden shape": "hidden shapes",
  "piece of hidden text": "pieces of hidden text",
  "field with no saved value": "fields with no saved value",
  "text box of the slide template": "text boxes of the slide template",
} as const;

export type Omission = keyof typeof PLURALS;

/** Counts what a file holds and its text does not, to say so in the warnings. */
export class Omissions {
  readonly #counts = new Map<Omission, number>();
  readonly #otherWarnings = new Set<string>();

  add(kind: Omission, count = 1): void {
    if (count > 0) this.#counts.set(kind, (this.#counts.get(kind) ?? 0) + count);
  }

  /** Counts one, and returns the Markdown that marks its place: `[Image: A map]`. */
  placeholder(kind: Omission, description = ""): string {
    this.add(kind);
    const name = kind.charAt(0).toUpperCase() + kind.slice(1);
    const words = escapeText(description.replace(/[\s[\]]+/g, " ").trim());
    return words ? `[${name}: ${words}]` : `[${name}]`;
  }

  warn(warning: string): void {
    this.#otherWarnings.add(warning);
  }

  warnings(): string[] {
    if (this.#counts.size === 0) return [...this.#otherWarnings];
    const counted = [...this.#counts].map(([kind, count]) => `${PLURALS[kind]} (${count})`);
    const leftOut = `The text leaves out the file's ${counted.join(", ")}. They remain in the original.`;
    return [leftOut, ...this.#otherWarnings];
  }
}
