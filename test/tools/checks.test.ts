import { expect, test } from "vitest";
import { working } from "../support/working.ts";

const checked = () => working({ task: { checks: ["Tests pass", "Docs say so"] } });

test("a task with checks is completed only with evidence for each, and the refusal lists what is missing", async () => {
  const { agent, person, done, claimed } = await checked();
  expect(claimed.notice).toContain("Complete it with evidence");
  const missing = async (evidence) =>
    (await agent.raw("update_task", { ...done, evidence }))._meta.details.missing_checks;
  expect(await missing()).toEqual(["Tests pass", "Docs say so"]);
  expect(await missing(["12 of 12"])).toEqual(["Docs say so"]);
  expect(await missing(["", "In the guide"])).toEqual(["Tests pass"]);
  expect(await agent.fail("update_task", { ...done, evidence: ["a", "b", "c"] })).toContain(
    "2. Docs say so",
  );
  expect(
    await person.fail("update_tasks", { task_ids: 2, status: "completed", force: true }),
  ).toContain("1. Tests pass");

  const evidence = ["12 of 12", "In the guide"];
  expect((await agent.call("update_task", { ...done, evidence })).task).toMatchObject({
    status: "completed",
    evidence,
  });
});

test("evidence is for one completion, and comes back with an undo", async () => {
  const { agent, person, done, update } = await checked();
  await agent.call("update_task", { ...done, evidence: ["a", "b"] });
  expect((await update({ remove_checks: "Tests pass" })).task.evidence).toEqual(["b"]);
  const { change } = await update({ status: "pending" });
  expect(await person.fail("update_task", { task_id: 2, status: "completed" })).toContain(
    "Docs say so",
  );
  await person.call("undo", { change_ids: change });
  expect(await person.task(2)).toMatchObject({ status: "completed", evidence: ["b"] });
});

test("a change to the checks during a claim is drift", async () => {
  const { agent, done, accepted, update } = await checked();
  await update({ add_checks: "It is fast" });
  const evidence = ["a", "b", "c"];
  expect(await agent.fail("update_task", { ...done, evidence })).toContain("+It is fast");
  expect((await agent.call("update_task", { ...accepted, evidence })).task.status).toBe(
    "completed",
  );
});

test("the holder cannot remove a check: not without its token, by undo, or after giving the task back", async () => {
  const { agent, own, done, beat, update, person } = await checked();
  const { change } = await update({ add_checks: "It is fast" });
  for (const call of [
    ["update_task", { ...own, remove_checks: "tests pass" }],
    ["update_task", { task_id: 2, clear: "checks" }],
    ["restore", { id: "T-2", version: 1 }],
  ])
    expect(await agent.fail(...call)).toMatch(/^forbidden: You hold T-2/);
  expect((await agent.call("undo", { change_ids: change })).skipped).toHaveLength(1);
  await agent.call("get_task", { task_id: 2 });
  expect(
    await agent.fail("update_task", { ...done, accept_doc_changes: true, clear: "checks" }),
  ).toMatch(/^forbidden/);
  await beat({ status: "pending" });
  expect(await agent.fail("update_task", { task_id: 2, clear: "checks" })).toContain(
    "have worked on",
  );
  expect((await person.task(2)).checks).toHaveLength(3);
});
