import { taskId, taskNumber } from "./task.ts";
import { fold } from "./text.ts";
import { encodePath } from "./web.ts";

export const KINDS = ["task", "document"] as const;
export type Kind = (typeof KINDS)[number];

/** Names an item as callers know it. `id` is `T-12` or a document's path. */
export interface Ref {
  kind: Kind;
  id: string;
}

export function taskRef(number: number): Ref {
  return { kind: "task", id: taskId(number) };
}

export function documentRef(path: string): Ref {
  return { kind: "document", id: path };
}

/** What an id means. No document has one that looks like a task's. */
export function refOf(id: string): Ref {
  const number = taskNumber(id);
  return number === undefined ? documentRef(id) : taskRef(number);
}

/** The same text for every spelling of one item. Subscriptions are stored under it. */
export function keyOf({ kind, id }: Ref): string {
  return kind === "task" ? id : fold(id);
}

export const TASK_TEMPLATE = "docket://tasks/{id}";
export const DOCUMENT_TEMPLATE = "docket://documents/{+doc_id}";

/** The part that an item's URI and its URL share. */
export function pathOf({ kind, id }: Ref): string {
  return `${kind}s/${encodePath(id)}`;
}

export function uriOf(ref: Ref): string {
  return `docket://${pathOf(ref)}`;
}

export function parseUri(uri: string): Ref | undefined {
  const [, kind, id] = /^docket:\/\/(task|document)s\/(.{1,4000})$/.exec(uri) ?? [];
  if (!id) return undefined;
  const ref = refOf(decoded(id));
  return ref.kind === kind ? ref : undefined;
}

function decoded(id: string): string {
  try {
    return decodeURIComponent(id);
  } catch {
    // The client did not encode the id, so its % is literal.
    return id;
  }
}
