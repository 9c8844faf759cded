import type { ArchiveRecord } from "../../model/archive.ts";
import { FIELD_NAMES } from "../../model/task-fields.ts";
import { randomToken } from "../../model/text.ts";
import { reindexRows } from "../search/reindex.ts";
import { IN_LIST, type Sql } from "../sql.ts";
import {
  type Archive,
  type ArchiveSection,
  ITEM_COLUMNS,
  itemsChanged,
  recordsOf,
} from "../transfer/archive.ts";
import { recoverSourceIds } from "../transfer/source-ids.ts";
import { exportedAssignee } from "./assignees.ts";
import { replaceTasks } from "./bulk.ts";
import { storeNotes } from "./notes.ts";
import { JSON_NAMES, UNSETTLED } from "./task.ts";

const OF_CHANGED_TASK = `task IN ${itemsChanged("task")}`;

const SECTIONS: ArchiveSection[] = [
  {
    type: "task",
    table: "tasks",
    key: ["id"],
    columns: `${ITEM_COLUMNS}, ${FIELD_NAMES}, completed_at, completed_by, completed_by_id,
      completed_by_credential, source_id, notes, claim, holder, holder_credential, lease_expires_at, lapses, next_occurrence, repeat_origin, authors,
      iif(deleted_at IS NULL, NULL, review_rule) AS review_rule`,
    json: JSON_NAMES,
    size: "octet_length(description) + octet_length(links) + octet_length(metadata) + octet_length(checks) + octet_length(evidence) + octet_length(paths)",
    changed: `id IN ${itemsChanged("task")}`,
    toRecord: (sql, task) => ({
      ...task,
      assignee: exportedAssignee(sql, task.assignee),
      ask: exportedAssignee(sql, task.ask),
      is_project: task.is_project === 1,
    }),
  },
  {
    type: "note",
    table: "notes",
    key: ["id"],
    columns: "*",
    size: "octet_length(text)",
    changed: OF_CHANGED_TASK,
  },
  {
    type: "claim",
    table: "claims",
    key: ["id"],
    columns:
      "id, task, credential, agent, lease_seconds, seen, resumed_at, ended_at, ended_how, ended_note",
    json: ["seen"],
    size: "0",
    changed: OF_CHANGED_TASK,
  },
  {
    type: "drift",
    table: "drift",
    key: ["id"],
    columns: "id, task, part, was, claim, seq",
    size: "0",
    changed: `(seq > ?1 OR ${OF_CHANGED_TASK})`,
  },
  {
    type: "snapshot",
    table: "snapshots",
    key: ["id"],
    columns: "*",
    size: "octet_length(text)",
    changed: "digest IN (SELECT was FROM drift WHERE seq > ?1)",
  },
  {
    type: "import",
    table: "imports",
    key: ["task", "own"],
    columns: "*",
    json: ["seen", "before"],
    size: "0",
    changed: OF_CHANGED_TASK,
  },
];

function latestOfEach<Row extends { id: number }>(rows: Row[]): Row[] {
  return [...new Map(rows.map((row) => [row.id, row])).values()];
}

function restore(sql: Sql, records: ArchiveRecord[]): void {
  const tasks = latestOfEach(recordsOf(records, "task"));
  replaceTasks(
    sql,
    tasks.map((task) => ({ ...UNSETTLED, ...task })),
  );
  storeNotes(sql, latestOfEach(recordsOf(records, "note")));

  // A task that comes again is followed by all the drift that it still has.
  sql.run(`DELETE FROM drift WHERE task ${IN_LIST}`, JSON.stringify(tasks.map(({ id }) => id)));
  sql.insertAll("drift", recordsOf(records, "drift"));
  sql.insertAll("snapshots", recordsOf(records, "snapshot"));

  // No token from before works here. A live claim runs out, or is ended with force.
  const claims = recordsOf(records, "claim").map((claim) => ({
    ...claim,
    seen: JSON.stringify(claim.seen),
    secret: randomToken(12),
  }));
  sql.insertAll("claims", claims);

  const imports = recordsOf(records, "import").map((row) => ({
    ...row,
    seen: JSON.stringify(row.seen),
    before: row.before && JSON.stringify(row.before),
  }));
  sql.insertAll("imports", imports);
  reindexRows(sql, "task", recoverSourceIds(sql, imports));
}

export const TASK_ARCHIVE: Archive = {
  sections: SECTIONS,
  tables: [
    "tasks",
    "task_labels",
    "task_links",
    "task_metadata",
    "blockers",
    "notes",
    "claims",
    "drift",
    "snapshots",
    "imports",
  ],
  restore,
};
