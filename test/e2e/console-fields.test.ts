import { expect, test } from "vitest";
import { becomes, consoleOf } from "../support/browser.ts";

async function type(within, label, text) {
  const field = within.getByLabel(label, { exact: true });
  await field.fill(text);
  await field.press("Enter");
}

test("kind, start, repeat, links and metadata are set in the panel, and marked on the card and in history", async () => {
  const c = await consoleOf();
  await c.agent.call("create_task", { title: "Audit" });
  await c.enter("/tasks/T-1");
  const panel = c.page.getByRole("complementary");
  await panel.getByLabel("Kind").selectOption("Project");
  await type(panel, "Start", "2999-03-04 17:00");
  await type(panel, "Repeat", "weekly");
  await type(panel, "Add link", "https://example.com/pull/7");
  await type(panel, "Add metadata", "query = a=b");
  await becomes(c, 1, {
    is_project: true,
    start: "2999-03-04T17:00:00+00:00",
    repeat: "weekly",
    links: ["https://example.com/pull/7"],
    metadata: { query: "a=b" },
  });
  for (const mark of [
    "Project",
    "Starts Mar 4, 2999, 17:00",
    "Repeats weekly",
    "1 link",
    "1 field",
  ])
    await c.page.locator(".card").getByText(mark, { exact: true }).waitFor();
  for (const value of ["Project", "2999-03-04 17:00", "weekly", "query=a=b"])
    await c.region("History").getByText(value, { exact: true }).waitFor();

  await panel.getByLabel("Kind").selectOption("Task");
  await type(panel, "Start", "");
  await type(panel, "Repeat", "");
  await c.button("Remove link https://example.com/pull/7").click();
  await c.button("Remove metadata query").click();
  const remaining = async () => {
    const { is_project, start, repeat, links, metadata } = await c.task(1);
    return [is_project, start, repeat, links, metadata].filter(Boolean);
  };
  await expect.poll(remaining, { timeout: 60_000 }).toEqual([]);
});

test("a value that is refused stays in its field, and an edit of metadata keeps an agent's other keys", async () => {
  const c = await consoleOf();
  await c.agent.call("create_task", { title: "Audit", metadata: { customer: "Acme" } });
  await c.enter("/tasks/T-1");
  const panel = c.page.getByRole("complementary");
  await type(panel, "Repeat", "now and then");
  await panel.getByText("five cron fields").waitFor();
  await type(panel, "Add metadata", "no value");
  await panel.getByText("Write a key and its value").waitFor();
  expect(await panel.getByLabel("Repeat").inputValue()).toBe("now and then");

  await c.field("Value of customer").fill("Globex");
  await c.agent.call("update_task", { task_id: 1, metadata: { region: "EU" } });
  await c.field("Value of region").waitFor();
  await c.field("Value of customer").press("Enter");
  await becomes(c, 1, { metadata: { customer: "Globex", region: "EU" } });
});

test("a new task takes the same fields", async () => {
  const c = await consoleOf();
  await c.enter();
  await c.button("New task").click();
  const dialog = c.page.getByRole("dialog");
  await c.field("Title").fill("Back up");
  await type(dialog, "Start", "2999-03-04");
  await type(dialog, "Repeat", "daily");
  await type(dialog, "Add link", "https://example.com/runbook");
  await type(dialog, "Add metadata", "disk=a");
  await type(dialog, "Add metadata", "tape=b");
  await c.button("Remove metadata disk").click();
  await c.button("Create").click();
  await c.link("Back up").waitFor();
  const { start, repeat, links, metadata } = await c.task(1);
  expect({ start, repeat, links, metadata }).toEqual({
    start: "2999-03-04",
    repeat: "daily",
    links: ["https://example.com/runbook"],
    metadata: { tape: "b" },
  });
});

test("only a web address is an anchor, and a document's id opens the document", async () => {
  const c = await consoleOf();
  await c.agent.call("write_document", { doc_id: "logs/run.md", content: "All green" });
  const links = ["https://example.com/pull/7", "vscode://file/a.ts", "logs/run.md"];
  await c.agent.call("create_task", { title: "Ship", links });
  await c.enter("/tasks/T-1");
  const fields = c.page.locator(".fields");
  await fields.getByText(links[1]).waitFor();
  expect(await fields.getByRole("link").allTextContents()).toEqual([links[0], links[2]]);
  expect(await c.link(links[0]).getAttribute("rel")).toBe("noopener noreferrer");
  await c.link(links[2], fields).click();
  await c.page.getByRole("article").getByText("All green").waitFor();
});

test("a project shows its progress and what holds it up, and a waiting task its question", async () => {
  const c = await consoleOf();
  await c.agent.call("create_tasks", {
    tasks: [
      { ref: "top", title: "Launch", is_project: true },
      { title: "Pick a name", parent_id: "top" },
      { ref: "party", title: "Hold the party", parent_id: "top", start: "2999-03-04" },
      { title: "Buy the cake", parent_id: "party" },
    ],
  });
  await c.agent.call("update_task", { task_id: 2, status: "waiting", note: "Ada or Bea?" });
  await c.enter("/tasks/T-1");
  const panel = c.page.getByRole("complementary");
  await panel.getByRole("img", { name: "0 of 3 done" }).waitFor();
  const holdUps = panel.getByRole("list", { name: "Held up by" });
  await holdUps.getByText("T-2 Pick a name waits for an answer").waitFor();
  await holdUps.getByText("T-4 Buy the cake starts Mar 4, 2999").waitFor();
  await c.region("Needs a person").getByText("Ada or Bea?").waitFor();

  await c.link("T-2 Pick a name", holdUps).click();
  await panel
    .locator(".notice", { hasText: "It waits for an answer" })
    .getByText("Ada or Bea?")
    .waitFor();
  await c.link("Buy the cake").click();
  await panel.getByText("Starts Mar 4, 2999, with a task above it").waitFor();
});

test("a task looks ready only once its start has come, which needs no reload", async () => {
  const c = await consoleOf();
  await c.agent.call("create_task", { title: "Later", start: "2999-03-04" });
  await c.enter("/graph");
  const card = c.link(/Later/);
  await card.getByText("Starts Mar 4, 2999").waitFor();
  expect(await card.getByText("Ready").count()).toBe(0);
  await c.agent.call("update_task", {
    task_id: 1,
    start: new Date(Date.now() + 4000).toISOString(),
  });
  await card.getByText("Ready").waitFor();
});

test("history names the link or key that changed, however many others there are", async () => {
  const c = await consoleOf();
  const long = "x".repeat(250);
  await c.agent.call("create_task", {
    title: "Ship",
    links: [`https://example.com/${long}`],
    metadata: { log: long, stage: "test" },
  });
  await c.agent.call("update_task", {
    task_id: 1,
    add_links: ["https://example.com/pull/7"],
    metadata: { stage: "live" },
  });
  await c.enter("/activity");
  const latest = c.page.locator(".change").first();
  await latest.waitFor();
  expect(await latest.locator("del").allTextContents()).toEqual(["stage=test"]);
  expect(await latest.locator("ins").allTextContents()).toEqual([
    "https://example.com/pull/7",
    "stage=live",
  ]);
});
