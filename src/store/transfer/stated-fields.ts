import { familyOf, type ImportPlan } from "../../model/import.ts";
import { LIMITS } from "../../model/limits.ts";
import { taskId } from "../../model/task.ts";
import type { Fields, Link } from "../../model/task-fields.ts";
import { byteLength } from "../../model/text.ts";
import type { Sql } from "../sql.ts";
import { liveLinks } from "../tasks/links.ts";
import { sameValue } from "../tasks/save.ts";
import type { Task } from "../tasks/task.ts";
import type { RowLinks } from "./links.ts";

/** The fields that a row states for an existing task. A list that the row gives only in part can add items, but not remove any. */
export function statedFields(
  sql: Sql,
  { absent, format }: ImportPlan,
  task: Task,
  fields: Partial<Fields> & Pick<Fields, "description" | "blocked_by">,
  partial: RowLinks["partial"],
  warn: (message: string) => void,
): Partial<Fields> {
  const stated: Partial<Fields> = { ...fields };
  for (const name of absent) delete stated[name === "parent" ? "parent_id" : name];
  for (const name of [...partial, "ask", "evidence", "waiting_for"] as const) delete stated[name];
  // Another tool's epic is a project if it is new here. A task that is here already stays a task.
  if (familyOf(format) !== "csv" && stated.is_project && !task.is_project) delete stated.is_project;

  if (stated.docs) stated.docs = withUnshown(sql, stated.docs, task.docs);
  if (stated.links) stated.links = withUnshown(sql, stated.links, task.links);

  const added = fields.blocked_by.filter((id) => !task.blocked_by.includes(id));
  if (partial.includes("blocked_by") && added.length > 0)
    stated.blocked_by = [...task.blocked_by, ...added].slice(0, LIMITS.blocked_by);

  if (!absent.includes("description") || fields.description === "") return stated;
  const description = withLines(task.description, fields.description);
  if (byteLength(description) > LIMITS.textBytes)
    warn(`The description of ${taskId(task.id)} has no room for the row's other columns.`);
  else if (description !== task.description) stated.description = description;
  return stated;
}

/** An export does not show a link to a document in the trash, so a row that lacks one has not removed it. */
function withUnshown<Item extends Link | string>(sql: Sql, stated: Item[], held: Item[]): Item[] {
  const isShown = (item: Link | string) =>
    typeof item === "string" || liveLinks(sql, [item]).length > 0;
  if (sameValue(stated, held.filter(isShown))) return held;
  return [...stated, ...held.filter((item) => !isShown(item))].slice(0, LIMITS.links);
}

const labelOf = (line: string) => /^[^:]+: /.exec(line)?.[0];

/** Puts lines such as `Estimate: 5` in place of those with their label in the last paragraph, or after it. */
function withLines(description: string, extras: string): string {
  const lines = description.split("\n");
  const had = new Set(lines);
  const wanted = new Set(extras.split("\n"));
  const last = lines.lastIndexOf("") + 1;
  const added: string[] = [];
  for (const line of wanted.difference(had)) {
    const label = labelOf(line);
    const at = lines.findIndex(
      (old, index) => index >= last && label && old.startsWith(label) && !wanted.has(old),
    );
    if (at >= 0) lines[at] = line;
    else added.push(line);
  }
  const gap = lines.slice(last).every(labelOf) ? "\n" : "\n\n";
  return [lines.join("\n"), added.join("\n")].filter(Boolean).join(gap);
}
