import { encodePath } from "./paths.ts";
import { taskId, taskNumber } from "./task.ts";
import { fold } from "./text.ts";

/** A task by its number, or a document by its path. */
export type Ref = number | string;

export const TASK_TEMPLATE = "docket://tasks/{id}";
export const DOCUMENT_TEMPLATE = "docket://documents/{+doc_id}";

/** What an id means. No document has one that looks like a task's. */
export function refOf(id: string): Ref {
  return taskNumber(id) ?? id;
}

/** The same for every spelling of one item. */
export function keyOf(ref: Ref): string {
  return typeof ref === "number" ? taskId(ref) : fold(ref);
}

/** The part that an item's URI and its URL share. */
export function pathOf(ref: Ref): string {
  if (typeof ref === "number") return `tasks/${taskId(ref)}`;
  return `documents/${encodePath(ref)}`;
}

export function uriOf(ref: Ref): string {
  return `docket://${pathOf(ref)}`;
}

export function parseUri(uri: string): Ref | undefined {
  const [, kind, id = ""] = /^docket:\/\/(tasks|documents)\/(.{1,4000})$/.exec(uri) ?? [];
  if (!kind) return undefined;
  if (kind === "tasks") return taskNumber(id);
  try {
    return decodeURIComponent(id);
  } catch {
    // A client that did not encode the id: its % is literal.
    return id;
  }
}
