import { expect, test } from "vitest";
import { WORKER_SET } from "../../src/model/web.ts";
import { becomes, consoleOf } from "../support/browser.ts";
import { createMany } from "../support/clients.ts";

/** T-1 is a project with T-2, which is done, and T-3. T-4 is in no project. */
async function withLaunch(options) {
  const c = await consoleOf({}, options);
  await c.agent.call("create_tasks", {
    tasks: [
      { ref: "top", title: "Launch", is_project: true },
      { title: "Write the post", parent_id: "top" },
      { title: "Book the venue", parent_id: "top", labels: ["events"] },
      { title: "Water the plants" },
    ],
  });
  await c.agent.call("update_task", { task_id: 2, status: "completed" });
  return c;
}

const queryOf = ({ page }) => new URL(page.url()).search;

test("a project that is chosen in the side bar narrows the board, list, graph and activity", async () => {
  const c = await withLaunch();
  await c.enter();
  const main = c.page.getByRole("main");
  await main.getByText("Water the plants").waitFor();
  await c.link("Launch 1 of 2 done", c.region("Projects")).click();
  await main.getByText("Water the plants").waitFor({ state: "detached" });

  for (const view of ["Board", "List", "Graph", "Activity"]) {
    await c.link(view).click();
    await c.link(view).and(c.page.locator("[aria-current]")).waitFor();
    await main.getByText("Book the venue").waitFor();
    expect(queryOf(c), view).toBe("?under=T-1");
    expect(await main.getByText("Water the plants").count(), view).toBe(0);
  }
  await c.button("Show all").click();
  await main.getByText("Water the plants").waitFor();
});

test("a project's title in the address becomes its id, and outlasts clearing the filters", async () => {
  const c = await withLaunch();
  await c.enter("/list?under=launch&label=events");
  await expect.poll(() => queryOf(c), { timeout: 60_000 }).toBe("?under=T-1&label=events");
  await c.button("Clear").click();
  await c.page.getByText("2 in all").waitFor();
  expect(queryOf(c)).toBe("?under=T-1");
});

test("a new project is opened, and a task that is made there goes under it", async () => {
  const c = await withLaunch();
  await c.enter("/?under=T-1");
  await c.button("New project").click();
  await c.field("Title").fill("Move office");
  await c.button("Create").click();
  await c.link("Move office", c.page.getByRole("navigation", { name: "Chosen project" })).waitFor();
  const project = await c.task(5);
  expect([project.is_project, project.parent_id]).toEqual([true, undefined]);

  await c.button("New task").click();
  await c.field("Title").fill("Hire a van");
  await c.button("Create").click();
  await c.link("Hire a van").waitFor();
  await becomes(c, 6, { parent_id: "T-5" });
  await c.link("Move office 0 of 1 done", c.region("Projects")).waitFor();
});

test("on a phone a project is chosen from the overview", async () => {
  const c = await withLaunch({
    viewport: { width: 390, height: 800 },
    hasTouch: true,
    isMobile: true,
  });
  await c.enter();
  await c.link("Overview").tap();
  await c.link(/Launch/, c.region("Open projects")).tap();
  await c.link("Tasks").tap();
  await c.link("Book the venue").waitFor();
  expect(await c.link("Water the plants").count()).toBe(0);
});

test("the overview says where things stand, and reports what was finished", async () => {
  const c = await withLaunch();
  const { agent, docket, region, link } = c;
  await docket.call("write_document", { doc_id: "spec.md", content: "Blue" });
  await docket.call("create_tasks", {
    tasks: [
      { title: "Pay the rent", due: "2020-01-31", assignee: "Dana" },
      { title: "Paint the door", docs: ["spec.md"] },
    ],
  });
  const note = `Painted. ${"It took a further coat. ".repeat(15)}Now dry.`;
  const links = [1, 2, 3].map((n) => `https://example.com/photo/${n}`);
  await agent.call("update_task", { task_id: 6, status: "completed", note, add_links: links });
  await docket.call("edit_document", { doc_id: "spec.md", old_str: "Blue", new_str: "Green" });
  await agent.call("update_task", {
    task_id: 3,
    status: "waiting",
    note: "Indoors or <b>out</b>?",
  });
  await docket.call("claim_task", { task_id: 4 });

  await c.page.goto(c.origin);
  await c.page.getByLabel("A workspace key").fill(c.key);
  await c.page.keyboard.press("Enter");
  await link("Overview").click();
  await region("Open projects").getByText("Held up: T-3 waits for an answer").waitFor();
  await region("Open projects").getByRole("img", { name: "1 of 2 done" }).waitFor();
  expect(await c.page.locator(".counts > div").allTextContents()).toEqual([
    "Ready1",
    "In progress1",
    "Needs a person1",
    "In review0",
    "Blocked0",
    "Starts later0",
    "Overdue1",
  ]);
  await region("Questions").getByText("Indoors or <b>out</b>?").waitFor();
  await link(/Water the plants/, region("Held by you")).waitFor();
  await link(/Pay the rent/, region("Overdue")).waitFor();
  await link(/Paint the door/, region("Outdated")).waitFor();
  await region("People").getByText("Dana").waitFor();
  await region("Finished").getByText(note).waitFor();
  expect(await link(links[2], region("Finished")).getAttribute("href")).toBe(links[2]);

  await link(/Launch/, region("Open projects")).click();
  await region("Finished").getByText("1 task").waitFor();
  expect(await region("Overdue").count()).toBe(0);
  await link("events", region("Labels")).click();
  await c.page.getByText("1 in all").waitFor();
  expect(queryOf(c)).toBe("?label=events&under=T-1");

  await c.page.goto(`${c.origin}/overview?since=2999-01-01`);
  await c.page.getByText("Nothing was finished").waitFor();
  await c.page.getByLabel("Period").selectOption("This week and last");
  await region("Finished").getByText("2 tasks").waitFor();
});

test("the overview lists a task that agents keep losing as stalled", async () => {
  const c = await consoleOf();
  await c.agent.call("create_task", { title: "Flaky job" });
  for (let lapse = 0; lapse < 3; lapse++)
    await c.agent.call("claim_task", { lease_seconds: 1, wait_seconds: 25 });
  await becomes(c, 1, { stalled: expect.any(String) });
  await c.enter("/overview");
  await c.link(/Flaky job/, c.region("Stalled")).waitFor();
});

test("where the overview cuts a list it says by how much, and shows the rest", async () => {
  const c = await consoleOf();
  await createMany(c.agent, 45, (n) => ({
    title: `Late ${n}`,
    due: "2020-01-31",
    labels: [`area-${n}`, `team-${n}`, `topic-${n}`],
  }));
  await c.enter("/overview");
  for (const [name, total] of [
    ["Overdue", 45],
    ["Labels", 135],
  ]) {
    const section = c.region(name);
    const notice = await section.getByText("more not shown").textContent();
    const links = section.getByRole("link");
    expect(Number.parseInt(notice, 10) + (await links.count())).toBe(total);
    await c.button("Show the rest", section).click();
    await expect.poll(() => links.count(), { timeout: 60_000 }).toBe(total);
  }
});

test("the box for a worker's key names each thing that such a key can do", async () => {
  const c = await consoleOf();
  const { tools } = await c.docket.request("POST", "/v1/keys", {
    name: "bot",
    scope: "write",
    tools: [WORKER_SET],
  });
  await c.enter("/settings");
  const label = await c.region("Keys").locator("label", { hasText: "Worker" }).textContent();
  expect([label, tools.toSorted()]).toEqual([
    "Worker (overview and search; read, create, claim and update tasks; read, write and edit documents)",
    [
      "claim_task",
      "create_task",
      "edit_document",
      "get_task",
      "overview",
      "read_doc_contents",
      "search",
      "update_task",
      "write_document",
    ],
  ]);
});

test("an admin writes the workspace's instructions, and is shown a newer text before replacing it", async () => {
  const c = await consoleOf();
  const stored = async () => (await c.docket.request("GET", "/v1/instructions")).instructions;
  await c.enter("/settings");
  const section = c.region("Instructions for agents");
  await c.button("Edit instructions").click();
  await c.field("instructions").fill("Run the <b>tests</b> first.");
  await c.docket.request("PATCH", "/v1/instructions", { instructions: "Write in French." });
  await c.page.reload();
  await section.getByText("Write in French.").waitFor();
  await c.button("Replace it with mine").click();
  await c.button("Edit instructions").waitFor();
  expect(await stored()).toBe("Run the <b>tests</b> first.");

  await c.page.context().clearCookies();
  await c.page.goto("about:blank");
  await c.enter("/settings", await c.newKey("writer"));
  await section.getByText("Run the <b>tests</b> first.").waitFor();
  expect(await section.getByRole("button").count()).toBe(0);
});
