import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { becomes, consoleOf, loseReply } from "../support/browser.ts";
import { until } from "../support/server.ts";

async function withTask() {
  const c = await consoleOf();
  await c.docket.call("write_document", {
    doc_id: "specs/auth.md",
    content: "# Auth\n## Errors\n401\n",
  });
  await c.docket.call("create_tasks", {
    tasks: ["Work", "Paint the shed", "Buy paint"].map((title) => ({ title })),
  });
  await c.enter("/tasks/T-1");
  const panel = c.page.getByRole("complementary");
  return { ...c, panel, input: (name, within = panel) => within.getByLabel(name, { exact: true }) };
}

test("main: what is typed without Enter is stored on leaving the field, or the task", async () => {
  const c = await withTask();
  await c.input("Add label").fill("garden");
  await c.input("Add parent").fill("2");
  await c.input("Add blocker").fill("T-3");
  await c.button("Close").click();
  await becomes(c, 1, { labels: ["garden"], parent_id: "T-2", blocked_by: ["T-3"] });

  await c.link("Work").click();
  await c.input("Assignee").fill("ana");
  await c.page.goBack();
  await becomes(c, 1, { assignee: "ana" });
});

test("labels that are typed faster than the server answers are stored whole, in order", async () => {
  const c = await withTask();
  await c.divert("update_task", (route) => sleep(400).then(() => route.fallback()));
  await c.input("Add label").pressSequentially("one\nbackend\nthree\n", { delay: 70 });
  await becomes(c, 1, { labels: ["one", "backend", "three"] });
});

test("main: a date outlasts a reload, and one that is unclear or half erased is refused", async () => {
  const c = await withTask();
  const due = c.input("Due");
  for (const text of ["03/04/27", "2031-02-", "2031-02-30"]) {
    await due.fill(text);
    await due.press("Enter");
    await c.panel.getByText("Write the date as year-month-day").waitFor();
  }
  expect(await c.task(1)).not.toHaveProperty("due");
  await due.fill("2031-02-03");
  c.page.on("dialog", (dialog) => dialog.accept());
  await sleep(300);
  await c.page.reload();
  await c.button("Not saved. Save").click();
  await becomes(c, 1, { due: "2031-02-03" });
});

test("dates and being overdue go by the workspace's time zone", async () => {
  const c = await consoleOf({}, { timezoneId: "Pacific/Pago_Pago" });
  await c.admin("PATCH", "/acme", { timezone: "Pacific/Kiritimati" });
  // The workspace is 25 hours ahead of the browser, where its yesterday has not ended.
  const { today } = await c.docket.call("list_tasks", {});
  const yesterday = new Date(Date.parse(today) - 86_400_000).toISOString().slice(0, 10);
  await c.docket.call("create_tasks", {
    tasks: [
      { title: "Late", due: yesterday },
      { title: "Timed", due: "2031-02-03T12:00:00Z" },
    ],
  });
  await c.enter("/tasks/T-2");
  await c.page.locator(".card", { hasText: "Late" }).getByText("Was due").waitFor();
  expect(await c.page.getByLabel("Due", { exact: true }).inputValue()).toBe("2031-02-04 02:00");
});

test("a save that fails after the panel has closed says so, and its text is still there", async () => {
  const c = await withTask();
  const release = await c.hold("update_task");
  await c.input("Add blocker").fill("T-99");
  await c.button("Close").click();
  await c.panel.waitFor({ state: "detached" });
  release();
  await c.page
    .getByRole("alert")
    .getByText(/"T-99" was not saved.*does not exist/)
    .waitFor();
  await c.link("Work").click();
  await c.button("Discard T-99").click();
});

test("main: a new subtask takes every field, through pickers", async () => {
  const c = await withTask();
  await c.button("Add subtask").click();
  const dialog = c.page.getByRole("dialog");
  await c.input("Title", dialog).fill("Sand it");
  await c.input("Assignee", dialog).fill("ana");
  await c.input("Due", dialog).fill("2031-02-03");
  await c.input("Add blocker", dialog).click();
  await dialog.getByRole("option", { name: "T-2 Paint the shed" }).waitFor();
  await c.input("Add blocker", dialog).fill("buy");
  await dialog.getByRole("option", { name: "T-3 Buy paint" }).click();
  await c.input("Add document", dialog).fill("specs/a");
  await dialog.getByRole("option", { name: "specs/auth.md#Errors" }).click();
  await c.input("Add label", dialog).fill("wood");
  await c.page.keyboard.press("Control+Enter");
  await c.link(/Sand it/, c.panel).waitFor();
  expect(await c.task(4)).toMatchObject({
    parent_id: "T-1",
    assignee: "ana",
    due: "2031-02-03",
    blocked_by: ["T-3"],
    docs: ["specs/auth.md#Errors"],
    labels: ["wood"],
  });
});

test("Create, pressed again after its reply was lost, makes one task, even across a reload", async () => {
  const c = await consoleOf();
  await c.enter();
  const mend = await c.divert("create_task", loseReply);
  await c.page.keyboard.press("c");
  await c.field("Title").fill("Once");
  await c.button("Create").click();
  await c.page.getByText("The server cannot be reached.").waitFor();
  await mend();
  await c.page.reload();
  await c.button("New task").click();
  await c.button("Create").click();
  await c.page.getByText("Created T-1").waitFor();
  expect((await c.docket.call("list_tasks", {})).total).toBe(1);
});

test("a note that is sent in one tab leaves the one that is being typed in another", async () => {
  const c = await withTask();
  await c.field("Note").fill("Still thinking");
  const tab = await c.page.context().newPage();
  await tab.goto(`${c.origin}/tasks/T-1`);
  await c.field("Note", tab).waitFor();
  await c.field("Note").fill("Still thinking, at length");
  await c.field("Note", tab).fill("Quick one");
  await c.button("Add note", tab).click();
  await becomes(c, 1, { notes: [{ text: "Quick one" }] });
  await c.page.reload();
  expect(await c.field("Note").inputValue()).toBe("Still thinking, at length");
});

test("a document's draft outlasts a closed tab, however large it is, and Discard asks", async () => {
  const c = await consoleOf();
  await c.docket.call("write_document", {
    doc_id: "big.txt",
    content: `${"x".repeat(999)}\n`.repeat(2900),
  });
  await c.enter("/documents/big.txt?view=edit");
  await c.page.locator("textarea:focus").waitFor();
  await c.page.keyboard.insertText("Mine ");
  await c.link("Read").click();
  await c.page.getByText("You have unsaved changes").waitFor();

  const tab = await c.page.context().newPage();
  await c.page.close();
  await tab.goto(`${c.origin}/documents/big.txt?view=edit`);
  const start = () => c.field("Text", tab).evaluate(({ value }) => value.slice(0, 6));
  expect(await start()).toBe("Mine x");
  await c.button("Discard", tab).click();
  await c.button("Go back", tab).click();
  expect(await start()).toBe("Mine x");
  await c.button("Discard", tab).click();
  await c.button("Discard changes", tab).click();
  await until(async () => (await c.link(/^Draft/, tab).count()) === 0);
});
