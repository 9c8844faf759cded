import { expect, test } from "vitest";
import { accessibilityFaults, consoleOf } from "../support/browser.ts";

async function withAgentAtWork() {
  const c = await consoleOf();
  await c.docket.call("write_document", { doc_id: "spec.md", content: "# Auth\nOne hour.\n" });
  await c.docket.call("create_task", { title: "Build auth", docs: ["spec.md#Auth"] });
  const { claim } = await c.agent.call("claim_task", { agent: "Dana" });
  const own = { task_id: 1, claim };
  return { ...c, own, write: (fields) => c.agent.call("update_task", { ...own, ...fields }) };
}

test("a note interrupts the agent, shows when it was told, and Stop ends its claim", async () => {
  const c = await withAgentAtWork();
  await c.write({ note: "Approved" });
  await c.enter("/tasks/T-1");
  const notes = c.region("Notes");
  await notes.getByText("Dana via agents").waitFor();
  await c.field("Note").fill("Do not deploy");
  await c.button("Add note").click();
  await notes.getByText("Agent not told yet").waitFor();
  expect(await c.agent.fail("update_task", { ...c.own, status: "completed" })).toContain(
    "Do not deploy",
  );
  await notes.getByText("Agent told").waitFor();
  expect(await accessibilityFaults(c.page)).toEqual([]);

  await c.field("Note").fill("Wrong approach");
  await c.button("Stop").click();
  await c.button("Answer and hand back").waitFor();
  expect(await c.agent.fail("update_task", c.own)).toMatch(
    /^claim_ended: .*waiting.*Wrong approach/,
  );
});

test("saving a document names the tasks that it affects, and an outdated one can be accepted", async () => {
  const c = await withAgentAtWork();
  await c.write({ status: "completed" });
  await c.enter("/documents/spec.md?view=edit");
  await c.field("Text").fill("# Auth\nTwo hours.\n");
  await c.button("Save").click();
  await c.page.getByText("It changes the spec of 1 task: T-1.").waitFor();
  await c.button("Show").click();
  await c.page.locator(".rows").getByText("Outdated").waitFor();
  await c.link(/Build auth/).click();
  await c.page.getByText("+Two hours.").waitFor();
  await c.button("Accept the change").click();
  await c.page.locator(".rows").getByText("Outdated").waitFor({ state: "detached" });
});

test("an undo does only what its preview showed, and shows a new one if that no longer holds", async () => {
  const c = await withAgentAtWork();
  await c.write({ title: "Something else", priority: 5 });
  await c.enter("/activity");
  await c.button("Undo run").first().click();
  const dialog = c.page.getByRole("dialog");
  await dialog.locator("del", { hasText: "Urgent" }).waitFor();

  await c.docket.call("update_task", { task_id: "T-1", priority: 3 });
  await c.button("Undo", dialog).click();
  await dialog.getByText("its priority was changed afterwards").waitFor();
  expect((await c.docket.call("get_task", { task_id: "T-1" })).task.title).toBe("Something else");
  await c.button("Undo", dialog).click();
  await dialog.waitFor({ state: "detached" });
  expect((await c.docket.call("get_task", { task_id: "T-1" })).task).toMatchObject({
    title: "Build auth",
    priority: 3,
  });
});
