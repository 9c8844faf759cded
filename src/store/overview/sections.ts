import { LIMITS } from "../../model/limits.ts";
import type { Overview } from "../../model/overview.ts";
import { taskId } from "../../model/task.ts";
import { fold } from "../../model/text.ts";
import { clipToTokens } from "../../model/tokens.ts";
import type { Reading } from "../context.ts";
import { assigneeName } from "../tasks/assignees.ts";
import { groupTasks } from "../tasks/groups.ts";
import { heldUpBy } from "../tasks/hold-ups.ts";
import { criteriaOf, type TaskQuery, tasksMatching } from "../tasks/list.ts";
import { inLanes } from "../tasks/planner.ts";
import { progressOf } from "../tasks/progress.ts";
import { inOrder, type Selection, select } from "../tasks/selection.ts";
import { statusNote } from "../tasks/status-note.ts";
import { hasLapsed, loadSummary, type TaskSummary } from "../tasks/task.ts";
import { namesIn, shownFields } from "../tasks/view.ts";

// The lists of an overview. Each is the start of what one call of list_tasks gives.

type ListName = Exclude<
  keyof Overview,
  "today" | "under" | "counts" | "counts_stop_at" | "notice" | "more"
>;

export interface Section {
  name: ListName;
  /** How many items there are, up to a little past the limit of exact totals. */
  count: number;
  /** There may be items that were not counted. */
  isPartial?: boolean;
  /** Makes its items as they are asked for. */
  items: Iterator<unknown, undefined>;
  /** How many items it gets in each turn. */
  stride: number;
  /** The arguments of list_tasks that give all of it. */
  query: TaskQuery;
}

export interface Request {
  /** A task's id. */
  under?: string | undefined;
  since?: string | undefined;
  agent?: string | undefined;
}

/** More of one list than could ever fit. */
const MOST_ITEMS = 60;
/** How many open tasks the labels and people in use are taken from. */
const SAMPLED_TASKS = 400;

const TITLE_TOKENS = 14;
const NAME_TOKENS = 8;
const NOTE_TOKENS = 40;
/** A URL is of no use in part, so a longer one is left to get_task. */
const LINK_CHARACTERS = 120;
const MOST_LINKS = 2;

const name = (text: string | null | undefined) =>
  text ? clipToTokens(text, NAME_TOKENS) : undefined;
const noteText = (note: { text: string } | undefined) =>
  note && clipToTokens(note.text, NOTE_TOKENS);

function named(task: TaskSummary) {
  return { id: taskId(task.id), title: clipToTokens(task.title, TITLE_TOKENS) };
}

/** In the order in which a result shows them. */
export function sectionsOf(db: Reading, { under, since, agent }: Request): Section[] {
  const { sql, now } = db;
  const tasks = <Name extends ListName>(
    list: Name,
    filters: TaskQuery,
    show: (task: TaskSummary) => NonNullable<Overview[Name]>[number],
    { stride = 1, key = "0" } = {},
  ): Section => {
    const query = { under, ...filters };
    const selection = select(db, criteriaOf(db, query), { key });
    const count = Math.min(selection.count, LIMITS.exactTotal + 1);
    const ids = firstOf(db, selection);
    const items = ids
      .values()
      .flatMap((id) => [loadSummary(sql, id) ?? []].flat())
      .map(show);
    return {
      name: list,
      count,
      isPartial: count > LIMITS.exactTotal,
      items,
      stride,
      // A brief line has no room for links.
      query: { ...query, brief: list === "finished" ? undefined : true },
    };
  };

  const sections = [
    tasks(
      "projects",
      { is_project: true, status_filter: "open" },
      (task) => projectItem(db, task),
      { stride: 2 },
    ),
    tasks("holding", { claimed_by: agent ?? "me" }, (task) => ({
      ...named(task),
      by: task.holder_credential && !agent ? name(task.holder) : undefined,
      expired: hasLapsed(task, now) || undefined,
    })),
    tasks("questions", { waiting_for: "answer" }, (task) => {
      const note = statusNote(sql, task);
      return {
        ...named(task),
        by: name(note?.author),
        ask: name(task.ask && assigneeName(sql, task.ask)),
        question: noteText(note),
      };
    }),
    tasks("reviews", { waiting_for: "review" }, (task) => ({
      ...named(task),
      by: name(task.completed_by),
      review: task.review_rule ?? undefined,
      reviewer: hasLapsed(task, now) ? undefined : name(task.holder),
    })),
    ...(since
      ? [
          tasks("finished", { completed_since: since }, (task) => finishedItem(db, task), {
            stride: 4,
            key: "-completed_at",
          }),
        ]
      : []),
    tasks("overdue", { status_filter: "open", due_before: "now" }, (task) => ({
      ...named(task),
      due: task.due?.slice(0, 10),
      assignee: name(task.assignee && assigneeName(sql, task.assignee)),
    })),
    tasks("stalled", { stalled: true }, named),
    tasks("outdated", { outdated: true }, named),
  ];
  return [...sections, ...namesInUse(db, under)];
}

/** In the order of their keys if all are known, and otherwise the most urgent. */
function firstOf({ sql }: Reading, { met, rest, lanes, matching }: Selection): number[] {
  if (rest.length === 0)
    return inOrder(met)
      .slice(0, MOST_ITEMS)
      .map(({ id }) => id);
  const from = matching(inLanes(lanes));
  return sql.column(`SELECT id FROM ${from.sql} ORDER BY rank LIMIT ${MOST_ITEMS}`, ...from.values);
}

export function projectItem(db: Reading, task: TaskSummary) {
  const [holdUp] = heldUpBy(db, task, 1);
  return {
    ...named(task),
    priority: task.priority,
    progress: progressOf(task),
    due: task.due?.slice(0, 10),
    held_up_by: holdUp && `${holdUp.id} ${holdUp.reason}`,
  };
}

function finishedItem({ sql }: Reading, task: TaskSummary) {
  const { links } = shownFields(task, namesIn(sql), ["links"]);
  const shown = links?.filter((link) => link.length <= LINK_CHARACTERS).slice(0, MOST_LINKS) ?? [];
  const left = (links?.length ?? 0) - shown.length;
  return {
    ...named(task),
    by: name(task.completed_by),
    note: noteText(statusNote(sql, task)),
    links: left > 0 ? [...shown, `${left} more in get_task`] : links,
  };
}

/** These are taken from the first open tasks, so that their cost does not grow with the workspace. */
function namesInUse(db: Reading, under: string | undefined): Section[] {
  const query: TaskQuery = { under, status_filter: "open" };
  const from = tasksMatching(db, query);
  return (["labels", "people"] as const).map((list) => {
    const { groups, counted } = groupTasks(
      db.sql,
      from,
      list === "labels" ? "label" : "person",
      SAMPLED_TASKS,
    );
    const values = groups.map(({ value }) => value).filter((value) => fold(value) !== "none");
    return {
      name: list,
      count: values.length,
      isPartial: counted === SAMPLED_TASKS,
      items: values.values().map((value) => clipToTokens(value, TITLE_TOKENS)),
      stride: 5,
      query: { ...query, group_by: list === "labels" ? "label" : "assignee" },
    };
  });
}
