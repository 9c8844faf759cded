import { expect, test } from "vitest";
import { consoleOf } from "../support/browser.ts";
import { createMany, times } from "../support/clients.ts";
import { until } from "../support/server.ts";

const fail = (route) =>
  route.fulfill({ status: 500, json: { code: "internal", detail: "Request id x." } });

test("a refresh that fails is announced until one succeeds", async () => {
  const c = await consoleOf();
  await c.agent.call("create_task", { title: "First" });
  await c.enter();
  await c.link("First").waitFor();
  const mend = await c.divert("list_tasks", fail);
  await c.agent.call("create_task", { title: "Second" });
  await c.page.getByText("may be out of date").waitFor();
  await mend();
  await c.link("Second").waitFor();
  await c.page.getByText("may be out of date").waitFor({ state: "detached" });
});

test("Ready shows a task when its lease runs out", async () => {
  const c = await consoleOf();
  await c.enter("/list?ready=1");
  await c.agent.call("create_task", { title: "Work" });
  await c.agent.call("claim_task", { lease_seconds: 4 });
  await c.page.getByText("lease ended").waitFor();
});

test("Try again works in a diff and in an undo's preview", async () => {
  const c = await consoleOf();
  await c.agent.call("write_document", { doc_id: "a.md", content: "one" });
  await c.enter("/documents/a.md");
  await c.page.getByRole("article").waitFor();
  const refuse = (route) =>
    route.fulfill({ status: 403, json: { code: "forbidden", detail: "Not now." } });
  const mendReads = await c.divert("read_doc_contents", refuse);
  await c.link("Versions").click();
  await c.button("Try again").waitFor();
  await mendReads();
  await c.button("Try again").click();
  await c.page.getByText("+one").waitFor();

  const mendUndo = await c.divert("undo", refuse);
  await c.button("Undo this change").click();
  await c.button("Try again").waitFor();
  await mendUndo();
  await c.button("Try again").click();
  await c.page.getByText("Move to the trash a.md").waitFor();
});

test("main: filters work beside an open task, outlast a reload, and never say me", async () => {
  const c = await consoleOf();
  await c.agent.call("create_tasks", {
    tasks: [{ title: "Mine", assignee: "admin" }, { title: "Other" }],
  });
  await c.enter("/list");
  await c.link("Other").click();
  // The panel takes the focus when it opens, and would take it from the filter.
  await c.page.getByRole("complementary").getByRole("heading", { name: "Other" }).waitFor();
  const filter = c.field("Assignee", c.page.getByRole("search"));
  await filter.fill("me");
  await filter.press("Enter");
  await until(() => c.page.url().includes("assignee=admin"));
  await c.page.reload();
  await c.page.getByRole("complementary").getByRole("heading", { name: "Other" }).waitFor();
  await c.page.getByText("1 in all").waitFor();
  await c.button("Close").click();
  expect(c.page.url()).toBe(`${c.origin}/w/acme/list?assignee=admin`);
});

test("long lists of subtasks and blockers say that there is more, and Blocks has titles", async () => {
  const c = await consoleOf();
  await c.agent.call("create_task", { title: "Hub" });
  await createMany(c.agent, 60, (n) => ({ title: `Part ${n}`, parent_id: "T-1" }));
  await c.agent.call("create_task", {
    title: "Launch party",
    priority: 5,
    blocked_by: times(8, (n) => n + 1),
  });
  await c.enter("/tasks/T-1");
  const panel = c.page.getByRole("complementary");
  await c.link(/Launch party/, panel).waitFor();
  await c.page.locator(".card", { hasText: "Launch party" }).getByText("and more").waitFor();
  await c.button("Show more", panel.getByText("25 of 60")).click();
  await c.link(/Part 49/, panel).waitFor();
});

test("one bulk change is one entry in Activity, which filters by item and by action", async () => {
  const c = await consoleOf();
  await c.agent.call("write_document", { doc_id: "before.md", content: "" });
  await createMany(c.agent, 200, (n) => ({ title: `Task ${n}` }));
  await c.agent.call("delete_task", { task_id: 7 });
  await c.enter("/activity");
  await c.link("before.md").waitFor();
  await c.link("and 196 more").waitFor();
  const entries = c.page.locator(".change");
  await c.page.getByLabel("Item").fill("T-7");
  await c.page.keyboard.press("Enter");
  await until(async () => (await entries.count()) === 2);
  await c.page.getByLabel("Action").selectOption("deleted");
  await until(async () => (await entries.count()) === 1);
});

test("a large folder hides nothing beside it", async () => {
  const c = await consoleOf();
  for (const doc_id of [...times(210, (n) => `a/${n}.md`), "z/last.md", "zz.md"])
    await c.docket.call("write_document", { doc_id, content: "" });
  await c.enter("/documents");
  await c.link("last.md").waitFor();
  await c.link("zz.md").waitFor();
});

test("on a phone, Needs a person is in sight, and every target is 44 px", async () => {
  const c = await consoleOf(
    {},
    { viewport: { width: 390, height: 800 }, hasTouch: true, isMobile: true },
  );
  await c.agent.call("write_document", { doc_id: "a/b.md", content: "# One\n# Two\n" });
  await c.agent.call("create_task", { title: "Work", labels: "x", docs: "a/b.md" });
  await c.enter();
  await c.link("Work").waitFor();
  await c.agent.call("update_task", { task_id: 1, status: "waiting" });
  await c.link("Work", c.region("Needs a person")).waitFor();
  expect((await c.region("Needs a person").boundingBox()).x).toBeGreaterThanOrEqual(0);

  for (const path of [
    "/",
    "/list",
    "/overview",
    "/graph?under=T-1",
    "/tasks/T-1",
    "/documents",
    "/documents/a/b.md",
    "/activity",
    "/trash",
    "/settings",
  ]) {
    await c.page.goto(c.origin + path);
    await c.page.waitForFunction(
      () => document.querySelector("h1") && !document.querySelector(".loading"),
    );
    // A card or a row is its link's target, and a link within a line of text needs no size.
    const targets = c.page.locator(
      ":is(a, button, select, summary, input:not([type=checkbox])):not(.card a, .rows a, .step a, .prose a)",
    );
    const small = await targets.evaluateAll((all) =>
      all
        .filter(
          (one) =>
            one.checkVisibility({ visibilityProperty: true }) &&
            Math.min(one.offsetWidth, one.offsetHeight) < 44,
        )
        .map((one) => one.outerHTML.slice(0, 80)),
    );
    expect.soft(small, path).toEqual([]);
  }
});

test("main: an unknown address is a page", async () => {
  const c = await consoleOf();
  await c.enter();
  await c.page.goto(`${c.origin}/no/such/page`);
  await c.link("Go to the tasks").click();
  await c.page.getByText("No tasks yet").waitFor();
});
