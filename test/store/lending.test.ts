import * as fc from "fast-check";
import { expect, test } from "vitest";
import { audit } from "../support/audit.ts";
import { claimAll } from "../support/clients.ts";
import { workspace } from "../support/workspace.ts";

const STATUSES = ["pending", "waiting", "completed", "cancelled", "pending"];

const WRITES = [
  ({ a, n }) => ["create_task", { title: "x", priority: 1 + (n % 5), parent_id: n % 3 ? a : null }],
  ({ a, n }) => [
    "create_task",
    { title: "x", is_project: n % 3 === 0, priority: 1 + (n % 5), blocked_by: a },
  ],
  ({ a, b }) => ["update_task", { task_id: a, add_blocked_by: b }],
  ({ a, b }) => ["update_task", { task_id: a, parent_id: b }],
  ({ a, n }) => [
    "update_task",
    { task_id: a, clear: ["parent_id", "blocked_by", "is_project"][n % 3] },
  ],
  ({ a }) => ["update_task", { task_id: a, is_project: true }],
  ({ a, n }) => ["update_task", { task_id: a, priority: 1 + (n % 5) }],
  ({ a, b, n }) => ["update_tasks", { task_ids: [a, b], status: STATUSES[n % 5] }],
  ({ a, n }) => (n % 2 ? ["delete_task", { task_id: a }] : ["restore", { id: `T-${a}` }]),
  ({ n, changes }) => ["undo", { change_ids: changes.at(-1 - (n % 3)) }],
];

/** The rule, worked out from nothing but what a list shows. */
function urgencies(tasks) {
  const byId = new Map(tasks.map((task) => [task.id, task]));
  const isOpen = (task) => !["completed", "cancelled"].includes(task.status);
  const lineOf = (task) => (task ? [task, ...lineOf(byId.get(task.parent_id))] : []);
  const servedBy = (task) => [
    ...tasks.filter(({ parent_id }) => parent_id === task.id),
    ...(isOpen(task) ? lineOf(task).flatMap(({ blocked_by }) => blocked_by) : [])
      .map((id) => byId.get(id))
      .filter(isOpen),
  ];

  const urgency = new Map(tasks.map((task) => [task.id, task.priority]));
  for (const lender of tasks.filter(
    (task) => isOpen(task) && lineOf(task).some((up) => up.is_project),
  )) {
    const reached = new Set([lender]);
    for (const task of reached) for (const next of servedBy(task)) reached.add(next);
    for (const { id } of reached) urgency.set(id, Math.max(urgency.get(id), lender.priority));
  }
  return urgency;
}

test.each([1, 2, 3])(
  "after random writes, the queue goes by the rule for lent priority (seed %i)",
  async (seed) => {
    const w = await workspace();
    await w.call("create_task", { title: "x", is_project: true, priority: 4 });
    const picks = fc.record({
      write: fc.constantFrom(...WRITES),
      a: fc.nat(),
      b: fc.nat(),
      n: fc.nat(),
    });
    const changes = [];
    let raised = 0;

    for (const { write, a, b, n } of await fc.sample(fc.noBias(picks), { seed, numRuns: 200 })) {
      const [{ last }] = await w.sql("SELECT max(id) AS last FROM tasks");
      const call = write({ a: 1 + (a % last), b: 1 + (b % last), n, changes });
      const change = (await w.raw(...call)).structuredContent?.change;
      if (!change) continue;
      changes.push(change);

      const { tasks } = await w.call("list_tasks", { limit: 200 });
      const urgency = urgencies(tasks);
      const stored = await w.sql(
        "SELECT 'T-' || id, max(priority, lent) FROM tasks WHERE deleted_at IS NULL",
      );
      expect(new Map(stored.map(Object.values)), JSON.stringify(call)).toEqual(urgency);
      raised += tasks.filter(({ id, priority }) => urgency.get(id) > priority).length;
    }
    expect(raised).toBeGreaterThan(50);
    expect(await audit(w.sql)).toEqual([]);

    const { tasks } = await w.call("list_tasks", { limit: 200 });
    const urgency = urgencies(tasks);
    const order = (await claimAll(w)).map(({ id }) => urgency.get(id));
    const expected = tasks.filter(({ ready }) => ready).map(({ id }) => urgency.get(id));
    expect(order).toEqual(expected.sort().reverse());
  },
);
