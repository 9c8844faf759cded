import { unzipSync } from "fflate";
import { expect, test } from "vitest";
import { accessibilityFaults, consoleOf, loseReply } from "../support/browser.ts";
import { PLAN, sheetOf, writeRepository, ZIPPED } from "../support/import-files.ts";
import { scratchFolder } from "../support/server.ts";

const isImport = (url) => url.pathname === "/v1/import" && !url.searchParams.has("dry_run");
const isDryRun = (url) => url.searchParams.has("dry_run");

async function importing(options) {
  const c = await consoleOf(undefined, options);
  const { page } = c;
  await c.enter("/settings");
  const section = c.region("Import");
  return {
    ...c,
    section,
    choose: (content, name = "plan.csv") =>
      page
        .locator("[type=file]")
        .setInputFiles({ name, mimeType: "text/csv", buffer: Buffer.from(content) }),
    picker: (name) => section.getByRole("combobox", { name, exact: true }),
    part: (name) => section.getByRole("group", { name, exact: true }),
    sees: (text) => section.getByText(text).first().waitFor(),
    tasks: async () =>
      (await Array.fromAsync(c.docket.tasks({}))).sort((a, b) =>
        a.id.localeCompare(b.id, "en", { numeric: true }),
      ),
    /** Holds back the next dry run until the returned function is called. */
    async holdDryRun() {
      const { promise, resolve } = Promise.withResolvers();
      const hold = (route) => promise.then(() => route.fallback()).catch(() => {});
      await page.route(isDryRun, hold, { times: 1 });
      return resolve;
    },
  };
}

test("pickers correct how a sheet is read, and Import stores what is shown", async () => {
  const { choose, picker, part, sees, button, tasks, page, holdDryRun } = await importing();
  await choose(PLAN);
  await part("Columns").getByText("Pour the foundation").waitFor();
  await picker("Read the column Name as").selectOption("title");
  await part("First rows").getByText("Jana", { exact: true }).waitFor();
  expect(await part("Statuses").getByText("Not understood", { exact: true }).count()).toBe(1);

  const release = await holdDryRun();
  const title = picker("Read the column Work package as");
  await title.focus();
  await page.keyboard.press("Home");
  await page.keyboard.press("Enter");
  await sees("Reading the file");
  expect(await button("Import").isDisabled()).toBe(true);
  release();
  await part("First rows").getByText("Lay the roof", { exact: true }).waitFor();
  expect(await title.evaluate((select) => select === document.activeElement)).toBe(true);

  await picker("Read the column Name as").selectOption("assignee");
  await picker("Read the status Zabetonováno as").selectOption("completed");
  await picker("Read the priority Alfa as").selectOption("5");
  await part("First rows").getByText("Urgent").waitFor();
  expect(await part("Statuses").getByText("Not understood").count()).toBe(0);
  expect(await tasks()).toEqual([]);
  await button("Import").click();
  await sees("Created 3 tasks");
  expect(await page.locator(":focus").textContent()).toContain("Created 3 tasks");
  expect(await tasks()).toMatchObject([
    { title: "Pour the foundation", assignee: "Jana", status: "completed", priority: 5 },
    { title: "Raise the walls", assignee: "Petr", status: "pending" },
    { title: "Lay the roof", priority: 4 },
  ]);
});

test("a corrected status does not stop the import once its column is left out", async () => {
  const { choose, picker, part, sees, button } = await importing();
  await choose(PLAN);
  await picker("Read the status Zabetonováno as").selectOption("completed");
  await picker("Read the priority Alfa as").selectOption("5");
  await picker("Read the column Status as").selectOption("ignore");
  await picker("Read the column Priority as").selectOption("ignore");
  await part("Priorities").waitFor({ state: "detached" });
  await button("Import").click();
  await sees("Created 3 tasks");
});

test("each question shows its picker, and earlier answers are kept", async () => {
  const { choose, picker, part, sees, button, tasks } = await importing();
  // "Přidat" in Windows-1250, under headings that name no field. One is a property of every object too.
  await choose(Buffer.from("constructor,Kdy to bude\nP\xf8idat,03/04/2031", "latin1"));
  await sees("Choose the column that holds the titles");
  expect(await button("Import").isDisabled()).toBe(true);
  await picker("Read the column constructor as").selectOption("title");
  await picker("Read the column Kdy to bude as").selectOption("due");
  await picker("Date order").selectOption("mdy");
  await picker("Encoding").selectOption("windows-1251");
  await part("First rows").getByText("Pшidat").waitFor();
  await picker("Encoding").selectOption("utf-8");
  await sees("Nothing has been imported");
  await picker("Encoding").selectOption("windows-1250");
  await button("Import").click();
  await sees("Created 1 task");
  expect(await tasks()).toMatchObject([{ title: "Přidat", due: "2031-03-04" }]);
});

test("a file that would retitle an earlier import asks for its source", async () => {
  const { choose, picker, part, sees, button, field, docket, tasks } = await importing();
  await docket.import(new Blob([sheetOf(4, "Paint")]));
  await docket.import(new Blob([sheetOf(1, "Test")]), { source: "mobile" });
  await choose(sheetOf(4, "Order").replace(/Order (\d)/g, "Buy lot $1$1"));
  await picker("Source").selectOption("default");
  await part("Tasks that would be overwritten").locator("ins", { hasText: "Buy lot 44" }).waitFor();
  expect(await picker("Source").locator("option").allTextContents()).toContain("mobile");

  await picker("Source").selectOption({ label: "A new name…" });
  expect(await button("Import").isDisabled()).toBe(true);
  await field("A name for this backlog").fill("shop");
  await field("A name for this backlog").press("Enter");
  await sees("This would create 4 tasks; 0 updated");
  await button("Import").click();
  await sees("Created 4 tasks");
  expect(await tasks()).toHaveLength(9);
});

test("a slow preview does not show under the next file's name", async () => {
  const { choose, sees, section, button, page, holdDryRun, tasks } = await importing();
  const release = await holdDryRun();
  const sent = page.waitForRequest((request) => isDryRun(new URL(request.url())));
  await choose(sheetOf(60), "slow.csv");
  const slow = await sent;
  await choose(sheetOf(2), "quick.csv");
  await sees("This would create 2 tasks");
  release();
  await slow.response();
  expect(await section.textContent()).not.toMatch(/60|slow/);
  await button("Import").click();
  await sees("Created 2 tasks");
  expect(await tasks()).toHaveLength(2);
});

test("nothing is imported if the workspace has changed what the preview showed", async () => {
  const { choose, sees, button, docket, tasks } = await importing();
  await choose(sheetOf(3, "Task", 5));
  await sees("This would create 3 tasks");
  await docket.import(new Blob([sheetOf(2)]));
  await button("Import").click();
  await sees(/workspace has changed.*create 1 task; 2 updated/);
  expect(await tasks()).toMatchObject([{ priority: 1 }, { priority: 1 }]);
  await button("Import").click();
  await sees("Created 1 task; 2 updated");
});

test("the result follows an undo, made here or elsewhere, and the undo of that", async () => {
  const { choose, sees, button, section, page, docket } = await importing();
  await choose(sheetOf(60));
  await button("Import").click();
  await button("Undo the import").click();
  await button("Undo", page.getByRole("dialog")).click();
  await sees("The import was undone");
  expect(await section.textContent()).not.toMatch(/Created 60|Undo the import/);

  const undoLatest = async () => {
    const { changes } = await docket.call("list_changes", { newest_first: true, limit: 1 });
    await docket.call("undo", { change_ids: [changes[0].id] });
  };
  await undoLatest();
  await sees("Created 60 tasks");
  await undoLatest();
  await sees("The import was undone");
});

test("after a lost reply, importing again gives the first result and stores nothing twice", async () => {
  const { choose, sees, button, page, tasks } = await importing();
  const lose = (route) =>
    route.request().method() === "POST" ? loseReply(route) : route.fallback();
  await choose(sheetOf(3));
  await page.route(isImport, lose);
  await button("Import").click();
  await sees("Import again to finish");
  await page.unroute(isImport, lose);
  await button("Import").click();
  await sees("Created 3 tasks; 0 updated, 0 unchanged");
  expect(await tasks()).toHaveLength(3);
});

test("an import that stops part-way says so, even after a reload, and can be finished", async () => {
  const { choose, sees, button, page, admin, section, docket } = await importing();
  const { storage_bytes } = await admin("GET", "/acme/usage");
  await admin("PATCH", "/acme", { limits: { storage_bytes: storage_bytes + 50_000 } });
  await choose(sheetOf(1000));
  await button("Import").click();
  await sees(/An import has stored \d+ of 1,000 tasks/);
  await page.reload();
  await sees(/An import has stored \d+ of 1,000 tasks/);

  await admin("PATCH", "/acme", { limits: { storage_bytes: 1e9 } });
  await choose(sheetOf(1000));
  await button("Import").click();
  await sees("Created 1,000 tasks");
  await section.getByText("An import has stored").waitFor({ state: "detached" });
  expect((await docket.call("list_tasks", {})).total).toBe(1000);
});

test("of more than 1,000 overwrites, the first 1,000 can be listed", async () => {
  const { choose, sees, part, button, docket } = await importing();
  await docket.import(new Blob([sheetOf(1010)]));
  await choose(sheetOf(1010, "Task", 4));
  await sees("These are the first 20 of 1,010");
  const overwrites = part("Tasks that would be overwritten");
  for (let page = 0; page < 4; page++) await button(/more/i, overwrites).click();
  await sees("These are the first 1,000 of 1,010");
  expect(await overwrites.locator("ins", { hasText: "High" }).count()).toBe(1000);
});

test("a Backlog.md folder is zipped in the browser, and its tasks show their ids", async () => {
  const { page, button, sees, origin } = await importing();
  const folder = scratchFolder();
  writeRepository(`${folder}/shop`);
  async function chooseFolder(path) {
    const chooser = page.waitForEvent("filechooser");
    await button("Choose a folder").click();
    await (await chooser).setFiles(path);
  }
  await chooseFolder(`${folder}/shop/backlog/assets`);
  await sees("assets has no Backlog.md tasks");
  const bodies = [];
  await page.route(isDryRun, (route) => {
    bodies.push(route.request().postDataBuffer());
    return route.fallback();
  });
  await chooseFolder(`${folder}/shop`);
  await button("Import").click();
  await sees("Created 2 tasks");
  expect(Object.keys(unzipSync(bodies[0]))).toEqual(ZIPPED);

  await page.goto(`${origin}/w/acme/list`);
  await page
    .getByRole("listitem")
    .filter({ hasText: "Open the café" })
    .getByText(/^task-1$/i)
    .waitFor();
  await page.getByRole("link", { name: "Open the café" }).click();
  await page
    .getByRole("complementary", { name: /^Task/ })
    .getByText("Imported from TASK-1")
    .waitFor();
});

test("search finds an imported task by its id in the source", async () => {
  const { page, docket, enter } = await consoleOf();
  await docket.import(new Blob([sheetOf(3)]));
  await enter("/list");
  await page.keyboard.press("/");
  await page.getByRole("combobox", { name: "Search" }).fill("W-2");
  await page.getByRole("option", { name: /T-2.*W-2.*Task 2/ }).click();
  await page.getByRole("complementary", { name: "Task T-2" }).getByText("W-2").waitFor();
});

test("a read-only session is offered no import", async () => {
  const { enter, newKey, region } = await consoleOf();
  await enter("/settings", await newKey("reader", "read"));
  await region("Export").waitFor();
  expect(await region("Import").count()).toBe(0);
});

// With SCREENSHOTS=folder, each look is saved there too.
test("the preview fits its window and has no serious accessibility fault, light, dark and on a phone", async () => {
  const { choose, sees, page, docket, section, button } = await importing({ hasTouch: true });
  async function check(name) {
    for (const [width, colorScheme] of [
      [390, "light"],
      [1200, "dark"],
      [1200, "light"],
    ]) {
      await page.setViewportSize({ width, height: 2600 });
      await page.emulateMedia({ colorScheme });
      const path = `${process.env.SCREENSHOTS}/import-${name}-${width}-${colorScheme}.png`;
      if (process.env.SCREENSHOTS) await section.screenshot({ path });
      expect.soft(await accessibilityFaults(page), `${name}, ${width}`).toEqual([]);
      expect.soft(await section.evaluate((it) => it.scrollWidth - it.clientWidth), name).toBe(0);
    }
  }
  await docket.import(new Blob([sheetOf(2)]));
  await choose(
    [
      `id,title,priority,status,due,labels,${"Heading".repeat(12)}`,
      `W-1,Task 1,Alfa,Zabetonováno,23/04/2031,"site, concrete",${"x".repeat(200)}`,
      "W-2,Task 2,High,Done,03/04/2031,,<b>bold</b>",
      "W-3,Lay the roof before the first frost comes,Low,Open,,,",
    ].join("\n"),
  );
  await sees("Tasks that would be overwritten");
  await check("preview");
  await button("Import").click();
  await sees("Created 1 task");
  await check("result");
  await choose("Co to je,Kdo to má\nPour,Jana");
  await sees("Choose the column");
  await check("question");
});
