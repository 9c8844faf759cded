import { z } from "zod";
import { DocId, withoutRoot } from "../model/document.ts";
import { LIMITS } from "../model/limits.ts";
import { badArgument, line } from "../model/parse.ts";
import { taskId, taskNumber } from "../model/task.ts";
import { AFFECTS } from "../model/task-views.ts";
import { restoreDocument } from "../store/documents/restore.ts";
import { restoreTask } from "../store/tasks/restore.ts";
import { loadTask } from "../store/tasks/task.ts";
import { checkTaskVersion } from "../store/tasks/update.ts";
import { Version, writeTool } from "./tool.ts";
export const restore = writeTool({
  name: "restore",
  title: "Restore",
  description:
    "Bring a task or document back from the trash; or, with version, make that version the newest.",
  destructive: true,
  idempotent: false,
  input: {
    id: line(LIMITS.docIdCharacters).describe("A task id or doc_id"),
    version: Version.optional(),
    new_doc_id: DocId.optional().describe("If its name has been reused"),
    expected_version: Version.optional(),
  },
  output: { ...AFFECTS, id: z.string(), version: z.int() },
  run(tx, { id, ...request }) {
    const number = taskNumber(id);
    if (number === undefined) {
      const { path, version } = restoreDocument(tx, withoutRoot(id), request);
      return { id: path, version };
    }
    if (request.new_doc_id)
      throw badArgument("new_doc_id", "is only for a document. A task keeps its id.");
    const found = loadTask(tx.sql, number);
    if (found) checkTaskVersion(tx, found, request.expected_version);
    return { id: taskId(number), version: restoreTask(tx, number, request.version).version };
  },
});
