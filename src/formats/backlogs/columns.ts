import { quote } from "../../model/text.ts";
import { unguarded } from "./cells.ts";
import { type Draft, keep, tidy } from "./draft.ts";
import { bare } from "./words.ts";

/** A row's value in one column, or "" if the file has no such column. */
export type Column = ((cells: string[]) => string) & { exists: boolean };

/** A table's header. It remembers which columns were asked for, so that the rest can be kept. */
export class Columns {
  readonly #headings: string[];
  readonly #names: string[];
  readonly #taken = new Set<number>();

  constructor(headings: string[]) {
    this.#headings = headings.map(tidy);
    this.#names = this.#headings.map(bare);
  }

  has(...names: string[]): boolean {
    return names.every((name) => this.#names.includes(bare(name)));
  }

  hasExactly(heading: string): boolean {
    return this.#headings.includes(heading);
  }

  #free(names: string): number[] {
    const indexes = [...this.#names.keys()].filter((index) => !this.#taken.has(index));
    const wanted = new Set(names.split(", ").map(bare));
    return [...wanted].flatMap((name) => indexes.filter((index) => this.#names[index] === name));
  }

  /** The column with the first of these names that the file has. */
  one(names: string, clean = tidy): Column {
    const [index] = this.#free(names);
    if (index === undefined) return Object.assign(() => "", { exists: false });
    this.#taken.add(index);
    const read = (cells: string[]) => unguarded(clean(cells[index] ?? ""));
    return Object.assign(read, { exists: true });
  }

  /** The values in all columns of these names. */
  all(names: string): ((cells: string[]) => string[]) & { exists: boolean } {
    const indexes = this.#free(names);
    for (const index of indexes) this.#taken.add(index);
    const read = (cells: string[]) =>
      indexes.map((index) => unguarded(tidy(cells[index] ?? ""))).filter((cell) => cell !== "");
    return Object.assign(read, { exists: indexes.length > 0 });
  }

  /** Leaves out columns that only the source's own bookkeeping needs. */
  skip(names: string): void {
    this.all(names);
  }

  keepRest(draft: Draft, cells: string[]): void {
    for (const [index, cell] of cells.entries()) {
      const value = this.#taken.has(index) ? "" : unguarded(tidy(cell));
      if (value === "") continue;
      keep(draft, this.#headings[index] || `Column ${index + 1}`, value);
      if (index !== this.#headings.length) continue;
      draft.warnings.push(
        `The row has more cells than the header, so ${quote(value)} is in the description. A cell that holds a separator needs quotes.`,
      );
    }
  }
}
