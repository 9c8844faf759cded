import { expect, test } from "vitest";
import { consoleOf } from "../support/browser.ts";
import { times } from "../support/clients.ts";
import { until } from "../support/server.ts";

test("Ctrl-Enter, pressed again while a note is on its way, sends it once", async () => {
  const c = await consoleOf();
  await c.agent.call("create_task", { title: "Work" });
  await c.enter("/tasks/T-1");
  const held = Promise.withResolvers();
  await c.page.route("**/v1/tools/update_task", (route) =>
    held.promise.then(() => route.continue()),
  );
  await c.field("Note").fill("Once");
  await c.page.keyboard.press("Control+Enter");
  await until(() => c.button("Add note").isDisabled());
  await c.page.keyboard.press("Control+Enter");
  held.resolve();
  await until(async () => (await c.field("Note").inputValue()) === "");
  await until(() => c.button("Add note").isEnabled());
  expect((await c.agent.call("get_task", { task_id: 1 })).task.notes).toHaveLength(1);
});

test("a link to a section opens a document that has no extension", async () => {
  const c = await consoleOf();
  await c.agent.call("write_document", { doc_id: "README", content: "# Setup\n\nRun it.\n" });
  await c.agent.call("create_task", { title: "Work", docs: ["README#Setup"] });
  await c.enter("/tasks/T-1");
  expect(await c.link("README#Setup").getAttribute("href")).toBe("/w/acme/documents/README#Setup");
});

test("another filter starts again from the first page", async () => {
  const c = await consoleOf();
  const rows = times(120, (n) => `Task ${n},${n < 110 ? "ali" : "bo"}`);
  await c.docket.import(new Blob([["title,assignee", ...rows].join("\n")]));
  await c.enter("/list");
  const shown = c.page.locator(".rows > li");
  await c.button("Show more").click();
  await until(async () => (await shown.count()) === 100);
  const asked = c.page.waitForResponse((response) => /ali/.test(response.request().postData()));
  await c.field("Assignee").fill("ali");
  await c.page.keyboard.press("Enter");
  await asked;
  expect(await until(() => shown.count())).toBe(50);
});
