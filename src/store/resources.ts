import { z } from "zod";
import { type Ref, uriOf } from "../model/resource.ts";
import { taskId } from "../model/task.ts";
import { clip } from "../model/text.ts";
import type { Kind, Reading } from "./context.ts";
import { requireDocument } from "./documents/document.ts";
import { listDocuments } from "./documents/list.ts";
import { readText } from "./documents/pieces.ts";
import { cursors } from "./paging.ts";
import { taskDetail } from "./tasks/detail.ts";
import { requireTask } from "./tasks/task.ts";

const PAGE = 100;

/** Documents come first, by their own cursor; then tasks, after a number. */
const Position = z.union([z.string(), z.int()]);

function mimeTypeOf(ref: Ref): string {
  if (typeof ref === "number") return "application/json";
  return /\.(md|markdown)$/i.test(ref) ? "text/markdown" : "text/plain";
}

function resource(ref: Ref, title?: string) {
  return {
    uri: uriOf(ref),
    name: typeof ref === "number" ? taskId(ref) : ref,
    title,
    mimeType: mimeTypeOf(ref),
  };
}

export function listResources(db: Reading, cursor: string | undefined) {
  const pages = cursors(db, "resources", Position);
  const at = pages.read(cursor);
  const page = typeof at === "number" ? undefined : listDocuments(db, { limit: PAGE, cursor: at });
  const documents = page?.documents.map(({ doc_id }) => resource(doc_id)) ?? [];
  if (page?.next_cursor) return { resources: documents, nextCursor: pages.write(page.next_cursor) };

  const found = db.sql.all<{ id: number; title: string }>(
    `SELECT id, title FROM tasks WHERE id > ? AND deleted_at IS NULL ORDER BY id LIMIT ${PAGE + 1}`,
    typeof at === "number" ? at : 0,
  );
  const tasks = found.slice(0, PAGE);
  return {
    resources: [...documents, ...tasks.map(({ id, title }) => resource(id, clip(title, 120)))],
    nextCursor: found.length > PAGE ? pages.write(tasks.at(-1)?.id ?? 0) : undefined,
  };
}

/** A document whole; a task as `get_task` gives it. */
export function readResource(db: Reading, ref: Ref) {
  const text =
    typeof ref === "number"
      ? JSON.stringify(taskDetail(db, requireTask(db.sql, ref)))
      : readText(db.sql, requireDocument(db.sql, ref).layout);
  return { mimeType: mimeTypeOf(ref), text };
}

/** The ids that start with what has been typed. */
export function completeId(db: Reading, kind: Kind, typed: string) {
  if (kind === "document") {
    const { documents, next_cursor } = listDocuments(db, { prefix: typed, limit: PAGE });
    return { values: documents.map(({ doc_id }) => doc_id), hasMore: next_cursor !== undefined };
  }
  const digits = /^(?:t-?|#)?([1-9]\d{0,11})?$/i.exec(typed.trim());
  const ids: number[] = [];
  const query = `SELECT id FROM tasks WHERE id >= ? AND id < ? AND deleted_at IS NULL LIMIT ${PAGE + 1}`;
  // The numbers that start with 12 are 12, then 120 to 129, then 1200 to 1299, and so on.
  const ranges = digits?.[1]
    ? Array.from({ length: 7 }, (_, zeros) =>
        [0, 1].map((step) => (Number(digits[1]) + step) * 10 ** zeros),
      )
    : [digits ? [1, Number.MAX_SAFE_INTEGER] : [0, 0]];
  for (const range of ranges)
    if (ids.length <= PAGE) ids.push(...db.sql.column<number>(query, ...range));
  return { values: ids.slice(0, PAGE).map(taskId), hasMore: ids.length > PAGE };
}
