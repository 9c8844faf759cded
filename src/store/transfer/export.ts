import { ARCHIVE_VERSION, type ArchiveHeader } from "../../model/archive.ts";
import { Refusal } from "../../model/failure.ts";
import { KINDS } from "../../model/item.ts";
import { randomToken } from "../../model/text.ts";
import { iso } from "../../model/time.ts";
import { erasureCount } from "../access/erasure.ts";
import type { Reading } from "../context.ts";
import { postponePruning } from "../history/prune.ts";
import { ITEM_KINDS } from "../kinds.ts";
import { lastSeq, prunedThrough } from "../log.ts";
import type { Sql } from "../sql.ts";
import { exportedAssignee } from "../tasks/assignees.ts";
import type { ArchiveSection, Row } from "./archive.ts";

// An export holds no lock. It goes in rounds: the first sends everything, and each later one sends
// again what changed during the one before. It ends with a round in which nothing changed, so the
// last line for each item is the workspace at one moment.

const SECTIONS: ArchiveSection[] = [
  ...KINDS.flatMap((kind) => ITEM_KINDS[kind].archive.sections),
  {
    type: "change",
    table: "log",
    key: ["seq"],
    columns: "*",
    json: ["detail"],
    size: "octet_length(detail)",
    toRecord(sql, entry) {
      const { fields } = Object(entry.detail);
      for (const name of ["assignee", "ask"]) {
        if (fields?.[name])
          fields[name] = fields[name].map((stored: unknown) => exportedAssignee(sql, stored));
      }
      return entry;
    },
    // An undo also marks earlier entries, and clears the marks that an earlier undo set.
    changed: `seq IN (
      WITH RECURSIVE marked(seq) AS (
        SELECT seq FROM log WHERE seq > ?1
        UNION SELECT reverts FROM log JOIN marked USING (seq)
      ) SELECT seq FROM marked
      UNION SELECT seq FROM (SELECT 1 FROM log WHERE seq > ?1 AND reverts LIMIT 1) CROSS JOIN log
        WHERE undone_by > ?1)`,
  },
];

export interface ExportPosition {
  pruned: number;
  erasures: number;
  round: number;
  /** The end of the log when the round before began, and when this one did. */
  since: number;
  mark: number;
  section: number;
  after?: number[] | undefined;
}

const PAGE_BYTES = 2_000_000;
const PAGE_ROWS = 500;
const MOST_ROUNDS = 100;

/** An export reads every item, so it is refused unless the vendor would let the caller read each. */
function checkReadOfEverything({ sql, checkCall }: Reading): void {
  if (!checkCall) return;
  const via = "export";
  checkCall({ tool: "list_changes", args: {}, via });
  for (const kind of KINDS) {
    const { listTool, describe, readCall } = ITEM_KINDS[kind];
    checkCall({ tool: listTool, args: {}, via });
    for (const row of sql.column<number>(`SELECT id FROM ${kind}s WHERE purged_at IS NULL`))
      checkCall({ ...readCall(describe(sql, row).id), via });
  }
}

export function beginExport(db: Reading) {
  const { sql, settings, now } = db;
  checkReadOfEverything(db);
  postponePruning(sql, now);
  const vendorTables = sql.column<string>(
    "SELECT name FROM sqlite_master WHERE type = 'table' AND name GLOB 'app_*'",
  );
  const pruned = prunedThrough(sql);
  const header: ArchiveHeader = {
    docket: "export",
    version: ARCHIVE_VERSION,
    id: randomToken(12),
    workspace: settings.id,
    exported_at: iso(now),
    pruned_through: pruned,
    omitted_tables: vendorTables.length > 0 ? vendorTables : undefined,
  };
  const position: ExportPosition = {
    pruned,
    erasures: erasureCount(sql),
    round: 0,
    since: 0,
    mark: lastSeq(sql),
    section: 0,
  };
  return { header, position };
}

/** The next lines, and where to go on unless they are the last. */
export function exportPage({ sql, now }: Reading, from: ExportPosition) {
  checkNothingErased(sql, from);
  postponePruning(sql, now);
  const lines: string[] = [];
  // A round must fit in one page to be sure of ending, so later ones have more room.
  let room = PAGE_BYTES * (from.round < 3 ? 1 : 5);
  const at = { ...from };
  // A round covers all that was written before its own first page, so one that fits a page is the last.
  if (at.round > 0 && at.section === 0 && !at.after) at.mark = lastSeq(sql);
  for (let section = SECTIONS[at.section]; section; section = SECTIONS[at.section]) {
    if (room <= 0) return { lines, next: at };
    const rows = nextRows(sql, section, at, room);
    for (const row of rows) {
      const line = JSON.stringify(recordOf(sql, section, row));
      lines.push(line);
      room -= line.length;
    }
    const last = rows.at(-1);
    at.after = last && section.key.map((name) => Number(last[name]));
    if (!last) at.section++;
  }
  const mark = lastSeq(sql);
  if (mark === at.mark) return { lines, next: undefined };
  return { lines, next: { ...at, round: at.round + 1, since: at.mark, mark, section: 0 } };
}

function checkNothingErased(
  sql: Sql,
  { pruned, erasures, round, since, mark }: ExportPosition,
): void {
  const purge = "SELECT 1 FROM log WHERE seq > ? AND action = 'purged' LIMIT 1";
  let why = "";
  if (sql.first(purge, round > 0 ? since : mark)) why = "something was permanently deleted";
  if (erasureCount(sql) > erasures) why = "a member was erased";
  if (prunedThrough(sql) !== pruned) why = "old history expired";
  if (round > MOST_ROUNDS) why = "the workspace changed faster than it was downloaded";
  if (why) throw new Refusal("conflict", `The export was stopped, as ${why}. Export again.`);
}

function nextRows(sql: Sql, section: ArchiveSection, at: ExportPosition, room: number): Row[] {
  const { table, key, columns, size } = section;
  const values = [at.since, ...(at.after ?? key.map(() => 0))];
  const from = `FROM ${table} WHERE ${at.round > 0 ? section.changed : "?1 = 0"}
    AND (${key}) > (${key.map((_, index) => `?${index + 2}`)}) ORDER BY ${key}`;
  const sizes = sql.column<number>(`SELECT ${size} ${from} LIMIT ${PAGE_ROWS}`, ...values);
  let count = 0;
  for (let used = 0; count < sizes.length && used < room; count++) used += sizes[count] ?? 0;
  return count > 0 ? sql.all<Row>(`SELECT ${columns} ${from} LIMIT ${count}`, ...values) : [];
}

function recordOf(sql: Sql, { type, json = [], toRecord }: ArchiveSection, row: Row): Row {
  const parsed = Object.fromEntries(json.map((name) => [name, JSON.parse(`${row[name]}`)]));
  const record = { type, ...row, ...parsed };
  return toRecord ? toRecord(sql, record) : record;
}
