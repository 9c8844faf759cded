import { attempt } from "../../model/failure.ts";
import type { ImportBatch, ImportedTask, ImportPlan, LooseLink } from "../../model/import.ts";
import { LIMITS } from "../../model/limits.ts";
import { isUrl } from "../../model/references.ts";
import { type Fields, type Link, linkKey, referenceKey } from "../../model/task-fields.ts";
import { quote } from "../../model/text.ts";
import type { Sql } from "../sql.ts";
import { editedList } from "../tasks/edit.ts";
import { type LinkResolver, linkResolver } from "../tasks/links.ts";
import { loadTask } from "../tasks/task.ts";
import { importKeyOf, recordsWithKey } from "./import-records.ts";

export interface RowLinks {
  fields: Pick<Fields, "parent_id" | "blocked_by" | "docs"> & Partial<Pick<Fields, "links">>;
  /** The fields in which the file names more than could be found. */
  partial: (keyof RowLinks["fields"])[];
  /** The parent, even if it was deleted here. Undefined where the file does not say. */
  place: number | null | undefined;
  warnings: string[];
}

/** Turns the names in a batch's links into ids. */
export class Links {
  /** Whether any link has led to a task that is not in the file. */
  leftFile = false;
  readonly #sql: Sql;
  readonly #resolveLink: LinkResolver;
  readonly #plan: ImportPlan;
  readonly #own: boolean;
  readonly #ids: Map<string, number>;
  readonly #deleted: Set<number>;

  constructor(sql: Sql, { plan, known }: ImportBatch, own: boolean) {
    this.#sql = sql;
    this.#resolveLink = linkResolver(sql);
    this.#plan = plan;
    this.#own = own;
    this.#ids = new Map(known);
    const deleted = sql.column<number>(
      "SELECT tasks.id FROM json_each(?) CROSS JOIN tasks ON tasks.id = value WHERE deleted_at",
      JSON.stringify(known.map(([, id]) => id)),
    );
    this.#deleted = new Set(deleted);
  }

  learn(key: string, id: number, deleted: boolean): void {
    this.#ids.set(key, id);
    if (deleted) this.#deleted.add(id);
  }

  of(row: ImportedTask): RowLinks {
    const partial: RowLinks["partial"] = this.#plan.addsBlockers ? ["blocked_by"] : [];
    const warnings: string[] = [];
    let place = row.parent === null ? null : this.#ids.get(row.parent);
    const blockers = row.blocked_by.flatMap((key) => this.#ids.get(key) ?? []);
    for (const link of row.loose ?? []) {
      const id = this.#outside(link);
      if (link.role === "parent") place = id;
      else if (id) blockers.push(id);
      else partial.push("blocked_by");
      if (id) this.leftFile = true;
      else if (link.name)
        warnings.push(
          `The ${link.role} ${quote(link.name)} is not in the file or an earlier import, so the link was dropped.`,
        );
    }
    const parent_id = place && !this.#deleted.has(place) ? place : null;
    if (parent_id !== place) partial.push("parent_id");
    const blocked_by = [...new Set(blockers)].filter((id) => !this.#deleted.has(id));
    if (blocked_by.splice(LIMITS.blocked_by).length > 0)
      warnings.push(`A task takes ${LIMITS.blocked_by} blockers, so the last were dropped.`);

    const linkTo = (name: string, field: "docs" | "links") => {
      const link = attempt(() => this.#resolveLink(name));
      if (link.ok) return [link.value];
      partial.push(field);
      warnings.push(`The link to ${quote(name)} was left out: no such text is here.`);
      return [];
    };
    const docs = row.docs.flatMap((name) => linkTo(name, "docs"));
    const links = row.own?.links?.flatMap<string | Link>((name) =>
      isUrl(name) ? name : linkTo(name, "links"),
    );
    const fields = {
      parent_id,
      blocked_by,
      docs: editedList("docs", { key: linkKey, most: LIMITS.docs }, [], docs),
      ...(links && {
        links: editedList("links", { key: referenceKey, most: LIMITS.links }, [], links),
      }),
    };
    if (this.#plan.absent.includes("parent")) place = undefined;
    return { fields, partial, place, warnings };
  }

  #outside({ name, keys }: LooseLink): number | undefined {
    const isLive = (id: number) => loadTask(this.#sql, id)?.deleted_at === null;
    const number = this.#own ? Number(/^T-(\d{1,12})$/i.exec(name)?.[1]) : 0;
    if (number) return isLive(number) ? number : undefined;
    for (const spelling of keys) {
      const { key, origin } = importKeyOf(this.#plan, { key: spelling });
      const [found, rival] = recordsWithKey(this.#sql, key).filter(
        (one) => !one.own && (!origin || (one.origin ?? origin) === origin) && isLive(one.task),
      );
      if (found) return rival ? undefined : found.task;
    }
    return undefined;
  }
}
