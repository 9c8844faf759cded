import { Refusal } from "../../model/failure.ts";
import { quote } from "../../model/text.ts";
import { isDate, resolveMoment, withOffset } from "../../model/time.ts";
import { type DateOrder, isoDate } from "./dates.ts";
import { type Draft, keep } from "./draft.ts";

const COLUMNS = {
  due: "Due",
  start: "Start",
  created_at: "Created",
  updated_at: "Updated",
  completed_at: "Completed",
  notes: "Comment date",
};
type Column = keyof typeof COLUMNS;

const HAS_OFFSET = /T.*[Z+-]/;

/** Reads a file's dates. Whether the day or the month comes first is known only after the last. */
export class Calendar {
  readonly #zone: string;
  readonly #given: DateOrder | undefined;
  /** The orders that dates such as 25/03/2026 have shown in each column. */
  readonly #shown = new Map<Column, Set<DateOrder>>();
  readonly #firstDoubts = new Map<Column, string>();
  readonly #orders = new Map<Column, DateOrder>();

  constructor(zone: string, given: DateOrder | undefined) {
    this.#zone = zone;
    this.#given = given;
  }

  /** Replaces each date of the draft with its ISO form, or with `dmy|mdy` if it has two. */
  read(draft: Draft): void {
    for (const column of ["due", "start", "created_at", "updated_at", "completed_at"] as const) {
      draft[column] = this.#readings(draft, column, draft[column]);
    }
    for (const note of draft.notes) note.at = this.#readings(draft, "notes", note.at);
  }

  #readings(draft: Draft, column: Column, text: string): string {
    if (text === "") return "";
    const dayFirst = isoDate(text, "dmy");
    const monthFirst = /^\d{4}/.test(text) ? dayFirst : isoDate(text, "mdy");
    if (dayFirst && monthFirst) {
      if (dayFirst === monthFirst) return dayFirst;
      if (!this.#firstDoubts.has(column)) {
        this.#firstDoubts.set(column, `Row ${draft.row} has the date ${quote(text)}`);
      }
      return `${dayFirst}|${monthFirst}`;
    }
    const only = dayFirst ?? monthFirst;
    if (only) {
      this.#shown.set(column, (this.#shown.get(column) ?? new Set()).add(dayFirst ? "dmy" : "mdy"));
      return only;
    }
    keep(draft, COLUMNS[column], text);
    draft.warnings.push(
      `${quote(text)} could not be read as a date, so it is in the description. Write it as YYYY-MM-DD.`,
    );
    return "";
  }

  /** Chooses each column's order, or refuses to guess. */
  settle(): void {
    const anywhere = new Set([...this.#shown.values()].flatMap((orders) => [...orders]));
    for (const [column, doubt] of this.#firstDoubts) {
      const [order, other] = this.#given ? [this.#given] : (this.#shown.get(column) ?? anywhere);
      if (!order || other) {
        const others = other ? "the file has dates of both kinds" : "no other date shows which";
        const message = `${doubt}, which could be day-first or month-first, and ${others}.`;
        throw new Refusal("ambiguous", message, {
          advice: "Set date_order to dmy or mdy.",
          needs_option: "date_order",
        });
      }
      this.#orders.set(column, order);
    }
  }

  /** The order that was chosen for the first date that could be read both ways, if there is one. */
  get order(): DateOrder | undefined {
    return this.#orders.values().next().value;
  }

  #chosen(column: Column, readings: string): string | undefined {
    if (!readings.includes("|")) return readings || undefined;
    return readings.split("|")[this.#orders.get(column) === "dmy" ? 0 : 1];
  }

  /** A date, or a date-time with an offset. */
  dateOrTime(column: Column, readings: string): string | null {
    const time = this.#chosen(column, readings);
    if (!time) return null;
    // Spreadsheets and Jira write a plain date as its midnight.
    if (time.endsWith("T00:00:00")) return time.slice(0, 10);
    return withOffset(time, this.#zone);
  }

  moment(column: Column, readings: string): number | undefined {
    const time = this.#chosen(column, readings);
    if (!time) return undefined;
    if (HAS_OFFSET.test(time)) return Date.parse(time);
    if (this.#zone === "UTC") return Date.parse(isDate(time) ? time : `${time}Z`);
    return resolveMoment(time, 0, this.#zone);
  }
}
