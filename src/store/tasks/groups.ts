import { z } from "zod";
import { taskId } from "../../model/task.ts";
import { clip, fold } from "../../model/text.ts";
import type { Clause, Sql } from "../sql.ts";
import { assigneeName } from "./assignees.ts";
import { loadSummary } from "./task.ts";

export const GROUPINGS = ["status", "assignee", "label", "project", "priority"] as const;
export type Grouping = (typeof GROUPINGS)[number];

export const Group = z.object({
  value: z.string(),
  title: z.string().optional().describe("Of a project"),
  count: z.int(),
});
export type Group = z.infer<typeof Group>;

/** The same word as `list_tasks` filters by. */
const NONE = "none";

/** What each grouping reads. */
const COLUMNS = {
  status: "status",
  priority: "priority",
  project: "project",
  label: "labels",
  assignee: "assignee",
  /** As in the filter, what someone finished includes the unassigned tasks that they completed. */
  finisher: "coalesce(assignee, completed_by)",
  person: "coalesce(assignee, holder)",
};

type Stored = string | number | null;

function valuesOf(sql: Sql, by: keyof typeof COLUMNS, stored: Stored): Omit<Group, "count">[] {
  if (stored === null || (by === "label" && stored === "[]")) return [{ value: NONE }];
  if (by === "label") return JSON.parse(`${stored}`).map((value: string) => ({ value }));
  if (by === "project") {
    const title = clip(loadSummary(sql, Number(stored))?.title ?? "", 120);
    return [{ value: taskId(Number(stored)), title }];
  }
  return [{ value: assigneeName(sql, `${stored}`) }];
}

/** Counts up to `most` of some tasks by one field, the largest group first. A task counts under each of its labels. */
export function groupTasks(sql: Sql, from: Clause, by: keyof typeof COLUMNS, most: number) {
  const rows = sql.all<{ stored: Stored; count: number }>(
    `SELECT stored, count(*) AS count FROM (SELECT ${COLUMNS[by]} AS stored FROM ${from.sql} LIMIT ${most}) GROUP BY stored`,
    ...from.values,
  );
  const groups = new Map<string, Group>();
  let counted = 0;
  for (const { stored, count } of rows) {
    counted += count;
    for (const named of valuesOf(sql, by, stored)) {
      const group = groups.get(fold(named.value)) ?? { ...named, count: 0 };
      group.count += count;
      groups.set(fold(named.value), group);
    }
  }
  return { groups: [...groups.values()].sort((a, b) => b.count - a.count), counted };
}
