import type { TextMap } from "../../model/field-kinds.ts";
import { metadataEntries } from "../../model/references.ts";
import { isOpen, type Status, type WaitingFor } from "../../model/task.ts";
import { fold } from "../../model/text.ts";
import { dateIn, resolveMoment } from "../../model/time.ts";
import { actorIdsMeant } from "../access/members.ts";
import type { Reading } from "../context.ts";
import { prunedThrough, seqBefore } from "../log.ts";
import { linkKeysCovering } from "../spec/anchors.ts";
import { anyOf, clause, IN_LIST, type Sql } from "../sql.ts";
import { assigneeKeysOf } from "./assignees.ts";
import { tasksFollowing } from "./links.ts";
import type { Filter } from "./planner.ts";
import { readyAgain, readyByNow, requireTask, stalledBy } from "./task.ts";
import { underFilters } from "./under.ts";

export interface Filters {
  status_filter?: Status | "open";
  under?: string;
  is_project?: boolean;
  claimed_by?: string;
  blocked?: boolean;
  stalled?: boolean;
  waiting_for?: WaitingFor;
  updated_since?: string;
  metadata?: TextMap;
  priority_min?: number;
  label?: string;
  assignee?: string;
  parent_id?: number;
  ready?: boolean;
  due_before?: string;
  completed_since?: string;
  doc?: string;
  outdated?: boolean;
  task_ids?: number[];
}

export function filtersOf(db: Reading, query: Filters): Filter[] {
  const { priority_min, label, assignee, parent_id, ready, due_before, completed_since } = query;
  const time = (moment: string) => resolveMoment(moment, db.now, db.settings.timezone);
  const filters = underFilters(db.sql, query.under);
  if (priority_min) filters.push({ test: clause("rank < ?", (6 - priority_min) * 2 ** 40) });
  if (ready)
    filters.push({ test: anyOf(clause("lane = 'ready'"), readyAgain(db.now), readyByNow(db.now)) });
  if (parent_id !== undefined)
    filters.push(indexed("parent_id = ?", requireTask(db.sql, parent_id).id));
  if (label) filters.push(labelled(fold(label)));
  if (assignee) filters.push(assigned(db, assignee, completed_since !== undefined));
  if (due_before) {
    const isOpenOnly =
      ready || query.status_filter === "open" || isOpen(query.status_filter ?? "completed");
    filters.push(dueBefore(time(due_before), db.settings.timezone, isOpenOnly));
  }
  if (completed_since) filters.push(indexed("completed_at >= ?", time(completed_since)));
  if (query.doc) filters.push(following(db.sql, query.doc));
  if (query.task_ids) filters.push(indexed(`id ${IN_LIST}`, JSON.stringify(query.task_ids)));
  if (query.outdated) filters.push(OUTDATED);
  if (query.is_project) filters.unshift({ test: clause("is_project"), index: "projects_by_lane" });
  if (query.claimed_by) filters.push(claimedBy(db, query.claimed_by));
  if (query.blocked) filters.push({ test: clause("blocked") });
  if (query.stalled) filters.push(stalled(db.now));
  if (query.updated_since) filters.push(updatedSince(db.sql, time(query.updated_since)));
  if (query.metadata) filters.push(withMetadata(query.metadata));
  return filters;
}

const OUTDATED: Filter = {
  test: clause("status = 'completed' AND (SELECT 1 FROM drift WHERE task = tasks.id)"),
  candidates: clause("SELECT task FROM drift"),
};

/** The tasks whose spec has a document, or a section of it. A link to all around that section counts too. */
function following(sql: Sql, name: string): Filter {
  const candidates = tasksFollowing(linkKeysCovering(sql, name));
  return { test: clause(`id IN (${candidates.sql})`, ...candidates.values), candidates };
}

function indexed(test: string, value: string | number): Filter {
  return {
    test: clause(test, value),
    candidates: clause(`SELECT id FROM tasks WHERE ${test}`, value),
  };
}

function stalled(now: number): Filter {
  return {
    test: stalledBy(now),
    candidates: clause("SELECT id FROM tasks WHERE lease_expires_at <= ?", now),
  };
}

/** A name is an agent's or its key's. Held tasks are few, so they are compared here, where case can be folded. */
function claimedBy(db: Reading, name: string): Filter {
  const held = db.sql.all<{ id: number; holder: string; key: string | null; credential: string }>(
    `SELECT tasks.id, holder, holder_credential AS key, credential
     FROM tasks INDEXED BY tasks_by_lease CROSS JOIN claims ON claims.id = claim WHERE lease_expires_at IS NOT NULL`,
  );
  const ids = actorIdsMeant(db, name);
  const meant = held.filter(({ holder, key, credential }) =>
    ids ? ids.includes(credential) : [holder, key ?? ""].map(fold).includes(fold(name)),
  );
  return indexed(`id ${IN_LIST}`, JSON.stringify(meant.map(({ id }) => id)));
}

/** The log finds what was written lately, as far back as it goes. */
function updatedSince(sql: Sql, time: number): Filter {
  const after = seqBefore(sql, time);
  const isLogged = after > prunedThrough(sql) || after === 0;
  const candidates = clause("SELECT item FROM log WHERE seq > ? AND kind = 'task'", after);
  return { test: clause("updated_at >= ?", time), candidates: isLogged ? candidates : undefined };
}

/** An empty value finds the tasks that lack the key, as an update with it would leave them. */
function withMetadata(wanted: TextMap): Filter {
  const test = `(SELECT 1 FROM json_each(?) AS wanted
    WHERE wanted.value != ifnull((SELECT value FROM json_each(metadata) WHERE key = wanted.key), '')) IS NULL`;
  const present = Object.entries(wanted).filter(([, value]) => value !== "");
  const [first] = metadataEntries(Object.fromEntries(present));
  return {
    test: clause(test, JSON.stringify(wanted)),
    candidates: first ? clause("SELECT task FROM task_metadata WHERE entry = ?", first) : undefined,
  };
}

function labelled(label: string): Filter {
  return {
    // Not EXISTS, which SQLite makes into a join that cannot stop at the end of the page.
    test: clause("(SELECT 1 FROM task_labels WHERE label = ? AND task = tasks.id)", label),
    candidates: clause("SELECT task FROM task_labels WHERE label = ?", label),
  };
}

function assigned(db: Reading, name: string, finished: boolean): Filter {
  if (fold(name) === "none") return { test: clause("assignee_key IS NULL") };
  const keys = JSON.stringify(assigneeKeysOf(db, name));
  const isAssigned = `assignee_key ${IN_LIST}`;
  if (!finished) return indexed(isAssigned, keys);

  // What someone finished includes the unassigned tasks that they completed.
  const ids = actorIdsMeant(db, name);
  const completed = ids
    ? clause(`completed_by_id ${IN_LIST}`, JSON.stringify(ids))
    : clause("completed_by_key = ?", fold(name));
  return { test: clause(`coalesce(${isAssigned}, ${completed.sql})`, keys, ...completed.values) };
}

/** A task due on a date, with no time, is due until that day ends in the workspace's zone. */
function dueBefore(instant: number, zone: string, isOpenOnly: boolean): Filter {
  const day = resolveMoment(dateIn(instant, zone), 0, "UTC");
  return {
    // Only open tasks are indexed by due date, so that finding what is overdue never reads old work.
    candidates: isOpenOnly
      ? clause("SELECT id FROM tasks WHERE open_due_at < ?", Math.max(day, instant))
      : undefined,
    test: clause("due_at < CASE length(due) WHEN 10 THEN ? ELSE ? END", day, instant),
  };
}
