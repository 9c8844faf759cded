import { expect, test } from "vitest";
import { becomes, consoleOf } from "../support/browser.ts";
import { createMany, times } from "../support/clients.ts";
import { until } from "../support/server.ts";

const statusesOf = async (c, target) =>
  (await c.docket.call("list_changes", { target })).changes.flatMap(({ fields }) =>
    fields.map(({ to }) => to),
  );

test("main: ending a claim is asked in a dialog, and does nothing if the agent has finished meanwhile", async () => {
  const c = await consoleOf();
  await c.agent.call("create_task", { title: "Work" });
  const { claim } = await c.agent.call("claim_task");
  await c.enter();
  await c.page.getByLabel("Move T-1").selectOption("pending");
  await c.page.locator("dialog :focus").waitFor();
  await c.agent.call("update_task", { task_id: 1, claim, status: "completed" });
  await c.button("End the claim").click();
  await c.page.getByText("T-1 has moved on, and is now in Done").waitFor();
  expect((await c.task(1)).status).toBe("completed");
});

test("a card that is pushed with the keys stores only where it ends, and keeps the focus in a long column", async () => {
  const c = await consoleOf();
  await createMany(c.agent, 41, (n) => ({ title: `Task ${n}` }));
  await c.docket.call("update_tasks", {
    task_ids: times(40, (n) => `${n + 1}`),
    status: "waiting",
  });
  await c.enter();
  await c.link("Task 40").focus();
  await c.page.keyboard.down("Shift");
  for (const key of ["ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft"]) {
    await c.page.locator("#card-T-41:focus").waitFor();
    await c.page.keyboard.press(key);
  }
  await c.page.keyboard.up("Shift");
  await c.page.getByText("T-41 moved to Needs a person").waitFor();
  await c.region("Needs a person").getByRole("heading", { name: /41$/ }).waitFor();
  await c.region("Needs a person").locator("#card-T-41:focus").waitFor();
  expect(await statusesOf(c, "T-41")).toEqual(["waiting"]);
});

test("main: the Status control stores only the status that the keys end on", async () => {
  const c = await consoleOf();
  await c.agent.call("create_task", { title: "Work" });
  await c.enter("/tasks/T-1");
  const status = c.page.getByLabel("Status", { exact: true });
  for (const key of ["ArrowDown", "ArrowDown", "ArrowDown", "ArrowUp", "Tab"])
    await status.press(key);
  await becomes(c, 1, { status: "waiting" });
  expect(await statusesOf(c, "T-1")).toEqual(["waiting"]);
});

test("cancelling a parent asks about its subtasks and the one that is held, and reopening brings them back", async () => {
  const c = await consoleOf();
  await c.agent.call("create_tasks", {
    tasks: [
      { ref: "p", title: "Parent" },
      ...["A", "B"].map((title) => ({ title, parent_id: "p" })),
    ],
  });
  await c.agent.call("claim_task", { agent: "ada" });
  await c.enter();
  await c.page.getByLabel("Move T-1").selectOption("cancelled");
  await c.button("Cancel them all").click();
  await c.page.getByText("is working on T-2, which is under T-1").waitFor();
  await c.button("End the claim").click();
  await c.page.getByText("This also cancelled").waitFor();
  await c.region("Cancelled").getByRole("heading", { name: /3$/ }).waitFor();
  await c.page.getByLabel("Move T-1").selectOption("pending");
  await becomes(c, 3, { status: "pending" });
});

test("Enter in search opens a result of what was typed last, and partial matches are marked", async () => {
  const c = await consoleOf();
  await c.agent.call("create_tasks", { tasks: [{ title: "Apples" }, { title: "Pears" }] });
  await c.enter();
  await c.page.keyboard.press("/");
  const search = c.page.getByRole("combobox", { name: "Search" });
  await search.fill("apples zebras");
  await c.page.getByText("These have some of them").waitFor();
  const release = await c.hold("search");
  await search.fill("pears");
  await search.press("Enter");
  release();
  await c.page.getByRole("complementary", { name: "Task T-2" }).waitFor();
});

test("a slow reply does not close or leave a newer screen", async () => {
  const c = await consoleOf();
  await c.agent.call("create_tasks", { tasks: [{ title: "Apples" }, { title: "Pears" }] });
  await c.enter("/tasks/T-1");
  const release = await c.hold("delete_task");
  await c.button("Delete task").click();
  await c.link("Pears").click();
  await c.page.getByRole("complementary").getByRole("heading", { name: "Pears" }).waitFor();
  release();
  await c.page.getByText("T-1 is in the trash").waitFor();
  await until(async () => (await c.page.locator(".card").count()) === 1);
  expect(c.page.url()).toBe(`${c.origin}/w/acme/tasks/T-2`);
});

test("undo by a name that two credentials have used asks which", async () => {
  const c = await consoleOf();
  await c.agent.call("create_task", { title: "Theirs", agent: "ada" });
  await c.docket.call("create_task", { title: "Ours", agent: "ada" });
  await c.enter("/activity?actor=ada");
  await c.button("Preview").click();
  const dialog = c.page.getByRole("dialog");
  await c.button(/^agents key_/, dialog).click();
  await dialog.getByText("Theirs").waitFor();
  await c.button("Undo", dialog).click();
  await dialog.waitFor({ state: "detached" });
  expect((await c.docket.call("list_tasks", {})).tasks).toMatchObject([{ title: "Ours" }]);
});
