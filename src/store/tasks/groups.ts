import { z } from "zod";
import { taskId, taskNumber } from "../../model/task.ts";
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

/** What tasks are grouped by. But for labels, it is worked out from the index, which saves looking up each task. */
const KEYS = {
  status: `CASE WHEN lane IN ('ready', 'scheduled', 'project') THEN 'pending' WHEN lane = 'review' THEN 'waiting'
    WHEN lane = 'trash' THEN status ELSE lane END`,
  priority: "5 - (rank >> 40)",
  project: "project",
  label: "labels",
  assignee: "assignee_key",
  /** As in the filter, what someone finished includes the unassigned tasks that they completed. */
  finisher: "coalesce(assignee_key, completed_by_key)",
  person: "coalesce(assignee_key, iif(lane IN ('in_progress', 'review'), holder, NULL))",
};
type Key = keyof typeof KEYS;

/** The index has names without their letter case, so a group is named as one of its tasks has it. */
const NAMES: Partial<Record<Key, string>> = {
  assignee: "assignee",
  finisher: "coalesce(assignee, completed_by)",
  person: "coalesce(assignee, holder)",
};

type Stored = string | number | null;

function valuesOf(sql: Sql, by: Key, stored: Stored): Omit<Group, "count">[] {
  if (stored === null || (by === "label" && stored === "[]")) return [{ value: NONE }];
  if (by === "label") return JSON.parse(`${stored}`).map((value: string) => ({ value }));
  if (by === "project") return [{ value: taskId(Number(stored)) }];
  return [{ value: assigneeName(sql, `${stored}`) }];
}

/** Counts up to `most` of some tasks by one field, the largest group first. A task counts under each of its labels. */
export function groupTasks(sql: Sql, from: Clause, by: Key, most: number) {
  const shown = NAMES[by] ? `(SELECT ${NAMES[by]} FROM tasks WHERE id = example)` : "key";
  const rows = sql.all<{ stored: Stored; count: number }>(
    `SELECT ${shown} AS stored, count FROM (
       SELECT key, min(id) AS example, count(*) AS count
       FROM (SELECT ${KEYS[by]} AS key, id FROM ${from.sql} LIMIT ${most}) GROUP BY key
     )`,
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

/** Adds its title to the group of a project. */
export function titled(sql: Sql, group: Group): Group {
  const project = loadSummary(sql, taskNumber(group.value) ?? null);
  if (!project) return group;
  return { value: group.value, title: clip(project.title, 120), count: group.count };
}
