import type { Kind } from "../model/item.ts";
import { taskId, taskNumber } from "../model/task.ts";
import type { Reading, Writing } from "./context.ts";
import { DOCUMENT_ARCHIVE } from "./documents/archive.ts";
import { documentsNamed, missingDocument, requireDocument } from "./documents/document.ts";
import { withKeptFile } from "./documents/kept.ts";
import { completeDocId } from "./documents/list.ts";
import { readText } from "./documents/pieces.ts";
import { expireDocumentEntry } from "./documents/trash.ts";
import type { Reversal, UndoMemory } from "./history/later.ts";
import { revertDocument } from "./history/revert-document.ts";
import { revertTask } from "./history/revert-task.ts";
import type { Entry, Item } from "./log.ts";
import type { Sql } from "./sql.ts";
import { TASK_ARCHIVE } from "./tasks/archive.ts";
import { completeTaskId } from "./tasks/completion.ts";
import { showTask } from "./tasks/detail.ts";
import { loadTask, missingTask, requireTask } from "./tasks/task.ts";
import { expireTaskEntry } from "./tasks/trash.ts";
import type { Archive } from "./transfer/archive.ts";

/** All that history, undo, expiry, resources and the export need to know of one kind of item. */
interface ItemKind {
  /** Loads an item by the id that callers use, from the trash too. */
  load(sql: Sql, id: string): Item;
  /** How the item in a row is known now. */
  describe(sql: Sql, row: number): { id: string; title?: string | undefined };
  /** The call that reads an item. Any other way to read it is allowed only if that call is. */
  readCall(id: string): { tool: string; args: Record<string, unknown> };
  /** The tool that lists the items. */
  listTool: string;
  /** The item as an MCP resource. */
  mimeType(id: string): string;
  readResource(db: Reading, id: string): string;
  /** The ids that start with what has been typed. */
  complete(db: Reading, typed: string): { values: string[]; hasMore: boolean };
  /** Reverses one entry of the log. */
  revert(tx: Writing, entry: Entry, memory: UndoMemory): Reversal;
  /** Removes what was kept only so that an entry, now expiring, could be read or undone. */
  expire(sql: Sql, entry: Entry, now: number): void;
  archive: Archive;
}

const numberOf = (id: string) => taskNumber(id) ?? 0;

export const ITEM_KINDS: Record<Kind, ItemKind> = {
  task: {
    load(sql, id) {
      const task = loadTask(sql, numberOf(id));
      if (task) return task;
      throw missingTask(numberOf(id), undefined);
    },
    describe(sql, row) {
      const [title] = sql.column<string>("SELECT title FROM tasks WHERE id = ?", row);
      return { id: taskId(row), title };
    },
    readCall: (task_id) => ({ tool: "get_task", args: { task_id } }),
    listTool: "list_tasks",
    mimeType: () => "application/json",
    readResource: (db, id) => JSON.stringify(showTask(db, requireTask(db.sql, numberOf(id)))),
    complete: completeTaskId,
    revert: revertTask,
    expire: expireTaskEntry,
    archive: TASK_ARCHIVE,
  },
  document: {
    load(sql, id) {
      const [document] = documentsNamed(sql, id);
      if (document) return document;
      throw missingDocument(sql, id);
    },
    describe(sql, row) {
      const [path] = sql.column<string>("SELECT path FROM documents WHERE id = ?", row);
      return { id: path || "(permanently deleted)" };
    },
    readCall: (doc_id) => ({ tool: "read_doc_contents", args: { doc_id } }),
    listTool: "list_documents",
    mimeType: (id) => (/\.(md|markdown)$/i.test(id) ? "text/markdown" : "text/plain"),
    readResource({ sql }, id) {
      const document = requireDocument(sql, id);
      return withKeptFile(document, readText(sql, document.layout));
    },
    complete: completeDocId,
    revert: revertDocument,
    expire: expireDocumentEntry,
    archive: DOCUMENT_ARCHIVE,
  },
};
