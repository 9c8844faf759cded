import { DocketClient } from "../../src/client/index.ts";
import { fetchWith, ORIGIN, workspace } from "./workspace.ts";

export const clientFor = (key) =>
  new DocketClient({ url: ORIGIN, key, fetch: fetchWith(), attempts: 1 });

/** A workspace, with the client library's ways in and out. */
export async function filing(settings) {
  const w = await workspace(settings);
  const docket = clientFor(w.key);
  return {
    ...w,
    docket,
    upload: (id, file, options) => docket.upload(id, new Blob([file]), options),
    download: async (id) => (await docket.download(id)).bytes(),
    import: (file, options) => docket.import(new Blob([file]), options),
    export: async (format) =>
      new TextDecoder("utf-8", { ignoreBOM: true }).decode(
        await (await docket.export({ format })).bytes(),
      ),
    tasks: async (query) => Array.fromAsync(docket.tasks(query)),
    task: async (task_id) => (await w.call("get_task", { task_id })).task,
    contents: () => contents(w),
  };
}

const CONTENTS = {
  tasks: "SELECT * FROM tasks",
  notes: "SELECT * FROM notes",
  log: "SELECT * FROM log",
  claims: "SELECT id, task, credential, agent, seen, ended_at, ended_how, ended_note FROM claims",
  imports: "SELECT * FROM imports",
  anchors: "SELECT * FROM anchors",
  links: "SELECT * FROM task_links",
  drift: "SELECT id, task, part, was, claim FROM drift",
  snapshots: "SELECT * FROM snapshots",
  deltas: "SELECT * FROM deltas",
  originals: "SELECT document, version, part, hex(data) FROM originals ORDER BY 1, 2, 3",
  documents: `SELECT id, path, version, oldest_version, bytes, updated_at, deleted_at, last_entry, original,
    (SELECT group_concat(text, '') FROM json_each(layout) CROSS JOIN pieces ON pieces.id = value ->> 0) FROM documents`,
  pruned: "SELECT through FROM pruned",
};

/** All that an export must carry. */
async function contents(w) {
  // Whom a task goes back to is known by a credential, and none carries over.
  const parsed = ({ first_for: _, first_until: __, ...row }) =>
    row.detail ? { ...row, detail: JSON.parse(row.detail) } : row;
  const tables = {};
  for (const [name, query] of Object.entries(CONTENTS))
    tables[name] = (await w.sql(query)).map(parsed);
  return tables;
}

export const refusalOf = (promise) =>
  promise.then(
    (result) => `no refusal, but ${JSON.stringify(result)}`,
    ({ code, message }) => `${code}: ${message}`,
  );
