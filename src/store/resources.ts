import { z } from "zod";
import { documentRef, type Kind, type Ref, taskRef, uriOf } from "../model/item.ts";
import { clip } from "../model/text.ts";
import type { Reading } from "./context.ts";
import { listDocuments } from "./documents/list.ts";
import { ITEM_KINDS } from "./kinds.ts";
import { cursors } from "./paging.ts";

const PAGE = 100;

/** Documents come first, by their own cursor; then tasks, after a number. */
const Position = z.union([z.string(), z.int()]);

function resource(ref: Ref, title?: string) {
  return { uri: uriOf(ref), name: ref.id, title, mimeType: ITEM_KINDS[ref.kind].mimeType(ref.id) };
}

/** Lists the kinds of item that the caller may list. */
export function listResources(db: Reading, kinds: Kind[], cursor: string | undefined) {
  const pages = cursors(db, "resources", Position);
  const at = pages.read(cursor);
  const page =
    typeof at === "number" || !kinds.includes("document")
      ? undefined
      : listDocuments(db, { limit: PAGE, cursor: at });
  const documents = page?.documents.map(({ doc_id }) => resource(documentRef(doc_id))) ?? [];
  if (page?.next_cursor) return { resources: documents, nextCursor: pages.write(page.next_cursor) };

  if (!kinds.includes("task")) return { resources: documents };

  const found = db.sql.all<{ id: number; title: string }>(
    `SELECT id, title FROM tasks WHERE id > ? AND deleted_at IS NULL ORDER BY id LIMIT ${PAGE + 1}`,
    typeof at === "number" ? at : 0,
  );
  const tasks = found.slice(0, PAGE);
  return {
    resources: [
      ...documents,
      ...tasks.map(({ id, title }) => resource(taskRef(id), clip(title, 120))),
    ],
    nextCursor: found.length > PAGE ? pages.write(tasks.at(-1)?.id ?? 0) : undefined,
  };
}

/** A document whole; a task as `get_task` gives it. */
export function readResource(db: Reading, { kind, id }: Ref) {
  return { mimeType: ITEM_KINDS[kind].mimeType(id), text: ITEM_KINDS[kind].readResource(db, id) };
}
