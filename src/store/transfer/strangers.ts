import { type ImportedTask, type ImportPlan, titleKeyOf } from "../../model/import.ts";
import { taskId } from "../../model/task.ts";
import { quote } from "../../model/text.ts";
import type { Sql } from "../sql.ts";
import type { Task } from "../tasks/task.ts";
import { type Seen, sumOf } from "./earlier.ts";
import { agreesOn, COMPARED } from "./namesakes.ts";

// Ids such as 1, 2, 3 and titles such as "Review" are in every backlog. These are the signs of another.

/** A row of the sample, and the imported task that it would update. */
export interface Pair {
  row: ImportedTask;
  task: Task;
  seen: Seen;
}

export function hasSameTitle({ row, task, seen }: Pair): boolean {
  return row.title === task.title || sumOf(row.title) === seen.title;
}

function isReworded({ row, task, seen }: Pair): boolean {
  const wordsOf = (title: string) => new Set(title.toLowerCase().match(/[\p{L}\p{N}]+/gu));
  const theirs = wordsOf(row.title);
  const ours = wordsOf(task.title);
  if (2 * theirs.intersection(ours).size > Math.min(theirs.size, ours.size)) return true;
  return row.description.length > 40 && sumOf(row.description) === seen.description;
}

/** Most of the shared ids have other titles, and that is more than an edit of one or two. */
export function otherTitles(plan: ImportPlan, all: Pair[]): string | undefined {
  const pairs = all.filter(({ row }) => !titleKeyOf(row.key));
  const strange = pairs.filter((pair) => !hasSameTitle(pair) && !isReworded(pair));
  const isEdit = plan.total === 1 || (strange.length <= 2 && strange.length < pairs.length);
  const [first] = strange;
  if (!first || isEdit || 2 * strange.length <= pairs.length) return undefined;
  return `This file has the ids of an earlier import under other titles: ${quote(first.row.title)} would replace ${taskId(first.task.id)}, ${quote(first.task.title)}.`;
}

/** The shared titles are the lesser part both of this file and of the earlier ones. */
export function fewTitles(sql: Sql, plan: ImportPlan, all: Pair[], sampled: number) {
  const pairs = all.filter(({ row }) => titleKeyOf(row.key));
  const [first] = pairs;
  if (!first) return undefined;
  const earlier = sql.number(
    `SELECT count(*) FROM imports CROSS JOIN tasks ON tasks.id = task
     WHERE key > ?1 || ':~' AND key < ?1 || ':~~' AND deleted_at IS NULL`,
    plan.source,
  );
  const share = Math.max(all.length / sampled, (pairs.length * plan.total) / sampled / earlier);
  const differs = pairs.some((pair) => !agreesOn(plan, pair.row, COMPARED)(pair));
  if (share > 0.5 || (share === 0.5 && !differs)) return undefined;
  return `This file has no ids, and shares only a few titles with an earlier import: ${quote(first.row.title)} would be taken for ${taskId(first.task.id)}.`;
}
