import type { ToolResult } from "../client/client.ts";
import { byline } from "../model/author.ts";
import { stateOf } from "../model/task-state.ts";
import { oneLine, print, printTable, warn, when } from "./terminal.ts";

// How the commands show tasks to a person.

type Row = ToolResult<"list_tasks">["tasks"][number];
export type Detail = NonNullable<ToolResult<"get_task">["task"]>;

/** The status, or what is more to the point. A task that is simply ready shows as pending. */
function statusOf(task: Row): string {
  const state = stateOf(task);
  if (state === "ready" || state === "deleted") return task.status;
  return state === "parent" ? "blocked" : state;
}

function holderOf({ claimed_by, claimed_by_credential }: Row): string | undefined {
  return claimed_by && byline(claimed_by, claimed_by_credential);
}

function conflictOf({ path_conflict: held }: Row): string | undefined {
  return held && `${held.holder} holds ${held.path} for ${held.task_id} until ${when(held.until)}`;
}

export function progressText(progress: Row["progress"]): string | undefined {
  return progress && `${progress.done} of ${progress.total} done`;
}

/** An imported task's title comes after the id that it had in its source. */
export function titleOf({ source_id, title }: Pick<Row, "source_id" | "title">): string {
  return source_id ? `[${source_id}] ${title}` : title;
}

export function printTasks(tasks: Row[]): void {
  printTable(tasks, {
    id: (task) => task.id,
    pri: (task) => task.priority,
    status: statusOf,
    who: (task) => holderOf(task) ?? task.assignee,
    due: (task) => task.due?.slice(0, 10),
    title(task) {
      const aside = task.question ?? conflictOf(task) ?? progressText(task.progress);
      return aside ? `${titleOf(task)} (${aside})` : titleOf(task);
    },
  });
}

export function printTask(task: Detail): void {
  const facts = {
    Status: `${statusOf(task)}, priority ${task.priority}, version ${task.version}`,
    "Source id": task.source_id,
    Progress: progressText(task.progress),
    "Held up by": task.held_up_by?.map(({ id, reason }) => `${id} ${reason}`).join("; "),
    Question: task.question,
    Asked: task.ask,
    Review: task.inherited_review ?? task.review,
    Submitted: task.submitted_by && `by ${task.submitted_by}`,
    Rejections: task.rejections,
    Approved: task.approved_by && `by ${task.approved_by}`,
    Paths: task.paths?.join(", "),
    "In the way": conflictOf(task),
    "Held by": task.claimed_by && `${holderOf(task)} until ${when(task.lease_expires_at)}`,
    "Done by": task.completed_by && byline(task.completed_by, task.completed_by_credential),
    Assignee: task.assignee,
    Starts: task.start ?? when(task.not_before),
    Due: task.due,
    Repeats: task.repeat,
    Next: task.next_occurrence,
    Labels: task.labels.join(", "),
    Project: task.project_id,
    Parent: task.parent_id,
    "Blocked by": task.blocked_by.join(", "),
    Blocks: task.blocks.join(", "),
    Subtasks: task.subtasks.map(({ id }) => id).join(", "),
    Documents: task.docs.join(", "),
    Links: task.links?.join(" "),
    Metadata: Object.entries(task.metadata ?? {})
      .map(([key, value]) => `${key}=${value}`)
      .join(", "),
  };
  print(`${task.id}  ${task.title}`);
  for (const [name, value] of Object.entries(facts))
    if (value) print(`${name.padEnd(12)}${oneLine(value)}`);
  if (task.description) print(`\n${task.description}`);
  if (task.checks) print("");
  for (const [index, check] of task.checks?.entries() ?? []) {
    const evidence = task.evidence?.[index];
    print(oneLine(evidence ? `[x] ${check}: ${evidence}` : `[ ] ${check}`));
  }
  for (const { id, action, target } of task.submission?.changes ?? [])
    print(oneLine(`Its author ${action} ${target} (change ${id})`));
  for (const { doc, diff } of task.doc_changes)
    print(
      `\n${doc} has changed since ${task.outdated ? "it was completed" : "the claim"}:\n${diff}`,
    );
  for (const note of task.notes) {
    const told = note.told_at ? `, told to its holder ${when(note.told_at)}` : "";
    print(`\n${byline(note.by, note.credential)}, ${when(note.at)}${told}`, "dim");
    print(note.text);
  }
}

export function printClaim({
  task,
  claim,
  reason,
  goals = [],
  closing_notes = [],
  linked_text = [],
  notice,
}: ToolResult<"claim_task">): void {
  if (!task) {
    print(`${reason}`);
    return;
  }
  printTask(task);
  for (const { id, title, goal } of goals)
    print(oneLine(`Part of ${id}  ${title}${goal ? `: ${goal}` : ""}`));
  for (const { id, note, links = [] } of closing_notes)
    print(oneLine([`After ${id}:`, note, ...links].join(" ")));
  for (const { doc, content } of linked_text) {
    print(`\n${doc}:`, "dim");
    print(content.trimEnd());
  }
  print(`\nClaim token: ${claim}`);
  if (notice) warn(notice);
}

export function printWrite(result: ToolResult<"update_task">): void {
  const { task, change, unblocked = [], notice } = result;
  print(`${task.id}  ${statusOf(task)}  ${task.title}${change ? `  (change ${change})` : ""}`);
  for (const { id, title } of unblocked) print(`Now ready: ${id}  ${title}`);
  for (const { by, text, interrupt } of result.updates ?? [])
    print(`${interrupt ? "Interrupt from" : "From"} ${by}: ${text}`);
  if (notice) warn(notice);
}
