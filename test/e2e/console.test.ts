import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { becomes, consoleOf } from "../support/browser.ts";
import { ids, times } from "../support/clients.ts";
import { listen, until } from "../support/server.ts";
import { furnish } from "../support/showroom.ts";
import { vendor } from "../support/vendor.ts";

test("an agent's changes appear without a reload, also after the server has restarted", async () => {
  const c = await consoleOf();
  const { page, agent, link, region } = c;
  await c.enter();
  expect(page.url()).toBe(`${c.origin}/w/acme/`);
  await page.evaluate(() => Object.assign(window, { unreloaded: true }));
  await agent.call("create_task", { title: "First" });
  await link("First", region("To do")).waitFor();
  await agent.call("claim_task", { agent: "worker-7" });
  await region("In progress")
    .getByText(/worker-7.*left/)
    .waitFor();

  await c.restart(() => page.getByText("Offline").waitFor());
  await c.docket.call("create_task", { title: "Second" });
  await link("Second").waitFor();
  await page.getByText("Offline").waitFor({ state: "detached" });
  expect(await page.evaluate(() => window.unreloaded)).toBe(true);
});

test("a card moves by drag and by keyboard, and a claim is ended only on purpose", async () => {
  const c = await consoleOf();
  const { page, link, button, region } = c;
  await furnish(c);
  await c.enter();
  await page.locator(".card", { hasText: "Shrink" }).dragTo(region("Done"));
  await becomes(c, 8, { status: "completed" });
  await button("Undo").click();
  await link(/Shrink/, region("To do")).waitFor();

  await link(/Launch/).focus();
  for (const key of ["ArrowDown", "Shift+ArrowRight", "Shift+ArrowRight"])
    await page.keyboard.press(key);
  await becomes(c, 9, { status: "waiting" });
  expect(await page.evaluate(() => document.activeElement.id)).toBe("card-T-9");

  await page.getByLabel("Move T-4").selectOption("pending");
  await page.getByText("frontend (via agents) is working on T-4").waitFor();
  expect(await c.task(4)).toMatchObject({ claimed_by: "frontend" });
  await button("End the claim").click();
  await becomes(c, 4, { status: "pending" });

  await page.getByLabel("Label").fill("speed");
  await page.keyboard.press("Enter");
  await until(async () => (await page.locator(".card").count()) === 2);
});

test("by keyboard alone, a task is created, found and edited in every field", async () => {
  const c = await consoleOf();
  const { page, button } = c;
  await furnish(c);
  await c.enter();
  const type = async (target, text, key = "Enter") => {
    await target.fill(text);
    await page.keyboard.press(key);
  };
  await page.keyboard.press("c");
  await type(page.locator("dialog :focus"), "Paint the shed");
  await page.getByText("Created T-13").waitFor();
  await page.keyboard.press("Control+k");
  await page.locator("dialog :focus").fill("shed");
  await page.getByRole("option", { name: /T-13/ }).waitFor();
  await page.keyboard.press("Enter");

  const panel = page.getByRole("complementary");
  const field = (name) => panel.getByLabel(name, { exact: true });
  await button("Edit title").press("Enter");
  await type(field("title"), "Paint it green");
  await button("Edit title").waitFor();
  await button("Edit description").press("Enter");
  await type(field("description"), "Two coats", "Control+Enter");
  await button("Edit description").waitFor();
  const typed = {
    Assignee: "ana",
    Due: "2031-02-03",
    "Add label": "garden",
    "Add parent": "T-10",
    "Add blocker": "8",
    "Add document": "plan.md",
  };
  for (const [name, text] of Object.entries(typed)) await type(field(name), text);
  await field("Priority").selectOption("5");
  await field("Status").selectOption("waiting");
  await field("Note").fill("Use the tin in the garage");
  await button("Answer and hand back").press("Enter");
  await becomes(c, 13, {
    ...{ title: "Paint it green", description: "Two coats", assignee: "ana", due: "2031-02-03" },
    ...{
      labels: ["garden"],
      parent_id: "T-10",
      blocked_by: ["T-8"],
      docs: ["plan.md"],
      priority: 5,
    },
    ...{ status: "pending", notes: [{ by: "admin", text: "Use the tin in the garage" }] },
  });

  await type(field("Add blocker"), "T-10");
  await panel.getByText(/would make a cycle/).waitFor();
  await page.keyboard.press("Escape");
  await panel.waitFor({ state: "detached" });
});

test("a description that an agent changes during an edit is shown, and the typed text stays", async () => {
  const c = await consoleOf();
  await c.agent.call("create_task", { title: "Long", description: "x".repeat(40_000) });
  await c.enter("/tasks/T-1");
  await c.button("Edit description").click();
  expect(await c.field("description").inputValue()).toHaveLength(40_000);
  await c.field("description").fill("Mine");
  await c.agent.call("update_task", { task_id: 1, description: "Theirs" });
  await c.page.getByRole("alert").getByText("Theirs").waitFor();
  expect(await c.field("description").inputValue()).toBe("Mine");
  await c.button("Replace it with mine").click();
  await becomes(c, 1, { description: "Mine" });
});

test("an agent's changes take neither the focus nor a half-typed field", async () => {
  const c = await consoleOf();
  const { page, agent, link, region } = c;
  await agent.call("create_task", { title: "Work" });
  await c.enter();
  await link("Work").focus();
  await agent.call("claim_task");
  await region("In progress").locator("a:focus").waitFor();

  await page.keyboard.press("Enter");
  // The board behind has a filter of the same name.
  await page.getByRole("complementary", { name: "Task T-1" }).getByLabel("Assignee").fill("ali");
  await agent.call("update_task", { task_id: 1, assignee: "bot", note: "Mine now" });
  await region("Notes").getByText("Mine now").waitFor();
  expect(await page.locator(":focus").inputValue()).toBe("ali");
  for (const _ of ["the field", "the panel"]) await page.keyboard.press("Escape");
  await region("In progress").locator("a:focus").waitFor();
  expect((await c.task(1)).assignee).toBe("bot");
});

test("an agent's whole run is previewed, then undone", async () => {
  const c = await consoleOf();
  const { page, agent, button } = c;
  await c.docket.call("create_task", { title: "Work" });
  const { claim } = await agent.call("claim_task", { agent: "rogue" });
  await agent.call("write_document", { claim, doc_id: "mess.md", content: "Oops" });
  await agent.call("create_task", { claim, title: "Busywork" });
  await c.enter("/activity");
  await button("rogue").click();
  await button("Undo run").first().click();
  const dialog = page.getByRole("dialog");
  await dialog.getByText("Move to the trash mess.md").waitFor();
  expect((await agent.call("list_documents")).total).toBe(1);

  await button("Undo", dialog).click();
  await page.getByText("Undid 3 steps").waitFor();
  expect(ids((await agent.call("list_tasks", { ready: true })).tasks)).toEqual(["T-1"]);
  expect((await agent.call("list_documents")).total).toBe(0);
});

test("hostile text in every field stays text, and nothing is fetched for it", async () => {
  const c = await consoleOf();
  const fetched = [];
  const elsewhere = await listen((request, response) =>
    response.end(`${fetched.push(request.url)}`),
  );
  const name = `<img src=x onerror=alert(1)>"'</script>`;
  const text = `# ${name}\n<script>alert(1)</script><iframe src="${elsewhere}"></iframe>\n\n[a](javascript:alert(1)) [b](JaVaScRiPt&#58;alert(1)) [c](data:text/html,x) [d](vbscript:x) ![e](${elsewhere}/e.png)\n\n## Two`;
  const doc_id = "<img src=x onerror=alert(1)>/a.md";
  await c.admin("PATCH", "/acme", { name });
  await c.newKey(name);
  await c.agent.call("write_document", { doc_id, content: text });
  await c.agent.call("create_task", {
    title: name,
    description: text,
    labels: [name],
    docs: [doc_id],
  });
  await c.agent.call("create_task", { title: name, assignee: name, blocked_by: [1] });
  const { claim } = await c.agent.call("claim_task", { task_id: 1, agent: name });
  await c.agent.call("update_task", { task_id: 1, claim, note: text });
  await c.docket.call("write_document", { doc_id, mode: "append", content: `\n${name}` });

  const { page } = c;
  page.on("dialog", () => fetched.push("a dialog"));
  const { url } = await c.agent.call("fetch", { id: doc_id });
  const paths = ["/", "/list", "/graph", "/tasks/T-1", "/activity", "/settings"];
  await c.enter();
  for (const address of [...paths.map((path) => c.origin + path), url, `${url}?view=versions`]) {
    const response = await page.goto(address);
    expect(response.headers()["content-security-policy"]).toMatch(
      /^default-src 'none'; script-src 'self';/,
    );
    await page.locator("main").getByText("onerror").first().waitFor();
    await page.waitForFunction(() => !document.querySelector(".loading"));
    expect(await page.locator("body :is(img, script, iframe, [onerror])").count(), address).toBe(0);
    const schemes = await page
      .locator("a")
      .evaluateAll((links) => links.map(({ protocol }) => protocol));
    expect(new Set(schemes), address).toEqual(new Set(["http:"]));
  }
  expect(fetched).toEqual([]);
});

test("a read key is offered nothing that would fail", async () => {
  const c = await consoleOf();
  await furnish(c);
  await c.enter("/", await c.newKey("guest", "read"));
  const offered = new Set();
  for (const path of [
    "/",
    "/tasks/T-3",
    "/documents/plan.md?view=edit",
    "/documents/plan.md?view=versions",
    "/activity?actor=frontend",
    "/settings",
  ]) {
    await c.page.goto(c.origin + path, { waitUntil: "load" });
    await c.page.waitForFunction(
      () => document.querySelector("h1") && !document.querySelector(".loading"),
    );
    const controls = c.page.locator(
      ":is(button, input, select, textarea, [draggable=true]):not(.filters *, nav *)",
    );
    for (const name of await controls.evaluateAll((all) =>
      all.map((one) => one.ariaLabel ?? one.textContent),
    ))
      offered.add(name);
  }
  expect([...offered]).toEqual(["Close", "Sign out"]);
});

test("an admin makes a key and an invitation, and revoking a browser signs it out at once", async () => {
  const c = await consoleOf();
  const { page, button, region, field } = c;
  await c.enter("/settings");
  expect(
    await page.evaluate(() => document.cookie + JSON.stringify([localStorage, sessionStorage])),
  ).toBe("[{},{}]");
  async function make(section, name) {
    await field("Name", region(section)).fill(name);
    await page.keyboard.press("Enter");
    return region(section).locator("code").textContent();
  }
  const headers = { authorization: `Bearer ${await make("Keys", "robot")}` };
  expect((await fetch(`${c.origin}/v1/tools`, { headers })).status).toBe(200);

  const guest = await page.context().browser().newPage();
  await guest.goto(await make("Invitations", "Ana"));
  await c.link("open the console", guest).click();
  await guest.getByText("No tasks yet").waitFor();
  await page.reload();
  await button("Revoke Console", page.getByRole("listitem").filter({ hasText: "as Ana" })).click();
  await button("Revoke").click();
  await guest.getByText("Sign in to Docket").waitFor();

  await button("Sign out").click();
  await page.getByText("Sign in to Docket").waitFor();
  expect(
    (await c.admin("GET", "/acme/grants")).grants.filter(({ revoked_at }) => !revoked_at),
  ).toEqual([]);
});

test("the vendor's login leads back to the page that was asked for", async () => {
  const { vars, mint } = await vendor();
  const login = await listen(async (request, response) => {
    const { state, redirect_uri } = Object.fromEntries(
      new URL(request.url, "http://x").searchParams,
    );
    const token = await mint("acme", { nonce: state });
    response
      .writeHead(303, { location: `${redirect_uri}?${new URLSearchParams({ state, token })}` })
      .end();
  });
  const c = await consoleOf({
    ...vars,
    VENDOR_LOGIN_URL: login.replace("127.0.0.1", "localhost"),
    VENDOR_NAME: "Shop",
  });
  await c.agent.call("create_task", { title: "Cited" });
  await c.page.goto((await c.agent.call("search", { query: "cited" })).results[0].url);
  await c.link("Continue with Shop").click();
  await c.page.getByRole("complementary").getByRole("heading", { name: "Cited" }).waitFor();
});

test("10,000 tasks open with under 100 KB of script, and only the cards that are shown", async () => {
  const c = await consoleOf();
  await c.docket.import(
    new Blob([
      ["title,status", ...times(10_000, (n) => `Task ${n},${n % 2 ? "todo" : "done"}`)].join("\n"),
    ]),
  );
  const seen = { script: [], fetch: [] };
  c.page.on("response", (response) =>
    seen[response.request().resourceType()]?.push(response.body().catch(() => "")),
  );
  await c.enter();
  await until(async () => (await c.page.locator(".card").count()) === 50);
  const [scripts, answers] = [await Promise.all(seen.script), await Promise.all(seen.fetch)];
  expect(scripts.reduce((size, body) => size + gzipSync(body).length, 0)).toBeLessThan(100_000);
  expect(new Set(answers.join().match(/T-\d+/g)).size).toBe(50);

  await c.button("Show more", c.region("To do")).click();
  await until(async () => (await c.page.locator(".card").count()) === 75);
});
