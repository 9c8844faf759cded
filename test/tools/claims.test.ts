import { env } from "cloudflare:workers";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { ERAS, times } from "../support/clients.ts";
import { eventually, planned, travel } from "../support/workspace.ts";

const MINUTE = 60_000;

async function held(args) {
  const w = await planned({ job: {} });
  const { claim } = await w.call("claim_task", { agent: "ada", ...args });
  return { ...w, claim, refuse: (fields) => w.fail("update_task", { task_id: 1, ...fields }) };
}

describe("claim_task", () => {
  test("gives each of many agents on one key a different task, most urgent first", async () => {
    const w = await planned({ low: {}, high: { priority: 5 }, mid: { priority: 3 } });
    expect((await w.call("claim_task")).task).toMatchObject({
      title: "high",
      status: "in_progress",
      claimed_by: "admin",
    });
    const results = await Promise.all(times(6, (n) => w.call("claim_task", { agent: `a${n}` })));
    expect(results.flatMap(({ task }) => task?.title ?? []).sort()).toEqual(["low", "mid"]);
  });

  test("skips what is assigned to someone else, and with_label sees a parent's labels", async () => {
    const w = await planned({
      bobs: { assignee: "Bob", priority: 5 },
      plain: { priority: 4 },
      epic: { labels: "api" },
      story: { parent_id: "epic" },
      leaf: { parent_id: "story" },
    });
    expect((await w.call("claim_task", { with_label: "API" })).task.title).toBe("leaf");
    expect((await w.call("claim_task", { agent: "ada" })).task.title).toBe("plain");
    expect((await w.call("claim_task", { agent: "bob" })).task.title).toBe("bobs");
  });

  test("says what is held, blocked or parked when nothing is ready", async () => {
    const w = await planned({ a: {}, b: { blocked_by: "a" }, c: {}, d: { assignee: "bob" } });
    await w.update(3, { status: "waiting" });
    const { lease_expires_at } = await w.call("claim_task", { agent: "ada" });
    expect(await w.call("claim_task")).toEqual({
      reason: `No task is ready. 1 claimed (T-1 is held by ada until ${lease_expires_at}). 1 blocked (T-2: it is blocked by T-1). 1 waiting for a person (T-3). 1 assigned to others (T-4).`,
      open_tasks: 4,
      next_lease_expiry: lease_expires_at,
    });
    expect((await w.call("claim_task", { with_label: "x" })).reason).toBe(
      'There is no open task with the label "x".',
    );
    expect(await w.fail("claim_task", { task_id: 1 })).toMatch(/^claimed: T-1 is held by ada/);
    expect(await w.fail("claim_task", { task_id: 2 })).toMatch(
      /^conflict: T-2 is not ready: it is blocked by T-1/,
    );
    expect(await w.fail("claim_task", { task_id: 3 })).toMatch(/^conflict: T-3 is waiting/);
  });

  test("returns earlier attempts' notes once a task is released", async () => {
    const w = await held();
    await w.update(1, { claim: w.claim, status: "pending", note: "The cache is not the cause" });
    const { task } = await w.call("claim_task");
    expect(task.notes).toMatchObject([{ by: "ada", text: "The cache is not the cause" }]);
    expect(await w.refuse({ claim: w.claim, note: "x" })).toMatch(
      /^claim_ended: .*you set it to pending/,
    );
  });
});

describe("a live claim", () => {
  test("is renewed by any write with its token; a heartbeat changes neither version nor log", async () => {
    const w = await held();
    travel(20 * MINUTE);
    const before = await w.sql("SELECT * FROM log");
    const beat = await w.update(1, { claim: w.claim });
    expect(beat).toEqual({ task: expect.objectContaining({ version: 2 }) });
    expect(Date.parse(beat.task.lease_expires_at)).toBe(Date.now() + 30 * MINUTE);
    expect(await w.sql("SELECT * FROM log")).toEqual(before);

    travel(20 * MINUTE);
    await w.call("write_document", { doc_id: "a.md", content: "", claim: w.claim });
    travel(20 * MINUTE);
    expect(await w.ready()).toEqual([]);
  });

  test("lets others add notes, but not change its status or delete it without force", async () => {
    const w = await held();
    await w.update(1, { note: "FYI" });
    expect(await w.refuse({ status: "completed" })).toMatch(
      /^claimed: T-1 is held by ada until 20/,
    );
    expect(await w.fail("update_tasks", { task_ids: 1, status: "in_progress" })).toMatch(
      /^claimed/,
    );
    expect(await w.fail("delete_task", { task_id: 1 })).toMatch(/^claimed/);

    await w.update(1, { status: "cancelled", note: "Out of scope", force: true });
    expect((await w.call("list_changes")).changes.at(-1).forced).toBe(true);
    const before = await w.dump();
    expect(await w.fail("write_document", { doc_id: "a.md", content: "", claim: w.claim })).toMatch(
      /^claim_ended: Your claim on T-1 ended at .*: admin set it to cancelled, with the note "Out of scope"/,
    );
    expect(await w.dump()).toBe(before);
  });

  test("becomes manual work when a person forces in_progress", async () => {
    const w = await held();
    expect(
      (await w.update(1, { status: "in_progress", force: true, note: "Mine" })).task,
    ).not.toHaveProperty("claimed_by");
    travel(31 * MINUTE);
    expect(await w.ready()).toEqual([]);

    await w.call("delete_task", { task_id: 1, permanent: true });
    await w.call("create_task", { title: "other" });
    await w.update(2, { note: "Unrelated" });
    expect(await w.refuse({ claim: w.claim })).toMatch(
      /^claim_ended: .*admin set it to in_progress\. /,
    );
  });

  test("on a subtask stops its parent being cancelled", async () => {
    const w = await planned({ parent: {}, child: { parent_id: "parent" } });
    await w.call("claim_task");
    expect(await w.fail("update_task", { task_id: 1, status: "cancelled" })).toMatch(
      /^claimed: T-2/,
    );
  });

  test("cannot be completed ahead of a blocker that was added meanwhile", async () => {
    const w = await held();
    await w.call("create_task", { title: "first" });
    await w.update(1, { add_blocked_by: 2 });
    expect(await w.refuse({ claim: w.claim, status: "completed" })).toContain(
      "it is blocked by T-2",
    );
  });

  test("shows its token in no other result, and refuses a guessed one", async () => {
    const w = await held();
    const [id, secret] = w.claim.split(".");
    const results = [
      w.update(1, { claim: w.claim, note: "x" }),
      w.task(1),
      w.call("list_tasks"),
      w.call("list_changes"),
    ];
    expect(JSON.stringify(await Promise.all(results))).not.toContain(secret);
    for (const claim of [id, `${id}.0000`, "nonsense"])
      expect(await w.refuse({ claim })).toMatch(/^invalid_argument: claim/);
  });

  test("is resumed with a new token, under the same credential only", async () => {
    const w = await held();
    expect(await w.fail("claim_task", { resume: true })).toMatch(/^ambiguous: .*T-1 \(ada\)/);
    await w.call("create_task", { title: "second" });
    await w.call("claim_task", { agent: "bob" });
    expect(await (await w.agent("other")).fail("claim_task", { task_id: 1, resume: true })).toMatch(
      /^claimed/,
    );
    expect(await w.fail("claim_task", { resume: true })).toMatch(
      /^ambiguous: .*T-1 \(ada\), T-2 \(bob\)/,
    );

    const { claim, task } = await w.call("claim_task", { resume: true, agent: "ada" });
    expect(task.id).toBe("T-1");
    expect(await w.refuse({ claim: w.claim })).toMatch(/^claim_ended: .*resumed/);
    await w.update(1, { claim, status: "completed" });
    const finished = await w.call("list_tasks", { assignee: "Ada", completed_since: "last_week" });
    expect(finished.tasks).toMatchObject([{ id: "T-1", completed_by: "ada" }]);
  });
});

describe("a lease that runs out", () => {
  test("frees the task, but the late holder may finish if nothing happened", async () => {
    const w = await held();
    travel(31 * MINUTE);
    expect(await w.ready()).toEqual(["job"]);
    expect((await w.update(1, { claim: w.claim, status: "completed" })).task).not.toHaveProperty(
      "claimed_by",
    );
  });

  test("ends the claim once the task is taken over", async () => {
    const w = await held();
    travel(31 * MINUTE);
    await w.call("claim_task", { agent: "bob" });
    expect(await w.refuse({ claim: w.claim, status: "completed" })).toMatch(
      /^claim_ended: .*bob took it over/,
    );
  });

  test("ends the claim once someone rewrites the task", async () => {
    const w = await held();
    travel(31 * MINUTE);
    await w.update(1, { description: "Something else" });
    expect(await w.refuse({ claim: w.claim, status: "completed" })).toMatch(/^claim_ended/);
  });

  test("three times stops the task being handed out unasked", async () => {
    const w = await planned({ job: {} });
    for (let attempt = 0; attempt < 3; attempt++) {
      expect((await w.call("claim_task", { lease_seconds: 1 })).task.id).toBe("T-1");
      travel(2000);
    }
    expect((await w.call("claim_task")).reason).toContain("1 stalled after 3 expired leases");
    expect(await w.task(1)).toMatchObject({
      ready: false,
      stalled: expect.stringContaining("3 times"),
    });
    await w.call("claim_task", { task_id: 1, lease_seconds: 1 });
    travel(2000);
    await w.update(1, { status: "pending" });
    expect(await w.ready()).toEqual(["job"]);
  });

  test("does not apply to manual work", async () => {
    const w = await planned({ job: {} });
    await w.update(1, { status: "in_progress" });
    travel(1000 * MINUTE);
    expect((await w.call("claim_task")).reason).toContain("1 in progress without a claim");
  });
});

describe("wait_seconds", () => {
  const sockets = (w) => w.inside((state) => state.getWebSockets("work").length);

  test.each(ERAS)(
    "waits through an eviction, without polling, until a task is ready (%s)",
    async (era) => {
      const w = await planned({ a: {}, b: { blocked_by: "a" } }, { era });
      const { claim } = await w.call("claim_task");
      const trips = vi.spyOn(env.WORKSPACES, "get");
      const waiting = w.call("claim_task", { wait_seconds: 25, idempotency_key: "k" });
      await eventually(() => expect(trips).toHaveBeenCalledTimes(3));
      await scheduler.wait(300);
      expect(trips).toHaveBeenCalledTimes(3);
      trips.mockRestore();

      await w.evict();
      await w.update(1, { claim, status: "completed" });
      expect((await waiting).task.id).toBe("T-2");
      await eventually(async () => expect(await sockets(w)).toBe(0));
    },
  );

  test("picks up a lease that runs out, and otherwise ends with the reason", async () => {
    const w = await held({ lease_seconds: 1 });
    expect((await w.call("claim_task", { wait_seconds: 25 })).task.id).toBe("T-1");
    expect((await w.call("claim_task", { wait_seconds: 1 })).reason).toContain("1 claimed");
  });

  test("is woken when a parent is given the label", async () => {
    const w = await planned({ parent: {}, child: { parent_id: "parent" } });
    const waiting = w.call("claim_task", { with_label: "x", wait_seconds: 25, agent: "Émile" });
    await eventually(async () => expect(await sockets(w)).toBe(1));
    const sent = await w.inside((state) => vi.spyOn(state.getWebSockets("work")[0], "send"));
    await w.update(1, { add_labels: "x" });
    expect(sent).toHaveBeenCalledWith('{"work":true}');

    await w.update(2, { claim: (await waiting).claim, status: "completed" });
    expect(
      (await w.call("list_tasks", { assignee: "ÉMILE", completed_since: "today" })).total,
    ).toBe(1);
  });

  test("claims nothing for a caller who has left", async () => {
    const w = await held();
    const leave = new AbortController();
    onTestFinished(() => leave.abort());
    const waiting = w.client.callTool(
      { name: "claim_task", arguments: { wait_seconds: 25 } },
      { signal: leave.signal },
    );
    await eventually(async () => expect(await sockets(w)).toBe(1));
    leave.abort();
    await expect(waiting).rejects.toThrow();
    await eventually(async () => expect(await sockets(w)).toBe(0));
    await w.call("create_task", { title: "new" });
    expect(await w.ready()).toEqual(["new"]);
  });
});
