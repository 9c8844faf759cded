import type { ImportedField } from "../../model/import.ts";
import type { Status } from "../../model/task.ts";
import { referencesIn } from "./cells.ts";
import type { Collector } from "./collector.ts";
import type { Columns } from "./columns.ts";
import { type Draft, keep, newDraft } from "./draft.ts";
import { absentOf } from "./source.ts";
import type { Table } from "./table.ts";
import { setPriority, setStatus, statusNamed, vocabulary } from "./words.ts";

/** In Jira's older scale, Blocker is above Critical. */
const SCALE = vocabulary([[4, "Critical"]]);

export function isJira(columns: Columns): boolean {
  return columns.has("Summary", "Issue key") || columns.has("Summary", "Issue id");
}

export function readJira({ columns, rows }: Table, into: Collector): ImportedField[] {
  const key = columns.one("Issue key, Key");
  const id = columns.one("Issue id");
  const summary = columns.one("Summary");
  const description = columns.one("Description");
  const status = columns.one("Status");
  const category = columns.one("Status Category");
  const resolution = columns.one("Resolution");
  const priority = columns.one("Priority");
  const assignee = columns.one("Assignee");
  const labels = columns.all("Labels");
  const comments = columns.all("Comment");
  const due = columns.one("Due date");
  const created = columns.one("Created");
  const updated = columns.one("Updated");
  const resolved = columns.one("Resolved");
  const parents = columns.all("Parent key, Parent, Parent id, Custom field (Epic Link)");
  const blockedBy = columns.all("Inward issue link (Blocks)");
  const blocks = columns.all("Outward issue link (Blocks)");
  columns.skip("Project key, Project type, Project lead, Project lead id, Project description");
  columns.skip("Project url, Assignee Id, Reporter Id, Creator Id, Watchers, Watchers Id, Votes");
  columns.skip("Last Viewed, Parent summary, Status Category Changed, Custom field (Rank)");
  into.weakIds = !key.exists && id.exists;

  for (const { row, cells } of rows) {
    const draft = newDraft(row, {
      id: key(cells) || id(cells),
      alias: id(cells),
      title: summary(cells),
      description: description(cells),
      // A label has no spaces. The export of the current fields puts them all in one cell.
      labels: labels(cells).flatMap((cell) => cell.split(/[\s,]+/)),
      assignee: assignee(cells),
      due: due(cells),
      parent: parents(cells)[0] ?? "",
      blocked_by: blockedBy(cells).flatMap(referencesIn),
      blocks: blocks(cells).flatMap(referencesIn),
      created_at: created(cells),
      updated_at: updated(cells),
      completed_at: resolved(cells),
      notes: comments(cells).map(noteOf),
    });
    setStatus(draft, status(cells), statusOf(status(cells), category(cells), resolution(cells)));
    if (!/^(done|unresolved)$/i.test(resolution(cells)))
      keep(draft, "Resolution", resolution(cells));
    setPriority(draft, priority(cells), SCALE);
    columns.keepRest(draft, cells);
    into.add(draft);
  }
  into.addsBlockers = blocks.exists && !blockedBy.exists;
  return absentOf({
    description: description.exists,
    status: status.exists || category.exists,
    priority: priority.exists,
    labels: labels.exists,
    assignee: assignee.exists,
    due: due.exists,
    parent: parents.exists,
    blocked_by: blockedBy.exists || blocks.exists,
    docs: false,
  });
}

/** The category says whether an issue is finished; its status and resolution say how. */
function statusOf(status: string, category: string, resolution: string): Status | undefined {
  const named = statusNamed(status);
  const outcome = statusNamed(resolution);
  const broad = statusNamed(category) ?? named ?? outcome;
  if (broad !== "completed") return named === "waiting" ? named : broad;
  return named === "cancelled" || outcome === "cancelled" ? "cancelled" : "completed";
}

function noteOf(comment: string): Draft["notes"][number] {
  const [lead = "", at = "", author = ""] = /^(\d[^;\n]{5,40});([^;\n]*);/.exec(comment) ?? [];
  return { author, at: at.trim(), text: comment.slice(lead.length).trim() };
}
