import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import axe from "axe-core";
import { chromium, firefox } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { DocketClient } from "../../src/client/index.ts";
import { connectTo } from "./clients.ts";
import { startServer } from "./server.ts";

const onPath = (program) =>
  execFileSync("sh", ["-c", `command -v ${program}`], { encoding: "utf8" }).trim();

/** With BROWSER=firefox, Firefox as it is installed, driven through WebDriver BiDi. Playwright 1.65 needs a newer one than Debian's. */
function launch() {
  // Without a UTF-8 locale, Chromium cannot open a file that has an accent in its name.
  const env = { ...process.env, LC_ALL: "C.UTF-8" };
  if (process.env.BROWSER === "firefox")
    return firefox.launch({ env, channel: "moz-firefox", executablePath: onPath("firefox-esr") });
  return chromium.launch({ env, executablePath: process.env.CHROMIUM ?? onPath("chromium") });
}

export async function openPage(options) {
  const browser = await launch();
  onTestFinished(() => browser.close());
  const context = await browser.newContext({
    viewport: { width: 1440, height: 860 },

    ...options,
  });
  if (process.env.NETWORK === "poor") await worsen(context);
  return context.newPage();
}

/** Every call of a tool is slow, and the reply to every fourth is lost after the server has acted. None is lost twice. */
function worsen(context) {
  const lost = new Set();
  let calls = 0;
  return context.route("**/v1/tools/*", async (route) => {
    const key = route.request().headers()["idempotency-key"];
    await sleep(150);
    if (++calls % 4 !== 0 || lost.has(key)) return route.continue().catch(() => {});
    lost.add(key);
    await loseReply(route);
  });
}

/** The page may have gone on by then. */
export function loseReply(route) {
  return route
    .fetch()
    .catch(() => {})
    .then(() => route.abort())
    .catch(() => {});
}

/** A server, a workspace, an agent on MCP, and a browser that may not meet any fault of the page's. */
export async function consoleOf(vars, options) {
  const server = await startServer(vars);
  const { origin } = server;
  const limits = { credential_per_minute: 1e6, workspace_per_minute: 1e6 };
  const { key } = await server.admin("POST", "", { id: "acme", name: "Storefront", limits });
  const newKey = async (name, scope = "write") =>
    (await server.admin("POST", "/acme/keys", { name, scope })).key;
  const agent = await connectTo(origin, await newKey("agents"), "2026");
  onTestFinished(() => agent.client.close());

  const page = await openPage(options);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on(
    "console",
    (message) => /Content Security|Trusted/i.test(message.text()) && faults.push(message.text()),
  );
  onTestFinished(() => expect(faults).toEqual([]));

  /** Follows a sign-in link, then goes to a page. */
  async function enter(path = "/", as = key) {
    const { url } = await new DocketClient({ url: origin, key: as }).request(
      "POST",
      "/v1/sign-in-links",
    );
    await page.goto(url.replace("/#", `${path}#`));
    await page
      .getByRole("navigation", { name: "Main", includeHidden: true })
      .waitFor({ state: "attached" });
  }
  const role =
    (kind) =>
    (name, within = page) =>
      within.getByRole(kind, { name, exact: typeof name === "string" });
  const finders = {
    button: role("button"),
    link: role("link"),
    region: role("region"),
    field: role("textbox"),
  };
  return {
    ...server,
    ...finders,
    key,
    newKey,
    agent,
    page,
    enter,
    task: async (task_id) => (await agent.call("get_task", { task_id })).task,
    /** Holds back a tool's calls until the returned function is called. */
    async hold(tool) {
      const { promise, resolve } = Promise.withResolvers();
      await page.route(`**/v1/tools/${tool}`, (route) =>
        promise.then(() => route.fallback()).catch(() => {}),
      );
      return resolve;
    },
    /** Does something else with a tool's calls until the returned function is called. */
    async divert(tool, handler) {
      await page.route(`**/v1/tools/${tool}`, handler);
      return () => page.unroute(`**/v1/tools/${tool}`, handler);
    },
    docket: new DocketClient({ url: origin, key }),
  };
}

/** The serious and critical findings of axe. */
export async function accessibilityFaults(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run());
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) =>
      nodes.slice(0, 3).map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
    );
}

/** Waits for a task to have some fields. */
export const becomes = (c, id, fields) =>
  expect.poll(() => c.task(id), { timeout: 60_000 }).toMatchObject(fields);
