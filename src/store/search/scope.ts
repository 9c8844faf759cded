import { KINDS, type Kind } from "../../model/item.ts";
import { allOf, anyOf, type Clause, clause, IN_LIST, ROWID, type Sql } from "../sql.ts";
import type { TaskSummary } from "../tasks/task.ts";
import { parentsAtOrBelow, requireUnder, tasksUnder } from "../tasks/under.ts";
import { SOURCES } from "./index.ts";

// Which rows of the index a search may return. Every clause here is about a row of `search`.

export interface Scope {
  kind?: Kind | undefined;
  under?: string | undefined;
}

/** The part of a scope that is of one kind. */
export interface KindScope {
  kind: Kind;
  /** Tests one row. */
  test: Clause;
  /** Means the same, but is cheaper for each of many rows. Working it out has a cost. */
  testForMany(): Clause;
  /** It may turn away very many rows, with a lookup for each. */
  isCostly: boolean;
}

/** The rows of up to this many tasks are listed beforehand, which spares each hit a lookup. */
const MOST_LISTED_TASKS = 5000;

/** The id of a row's task or document. A note that was undone has none. */
export const ITEM = `CASE search.rowid % 4
  WHEN ${SOURCES.note} THEN (SELECT task FROM notes WHERE id = search.rowid / 4 AND NOT removed)
  WHEN ${SOURCES.piece} THEN (SELECT document FROM pieces WHERE id = search.rowid / 4)
  ELSE search.rowid / 4 END`;

export const IS_OF_TASK = `search.rowid % 4 <= ${SOURCES.note}`;

/** FTS5 skips to the range. The plus sign keeps it from searching again for each row of the list. */
export function isAmong(rowids: number[]): Clause {
  const first = rowids.reduce((a, b) => Math.min(a, b), Number.MAX_SAFE_INTEGER);
  const last = rowids.reduce((a, b) => Math.max(a, b), 0);
  return clause(
    `search.rowid BETWEEN ${ROWID} AND ${ROWID} AND +search.rowid ${IN_LIST}`,
    first,
    last,
    JSON.stringify(rowids),
  );
}

export function scopesOf(sql: Sql, { kind, under }: Scope): KindScope[] {
  const top = under === undefined ? undefined : requireUnder(sql, under);
  const scopeOf = { task: taskScope, document: documentScope };
  return (kind ? [kind] : KINDS).map((each) => scopeOf[each](sql, top));
}

export function isInAny(scopes: KindScope[]): Clause {
  return anyOf(...scopes.map(({ test }) => test));
}

function taskScope(sql: Sql, top: TaskSummary | undefined): KindScope {
  const isBelow = top ? tasksUnder(sql, top).test : clause("TRUE");
  const test = clause(
    `${IS_OF_TASK} AND EXISTS (
       SELECT 1 FROM tasks NOT INDEXED WHERE id = ${ITEM} AND deleted_at IS NULL AND ${isBelow.sql}
     )`,
    ...isBelow.values,
  );
  let listed: Clause | undefined;
  const listRows = () =>
    sql.column<number>(
      `WITH below AS (SELECT id FROM tasks WHERE ${isBelow.sql} AND +deleted_at IS NULL)
       SELECT id * 4 + ${SOURCES.task} FROM below
       UNION ALL SELECT notes.id * 4 + ${SOURCES.note} FROM below CROSS JOIN notes ON task = below.id AND NOT removed`,
      ...isBelow.values,
    );
  const isListed = top !== undefined && top.below <= MOST_LISTED_TASKS;
  const testForMany = () => {
    if (!isListed) return test;
    listed ??= isAmong(listRows());
    return listed;
  };
  return { kind: "task", test, testForMany, isCostly: top !== undefined && !isListed };
}

function documentScope(sql: Sql, top: TaskSummary | undefined): KindScope {
  const testWith = (isLinked: Clause) =>
    clause(
      `NOT ${IS_OF_TASK} AND EXISTS (
         SELECT 1 FROM documents WHERE id = ${ITEM} AND deleted_at IS NULL AND ${isLinked.sql}
       )`,
      ...isLinked.values,
    );
  const linked = top && linkedDocuments(top);
  // SQLite gathers the linked documents once, and only if a document has matched.
  const test = testWith(
    linked ? clause(`+id IN (${linked.sql})`, ...linked.values) : clause("TRUE"),
  );
  let linkedIds: string | undefined;
  const testForMany = () => {
    linkedIds ??= linked && sql.idList(linked);
    if (linkedIds === "[]") return clause("FALSE");
    const lastId = sql.number(
      "SELECT max(ifnull((SELECT max(id) FROM pieces), 0), (SELECT max(id) FROM documents))",
    );
    return allOf(
      clause(`search.rowid < ${ROWID}`, (lastId + 1) * 4),
      linkedIds ? testWith(clause(`+id ${IN_LIST}`, linkedIds)) : test,
    );
  };
  return { kind: "document", test, testForMany, isCostly: false };
}

/** The condition of the index `linking_tasks`. In `links`, a document is a list and a URL is a text. */
const LINKS_A_DOCUMENT = "(docs != '[]' OR instr(substr(links, 2), '['))";

/** Selects the documents in `docs` or `links` of a task or any below it. */
function linkedDocuments(top: TaskSummary): Clause {
  const parents = parentsAtOrBelow(clause("SELECT CAST(? AS INTEGER)", top.id));
  const query = `
    SELECT link.value ->> 0 AS id FROM (
      SELECT docs, links FROM tasks WHERE id = ?
      UNION SELECT docs, links FROM tasks INDEXED BY linking_tasks
      WHERE parent_id IN (${parents.sql}) AND ${LINKS_A_DOCUMENT}
    )
    CROSS JOIN json_each(json_array(json(docs), json(links))) AS list
    CROSS JOIN json_each(list.value) AS link
    WHERE link.type = 'array'`;
  return clause(query, top.id, ...parents.values);
}
