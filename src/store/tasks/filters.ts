import type { TextMap } from "../../model/field-kinds.ts";
import { metadataEntries } from "../../model/references.ts";
import { isOpen, type Status, type WaitingFor } from "../../model/task.ts";
import { fold } from "../../model/text.ts";
import { dateIn, resolveMoment } from "../../model/time.ts";
import { actorIdsMeant } from "../access/members.ts";
import type { Reading } from "../context.ts";
import { prunedThrough, seqBefore } from "../log.ts";
import { linkKeysCovering } from "../spec/anchors.ts";
import { allOf, anyOf, clause, IN_LIST, type Sql } from "../sql.ts";
import { assigneeKeysOf } from "./assignees.ts";
import { type Filter, tasksWhere } from "./planner.ts";
import { lacksKey, mayHave } from "./signatures.ts";
import { readyAgain, readyByNow, requireTask, stalledBy } from "./task.ts";
import { parentsAtOrBelow, underFilters } from "./under.ts";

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
  trash?: boolean;
  task_ids?: number[];
}

export function filtersOf(db: Reading, query: Filters): Filter[] {
  const { priority_min, label, assignee, parent_id, ready, due_before, completed_since } = query;
  const time = (moment: string) => resolveMoment(moment, db.now, db.settings.timezone);
  const filters: Filter[] = [];
  if (priority_min) filters.push({ test: clause("rank < ?", (6 - priority_min) * 2 ** 40) });
  if (ready) filters.push(isReady(db.now));
  if (parent_id !== undefined)
    filters.push(indexed("parent_id = ?", requireTask(db.sql, parent_id).id));
  if (label) filters.push(labelled(fold(label)));
  if (due_before) {
    const isOpenOnly =
      ready || query.status_filter === "open" || isOpen(query.status_filter ?? "completed");
    filters.push(dueBefore(time(due_before), db.settings.timezone, isOpenOnly && !query.trash));
  }
  if (completed_since) filters.push(indexed("completed_at >= ?", time(completed_since)));
  if (query.task_ids) filters.push(indexed(`id ${IN_LIST}`, JSON.stringify(query.task_ids)));
  if (query.outdated) filters.push(OUTDATED);
  if (query.is_project) filters.unshift(IS_PROJECT);
  if (query.claimed_by) filters.push(claimedBy(db, query.claimed_by));
  if (query.blocked) filters.push({ test: clause("blocked") });
  if (query.stalled) filters.push(stalled(db.now));
  if (query.updated_since) filters.push(updatedSince(db.sql, time(query.updated_since)));
  if (query.metadata) filters.push(withMetadata(query.metadata));
  // Tests run in this order, and these cost the most for each task.
  filters.push(...underFilters(db.sql, query.under));
  if (assignee) filters.push(assigned(db, assignee, completed_since !== undefined));
  if (query.doc) filters.push(following(db.sql, query.doc));
  return filters;
}

const IS_PROJECT: Filter = {
  test: clause("is_project"),
  index: { name: "projects_by_lane", tasks: 0 },
};

const OUTDATED: Filter = {
  test: clause("(SELECT 1 FROM drift WHERE task = tasks.id)"),
  candidates: clause("SELECT task FROM drift"),
  // No index of tasks tells which have drifted, so a walk would have to ask about each.
  mostCandidates: 8000,
};

function isReady(now: number): Filter {
  const lapsed = tasksWhere("tasks_by_lease", readyAgain(now));
  const hasLapsed = clause(`id IN (SELECT id FROM ${lapsed.sql})`, ...lapsed.values);
  return {
    test: anyOf(clause("lane = 'ready'"), readyAgain(now), readyByNow(now)),
    testForWalk: () => anyOf(clause("lane = 'ready'"), readyByNow(now), hasLapsed),
  };
}

/** The tasks whose spec has a document, or a section of it. A link to all around that section counts too. */
function following(sql: Sql, name: string): Filter {
  const keys = JSON.stringify(linkKeysCovering(sql, name));
  const linking = clause(`SELECT task AS id FROM task_links WHERE link ${IN_LIST}`, keys);
  const tops = clause(
    `SELECT id FROM (${linking.sql}) AS link WHERE (SELECT 1 FROM tasks WHERE parent_id = link.id)`,
    keys,
  );
  const parents = sql.idList(parentsAtOrBelow(tops));
  const isBelow = clause(`parent_id ${IN_LIST}`, parents);
  return {
    test: anyOf(isBelow, clause(`has_docs AND +id IN (${linking.sql})`, keys)),
    candidates: clause(
      `${linking.sql} UNION ALL SELECT id FROM tasks WHERE ${isBelow.sql}`,
      keys,
      parents,
    ),
    // A walk would search two lists for each task.
    mostCandidates: 5000,
  };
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
  const present = Object.entries(wanted).filter(([, value]) => value !== "");
  const absent = Object.keys(wanted).filter((key) => wanted[key] === "");
  const entries = metadataEntries(Object.fromEntries(present));
  const [first, ...others] = entries;
  const hasFirst = clause(
    "(SELECT 1 FROM task_metadata WHERE entry = ? AND task = tasks.id)",
    first ?? "",
  );
  const hasOthers = clause(
    `(SELECT count(*) FROM task_metadata WHERE entry ${IN_LIST} AND task = tasks.id) = ${others.length}`,
    JSON.stringify(others),
  );
  const tests = [mayHave("metadata_bits", entries), ...absent.map(lacksKey)];
  if (first) tests.push(hasFirst);
  if (others.length > 0) tests.push(hasOthers);
  return {
    test: allOf(...tests),
    candidates: first ? clause("SELECT task FROM task_metadata WHERE entry = ?", first) : undefined,
  };
}

export function labelled(label: string): Filter {
  // Not EXISTS, which SQLite makes into a join that cannot stop at the end of the page.
  const has = clause("(SELECT 1 FROM task_labels WHERE label = ? AND task = tasks.id)", label);
  return {
    test: allOf(mayHave("label_bits", [label]), has),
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
  const latest = Math.max(day, instant);
  const open = clause("SELECT id FROM tasks WHERE open_due_at < ?", latest);
  const closed = "SELECT id FROM tasks WHERE due_at < ? AND open_due_at IS NULL";
  return {
    // Open tasks have an index of their own, so that finding what is overdue never reads old work.
    candidates: isOpenOnly ? open : clause(`${open.sql} UNION ALL ${closed}`, latest, latest),
    // Only a task that is due between the two times has to be looked up.
    test: clause(
      "due_at < ? AND (due_at < ? OR due_at < CASE length(due) WHEN 10 THEN ? ELSE ? END)",
      latest,
      Math.min(day, instant),
      day,
      instant,
    ),
  };
}
