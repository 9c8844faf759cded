import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { globSync } from "node:fs";
import path from "node:path";
import { createInterface } from "node:readline";
import { DatabaseSync } from "node:sqlite";
import { setTimeout as sleep } from "node:timers/promises";
import { DocketClient } from "../../src/client/index.ts";
import { audit } from "../../test/support/audit.ts";
import { UNLIMITED } from "../servers.ts";

const WRITERS = 8;
const ADMIN_TOKEN = randomUUID();

/** `docket serve`, in a process group of its own, so that workerd dies in the same instant. */
async function serve(folder: string, port = "0") {
  const args = ["dist/cli/main.js", "serve", "--no-link", "--data", folder, "--port", port];
  const env = { ...process.env, ADMIN_TOKEN };
  const child = spawn(process.execPath, args, {
    env,
    detached: true,
    stdio: ["ignore", "ignore", "pipe"],
  });
  const ended = once(child, "exit");
  const stop = () => child.pid && child.exitCode === null && process.kill(-child.pid, "SIGKILL");
  process.once("exit", stop);
  let said = "";
  for await (const line of createInterface(child.stderr)) {
    said += line;
    const url = / at (http\S+)/.exec(line)?.[1];
    if (!url) continue;
    async function kill() {
      process.off("exit", stop);
      stop();
      await ended;
    }
    return { url, kill };
  }
  throw new Error(`The server did not start: ${said}`);
}

/** What the server said that it had stored. Each write carries a word that no other has. */
interface Acknowledged {
  titles: string[];
  notes: string[];
  lines: string[];
  completed: string[];
  changes: (number | undefined)[];
}

async function write(
  docket: DocketClient,
  name: string,
  told: Acknowledged,
  running: () => boolean,
) {
  let previous: string[] = [];
  for (let round = 0; running(); round++) {
    const word = `${name}r${round}x`;
    const { task, change } = await docket.call("create_task", {
      title: word,
      blocked_by: previous,
    });
    told.titles.push(word);
    previous = round % 3 ? [task.id] : [];

    const appended = await docket.call("write_document", {
      doc_id: "log.md",
      mode: "append",
      content: `${word}\n`,
    });
    told.lines.push(word);
    told.changes.push(change, appended.change);
    if (round % 4 === 0) continue;

    const held = await docket.call("claim_task", { agent: name });
    if (!held.task) continue;
    const done = {
      task_id: held.task.id,
      claim: held.claim,
      status: "completed",
      note: word,
    } as const;
    told.changes.push(held.change, (await docket.call("update_task", done)).change);
    told.notes.push(word);
    told.completed.push(held.task.id);
  }
}

const same = (found: unknown[], told: unknown[], what: string) =>
  assert.deepEqual(
    found.map(String).sort(),
    told.map(String).sort(),
    `The ${what} differ from those acknowledged`,
  );

async function checkThroughTools(docket: DocketClient, told: Acknowledged) {
  const tasks = await Array.fromAsync(docket.tasks());
  const completed = new Set(
    tasks.filter(({ status }) => status === "completed").map(({ id }) => id),
  );
  const changes = await Array.fromAsync(docket.changes());
  const { content } = await docket.readDocument({ doc_id: "log.md" });
  same(
    tasks.map(({ title }) => title),
    told.titles,
    "tasks",
  );
  same([...completed], told.completed, "completed tasks");
  same(content.split("\n").filter(Boolean), told.lines, "lines");
  same(
    changes.flatMap(({ note }) => note ?? []),
    told.notes,
    "notes",
  );
  same(
    changes.map(({ id }) => id),
    told.changes,
    "changes",
  );

  const free = tasks.filter(
    ({ status, blocked_by }) => status === "pending" && blocked_by.every((id) => completed.has(id)),
  );
  const ready = await Array.fromAsync(docket.tasks({ ready: true }));
  same(
    ready.map(({ id }) => id),
    free.map(({ id }) => id),
    "ready tasks",
  );
  for (const { id, title } of tasks) {
    const found = (await docket.call("search", { query: title })).results.map(
      (result) => result.id,
    );
    assert(
      found.includes(id) && found.includes("log.md"),
      `Search finds only ${found} for ${title}`,
    );
  }
}

async function checkFiles(folder: string) {
  const files = globSync(path.join(folder, "state/**/*-Workspace/*.sqlite")).filter(
    (file) => !file.endsWith("metadata.sqlite"),
  );
  assert.equal(files.length, 1);
  using database = new DatabaseSync(`${files[0]}`);
  assert.equal(database.prepare("PRAGMA integrity_check").get()?.integrity_check, "ok");
  assert.deepEqual(await audit((query) => database.prepare(query).all()), []);
}

export async function survive(scratch: string, kills: number): Promise<void> {
  const folder = path.join(scratch, "crashes");
  let server = await serve(folder);
  const { url } = server;
  const operator = new DocketClient({ url, key: ADMIN_TOKEN });
  const { key } = await operator.request<{ key: string }>("POST", "/admin/v1/workspaces", {
    id: "w",
    limits: UNLIMITED,
  });

  let running = true;
  let interrupted = 0;
  const onRetry = ({ attempt }: { attempt: number }) => (interrupted += Number(attempt === 1));
  // Pauses that stay short keep every writer at work when the next kill comes.
  const docket = new DocketClient({
    url,
    key,
    attempts: 10_000,
    backoffMs: 1,
    onRetry,
    fetch: untilUp,
  });
  const first = await docket.call("write_document", { doc_id: "log.md", content: "" });
  const told: Acknowledged = {
    titles: [],
    notes: [],
    lines: [],
    completed: [],
    changes: [first.change],
  };

  const writers = Array.from({ length: WRITERS }, (_, n) =>
    write(docket, `w${n}`, told, () => running),
  );
  async function killAgainAndAgain() {
    for (let kill = 0; kill < kills; kill++) {
      await sleep(150 + ((kill * 137) % 500));
      await server.kill();
      server = await serve(folder, new URL(url).port);
    }
    running = false;
  }
  await Promise.all([...writers, killAgainAndAgain()]);

  assert(interrupted >= kills, "The kills did not interrupt any writes");
  await checkThroughTools(docket, told);
  await server.kill();
  await checkFiles(folder);
  console.log(
    `${kills} kills interrupted ${interrupted} writes. All ${told.changes.length} acknowledged writes are there once, and the search index, the ready queue and the log agree with them.`,
  );
}

/** A connection that is refused has sent nothing, so it is not the client library's retry to make. */
async function untilUp(url: string, init: RequestInit): Promise<Response> {
  for (; ; await sleep(20)) {
    try {
      return await fetch(url, init);
    } catch (error) {
      if (Object(error).cause?.code !== "ECONNREFUSED") throw error;
    }
  }
}
