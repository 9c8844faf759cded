import { describe, expect, test } from "vitest";
import { times } from "../support/clients.ts";
import { working } from "../support/working.ts";

const STOP = { note: "STOP, do not deploy", interrupt: true };

describe("updates", () => {
  test("tell the holder once of others' notes and edits, and not of its own", async () => {
    const w = await working();
    await w.update({ note: "Mind the cache", priority: 3 });
    await w.update({ priority: 5, assignee: "bob", agent: "triage" });
    expect((await w.beat({ note: "Mine", add_labels: "x" })).updates).toEqual([
      { kind: "note", by: "admin", text: "Mind the cache" },
      { kind: "field", by: "triage (via admin)", text: "priority is now: 5" },
      { kind: "assignee", by: "triage (via admin)", text: "assignee is now: bob" },
    ]);
    expect(await w.beat()).not.toHaveProperty("updates");
  });

  test("come with any write that has the token, again on its retry, and not with a refusal", async () => {
    const w = await working();
    await w.update({ note: "One" });
    await w.agent.fail("update_task", { ...w.own, add_blocked_by: 99 });
    const write = { doc_id: "a.md", content: "", claim: w.own.claim, idempotency_key: "k" };
    const first = await w.agent.call("write_document", write);
    expect(first.updates).toMatchObject([{ text: "One" }]);
    expect(await w.agent.call("write_document", write)).toEqual(first);
  });

  test("come with a resumed claim, and are not lost to a wait", async () => {
    const w = await working();
    await w.update({ note: "One" });
    const waited = await w.agent.call("claim_task", { claim: w.own.claim, wait_seconds: 25 });
    expect(waited.updates).toMatchObject([{ text: "One" }]);
    await w.update({ note: "Two" });
    const resumed = await w.agent.call("claim_task", { resume: true, agent: "ada" });
    expect(resumed.updates).toMatchObject([{ text: "Two" }]);
  });

  test("tell of a blocker that is added or reopened, on the task or above it", async () => {
    const w = await working();
    await w.person.call("create_tasks", { tasks: [{ title: "a" }, { title: "b" }] });
    await w.update({ add_blocked_by: 3 });
    await w.update({ add_blocked_by: 4 }, 1);
    await w.update({ status: "completed" }, 4);
    expect((await w.beat()).updates.map(({ text }) => text)).toEqual([
      "T-2 is now blocked by T-3.",
      "T-1 is now blocked by T-4.",
    ]);
    await w.update({ status: "pending" }, 4);
    expect((await w.beat()).updates).toEqual([
      { kind: "blocker", by: "admin", text: "The blocker T-4 was reopened." },
    ]);
  });

  test("are brief: many come a part at a time, an interrupt first, and a long note is cut", async () => {
    const w = await working();
    for (const note of times(25, (n) => `${n}`)) await w.update({ note });
    await w.update({ note: "x".repeat(5000) });
    await w.update(STOP);
    const first = await w.beat();
    expect(first.updates).toHaveLength(20);
    expect(first.updates[0]).toMatchObject({ text: STOP.note, interrupt: true });
    expect(first.notice).toContain("7 more updates");
    expect((await w.beat()).updates.at(-1).text).toMatch(/^x{1000}… \[get_task has the rest/);
  });

  test("leave out a note that was undone, and a plain note refuses nothing", async () => {
    const w = await working();
    await w.person.call("undo", { change_ids: (await w.update(STOP)).change });
    await w.update({ note: "FYI" });
    expect((await w.agent.call("update_task", w.done)).updates).toMatchObject([{ text: "FYI" }]);
  });
});

describe("a note that interrupts", () => {
  test("refuses completion until the refusal has shown it, and records when", async () => {
    const w = await working();
    await w.update(STOP);
    expect((await w.person.call("list_changes")).changes.at(-1).interrupt).toBe(true);
    expect((await w.person.task(2)).notes[0]).not.toHaveProperty("told_at");
    const refused = await w.agent.raw("update_task", w.done);
    expect(refused.content[0].text).toMatch(/^conflict: .*\nadmin: STOP, do not deploy$/s);
    expect(refused._meta.details).toMatchObject({
      reason: "interrupted",
      interrupts: [{ text: STOP.note }],
    });
    expect(await w.person.task(2)).toMatchObject({
      status: "in_progress",
      notes: [{ interrupt: true, told_at: expect.any(String) }],
    });
    expect(await w.agent.call("update_task", w.done)).not.toHaveProperty("updates");
  });

  test.each(["a heartbeat", "get_task"])("is also shown by %s", async (way) => {
    const w = await working();
    await w.update(STOP);
    await (way === "get_task" ? w.agent.call("get_task", { task_id: 2 }) : w.beat());
    await w.agent.call("update_task", w.done);
  });

  test("is not shown by a refusal that was lost, nor by its author's reading on a shared key", async () => {
    const w = await working();
    await w.agent.call("update_task", { task_id: 2, ...STOP });
    await w.agent.call("get_task", { task_id: 2 });
    for (const _ of [1, 2])
      expect(await w.agent.fail("update_task", { ...w.done, idempotency_key: "k" })).toContain(
        "STOP",
      );
  });

  test("holds for a holder who leaves out the token, forces, or completes in bulk", async () => {
    const w = await working();
    await w.update(STOP);
    expect(await w.agent.fail("update_task", { ...w.done, claim: null, force: true })).toContain(
      "STOP",
    );
    await w.update(STOP);
    const bulk = { task_ids: [2], claim: w.own.claim, status: "completed" };
    expect(await w.agent.fail("update_tasks", bulk)).toContain("STOP");
  });

  test("holds for a holder who first ends its own claim without the token", async () => {
    const w = await working();
    await w.update(STOP);
    await w.agent.call("update_task", { task_id: 2, status: "pending", force: true });
    const done = { task_id: 2, status: "completed" };
    expect(await w.agent.fail("update_task", done)).toContain("STOP");
    await w.agent.call("update_task", done);
    expect(await w.person.sql("SELECT * FROM updates")).toEqual([]);
  });

  test("needs a note", async () => {
    const w = await working();
    expect(await w.person.fail("update_task", { task_id: 2, interrupt: true })).toMatch(
      /^invalid_argument: interrupt needs a note/,
    );
  });
});

describe("a name that an agent chose", () => {
  test("is never shown without its credential", async () => {
    const w = await working();
    expect(w.claimed.task).toMatchObject({ claimed_by: "ada", claimed_by_credential: "agents" });
    await w.beat({ status: "completed", note: "Approved" });
    await w.update({ note: "Thanks" });
    const { notes, ...task } = await w.person.task(2);
    expect(task).toMatchObject({ completed_by: "ada", completed_by_credential: "agents" });
    expect(notes.map(({ by, credential }) => [by, credential])).toEqual([
      ["ada", "agents"],
      ["admin", undefined],
    ]);
    expect((await w.person.call("fetch", { id: "T-2" })).text).toContain(
      "Note by ada (via agents)",
    );
  });

  test("is taken by every write, with or without a claim", async () => {
    const w = await working();
    const { tools } = await w.agent.client.listTools();
    for (const { name, annotations, inputSchema } of tools)
      expect("agent" in inputSchema.properties, name).toBe(
        !annotations.readOnlyHint || name === "overview",
      );
    await w.agent.call("write_document", { doc_id: "a.md", content: "", agent: "scribe" });
    expect((await w.person.call("list_changes", { actor: "scribe" })).changes).toMatchObject([
      { target: "a.md", agent: "scribe", actor: { name: "agents" } },
    ]);
  });
});
