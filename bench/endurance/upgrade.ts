import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { cpSync, rmSync, statSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { DocketClient } from "../../src/client/index.ts";
import { serve as serveInProcess } from "../../src/host/serve.ts";
import { WORKSPACE_MIGRATIONS } from "../../src/store/migrations.ts";
import { taskAt } from "../backlog.ts";
import { HEAP_LIMIT } from "../inspector.ts";
import { timeOf } from "../report.ts";
import { checkDatabase, numberIn, openToRead, workspaceFile } from "./database.ts";
import { FIRST, growFormat1, recorded } from "./format-1.ts";
import { patientClient, serve } from "./server.ts";

// A large workspace of the first release is opened by this one, which is killed as it migrates, and
// again as it rebuilds the search index. The database on disk shows where each kill landed.

const { key } = recorded;
const POLL_MS = 20;
const STUCK_MS = 180_000;

/** What the migration has no reason to change. */
const KEPT_COLUMNS = {
  tasks: `id, version, status, priority, parent_id, blocked, has_open_subtask, claim, holder, title, labels,
    blocked_by, docs, assignee, due, completed_by, deleted_at, last_entry, notes, description`,
  notes: "id, task, at, author, removed, text",
  log: "seq, change, at, actor_id, agent, claim, tool, kind, item, previous, action, version, detail",
  claims: "id, task, secret, credential, agent, ended_at",
  imports: "task, key, seen, entry",
  documents: "id, path, version, layout",
  pieces: "id, document, text",
};

function digestsOf(file: string): Record<string, string> {
  using database = openToRead(file);
  const digests = Object.entries(KEPT_COLUMNS).map(([table, columns]) => {
    const hash = createHash("sha256");
    const rows = database.prepare(`SELECT json_array(${columns}) AS json FROM ${table}`);
    for (const { json } of rows.iterate()) hash.update(`${json}`);
    return [table, hash.digest("hex")];
  });
  return Object.fromEntries(digests);
}

async function until(what: string, condition: () => boolean): Promise<void> {
  for (const deadline = Date.now() + STUCK_MS; !condition(); await sleep(POLL_MS))
    assert(Date.now() < deadline, `Gave up waiting for ${what}`);
}

/** A workspace migrates on its first call. */
function wake(url: string) {
  const docket = new DocketClient({ url, key, connectTimeoutMs: STUCK_MS, attempts: 1 });
  return docket.call("get_task", { task_id: "T-1" });
}

const formatOf = (file: string) => numberIn(file, "SELECT max(version) FROM migrations");

function rowsToReindex(file: string): number {
  const lastIds = ["task", "note", "piece", "document"].map(
    (source) => `WHEN '${source}' THEN (SELECT max(id) FROM ${source}s)`,
  );
  const query = `SELECT total(CASE source ${lastIds.join(" ")} END - done_through + 1) FROM reindexing`;
  return numberIn(file, query);
}

/** Times a migration that nothing disturbs, under a cap on the heap that ends the runtime if it is passed. */
async function timeMigration(folder: string): Promise<number> {
  process.env.MINIFLARE_WORKERD_V8_FLAGS = HEAP_LIMIT;
  const server = await serveInProcess({ dist: "dist", folder, onLog() {} });
  delete process.env.MINIFLARE_WORKERD_V8_FLAGS;
  assert(server);
  try {
    // A call that waits too long is refused, while the migration goes on.
    const ms = await timeOf(() => wake(server.origin).catch(() => wake(server.origin)));
    assert.equal(formatOf(workspaceFile(folder)), WORKSPACE_MIGRATIONS.length);
    return ms;
  } finally {
    await server.stop();
  }
}

/** Kills the server `ms` after its migration first writes to disk. Returns whether that was still unfinished. */
async function killMigration(folder: string, ms: number): Promise<boolean> {
  const file = workspaceFile(folder);
  const server = await serve(folder);
  const started = Date.now();
  const waking = wake(server.url).catch(() => {});
  await until("the migration to write", () => {
    const log = statSync(`${file}-wal`, { throwIfNoEntry: false });
    return log !== undefined && log.size > 1e6 && log.mtimeMs > started;
  });
  await sleep(ms);
  await server.kill();
  await waking;

  const format = formatOf(file);
  assert(format === 1 || format === WORKSPACE_MIGRATIONS.length, `It was left in format ${format}`);
  return format === 1;
}

/** Spreads kills over the rebuilding of the index. Returns how many rows were left at each. */
async function killReindexing(folder: string, kills: number): Promise<number[]> {
  const file = workspaceFile(folder);
  const rowsLeft = [];
  let total: number | undefined;
  for (let kill = 1; kill <= kills; kill++) {
    const server = await serve(folder);
    await wake(server.url).catch(() => wake(server.url));
    total ??= rowsToReindex(file);
    const target = total * (1 - (0.8 * kill) / (kills + 1));
    await until("the reindexing to go on", () => rowsToReindex(file) < target);
    await server.kill();
    rowsLeft.push(rowsToReindex(file));
    assert(rowsLeft.at(-1), "The reindexing ended before it could be killed");
  }
  return rowsLeft;
}

/** The recorded tasks are as they were, and the added ones have what the upgrade works out. */
async function checkThroughTools(docket: DocketClient, count: number): Promise<void> {
  const show = async (task_id: string) => (await docket.call("get_task", { task_id })).task;
  for (const task of recorded.answers.tasks)
    assert.partialDeepStrictEqual(await show(task.id), task);

  for (let parent = FIRST; parent < FIRST + count; parent += count / 10) {
    assert.partialDeepStrictEqual(await show(`T-${parent}`), { progress: { done: 2, total: 4 } });
    const n = parent + 1;
    assert.partialDeepStrictEqual(await show(`T-${n}`), {
      title: taskAt(n).title,
      source_id: `K-${n}`,
      completed_by_credential: "agents",
      notes: [{ credential: "agents" }],
    });
    // Only the rebuilt index holds the source's id.
    for (const query of [`ref${n}x`, `note${n}x`, `K-${n}`]) {
      const { results } = await docket.call("search", { query });
      assert.equal(results[0]?.id, `T-${n}`, `Search does not find ${query}`);
    }
  }
  const linked = await docket.call("list_tasks", { doc: `specs/${FIRST}.md#Part 4` });
  assert.partialDeepStrictEqual(linked.tasks, [{ id: "T-120" }]);
  const held = await docket.call("claim_task", { with_label: taskAt(FIRST).labels[0] });
  assert(held.task, "No task can be claimed by its label");
}

/** Upgrades a workspace of `count` tasks, with `kills` kills in the migration and as many in the reindexing. */
export async function surviveUpgrade(scratch: string, count: number, kills: number): Promise<void> {
  const original = growFormat1(path.join(scratch, "format-1"), count);
  const megabytes = statSync(workspaceFile(original)).size / 1e6;
  const folder = path.join(scratch, "upgraded");
  function startAfresh() {
    rmSync(folder, { recursive: true, force: true });
    cpSync(original, folder, { recursive: true });
  }

  startAfresh();
  const migrationMs = await timeMigration(folder);
  console.log(
    `A workspace of format 1, with ${count} tasks in ${megabytes.toFixed(0)} MB, migrates in ${(migrationMs / 1000).toFixed(1)} s under the cap on the heap.`,
  );

  startAfresh();
  for (let landed = 0, spanMs = migrationMs; landed < kills; ) {
    if (await killMigration(folder, (spanMs * (landed + 1)) / (kills + 1))) {
      landed++;
    } else {
      // That one came too late, and does not count.
      spanMs *= 0.7;
      startAfresh();
    }
  }
  const rowsLeft = await killReindexing(folder, kills);

  const file = workspaceFile(folder);
  const server = await serve(folder);
  await wake(server.url);
  await until("the reindexing to end", () => rowsToReindex(file) === 0);
  assert.deepEqual(digestsOf(file), digestsOf(workspaceFile(original)));
  await checkThroughTools(patientClient({ url: server.url, key }), count);
  await server.kill();
  await checkDatabase(file);
  console.log(
    `${kills} kills cut its migration short, and ${kills} its reindexing, with ${rowsLeft.join(", ")} rows to go. It then opens whole.`,
  );
}
