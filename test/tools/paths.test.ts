import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { MINUTE } from "../../src/model/limits.ts";
import { overlap, patternOf } from "../../src/model/paths.ts";
import { claimAll, ids, times } from "../support/clients.ts";
import { planned, travel } from "../support/workspace.ts";

const overlaps = (a, b) => overlap(patternOf(a), patternOf(b));

describe("two paths", () => {
  test.each([
    ["src/pay/", "src/pay/card.ts"],
    ["src/pay", "./SRC\\pay\\card.ts"],
    ["src/**/*.ts", "src/pay/"],
    ["src/*/index.ts", "src/pay/*.ts"],
    ["src/a*.ts", "src/*b.ts"],
    ["src/{pay/card,ship}.ts", "src/pay/card.ts"],
    ["*.md", "docs/guide.md"],
    ["docs/../src/a.ts", "src/a.ts"],
    ["app/[id]/page.tsx", "app/[id]/"],
    [".", "database"],
  ])("%s and %s overlap", (a, b) => expect([overlaps(a, b), overlaps(b, a)]).toEqual([true, true]));

  test.each([
    ["src/pay/", "src/payments.md"],
    ["src/pay", "src/payments.md"],
    ["src/*.ts", "src/*.md"],
    ["src/pay/**", "src/ship/**"],
    ["src/*/card.ts", "src/pay/refund.ts"],
    ["src/a*.ts", "src/b.ts"],
    ["app/(shop)/page.tsx", "app/(admin)/page.tsx"],
    ["database", "staging"],
  ])("%s and %s do not", (a, b) =>
    expect([overlaps(a, b), overlaps(b, a)]).toEqual([false, false]),
  );

  test("that were both made from one file always overlap", async () => {
    const name = fc
      .string({ unit: fc.constantFrom(..."ab."), minLength: 1, maxLength: 4 })
      .map((rest) => `x${rest}`);
    const LOOSER = [
      (text) => text,
      (text) => text.toUpperCase(),
      (text) => `*${text.slice(1)}`,
      (text) => `${text.slice(0, 1)}*`,
      (text) => `?${text.slice(1, -1)}[${text.at(-1)}z]`,
      (text) => `{${text},q/r}`,
      (text) => `@(${text}|q)`,
      (text) => `**/${text}`,
      () => "**",
    ];
    const loosening = fc.array(fc.constantFrom(...LOOSER), { minLength: 1, maxLength: 4 });
    const property = fc.asyncProperty(
      fc.array(name, { minLength: 4, maxLength: 4 }),
      loosening,
      loosening,
      async (names, one, other) => {
        const [a, b] = [one, other].map((steps) =>
          steps.map((loosen, depth) => loosen(names[depth])).join("/"),
        );
        expect(overlaps(a, b), `${a} ${b}`).toBe(true);
      },
    );
    await fc.assert(property, { seed: 5, numRuns: 2000 });
  });
});

const PLAN = {
  pay: { paths: "src/pay/" },
  card: { paths: "src/pay/card.ts" },
  guide: { paths: "src/payments.md" },
};

test("the queue skips a task whose paths are reserved, and says who holds them", async () => {
  const w = await planned(PLAN);
  expect(ids(await claimAll(w, { agent: "ada" }))).toEqual(["T-1", "T-3"]);
  const named = /ada holds "src\/pay\/" for T-1 until \d{4}/;
  expect(await w.call("claim_task")).toMatchObject({
    reason: expect.stringMatching(named),
    open_tasks: 3,
  });
  expect(await w.fail("claim_task", { task_id: 2 })).toMatch(named);
  const { tasks } = await w.call("list_tasks", { status_filter: "pending" });
  expect(tasks).toMatchObject([
    { path_conflict: { task_id: "T-1", path: "src/pay/", holder: "ada" } },
  ]);
});

test("a path is added to a held task only if it is free, by whatever write", async () => {
  const w = await planned(PLAN);
  await w.update(3, { add_paths: "src/pay/tax.ts" });
  const removal = await w.update(3, { remove_paths: "src/pay/tax.ts" });
  await w.call("claim_task");
  const { claim } = await w.call("claim_task");
  await w.update(3, { claim, add_paths: "docs/" });
  expect(await w.fail("update_task", { task_id: 3, claim, add_paths: "src/*/tax.ts" })).toMatch(
    /^claimed.*for T-1 until/,
  );
  expect(await w.fail("restore", { id: "T-3", version: 2 })).toMatch(/^claimed/);
  expect((await w.call("undo", { change_ids: removal.change })).skipped).toHaveLength(1);
  await w.update(3, { claim, add_paths: "src/pay/tax.ts", status: "pending" });
  expect((await w.task(3)).path_conflict.task_id).toBe("T-1");
});

test("a claim that ran out cannot come back to files that another has taken", async () => {
  const w = await planned(PLAN);
  const { claim } = await w.call("claim_task", { agent: "ada", lease_seconds: 60 });
  travel(2 * MINUTE);
  await w.call("claim_task", { task_id: 2, agent: "bo" });
  expect(await w.fail("update_task", { task_id: 1, claim })).toMatch(
    /^claim_ended.*bo took its paths for T-2/,
  );
  expect((await w.call("claim_task", { agent: "ada", resume: true })).task.id).toBe("T-3");
});

test.each(["runs out", "is given up"])("a waiter wakes when the reservation %s", async (how) => {
  const w = await planned({ pay: { ...PLAN.pay, assignee: "ada" }, card: PLAN.card });
  const { claim } = await w.call("claim_task", {
    agent: "ada",
    lease_seconds: how === "runs out" ? 1 : 600,
  });
  const waiting = w.call("claim_task", { wait_seconds: 25 });
  if (how === "is given up") await w.update(1, { claim, clear: "paths" });
  expect((await waiting).task.id).toBe("T-2");
});

describe("a wide task", () => {
  const narrow = Object.fromEntries(
    times(30, (n) => [`narrow${n}`, { paths: `src/${n}.ts`, labels: "narrow" }]),
  );
  const crowded = () =>
    planned({ first: { paths: "src/a.ts" }, wide: { paths: "src/**" }, ...narrow });

  test.each([0, 10])("is not starved by narrow ones that take %i minutes each", async (minutes) => {
    const w = await crowded();
    const take = () => w.call("claim_task", { lease_seconds: 86_400 });
    const held = [await take()];
    const order = [];
    // There is always another narrow task under way when one ends, for as long as the queue allows it.
    while (!order.includes("wide")) {
      const next = await take();
      if (next.task) held.push(next);
      order.push(next.task?.title);
      travel(minutes * MINUTE);
      const { task, claim } = held.shift();
      await w.update(task.id, { claim, status: "completed" });
    }
    expect(order).toEqual(["narrow0", "narrow1", "narrow2", undefined, "wide"]);
  });

  test("keeps its paths from agents who would never take it, but only while one that would is asking", async () => {
    const w = await crowded();
    await claimAll(w);
    expect((await w.call("claim_task", { with_label: "narrow" })).reason).toContain(
      '"src/**" is kept for T-2',
    );
    travel(3 * MINUTE);
    expect((await w.call("claim_task", { with_label: "narrow" })).task.title).toBe("narrow3");
  });
});
