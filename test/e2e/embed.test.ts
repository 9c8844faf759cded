import { readFileSync } from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { bundle } from "../../scripts/bundle.ts";
import { DocketClient } from "../../src/client/index.ts";
import { docketIn, host } from "../../src/host/workerd.ts";
import { accessibilityFaults, becomes, consoleOf, openPage } from "../support/browser.ts";
import { listen, scratchFolder, until } from "../support/server.ts";
import { furnish } from "../support/showroom.ts";
import { vendor } from "../support/vendor.ts";

const [, SNIPPET] = /```html\n(.*?)```/s.exec(readFileSync("docs/embedding-the-board.md", "utf8"));

const RECORDER = `<script>heard = []; addEventListener("message", ({ data }) => heard.push(data))</script>`;

/** A vendor's site on another origin. Its page is the manual's snippet, and its tokens come from `site.token`. */
async function vendorSite() {
  const site = { docket: "", token: async () => undefined, issued: [], edit: (html) => html };
  site.origin = await listen(async ({ url }, response) => {
    if (url === "/docket-token") {
      const token = await site.token();
      if (token) site.issued.push(token);
      return response.writeHead(token ? 200 : 503).end(token);
    }
    const html = site.edit(SNIPPET).replaceAll("https://docket.example.com", site.docket);
    const head = `<!doctype html><meta name="viewport" content="width=device-width">${RECORDER}`;
    response.writeHead(200, { "content-type": "text/html" });
    response.end(`${head}<p><input aria-label="Vendor's field"></p>${html}`);
  });
  return site;
}

/** The workspace acme, with one task unless `fill` makes others, and a site whose user is Ana. */
async function embedding(options, fill = (c) => c.agent.call("create_task", { title: "First" })) {
  const [site, { vars, mint }] = [await vendorSite(), await vendor()];
  const { port } = new URL(site.origin);
  const FRAME_ANCESTORS = `${site.origin}, http://*.acme.localhost:${port}`;
  const c = await consoleOf({ ...vars, FRAME_ANCESTORS }, options);
  await fill(c);
  site.docket = c.origin;
  site.token = () => mint("acme", { name: "Ana" });
  const { page } = c;
  const frame = page.frameLocator("iframe").first();
  return {
    ...c,
    site,
    port,
    mint,
    frame,
    card: (title, column = "To do") => c.link(title, c.region(column, frame)),
    heard: (type) => page.evaluate((type) => heard.filter((data) => data.type === type), type),
    post: (message) => page.evaluate((message) => frames[0].postMessage(message, "*"), message),
  };
}

const expiringIn = (seconds) => ({ exp: Math.ceil(Date.now() / 1000) + seconds });
const query = (text) => (html) => html.replace("/embed", `/embed?${text}`);

async function screenshot(page, name) {
  const folder = process.env.SCREENSHOTS;
  if (folder) await page.screenshot({ path: `${folder}/embed-${name}.png` });
}

test("the manual's snippet shows a live board from another site, where tasks are moved and edited", async () => {
  const c = await embedding();
  const { page, frame, card } = c;
  await page.goto(`http://shop.acme.localhost:${c.port}`);
  await card("First").waitFor();
  expect(await c.heard("docket:ready")).toContainEqual({
    type: "docket:ready",
    workspace: "acme",
    scope: "write",
  });

  await c.agent.call("create_task", { title: "Second" });
  await card("Second").waitFor();
  await frame.getByLabel("Move T-2").selectOption("completed");
  await becomes(c, "T-2", { status: "completed", completed_by: "Ana" });

  await card("First").click();
  await frame.getByRole("combobox", { name: "Assignee" }).fill("An");
  await frame.getByRole("option", { name: /Ana/ }).click();
  await becomes(c, "T-1", { assignee: "Ana" });
  expect(await c.button("Pick the due date", frame).count()).toBe(0);
  await c.field("Due", frame).fill("2031-05-06");
  await page.keyboard.press("Enter");
  await becomes(c, "T-1", { due: "2031-05-06" });
  await c.button("Add subtask", frame).click();
  await c.field("Title", frame).fill("A part");
  await c.button("Create", frame).click();
  await frame.getByRole("dialog").waitFor({ state: "detached" });
  await becomes(c, "T-3", { title: "A part", parent_id: "T-1" });
  await c.button("Close", frame).press("Escape");
  await frame.getByRole("complementary").waitFor({ state: "detached" });

  await c.restart(() => frame.getByText("Offline").waitFor());
  await c.docket.call("create_task", { title: "Third" });
  await card("Third").waitFor();
  await frame.getByText("Offline").waitFor({ state: "detached" });
});

test("a browser that is signed in to the console lends the frame no cookie, and keeps nothing of it", async () => {
  const c = await embedding();
  const { page, frame, site } = c;
  await c.enter();
  await page.goto("about:blank");
  const cookies = await page.context().cookies();
  const requests = [];
  page.on("request", (request) => requests.push(request));

  await page.goto(site.origin);
  await c.card("First").dragTo(c.region("In progress", frame));
  await becomes(c, "T-1", { status: "in_progress" });
  await c.card("First", "In progress").click();
  await frame.getByRole("combobox", { name: "Assignee" }).click();
  await frame.getByRole("option", { name: /Ana/ }).waitFor();
  await frame.getByRole("textbox", { name: /note/i }).fill("Not sent yet");

  const calls = requests.filter((request) => request.url().includes("/v1/"));
  expect(calls.map((call) => new URL(call.url()).pathname)).toEqual(
    expect.arrayContaining(["/v1/events", "/v1/members", "/v1/tools/update_task"]),
  );
  for (const call of calls) expect((await call.allHeaders()).cookie, call.url()).toBeUndefined();
  for (const token of site.issued)
    expect(requests.map((request) => request.url()).join()).not.toContain(token);
  expect(await page.context().cookies()).toEqual(cookies);
  const stored = JSON.stringify(await page.context().storageState({ indexedDB: true }));
  for (const text of [...site.issued, "Not sent yet"]) expect(stored).not.toContain(text);
});

test("an unlisted origin cannot frame the board, and a listed one cannot frame the console", async () => {
  const c = await embedding();
  // Not the page that `consoleOf` watches, as the browser reports each refusal as a fault.
  const page = await c.page.context().newPage();
  async function expectRefusal(url) {
    const refusal = page.waitForEvent("console", (line) => /frame-ancestors/.test(line.text()));
    await page.goto(url);
    await refusal;
    expect(await page.evaluate(() => heard)).toEqual([]);
  }
  await expectRefusal(`http://localhost:${c.port}`);
  await expectRefusal(`http://notacme.localhost:${c.port}`);
  c.site.edit = (html) => html.replace("/embed", "/");
  await expectRefusal(c.site.origin);

  await page.goto(`${c.origin}/embed`);
  await page.getByText("This board belongs inside another page").waitFor();
});

test("the frame says when no token comes, and takes none from a window that is not its parent", async () => {
  const c = await embedding();
  const { page, frame, site } = c;
  site.token = async () => undefined;
  site.edit = (html) => `${html}<iframe srcdoc="A neighbour"></iframe>`;
  await page.goto(site.origin);
  await until(async () => (await c.heard("docket:token-request")).length > 0);
  const neighbour = page.frames().find((other) => other.url() === "about:srcdoc");
  await neighbour.evaluate(
    (token) => parent.frames[0].postMessage({ type: "docket:token", token }, "*"),
    await c.mint("acme"),
  );
  await frame.getByText("has not sent a token").waitFor();
  await screenshot(page, "no-token");
  expect(await c.heard("docket:ready")).toEqual([]);

  site.token = () => c.mint("acme");
  await c.card("First").waitFor();
});

test("a key, a long-lived token or a malformed message is refused, in the frame and to the page", async () => {
  const c = await embedding();
  await c.page.goto(c.site.origin);
  await c.card("First").waitFor();
  c.site.token = async () => undefined;
  for (const [sent, code, why] of [
    [{ token: c.key }, "forbidden", "This is a key"],
    [{ token: await c.mint("acme", expiringIn(86_400)) }, "forbidden", "lasts too long"],
    [{ token: await c.mint("acme", { aud: "other" }) }, "unauthorized", '"aud"'],
    [{ token: { jwt: "a.b.c" } }, "invalid_argument", "the token alone"],
    [{ token: await c.mint("acme"), expires_in: "soon" }, "invalid_argument", "expires_in"],
  ]) {
    await c.post({ type: "docket:token", ...sent });
    await c.frame.getByRole("alert").getByText(why).waitFor();
    expect(await c.card("First").count()).toBe(0);
    await expect
      .poll(async () => (await c.heard("docket:error")).at(-1))
      .toMatchObject({ code, message: expect.stringContaining(why) });
    if (sent.token === c.key) await screenshot(c.page, "refused");
  }
});

test("tokens are renewed before they expire, and the board is hidden while there is none", async () => {
  const c = await embedding();
  const { page, frame, site, card } = c;
  const shortLived = () => c.mint("acme", expiringIn(6));
  site.token = shortLived;
  await page.goto(site.origin);
  await card("First").click();
  const note = frame.getByRole("textbox", { name: /note/i });
  await note.fill("Half a thought");

  await until(async () => (await c.heard("docket:ready")).length > 3);
  expect((await c.heard("docket:token-request")).map(({ reason }) => reason)).toContain("expiring");
  await c.agent.call("create_task", { title: "Second" });
  await card("Second").waitFor();
  expect(await note.inputValue()).toBe("Half a thought");

  site.token = async () => undefined;
  await frame.getByText("has not sent a token").waitFor();
  expect(await frame.locator("body").innerText()).not.toContain("First");
  site.token = shortLived;
  await card("First").click();
  expect(await note.inputValue()).toBe("Half a thought");
});

test("a write whose token expires on the way is sent again with the next, and stored once", async () => {
  const c = await embedding();
  const { page, site } = c;
  await page.goto(site.origin);
  await c.card("First").waitFor();
  const expired = await c.mint("acme", expiringIn(-5));
  const late = (route) =>
    route.continue({
      headers: { ...route.request().headers(), authorization: `Bearer ${expired}` },
    });
  await page.route("**/v1/tools/update_task", late, { times: 1 });

  await c.frame.getByLabel("Move T-1").selectOption("in_progress");
  await becomes(c, "T-1", { status: "in_progress", version: 2 });
  expect((await c.heard("docket:token-request")).at(-1).reason).toBe("rejected");
  await c.frame.getByText("T-1 moved to In progress").waitFor();
});

test("a token for another user or workspace replaces all that was shown or typed, and null signs out", async () => {
  const c = await embedding();
  const { page, frame, site, card } = c;
  const { key } = await c.admin("POST", "", { id: "other", name: "Warehouse" });
  await new DocketClient({ url: c.origin, key }).call("create_task", { title: "Elsewhere" });
  async function become(workspace, sub) {
    site.token = () => c.mint(workspace, { sub });
    await c.post({ type: "docket:token", token: await site.token() });
    await frame.getByRole("complementary").waitFor({ state: "detached" });
  }
  await page.goto(site.origin);
  await card("First").click();
  const note = frame.getByRole("textbox", { name: /note/i });
  await note.fill("From Ana");

  await become("acme", "bo");
  await card("First").click();
  expect(await note.inputValue()).toBe("");
  await note.fill("From Bo");

  await become("other", "bo");
  await card("Elsewhere").click();
  expect(await note.inputValue()).toBe("");
  expect(await frame.locator("body").innerText()).not.toMatch(/First|Storefront/);

  await c.post({ type: "docket:token", token: null });
  await frame.getByText("You are signed out").waitFor();
  expect(await frame.locator("body").innerText()).not.toContain("Elsewhere");
});

test("a read token only reads, and a user who is removed loses the board at once", async () => {
  const c = await embedding();
  const { frame } = c;
  c.site.token = () => c.mint("acme", { scope: "read" });
  await c.page.goto(c.site.origin);
  await c.card("First").click();
  await frame.getByRole("heading", { name: "First" }).waitFor();
  await frame.getByText("Read only").waitFor();
  expect(await frame.locator("select, textarea, input, [draggable=true]").count()).toBe(0);

  await c.admin("DELETE", "/acme/members/user_ana");
  await frame.getByText("The board could not sign you in").waitFor();
  expect(await frame.locator("body").innerText()).not.toContain("First");
});

test("two frames on a page each have their own filter and theme, and leave the page its focus", async () => {
  const c = await embedding();
  const { page, frame, site, agent } = c;
  await agent.call("create_task", { title: "Checkout", is_project: true });
  await agent.call("create_task", { title: "Inside", parent_id: "T-2" });
  await agent.call("create_task", { title: "Labelled", labels: ["bug"] });
  const sandboxed = `<iframe src="https://docket.example.com/embed?label=bug&theme=dark" width="900" height="400"
    sandbox="allow-scripts allow-same-origin allow-forms"></iframe>`;
  site.edit = (html) => query("under=Checkout")(html) + sandboxed;
  await page.goto(site.origin);
  const second = page.frameLocator("iframe").last();
  const shows = (which, titles) =>
    expect
      .poll(() => which.locator(".card > a").allInnerTexts(), { timeout: 60_000 })
      .toEqual(titles);
  const themeOf = (which) =>
    which.locator("html").evaluate((html) => getComputedStyle(html).colorScheme);
  await shows(frame, ["Inside"]);
  await shows(second, ["Labelled"]);
  expect([await themeOf(frame), await themeOf(second)]).toEqual(["light dark", "dark"]);

  await c.post({ type: "docket:view", under: "Nowhere" });
  await frame.getByText("This board cannot be shown").waitFor();
  expect(await frame.getByRole("alert").innerText()).toContain("Nowhere");
  await c.post({ type: "docket:view", under: null, label: "bug", theme: "light" });
  await shows(frame, ["Labelled"]);
  expect(await themeOf(frame)).toBe("light");

  await c.card("Labelled").focus();
  await c.field("Vendor's field").click();
  await agent.call("update_task", { task_id: "T-4", status: "in_progress" });
  await c.card("Labelled", "In progress").waitFor();
  await c.link("Labelled", c.region("In progress", second)).waitFor();
  await page.keyboard.type("still here");
  expect(await c.field("Vendor's field").inputValue()).toBe("still here");

  await c.link("Labelled", second).click();
  await second.getByRole("textbox", { name: /note/i }).fill("From the sandbox");
  await page.keyboard.press("Control+Enter");
  await becomes(c, "T-4", { notes: [{ text: "From the sandbox" }] });
});

test.each([
  ["wide", "light", { viewport: { width: 1280, height: 700 } }],
  ["phone", "dark", { viewport: { width: 375, height: 700 }, hasTouch: true, isMobile: true }],
])("the board and a task fit a %s page, and pass axe", async (name, theme, options) => {
  const c = await embedding(options, furnish);
  c.site.edit = query(`theme=${theme}`);
  await c.page.goto(c.site.origin);
  async function inspect(screen) {
    await c.frame.getByRole("status", { name: "Loading" }).first().waitFor({ state: "detached" });
    const [inner] = c.page.mainFrame().childFrames();
    expect(await inner.evaluate(() => document.documentElement.scrollWidth - innerWidth)).toBe(0);
    expect(await accessibilityFaults(inner)).toEqual([]);
    await screenshot(c.page, `${name}-${screen}`);
  }
  const waiting = c.frame.locator(".needs-person .card > a").first();
  await waiting.waitFor();
  await inspect("board");
  await waiting.click();
  await c.region("History", c.frame).waitFor();
  await inspect("task");
});

test("a vendor's own bearer tokens work under a base path, whatever cookie its login would read", async () => {
  const site = await vendorSite();
  const built = await bundle("test/support/embedding-worker.ts", scratchFolder());
  const server = await host(
    { ...docketIn("dist"), path: path.resolve(built) },
    { dataDir: scratchFolder(), vars: { FRAME_ANCESTORS: site.origin } },
  );
  onTestFinished(() => server.stop());
  const as = (user) => new DocketClient({ url: `${server.origin}/desk`, key: `acme_${user}` });
  await as("ana").call("create_task", { title: "For Ana" });
  await as("bo").call("create_task", { title: "For Bo" });
  site.docket = server.origin;
  site.token = async () => "acme_ana";
  site.edit = (html) =>
    html.replace("/embed", "/desk/embed").replace("token: await", "expires_in: 4, token: await");

  const page = await openPage();
  await page.context().addCookies([{ name: "user", value: "bo", url: server.origin }]);
  await page.goto(site.origin);
  const frame = page.frameLocator("iframe");
  await frame.getByRole("heading", { name: "Acme Desk" }).waitFor();
  await frame.getByRole("link", { name: "For Ana" }).click();
  await frame.getByRole("heading", { name: "For Ana" }).waitFor();
  await as("ana").call("create_task", { title: "Live" });
  const live = frame.getByRole("link", { name: "Live" });
  expect(await live.getAttribute("href")).toBe("/desk/w/team-ana/tasks/T-2");
  expect(await frame.locator("body").innerText()).not.toMatch(/For Bo|docket/i);
  await page.waitForFunction(() => heard.some(({ reason }) => reason === "expiring"));
  await screenshot(page, "brand");
});
