import { execFileSync } from "node:child_process";
import axe from "axe-core";
import { chromium } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { DocketClient } from "../../src/client/index.ts";
import { connectTo } from "./clients.ts";
import { startServer } from "./server.ts";

export async function openPage(options) {
  const executablePath =
    process.env.CHROMIUM ??
    execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath });
  onTestFinished(() => browser.close());
  return browser.newPage({ viewport: { width: 1440, height: 860 }, ...options });
}

/** A server, a workspace, an agent on MCP, and a browser that may not meet any fault of the page's. */
export async function consoleOf(vars) {
  const server = await startServer(vars);
  const { origin } = server;
  const limits = { credential_per_minute: 1e6, workspace_per_minute: 1e6 };
  const { key } = await server.admin("POST", "", { id: "acme", name: "Storefront", limits });
  const newKey = async (name, scope = "write") =>
    (await server.admin("POST", "/acme/keys", { name, scope })).key;
  const agent = await connectTo(origin, await newKey("agents"), "2026");
  onTestFinished(() => agent.client.close());

  const page = await openPage();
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
