import { LIST_USES } from "../../model/column-lists.ts";
import { Refusal } from "../../model/failure.ts";
import type { ColumnReading, ColumnUse } from "../../model/import-preview.ts";
import { clip, fold, listSome, quote, storable } from "../../model/text.ts";
import { unguarded } from "./cells.ts";
import { type Draft, keep, tidy } from "./draft.ts";
import type { OwnColumn } from "./own-columns.ts";
import { bare } from "./words.ts";

/** What a column is read as: a use that a caller may choose, or one that only some formats have. */
export type Use =
  | ColumnUse
  | OwnColumn
  | "alias"
  | "archived"
  | "author"
  | "cancelled_at"
  | "completed"
  | "date"
  | "indent"
  | "resolution"
  | "section"
  | "started_at"
  | "status_category"
  | "type";

/**
 * The headings that each use goes by, best first and between commas. Letter case, spaces and
 * punctuation are ignored. A heading that is listed twice goes to the first use that needs it.
 */
export type Headings = Partial<Record<Use, string>>;

/** How a format's columns are recognised. */
export interface Layout {
  headings: Headings;
  /** The uses that have several columns, of which the first that a row fills counts. */
  alternatives?: Use[];
  /** Turns a heading that has many spellings into the one that `headings` has. */
  respell?(heading: string): string;
}

/** The uses that a caller chose, by heading. */
export type ChosenUses = Record<string, ColumnUse>;

const EXAMPLE_CHARACTERS = 80;

/** Whether a header has all of these headings. */
export function hasHeadings(header: string[], ...headings: string[]): boolean {
  const present = header.map(bare);
  return headings.every((heading) => present.includes(bare(heading)));
}

/** The form in which a heading in a correction is compared with the file's. */
export function comparable(heading: string): string {
  return fold(tidy(heading)).replace(/\s+/g, " ");
}

/** The mapping of a table: what each of its columns is read as. */
export class Columns {
  readonly #names: string[];
  readonly #uses: (Use | undefined)[];
  readonly #indexes = new Map<Use, number[]>();
  readonly #examples: (string | undefined)[] = [];

  constructor(header: string[], layout: Layout, chosen: ChosenUses) {
    this.#names = header.map((heading, index) => tidy(heading) || unnamed(index));
    this.#uses = header.map(() => undefined);
    for (const [name, use] of Object.entries(chosen)) this.#choose(name, use);

    const present = header.map((heading) => bare(layout.respell?.(heading) ?? heading));
    // Object.entries forgets the type of the keys.
    for (const [use, list] of Object.entries(layout.headings) as [Use, string][]) {
      const takesAll = LIST_USES.includes(use) || layout.alternatives?.includes(use);
      if (!LIST_USES.includes(use) && this.has(use)) continue;
      for (const wanted of list.split(", ").map(bare)) {
        for (const [index, heading] of present.entries()) {
          const isFree = heading === wanted && !this.#uses[index];
          if (isFree && (takesAll || !this.has(use))) this.#assign(index, use);
        }
      }
    }
  }

  #choose(name: string, use: ColumnUse): void {
    const all = [...this.#names.keys()];
    const exact = all.filter((index) => this.#names[index] === name);
    const alike = (index: number) => comparable(this.#names[index] ?? "") === comparable(name);
    const indexes = exact.length > 0 ? exact : all.filter(alike);
    if (indexes.length === 0) {
      const names = listSome([...new Set(this.#names)].map(quote), 30);
      throw badChoice(`columns names ${quote(name)}, but the file's columns are ${names}.`);
    }
    if (!LIST_USES.includes(use) && this.has(use)) {
      const both = `${quote(this.nameOf(use))} and ${quote(name)}`;
      throw badChoice(`columns reads both ${both} as ${use}, which takes one column.`);
    }
    const taken = LIST_USES.includes(use) ? indexes : indexes.slice(0, 1);
    for (const index of taken) this.#assign(index, use);
  }

  #assign(index: number, use: Use): void {
    this.#uses[index] = use;
    const indexes = this.#indexes.get(use) ?? [];
    indexes.push(index);
    this.#indexes.set(use, indexes);
  }

  /** Whether any column has one of these uses. */
  has(...uses: Use[]): boolean {
    return uses.some((use) => this.#indexes.has(use));
  }

  indexesOf(use: Use): number[] {
    return this.#indexes.get(use) ?? [];
  }

  /** The heading of the first column with this use, or "". */
  nameOf(use: Use): string {
    return this.#names[this.indexesOf(use)[0] ?? -1] ?? "";
  }

  /** The columns that neither the format nor the caller has a use for. */
  unmapped(): { name: string; index: number }[] {
    return this.#names.flatMap((name, index) => (this.#uses[index] ? [] : { name, index }));
  }

  /** Keeps the cells of the columns that have no field in the description. */
  keepRest(draft: Draft, cells: string[]): void {
    for (const [index, cell] of cells.entries()) {
      const use = this.#uses[index] ?? "extra";
      const value = use === "extra" ? unguarded(tidy(cell)) : "";
      if (value === "") continue;
      keep(draft, this.#names[index] ?? unnamed(index), value);
      if (index !== this.#names.length) continue;
      draft.warnings.push(
        `The row has more cells than the header, so ${quote(value)} is in the description. A cell that holds a separator needs quotes.`,
      );
    }
  }

  /** Remembers the first value of each column. */
  noteExamples(cells: string[]): void {
    for (const [index, cell] of cells.entries()) {
      if (this.#examples[index] || cell.trim() === "") continue;
      this.#examples[index] = storable(clip(tidy(cell), EXAMPLE_CHARACTERS));
    }
  }

  /** What a dry run shows. A column with neither a heading nor a value is left out. */
  describe(): ColumnReading[] {
    const byName = new Map<string, ColumnReading>();
    for (const [index, name] of this.#names.entries()) {
      const example = this.#examples[index];
      if (name === unnamed(index) && !example) continue;
      const column = byName.get(name) ?? { name, use: this.#uses[index] ?? "extra" };
      if (example) column.example ??= example;
      byName.set(name, column);
    }
    return [...byName.values()];
  }
}

/** One row of a table, whose cells are found by their use. */
export class Row {
  readonly number: number;
  readonly cells: string[];
  readonly columns: Columns;

  constructor(number: number, cells: string[], columns: Columns) {
    this.number = number;
    this.cells = cells;
    this.columns = columns;
  }

  /** The first value of this use, or "". */
  one(use: Use): string {
    return this.all(use)[0] ?? "";
  }

  /** The values of this use, without the empty ones. */
  all(use: Use, clean = tidy): string[] {
    const values = [];
    for (const index of this.columns.indexesOf(use)) {
      const value = unguarded(clean(this.cells[index] ?? ""));
      if (value !== "") values.push(value);
    }
    return values;
  }
}

function unnamed(index: number): string {
  return `Column ${index + 1}`;
}

function badChoice(message: string): Refusal {
  return new Refusal("invalid_argument", message, { argument: "columns" });
}
