import {
  getToolUiResourceUri,
  RESOURCE_MIME_TYPE,
} from "@modelcontextprotocol/ext-apps/app-bridge";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { accessibilityFaults, consoleOf } from "../support/browser.ts";
import { connectTo } from "../support/clients.ts";
import { listen } from "../support/server.ts";
import { furnish } from "../support/showroom.ts";

/** What a host allows an App that asks for no domains. */
const POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'";

const HOST = `
  import { AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";
  window.show = async (args, result) => {
    const frame = Object.assign(document.createElement("iframe"), { title: "App", width: 760, height: 460, sandbox: "allow-scripts" });
    document.body.append(frame);
    const bridge = new AppBridge(null, { name: "test", version: "1" }, { serverTools: {}, openLinks: {} }, { hostContext: { theme: "dark" } });
    bridge.oncalltool = (params) => window.callTool(params);
    bridge.onopenlink = async ({ url }) => (document.title = url, {});
    bridge.oninitialized = () => bridge.sendToolInput({ arguments: args }).then(() => bridge.sendToolResult(result));
    await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
    frame.src = "/app";
  };`;

/** Calls show_board as a chat app would, and shows its App in the official host bridge. */
async function chat({ page }, client, args) {
  const tool = (await client.listTools()).tools.find(({ name }) => name === "show_board");
  const [app] = (await client.readResource({ uri: getToolUiResourceUri(tool) })).contents;
  expect(app.mimeType).toBe(RESOURCE_MIME_TYPE);

  const stdin = { contents: HOST, resolveDir: "." };
  const [script] = (await build({ stdin, bundle: true, write: false, format: "iife" })).outputFiles;
  const origin = await listen(({ url }, response) => {
    response.setHeader("content-type", "text/html; charset=utf-8");
    if (url === "/app") response.setHeader("content-security-policy", POLICY);
    response.end(url === "/app" ? app.text : "<!doctype html><body>");
  });
  await page.exposeFunction("callTool", ({ name, arguments: sent }) =>
    client.callTool({ name, arguments: sent }),
  );
  await page.goto(origin);
  await page.addScriptTag({ content: script.text });
  await page.evaluate(
    (sent) => window.show(...sent),
    [args, await client.callTool({ name: "show_board", arguments: args })],
  );
  return page.frameLocator("iframe");
}

test("the board shows inside a chat app, where a card can be moved", async () => {
  const c = await consoleOf();
  await furnish(c);
  const app = await chat(c, c.agent.client, { label: "web" });
  await c.link("Build the address form", c.region("In progress", app)).waitFor();
  await c.link("Shrink the product images", app).press("Shift+ArrowRight");
  await app.getByText("T-8 moved to In progress").waitFor();
  expect((await c.agent.call("get_task", { task_id: 8 })).task.status).toBe("in_progress");
  expect(await app.locator(".card").count()).toBe(2);
  expect(await app.locator("html").evaluate((html) => getComputedStyle(html).colorScheme)).toBe(
    "dark",
  );
  expect(await accessibilityFaults(c.page.frames()[1])).toEqual([]);
  if (process.env.SCREENSHOTS)
    await c.page.locator("iframe").screenshot({ path: `${process.env.SCREENSHOTS}/chat.png` });

  await c.link("Build the address form", app).click();
  await c.page.waitForFunction((url) => document.title === url, `${c.origin}/tasks/T-4`);
});

test("the board of a project shows only what is under it", async () => {
  const c = await consoleOf();
  await c.agent.call("create_tasks", {
    tasks: [
      { ref: "top", title: "Launch", is_project: true },
      { title: "Book the venue", parent_id: "top", start: "2999-03-04" },
      { title: "Water the plants" },
    ],
  });
  const app = await chat(c, c.agent.client, { under: "Launch" });
  await app.getByText("Starts Mar 4, 2999").waitFor();
  expect(await app.locator(".card a").allTextContents()).toEqual(["Book the venue"]);
});

test("a card with checks asks for its evidence there too, and says that it went to review", async () => {
  const c = await consoleOf();
  await c.docket.call("create_task", {
    title: "Take cards",
    checks: ["Tests pass"],
    review: "any",
  });
  const app = await chat(c, c.agent.client, {});
  await app.getByLabel("Move T-1").selectOption("completed");
  await c.field("Tests pass", app).fill("12 of 12");
  await c.button("Submit for review", app).click();
  await app.getByText("T-1 went to review").waitFor();
  await app.locator(".chip", { hasText: "In review" }).waitFor();
  expect(await c.task("T-1")).toMatchObject({ waiting_for: "review", evidence: ["12 of 12"] });
});

test("with a read key, its cards do not move", async () => {
  const c = await consoleOf();
  await c.agent.call("create_task", { title: "Look only" });
  const { client } = await connectTo(c.origin, await c.newKey("guest", "read"), "2025");
  const app = await chat(c, client, {});
  await c.link("Look only", app).waitFor();
  expect(await app.locator("select, [draggable=true]").count()).toBe(0);
  await client.close();
});
