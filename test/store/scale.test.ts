import { expect, test } from "vitest";
import { createMany, times } from "../support/clients.ts";
import { travel, workspace } from "../support/workspace.ts";

const CALLS = {
  get: ["get_task", { task_id: 1 }],
  create: ["create_task", { title: "One more", labels: "common" }],
  claim: ["claim_task", {}],
  "claim by a rare label": ["claim_task", { with_label: "rare" }],
  "claim by a common label": ["claim_task", { with_label: "common" }],
  list: ["list_tasks", {}],
  "list open": ["list_tasks", { status_filter: "open" }],
  "list ready": ["list_tasks", { ready: true }],
  "list by a rare label": ["list_tasks", { label: "rare" }],
  "list by a common label": ["list_tasks", { label: "common" }],
  search: ["search", { query: "zeppelin" }],
  history: ["list_changes", { target: "T-1" }],
};

/** Grows the workspace with urgent tasks in some state, and a few ready ones that rank below them. */
async function grow(w, count, state) {
  const [{ last }] = await w.sql("SELECT max(id) AS last FROM tasks");
  const blocked_by = state === "blocked" ? "T-1" : undefined;
  await createMany(w, count, (n) => ({
    title: `Routine task ${n}`,
    priority: 2 + (n % 4),
    labels: "common",
    blocked_by,
  }));
  for (let start = 0; state === "done" && start < count; start += 200) {
    await w.call("update_tasks", {
      task_ids: times(200, (n) => last + start + n + 1),
      status: "completed",
    });
  }
  await createMany(w, 4, () => ({ title: "Spare", labels: ["rare", "common"] }));
}

async function rowsRead(w) {
  const rows = {};
  for (const [name, call] of Object.entries(CALLS))
    rows[name] = (await w.rowsOf(() => w.call(...call))).read;
  let { next_cursor: cursor } = await w.call("list_tasks", { limit: 200 });
  for (let page = 0; page < 3; page++)
    cursor = (await w.call("list_tasks", { limit: 200, cursor })).next_cursor;
  rows["a later page"] = (await w.rowsOf(() => w.call("list_tasks", { cursor }))).read;
  return rows;
}

test.each(["ready", "blocked", "done"])(
  "rows read stay flat from 1,000 to 10,000 tasks, nearly all %s",
  async (state) => {
    const w = await workspace();
    await w.call("create_task", { title: "The zeppelin" });
    await w.call("update_task", { task_id: 1, status: "waiting" });
    await grow(w, 1000, state);
    const small = await rowsRead(w);
    await grow(w, 9000, state);
    const large = await rowsRead(w);
    for (const name of Object.keys(small))
      expect.soft(large[name], name).toBeLessThanOrEqual(small[name] * 1.1 + 60);
  },
);

const PROJECT_CALLS = {
  progress: ["get_task", { task_id: 1 }],
  overview: ["overview", { since: "today" }],
  "overview of a small project": ["overview", { under: "Small" }],
  "overview of a large project": ["overview", { under: "Large" }],
  "list under a small project": ["list_tasks", { under: "Small" }],
  "list under a large project": ["list_tasks", { under: "Large" }],
  "changes under a small project": ["list_changes", { under: "Small" }],
  "claim under a small project": ["claim_task", { under: "Small" }],
  "claim under a large project": ["claim_task", { under: "Large" }],
  claim: ["claim_task", {}],
  "create in a project": ["create_task", { title: "One more", parent_id: 1 }],
};

test("rows read stay flat as a project grows from 2,000 to 10,000 tasks", async () => {
  const w = await workspace();
  await createMany(w, 2, (n) => ({ title: ["Large", "Small"][n], is_project: true, priority: 3 }));
  await createMany(w, 10, () => ({ title: "Step", parent_id: "T-2" }));
  const measure = async (count) => {
    await createMany(w, count, (n) => ({
      title: "Step",
      parent_id: "T-1",
      labels: `l${n % 9}`,
      due: "2020-01-01",
    }));
    const rows = {};
    for (const [name, call] of Object.entries(PROJECT_CALLS))
      rows[name] = (await w.rowsOf(() => w.call(...call))).read;
    return rows;
  };
  const small = await measure(2000);
  const large = await measure(8000);
  for (const name of Object.keys(small))
    expect.soft(large[name], name).toBeLessThanOrEqual(small[name] * 1.1 + 60);
  expect((await w.call("list_tasks", { group_by: "label" })).total).toBe(2500);
  expect(await w.call("list_tasks", { group_by: "status" })).toMatchObject({
    total: 10_000,
    total_is_lower_bound: true,
    notice: expect.stringContaining("Add a filter"),
  });
});

test("a total past 1,000 is given as a lower bound", async () => {
  const w = await workspace();
  await createMany(w, 1000, () => ({ title: "x" }));
  expect(await w.call("list_tasks")).not.toHaveProperty("total_is_lower_bound");
  await w.call("create_task", { title: "x" });
  expect(await w.call("list_tasks")).toMatchObject({ total: 1000, total_is_lower_bound: true });
});

test("plain calls write no more rows than the cost estimate assumes", async () => {
  const w = await workspace();
  // These are the rows of a busy workspace, which leaves its usage to the alarm.
  travel(0);
  for (let calls = 0; calls < 3; calls++) await w.call("list_tasks");
  const written = async (...call) => (await w.rowsOf(() => w.call(...call))).written;
  expect({
    create: await written("create_task", { title: "Plain" }),
    status: await written("update_task", { task_id: 1, status: "completed" }),
    get: await written("get_task", { task_id: 1 }),
  }).toEqual({ create: 5, status: 4, get: 0 });
});
