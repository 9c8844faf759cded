import type { Kind } from "../../model/item.ts";
import { allOf, anyOf, type Clause, clause, type Sql } from "../sql.ts";
import { atOrBelow } from "../tasks/graph.ts";
import { requireUnder, tasksUnder } from "../tasks/under.ts";

/** Which items a search may return. */
export interface Scope {
  kind?: Kind | undefined;
  under?: string | undefined;
}

/** The documents in `docs` or `links` of a task or any below it. An item of `links` may be a URL instead. */
const LINKED_DOCUMENTS = `
  SELECT link.value ->> 0
  FROM (${atOrBelow("SELECT CAST(? AS INTEGER)")}) CROSS JOIN tasks USING (id)
  CROSS JOIN json_each(json_array(json(docs), json(links))) AS list
  CROSS JOIN json_each(list.value) AS link
  WHERE deleted_at IS NULL AND (docs != '[]' OR links != '[]') AND link.type = 'array'`;

/** Tests a row called `hit`, in which one of `task` and `document` is an id and the other null. */
export function scopeTest(sql: Sql, { kind, under }: Scope): Clause {
  const isOfKind = clause(`${kind ? `hit.${kind}` : "coalesce(hit.task, hit.document)"} NOT NULL`);
  if (under === undefined) return isOfKind;

  const top = requireUnder(sql, under);
  const { test } = tasksUnder(sql, top);
  const isBelow = clause(
    `EXISTS (SELECT 1 FROM tasks NOT INDEXED WHERE id = hit.task AND ${test.sql})`,
    ...test.values,
  );
  // SQLite gathers the linked documents once, and only if a document has matched.
  const isLinked = clause(
    `hit.document NOT NULL AND hit.document IN (${LINKED_DOCUMENTS})`,
    top.id,
  );
  return allOf(isOfKind, anyOf(isBelow, isLinked));
}
