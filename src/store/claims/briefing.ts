import { z } from "zod";
import { isOpen, taskId } from "../../model/task.ts";
import { clip } from "../../model/text.ts";
import type { Sql } from "../sql.ts";
import { statusNoteText } from "../tasks/status-note.ts";
import { isSubmitted, loadSummary, loadTask, type Task } from "../tasks/task.ts";
import { namesIn, shownFields } from "../tasks/view.ts";

// What a claim tells of the work around its task: why it is wanted, and what came before it.

const MOST_GOALS = 5;
const MOST_BLOCKERS = 10;
const TITLE_CHARACTERS = 120;
const TEXT_CHARACTERS = 500;

export const BRIEFING = {
  goals: z
    .array(z.object({ id: z.string(), title: z.string(), goal: z.string().optional() }))
    .optional(),
  closing_notes: z
    .array(
      z.object({
        id: z.string(),
        note: z.string().optional(),
        links: z.array(z.string()).optional(),
      }),
    )
    .optional()
    .describe("Of its blockers"),
};

export function briefingOf(sql: Sql, task: Task) {
  const { ancestors, isCut } = ancestorsOf(sql, task);
  const goals = ancestors.map(({ id, title, description }) => ({
    id: taskId(id),
    title: clip(title, TITLE_CHARACTERS),
    goal: clip(description, TEXT_CHARACTERS) || undefined,
  }));

  // What blocked an ancestor came before this task too.
  const blockers = [...new Set([task, ...ancestors].flatMap(({ blocked_by }) => blocked_by))];
  const notes = blockers
    .values()
    .flatMap((id) => closingNoteOf(sql, id))
    .take(MOST_BLOCKERS + 1)
    .toArray();
  const notices = [
    isCut && "It has more ancestors than goals shows.",
    notes.length > MOST_BLOCKERS &&
      `closing_notes has the first ${MOST_BLOCKERS}; get_task shows the notes of any other blocker.`,
  ];
  return {
    goals: goals.length > 0 ? goals : undefined,
    closing_notes: notes.length > 0 ? notes.slice(0, MOST_BLOCKERS) : undefined,
    notice: notices.filter(Boolean).join(" "),
  };
}

/** What the tool's description has no room to say, told when it applies. */
export function nextStepOn(task: Task): string {
  if (isSubmitted(task))
    return "You are its reviewer. Test the evidence against the checks and the spec; do not take it on trust. End with update_task: verdict approve, or reject with a note.";
  const sentences = [
    task.rejections > 0 && "It was rejected in review, and its notes say why.",
    task.checks.length > 0 && "Complete it with evidence: one text for each check, in order.",
    task.paths.length > 0 &&
      "Its paths are reserved for you. Before you touch another file, add it with add_paths.",
  ];
  return sentences.filter(Boolean).join(" ");
}

/** The nearest first. Of a long line, the last is its project, if it has one. */
function ancestorsOf(sql: Sql, task: Task) {
  const ancestors: Task[] = [];
  let next = task.parent_id;
  while (next !== null && ancestors.length < MOST_GOALS) {
    const ancestor = loadTask(sql, next);
    if (!ancestor) break;
    ancestors.push(ancestor);
    next = ancestor.parent_id;
  }
  const farthest = ancestors.at(-1);
  const project = farthest?.project ? loadTask(sql, farthest.project) : undefined;
  if (project) ancestors.push(project);
  return {
    ancestors,
    isCut: next !== null && (project?.id !== next || project.parent_id !== null),
  };
}

function closingNoteOf(sql: Sql, id: number) {
  const blocker = loadSummary(sql, id);
  if (!blocker || isOpen(blocker.status)) return [];
  const note = statusNoteText(sql, blocker, TEXT_CHARACTERS);
  const { links } = shownFields(blocker, namesIn(sql), ["links"]);
  return note || links ? [{ id: taskId(id), note, links: links?.slice(0, 5) }] : [];
}
