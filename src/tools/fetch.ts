import { z } from "zod";
import { byline } from "../model/author.ts";
import { withoutRoot } from "../model/document.ts";
import { parseUri, pathOf, refOf } from "../model/item.ts";
import { LIMITS } from "../model/limits.ts";
import { line } from "../model/parse.ts";
import { TaskId } from "../model/task.ts";
import { TaskRow } from "../model/task-views.ts";
import type { Reading } from "../store/context.ts";
import { readDocument } from "../store/documents/read.ts";
import { ITEM_KINDS } from "../store/kinds.ts";
import { taskDetail } from "../store/tasks/detail.ts";
import { requireTask } from "../store/tasks/task.ts";
import { taskRow } from "../store/tasks/view.ts";
import { requireToolEnabled } from "./run.ts";
import { consoleUrl, readTool, type ToolContext } from "./tool.ts";

function continuation(
  tool: string,
  args: { cursor: string | undefined; [id: string]: unknown },
): string {
  return args.cursor ? `\n\n[Cut here. ${tool} ${JSON.stringify(args)} continues.]` : "";
}

function fetchTask(db: Reading, id: string) {
  const stored = requireTask(db.sql, TaskId.parse(id));
  const { task, next_cursor } = taskDetail(db, stored).page;
  const notes = task.notes.map(
    ({ by, credential, at, text }) => `Note by ${byline(by, credential)} at ${at}:\n${text}`,
  );
  const text = [task.title, task.description ?? [], notes].flat().join("\n\n");
  return {
    id: task.id,
    title: task.title,
    text: text + continuation("get_task", { task_id: task.id, cursor: next_cursor }),
    metadata: { kind: "task", ...taskRow(db, stored) },
  };
}

function fetchDocument(db: ToolContext<Reading>, path: string) {
  const { doc_id, version, content, next_cursor, notice } = readDocument(db, { doc_id: path });
  const page = [notice && `[${notice}]`, content].filter(Boolean).join("\n\n");
  const text = page + continuation("read_doc_contents", { doc_id: path, cursor: next_cursor });
  return { id: doc_id, title: doc_id, text, metadata: { kind: "document", version } };
}

const FETCHERS = { task: fetchTask, document: fetchDocument };

export const fetchItem = readTool({
  name: "fetch",
  title: "Fetch a search result",
  description: "Get the text of a task or document by an id from search.",
  input: { id: line(10 * LIMITS.docIdCharacters) },
  output: {
    id: z.string(),
    title: z.string(),
    text: z.string(),
    url: z.string(),
    metadata: TaskRow.partial().extend({ kind: z.string() }),
  },
  run(db, { id }) {
    const ref = parseUri(id) ?? refOf(withoutRoot(id));
    const call = ITEM_KINDS[ref.kind].readCall(ref.id);
    requireToolEnabled(db, { name: call.tool, scope: "read" });
    db.checkCall?.({ ...call, via: "fetch" });
    const item = FETCHERS[ref.kind](db, ref.id);
    return { ...item, url: `${consoleUrl(db)}/${pathOf(refOf(item.id))}` };
  },
});
