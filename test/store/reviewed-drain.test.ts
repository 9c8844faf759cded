import * as fc from "fast-check";
import { expect, test } from "vitest";
import { audit } from "../support/audit.ts";
import { allPages, createMany, times } from "../support/clients.ts";
import { keyed } from "../support/reviewing.ts";
import { workspace } from "../support/workspace.ts";

const TASKS = 1000;

/** Every fiftieth task takes a whole folder. The others each take one of 160 files. */
const pathOf = (n) =>
  n % 50 === 49 ? `src/m${n % 8}/` : `src/m${(n * 7) % 8}/f${(n * 13) % 20}.ts`;

/** SQLite itself records each moment at which a lease is stored that overlaps a live one. */
const WATCH = `
  CREATE TABLE app_collisions (task INTEGER, other INTEGER);
  CREATE TRIGGER app_watch AFTER UPDATE OF lease_expires_at ON tasks WHEN NEW.lease_expires_at NOT NULL BEGIN
    INSERT INTO app_collisions SELECT NEW.id, id FROM tasks
    WHERE id != NEW.id AND lease_expires_at > NEW.lease_expires_at - 1000 * ifnull((SELECT lease_seconds FROM claims WHERE id = NEW.claim), 0)
      AND (instr(paths ->> 0, NEW.paths ->> 0) = 1 OR instr(NEW.paths ->> 0, paths ->> 0) = 1);
  END`;

test("twenty workers and three reviewers finish a plan, with no overlap and nothing done unapproved", async () => {
  const w = await workspace();
  await w.call("write_document", { doc_id: "spec.md", content: "Version 0\n" });
  await w.call("create_task", { title: "Plan", is_project: true, review: "any" });
  const picks = await fc.sample(fc.noBias(fc.nat()), { seed: 9, numRuns: TASKS });
  await createMany(w, TASKS, (n) => ({
    title: `Task ${n}`,
    parent_id: "T-1",
    priority: 1 + (picks[n] % 5),
    paths: pathOf(n),
    checks: "It works",
    docs: n % 5 === 0 ? "spec.md" : undefined,
    blocked_by: n >= 200 && n % 3 === 0 ? `T-${2 + (picks[n] % 200)}` : undefined,
  }));
  await w.sql(WATCH);

  let [deaths, drifts] = [0, 0];
  async function finish(agent, args) {
    const { isError, _meta } = await agent.raw("update_task", args);
    if (!isError) return;
    expect(_meta.details.reason).toBe("spec_changed");
    drifts++;
    await finish(agent, { ...args, accept_doc_changes: true });
  }
  async function loop(name, wish, diesAt, act) {
    const agent = await keyed(w, name);
    for (let turn = 0; ; ) {
      const lease_seconds = turn === diesAt ? 1 : 600;
      const { task, claim, open_tasks } = await agent.call("claim_task", {
        ...wish,
        wait_seconds: 1,
        lease_seconds,
      });
      if (open_tasks === 0) return;
      if (!task) continue;
      if (turn++ === diesAt) return deaths++;
      if (task.docs.length > 0 && turn % 7 === 0)
        await w.call("write_document", { doc_id: "spec.md", mode: "append", content: "More\n" });
      await finish(agent, { task_id: task.id, claim, ...act(task) });
    }
  }
  const work = () => ({ status: "completed", evidence: "Ran it" });
  const judge = ({ id, rejections = 0 }) =>
    rejections < [2, 1][Number(id.slice(2)) % 15]
      ? { verdict: "reject", note: "Again." }
      : { verdict: "approve" };
  await Promise.all([
    ...times(20, (n) => loop(`worker-${n}`, {}, n % 3 === 0 ? n : undefined, work)),
    ...times(3, (n) => loop(`reviewer-${n}`, { review: true }, n === 0 ? 100 : undefined, judge)),
  ]);

  expect((await w.call("get_task", { task_id: 1 })).task.progress).toEqual({
    done: TASKS,
    total: TASKS,
  });
  expect(await w.sql("SELECT * FROM app_collisions")).toEqual([]);
  const changes = (await allPages(w, "list_changes", { limit: 200 })).flatMap(
    (page) => page.changes,
  );
  const sets = (change, name, value) =>
    change.fields.some((field) => field.name === name && field.to === value);
  const completions = changes.filter((change) => sets(change, "status", "completed"));
  expect(completions).toHaveLength(TASKS);
  const histories = Map.groupBy(changes, ({ target }) => target);
  for (const completion of completions) {
    const [submission, last] = histories
      .get(completion.target)
      .filter(({ action }) => action === "updated")
      .slice(-2);
    expect([sets(submission, "waiting_for", "review"), last.id, last.verdict]).toEqual([
      true,
      completion.id,
      "approve",
    ]);
    expect(last.actor.id).not.toBe(submission.actor.id);
  }
  expect(changes.filter(({ verdict }) => verdict === "reject").length).toBeGreaterThan(100);
  expect(deaths).toBeGreaterThan(4);
  expect(drifts).toBeGreaterThan(10);
  expect(await audit(w.sql)).toEqual([]);
});
