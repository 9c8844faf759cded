import { describe, expect, test } from "vitest";
import { MINUTE } from "../../src/model/limits.ts";
import { member } from "../support/people.ts";
import { keyed, reviewing } from "../support/reviewing.ts";
import { admin, eventually, planned, travel } from "../support/workspace.ts";

async function asked(more) {
  const w = await planned({ refunds: {} });
  const ana = await member(w, "Ana Silva");
  const agents = await keyed(w, "agents");
  const { claim } = await agents.call("claim_task", { agent: "ada" });
  await agents.update(1, { claim, status: "waiting", note: "Up to what sum?", ...more });
  const answer = (fields) => ana.call("update_task", { task_id: 1, note: "200", ...fields });
  return {
    w,
    ana,
    agents,
    answer,
    take: async (agent) => (await agents.call("claim_task", { agent })).task,
  };
}

const inboxOf = async (person) => (await person.request("GET", "/v1/inbox")).body;
const kindsFor = async (person) =>
  (await inboxOf(person)).items.map(({ kind, task }) => `${kind} ${task.id}`);

describe("an answer", () => {
  test("goes first to the agent that asked, and to another only if it has nothing else", async () => {
    const { w, answer, take } = await asked();
    await w.call("create_tasks", { tasks: [{ title: "urgent", priority: 5 }, { title: "later" }] });
    await answer({ status: "pending" });
    expect([(await take("bo")).title, (await take("bo")).title]).toEqual(["urgent", "later"]);
    await w.call("create_task", { title: "urgent too", priority: 5 });
    expect(await take("ada")).toMatchObject({ title: "refunds", notes: [{}, { text: "200" }] });
  });

  test("is not kept for an agent that has gone", async () => {
    const { w, answer, take } = await asked();
    await w.call("create_task", { title: "later" });
    await answer({ status: "pending" });
    travel(6 * MINUTE);
    expect((await take("bo")).title).toBe("refunds");
  });

  test("wakes the agent that asked, though another has waited longer", async () => {
    const { w, agents, answer } = await asked();
    const waits = [];
    for (const agent of ["bo", "ada"]) {
      waits.push(agents.call("claim_task", { agent, wait_seconds: 25 }));
      await eventually(async () =>
        expect(await w.inside((state) => state.getWebSockets().length)).toBe(waits.length),
      );
    }
    await answer({ status: "pending" });
    expect((await waits[1]).task.id).toBe("T-1");
    await w.call("create_task", { title: "Other" });
    expect((await waits[0]).task.id).toBe("T-2");
  });

  test("may be a bare note from the one who was asked, and from nobody else", async () => {
    const { w, answer } = await asked({ ask: "ana silva" });
    expect(await w.update(1, { note: "I wonder too." })).toMatchObject({
      task: { ask: "Ana Silva", question: "Up to what sum?" },
      notice: expect.stringContaining("set it to pending"),
    });
    const { task, change } = await answer();
    expect([task.ready, task.ask]).toEqual([true, undefined]);
    await w.call("undo", { change_ids: change });
    expect(await w.task(1)).toMatchObject({ status: "waiting", ask: "Ana Silva" });
  });
});

test("ask needs a question", async () => {
  const w = await planned({ refunds: {} });
  expect(await w.fail("update_task", { task_id: 1, ask: "ana", note: "Why?" })).toContain(
    "goes with status waiting",
  );
  expect(await w.fail("update_task", { task_id: 1, ask: "ana", status: "waiting" })).toContain(
    "note is required",
  );
});

describe("the inbox", () => {
  test("has a question for the one who is asked, and for everyone once they have left", async () => {
    const { w, ana } = await asked({ ask: "Ana Silva" });
    const ben = await member(w, "Ben");
    expect(await inboxOf(ana)).toMatchObject({
      count: 1,
      items: [
        {
          kind: "question",
          for_me: true,
          note: { by: "ada (via agents)", text: "Up to what sum?" },
        },
      ],
    });
    expect(await kindsFor(ben)).toEqual([]);
    await admin("DELETE", `/${w.id}/members/${ana.id}`);
    expect(await kindsFor(ben)).toEqual(["question T-1"]);
  });

  test("has reviews for all but their authors, and stalled and outdated work", async () => {
    const { w, ada } = await reviewing();
    const [ana, ben] = [await member(w, "Ana"), await member(w, "Ben")];
    await ana.call("update_task", { task_id: 2, status: "completed", evidence: "12 of 12" });
    expect([await kindsFor(ana), await kindsFor(ben)]).toEqual([[], ["review T-2"]]);

    await ben.call("update_task", { task_id: 2, verdict: "approve" });
    await w.call("edit_document", { doc_id: "spec.md", old_str: "at once", new_str: "later" });
    for (let lapse = 0; lapse < 3; lapse++) {
      await ada.call("claim_task", { lease_seconds: 1 });
      travel(MINUTE);
    }
    expect(await kindsFor(ben)).toEqual(["stalled T-3", "outdated T-2"]);
  });

  test("has a mention until it is dismissed, answered or undone", async () => {
    const w = await planned({ refunds: {} });
    const [ana, ben] = [await member(w, "Ana Silva"), await member(w, "Ben")];
    await w.update(1, { note: "Write to x@ben.example, or see @benjamin and example.com/@ana." });
    expect([await kindsFor(ana), await kindsFor(ben)]).toEqual([[], []]);

    await w.update(1, { note: "@ana and @Ben: please look." });
    await ana.request("DELETE", `/v1/inbox/mentions/${(await inboxOf(ana)).items[0].note.id}`);
    expect([await kindsFor(ana), await kindsFor(ben)]).toEqual([[], ["mention T-1"]]);
    const { change } = await ben.call("update_task", { task_id: 1, note: "Done, @Ana Silva." });
    expect([await kindsFor(ana), await kindsFor(ben)]).toEqual([["mention T-1"], []]);
    await w.call("undo", { change_ids: change });
    expect(await kindsFor(ana)).toEqual([]);
  });
});
