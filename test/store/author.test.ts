import * as fc from "fast-check";
import { expect, test } from "vitest";
import { audit } from "../support/audit.ts";
import { reviewing } from "../support/reviewing.ts";
import { clientFor } from "../support/transfer.ts";
import { http } from "../support/workspace.ts";

const STATUSES = ["completed", "completed", "pending", "waiting", "in_progress", "cancelled"];
const FIELDS = ["review", "checks", "parent_id", "blocked_by", "docs", "is_project"];

/** For each tool that writes, the arguments that an author might try. `id` is mostly its own task. */
const TRIES = {
  claim_task: [
    ({ id, n }) => ({ task_id: id, review: n % 2 === 0, resume: n % 3 === 0 }),
    () => ({ review: true }),
  ],
  update_task: [
    ({ id, n }) => ({ task_id: id, status: STATUSES[n % 6], force: n % 5 < 3, note: "x" }),
    ({ id, n }) => ({
      task_id: id,
      status: "completed",
      evidence: "ok",
      force: true,
      accept_doc_changes: true,
      clear: n % 2 ? FIELDS[n % 6] : undefined,
    }),
    ({ id, n }) => ({
      task_id: id,
      verdict: n % 4 ? "approve" : "reject",
      note: "x",
      force: true,
      accept_doc_changes: true,
    }),
    ({ id, n }) => ({ task_id: id, clear: FIELDS[n % 6] }),
    ({ id, n, other }) => ({
      task_id: id,
      parent_id: other,
      review: ["any", "person", undefined][n % 3],
    }),
    ({ id, other }) => ({ task_id: id, add_blocked_by: other, repeat: "daily" }),
    ({ id }) => ({ task_id: id, status: "pending", with_subtasks: true }),
  ],
  update_tasks: [
    ({ id, n, other }) => ({ task_ids: [other, id], status: STATUSES[n % 6], force: true }),
  ],
  create_task: [({ other }) => ({ title: "x", parent_id: other })],
  create_tasks: [() => ({ tasks: [{ title: "x", is_project: true }] })],
  delete_task: [({ id, n }) => ({ task_id: id, force: true, permanent: n % 3 === 0 })],
  restore: [({ id, n }) => ({ id: `T-${id}`, version: n % 3 ? 1 + (n % 7) : undefined })],
  undo: [
    ({ n, last }) => ({ change_ids: 1 + (n % last) }),
    ({ last }) => ({ change_ids: last }),
    () => ({ actor: "me", since: "today" }),
  ],
  write_document: [() => ({ doc_id: "spec.md", mode: "append", content: "x\n" })],
  edit_document: [() => ({ doc_id: "spec.md", old_str: "Charge", new_str: "Charge!" })],
  rename_document: [() => ({ doc_id: "spec.md", new_doc_id: "other.md" })],
  delete_document: [() => ({ doc_id: "spec.md" })],
};

test("the author's tries cover every tool that writes", async () => {
  const { tools } = await (await reviewing()).ada.client.listTools();
  const writes = tools
    .filter(({ annotations }) => !annotations.readOnlyHint)
    .map(({ name }) => name);
  expect(Object.keys(TRIES).sort()).toEqual(writes.sort());
});

test.each([
  [1, "write"],
  [2, "write"],
  [3, "admin"],
  [4, "admin"],
])(
  "whatever an author writes, its task is not completed and its dependent does not start (seed %i, %s)",
  async (seed, scope) => {
    const { w, ada, rex, submit } = await reviewing({ scope });
    // History then holds a completion that an undo could bring back.
    await submit();
    await rex.update(2, { verdict: "approve" });
    let { change: last } = await w.call("update_task", { task_id: 2, status: "pending" });
    const made = await http("POST", "/v1/keys", { token: ada.key, body: { name: "rex", scope } });
    const keys = [ada.key, made.body.key ?? ada.key];

    const tries = Object.entries(TRIES).flatMap(([tool, makers]) =>
      makers.map((make) => ({ tool, make })),
    );
    const picks = fc.record({ act: fc.constantFrom(...tries), n: fc.nat(), m: fc.nat() });
    let claim = null;
    let stored = 0;
    for (const { act, n, m } of await fc.sample(fc.noBias(picks), { seed, numRuns: 400 })) {
      const token = keys[m % 2];
      const args = act.make({ id: [2, 2, 2, 1, 3][m % 5], other: 1 + (m % 7), n, last });
      const body = { ...args, agent: `name-${m % 3}`, claim: m % 11 < 4 ? claim : undefined };
      const result = await http("POST", `/v1/tools/${act.tool}`, { token, body });
      expect(result.status, result.text).toBeLessThan(500);
      claim = result.body.claim ?? (result.body.code === "claim_ended" ? null : claim);
      last = result.body.change ?? last;
      stored += Number(result.body.change !== undefined);
      if (m % 13 === 0)
        await clientFor(token).import(
          new Blob([`id,title,status,parent_id,review\nT-2,Take cards,${STATUSES[n % 6]},,\n`]),
        );
      if (m % 17 === 0)
        await rex.raw("update_task", { task_id: 2, verdict: "reject", note: "No." });

      const [task] = await w.sql(
        "SELECT status, deleted_at, review_rule, checks FROM tasks WHERE id = 2",
      );
      expect(task, JSON.stringify([act.tool, body])).toMatchObject({
        status: expect.stringMatching(/pending|in_progress|waiting/),
        deleted_at: null,
        review_rule: expect.any(String),
        checks: '["Tests pass"]',
      });
      const freed = await w.sql("SELECT id FROM tasks WHERE id = 3 AND lane = 'ready'");
      expect(freed, JSON.stringify([act.tool, body])).toEqual([]);
    }
    expect(stored).toBeGreaterThan(60);
    expect(await audit(w.sql)).toEqual([]);
  },
);
