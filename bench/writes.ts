// The largest writes, against a default page of list_tasks, and how long each keeps a reader waiting.
import { setTimeout as sleep } from "node:timers/promises";
import { Pool } from "undici";
import type { DocketClient } from "../src/client/index.ts";
import { LIMITS } from "../src/model/limits.ts";
import { taskId } from "../src/model/task.ts";
import { csvOf, taskAt } from "./backlog.ts";
import { send, toolCall } from "./load.ts";
import { median, printTable, timeOf } from "./report.ts";
import type { Docket } from "./servers.ts";

const SUBTASKS = 20_000;
const DEPTH = 2000;
const READER_PAUSE_MS = 5;

/** Makes one call, and adds its times to the table under a name. */
type Timed = <Result>(name: string, call: () => Promise<Result>) => Promise<Result>;
type Scenario = (docket: DocketClient, timed: Timed) => Promise<void>;

const times = <Item>(length: number, item: (n: number) => Item) =>
  Array.from({ length }, (_, index) => item(index + 1));

/** Imports tasks whose ids run from 1. */
async function importTree(docket: DocketClient, size: number, parentOf: (n: number) => number) {
  const rows = times(size, (n) => {
    const { title, description, priority, labels } = taskAt(n);
    const parent = parentOf(n) ? `K-${parentOf(n)}` : "";
    return `K-${n},${title},${description},${priority},${labels},${parent}\n`;
  });
  await docket.import(new Blob(["id,title,description,priority,labels,parent\n", ...rows]));
}

/** About so many bytes, in sections of about 500. Texts from different seeds share no line. */
function textOf(bytes: number, seed: number): string {
  const section = (n: number) => {
    const lines = times(6, (line) => `${taskAt(seed + n * 6 + line, 12).description} ${seed}\n`);
    return `# Part ${seed + n}\n${lines.join("")}`;
  };
  return times(Math.ceil(bytes / 400), section)
    .join("")
    .slice(0, bytes);
}

export const SCENARIOS: Record<string, Scenario> = {
  async parent(docket, timed) {
    // T-1 is the parent, and T-2 stands apart.
    await importTree(docket, SUBTASKS + 2, (n) => (n > 2 ? 1 : 0));
    const update = (name: string, fields: object) =>
      timed(`A parent of 20,000: ${name}`, () =>
        docket.call("update_task", { task_id: "T-1", ...fields }),
      );
    await update("add a blocker", { add_blocked_by: [2] });
    await update("remove it", { remove_blocked_by: [2] });
    await update("set a start", { start: "2099-01-01" });
    await update("clear it", { clear: ["start"] });
    await update("ask for review", { review: "any" });
    await update("lift that", { clear: ["review"] });
    await update("make it a project", { is_project: true });
    await update("raise its priority", { priority: 5 });
    await update("make it a task again", { is_project: false });
    await docket.call("update_task", { task_id: "T-2", is_project: true });
    await update("move it into a project", { parent_id: 2 });
    await update("move it out", { clear: ["parent_id"] });
    await update("cancel it", { status: "cancelled" });
    await update("reopen it all", { status: "pending", with_subtasks: true });
    await timed("A parent of 20,000: delete it", () =>
      docket.call("delete_task", { task_id: "T-1" }),
    );
    await timed("A parent of 20,000: restore it", () => docket.call("restore", { id: "T-1" }));
    await timed("A parent of 20,000: delete it permanently", () =>
      docket.call("delete_task", { task_id: "T-1", permanent: true }),
    );
  },

  async blockers(docket, timed) {
    const task_ids = times(LIMITS.batch, taskId);
    await docket.call("create_tasks", { tasks: times(LIMITS.batch, (n) => taskAt(n)) });
    await timed("Create 200 tasks with 200 blockers each", () =>
      docket.call("create_tasks", {
        tasks: times(LIMITS.batch, (n) => ({ ...taskAt(n), blocked_by: task_ids })),
      }),
    );
    await timed("Complete those blockers", () =>
      docket.call("update_tasks", { task_ids, status: "completed" }),
    );
    await timed("Reopen them", () => docket.call("update_tasks", { task_ids, status: "pending" }));
  },

  async dependents(docket, timed) {
    const rows = times(SUBTASKS, (n) => `K-${n + 1},${taskAt(n).title},K-1\n`);
    await docket.import(new Blob(["id,title,blocked by\nK-1,Gate,\n", ...rows]));
    const task_id = "T-1";
    await timed("A blocker of 20,000: complete it", () =>
      docket.call("update_task", { task_id, status: "completed" }),
    );
    await timed("A blocker of 20,000: reopen it", () =>
      docket.call("update_task", { task_id, status: "pending" }),
    );
    await timed("A blocker of 20,000: delete it", () => docket.call("delete_task", { task_id }));
    await timed("A blocker of 20,000: restore it", () => docket.call("restore", { id: task_id }));
  },

  async links(docket, timed) {
    const doc_id = "spec.md";
    await docket.call("write_document", { doc_id, content: textOf(2 ** 20, 0) });
    const tasks = times(LIMITS.batch, (n) => ({ ...taskAt(n), docs: [`${doc_id}#Part ${n * 9}`] }));
    await timed("Create 200 tasks linked to sections of 1 MiB", () =>
      docket.call("create_tasks", { tasks }),
    );
    const task_ids = times(LIMITS.batch, taskId);
    await docket.call("update_tasks", { task_ids, status: "completed" });
    await timed("Edit one section", () =>
      docket.call("edit_document", { doc_id, old_str: "# Part 9\n", new_str: "# Part 9\nNew.\n" }),
    );
    await timed("Rename every section", () =>
      docket.call("edit_document", {
        doc_id,
        old_str: "# Part",
        new_str: "# Chapter",
        replace_all: true,
      }),
    );
  },

  async chain(docket, timed) {
    await importTree(docket, DEPTH, (n) => n - 1);
    await docket.call("update_task", { task_id: "T-1", add_labels: ["top"] });
    const finish = async (how: string, wish: object) => {
      const { task, claim } = await timed(`A chain 2,000 deep: claim ${how}`, () =>
        docket.call("claim_task", wish),
      );
      await timed("A chain 2,000 deep: complete that", () =>
        docket.call("update_task", { task_id: task?.id ?? "", claim, status: "completed" }),
      );
    };
    await finish("under its top", { under: "T-1" });
    await finish("by its top's label", { with_label: "top" });
    await timed("A chain 2,000 deep: make it a project", () =>
      docket.call("update_task", { task_id: "T-1", is_project: true, priority: 5 }),
    );
    await finish("in that project", {});
    await timed("A chain 2,000 deep: cancel it", () =>
      docket.call("update_task", { task_id: "T-1", status: "cancelled" }),
    );
  },

  async text(docket, timed) {
    const doc_id = "large.md";
    const first = textOf(LIMITS.documentBytes, 0);
    const second = textOf(LIMITS.documentBytes, 1e6);
    await timed("Write a text of 4 MiB", () =>
      docket.call("write_document", { doc_id, content: first }),
    );
    await timed("Replace it with a dissimilar one", () =>
      docket.call("write_document", {
        doc_id,
        content: second,
        mode: "replace",
        expected_version: 1,
      }),
    );
  },

  async undo(docket, timed) {
    await docket.import(csvOf(SUBTASKS));
    const change_ids = [1];
    const { preview } = await timed("Preview the undo of an import of 20,000", () =>
      docket.call("undo", { change_ids, dry_run: true }),
    );
    await timed("Undo it: the first call", () => docket.call("undo", { change_ids, preview }));
    await timed("Undo it: the next call", () => docket.call("undo", { change_ids }));
  },

  async uncancel(docket, timed) {
    await importTree(docket, SUBTASKS + 1, (n) => (n > 1 ? 1 : 0));
    const { change = 0 } = await docket.call("update_task", {
      task_id: "T-1",
      status: "cancelled",
    });
    await timed("Undo the cancelling of 20,000: the first call", () =>
      docket.call("undo", { change_ids: [change] }),
    );
  },
};

/** Reads again and again until some work is done. Returns the longest that a read took. */
async function longestRead(read: () => Promise<number>, work: Promise<unknown>): Promise<number> {
  let isDone = false;
  const stop = () => {
    isDone = true;
  };
  work.then(stop, stop);
  let longest = 0;
  for (; !isDone; await sleep(READER_PAUSE_MS)) longest = Math.max(longest, await read());
  return longest;
}

/** `wanted` picks scenarios by the start of their names. */
export async function measureWrites(server: Docket, wanted = ""): Promise<void> {
  const pool = new Pool(server.origin, { connections: 1 });
  await server.docket.import(csvOf(1000));
  const pageTime = async (rounds: number) => {
    const pages = [];
    while (pages.length < rounds)
      pages.push(await timeOf(() => send(pool, toolCall(server, "2025", "list_tasks", {}))));
    return median(pages);
  };
  await pageTime(1000);

  const rows: string[][] = [];
  for (const [kind, scenario] of Object.entries(SCENARIOS)) {
    if (!new RegExp(`^(${wanted})`, "i").test(kind)) continue;
    const workspace = await server.newWorkspace();
    const readOne = toolCall(workspace, "2025", "list_tasks", { limit: 1 });
    await scenario(workspace.docket, async (name, call) => {
      // The page is timed just before each write, so that both meet the same noise.
      const page = await pageTime(50);
      const start = performance.now();
      const work = call().then((result) => ({ result, ms: performance.now() - start }));
      const waited = await longestRead(() => timeOf(() => send(pool, readOne)), work);
      const { result, ms } = await work;
      rows.push([name, ...[ms, ms / page, waited / page].map((value) => value.toFixed(0))]);
      return result;
    });
  }
  await pool.destroy();
  printTable(
    "The largest writes, in default pages. None should keep a read waiting for more than 200",
    ["Write", "ms", "Pages", "Longest read meanwhile"],
    rows,
  );
}
