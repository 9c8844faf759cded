import * as fc from "fast-check";
import { expect, test } from "vitest";
import { allPages, createMany, ERAS, times } from "../support/clients.ts";
import { connect, workspace } from "../support/workspace.ts";

const TASKS = 1000;
const WORKERS = 20;

test("twenty clients drain a graph while some die: each task is done once, after its blockers", async () => {
  const w = await workspace();
  const picks = await fc.sample(fc.array(fc.nat(), { maxLength: 3 }), { seed: 3, numRuns: TASKS });
  const blockers = picks.map((numbers, n) => (n < 30 ? [] : numbers.map((number) => number % n)));
  const name = (index, from) => (index >= from - (from % 200) ? `t${index}` : `T-${index + 1}`);
  await createMany(w, TASKS, (n) => ({
    title: `Task ${n}`,
    ref: `t${n}`,
    priority: 1 + (n % 5),
    blocked_by: blockers[n].map((index) => name(index, n)),
  }));

  const abandoned = new Map();
  const work = async (worker) => {
    const agent = await connect(w.key, ERAS[worker % 2]);
    for (let turn = 0; ; turn++) {
      // Every third worker dies at some point, holding a claim.
      const dying = worker % 3 === 0 && turn === worker;
      const lease_seconds = dying ? 1 : 600;
      const got = await agent.call("claim_task", {
        agent: `worker-${worker}`,
        wait_seconds: 1,
        lease_seconds,
      });
      if (got.open_tasks === 0) return;
      if (!got.task) continue;
      if (dying) return abandoned.set(got.task.id, got.claim);
      await agent.call("update_task", {
        task_id: got.task.id,
        claim: got.claim,
        status: "completed",
      });
    }
  };
  await Promise.all(times(WORKERS, work));

  const changes = (await allPages(w, "list_changes", { limit: 200 })).flatMap(
    (page) => page.changes,
  );
  const completions = changes.filter(({ fields }) => fields.some(({ to }) => to === "completed"));
  const doneAt = new Map(completions.map(({ target, id }) => [target, id]));
  expect([completions.length, doneAt.size]).toEqual([TASKS, TASKS]);
  for (const { target, id } of changes.filter(({ action }) => action === "claimed")) {
    for (const index of blockers[Number(target.slice(2)) - 1])
      expect(doneAt.get(`T-${index + 1}`)).toBeLessThan(id);
  }
  expect(abandoned.size).toBeGreaterThan(0);
  for (const [task_id, claim] of abandoned) {
    expect(await w.fail("update_task", { task_id, claim, status: "completed" })).toMatch(
      /^claim_ended/,
    );
  }
});
