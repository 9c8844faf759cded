import { claimTask } from "./claim-task.ts";
import { createTask } from "./create-task.ts";
import { createTasks } from "./create-tasks.ts";
import { deleteDocument } from "./delete-document.ts";
import { deleteTask } from "./delete-task.ts";
import { editDocument } from "./edit-document.ts";
import { fetchItem } from "./fetch.ts";
import { getTask } from "./get-task.ts";
import { listChanges } from "./list-changes.ts";
import { listDocuments } from "./list-documents.ts";
import { listTasks } from "./list-tasks.ts";
import { overview } from "./overview.ts";
import { readDocContents } from "./read-doc-contents.ts";
import { renameDocument } from "./rename-document.ts";
import { restore } from "./restore.ts";
import { search } from "./search.ts";
import { showBoard } from "./show-board.ts";
import type { Tool } from "./tool.ts";
import { undo } from "./undo.ts";
import { updateTask } from "./update-task.ts";
import { updateTasks } from "./update-tasks.ts";
import { writeDocument } from "./write-document.ts";

/** The built-in tools. */
export const TOOLS = [
  createTask,
  createTasks,
  getTask,
  updateTask,
  updateTasks,
  listTasks,
  deleteTask,
  claimTask,
  listDocuments,
  readDocContents,
  writeDocument,
  editDocument,
  renameDocument,
  deleteDocument,
  search,
  fetchItem,
  listChanges,
  undo,
  showBoard,
  restore,
  overview,
] as const satisfies Tool[];

export function isBuiltIn(tool: string): boolean {
  return TOOLS.some(({ name }) => name === tool);
}
