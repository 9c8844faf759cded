import { expect, test } from "vitest";
import { ask, consoleOfAna, create, submit } from "../support/inbox.ts";

/** Runs in each tab. It reports the notifications, and lets a test say where the person is looking, as a headless tab always has the focus. */
function watchTab() {
  window.notifications = [];
  window.Notification = class extends Notification {
    constructor(title, options) {
      super(title, options);
      window.notifications.push(this);
      window.reportNotification(title);
    }
  };
  let state = "focused";
  Object.defineProperty(document, "hidden", { get: () => state === "hidden" });
  document.hasFocus = () => state === "focused";
  window.become = (next) => {
    state = next;
    window.dispatchEvent(new Event(next === "focused" ? "focus" : "blur"));
    document.dispatchEvent(new Event("visibilitychange"));
  };
}

const become = (page, state) => page.evaluate((next) => window.become(next), state);
const waitForCount = (page, count) =>
  expect.poll(() => page.title(), { timeout: 20_000 }).toContain(`(${count})`);

async function withNotifications(prepare) {
  const titles = [];
  const c = await consoleOfAna("/inbox", {
    permissions: ["notifications"],
    async prepare(c) {
      await c.page.context().exposeFunction("reportNotification", (title) => titles.push(title));
      await c.page.context().addInitScript(watchTab);
      await prepare(c);
    },
  });
  await c.page.getByRole("article").or(c.page.getByText("Nothing waits for you")).first().waitFor();
  await c.button("Notify me").click();
  await c.button("Stop notifying me").waitFor();
  const expectTitles = (...expected) =>
    expect.poll(() => titles, { timeout: 20_000 }).toEqual(["Notifications are on", ...expected]);
  return { ...c, expectTitles };
}

test("a new item is announced once among several tabs, unless one has the focus, and a click opens the inbox", async () => {
  const c = await withNotifications((c) => ask(c, "Old", "Still?"));
  const second = await c.page.context().newPage();
  await second.goto(`${c.origin}/w/acme/list`);
  await waitForCount(second, 1);
  await c.link("Documents").click();

  await become(c.page, "hidden");
  await ask(c, "Seen", "Now?");
  for (const page of [c.page, second]) await waitForCount(page, 2);
  await become(second, "blurred");
  await ask(c, "Unseen", "Now?");
  await c.expectTitles("Question: T-3 Unseen");

  await become(second, "hidden");
  await submit(c, await create(c, { title: "Take cards", review: "any" }));
  await c.expectTitles("Question: T-3 Unseen", "Review: T-4 Take cards");
  await c.page.evaluate(() => window.notifications.at(-1).dispatchEvent(new Event("click")));
  await c.page.getByRole("heading", { name: "Inbox" }).waitFor();

  await c.page.close();
  await ask(c, "Later", "Now?");
  await c.expectTitles("Question: T-3 Unseen", "Review: T-4 Take cards", "Question: T-5 Later");
});

test("nothing is announced that the person caused, or after they turn it off", async () => {
  const c = await withNotifications(async (c) => {
    await c.docket.call("write_document", { doc_id: "spec.md", content: "One hour\n" });
    await submit(c, await create(c, { title: "Sign in", docs: ["spec.md"] }));
    await create(c, { title: "Pick a font" });
  });
  await c.page.goto(`${c.origin}/w/acme/documents/spec.md?view=edit`);
  await become(c.page, "blurred");
  await c.field("Text").fill("Two hours\n");
  await c.button("Save").click();
  await waitForCount(c.page, 1);
  await c.link("Tasks").click();
  await c.link("Pick a font").click();
  await c.field("Note").fill("@Ana remember this");
  await c.button("Add note").click();
  await waitForCount(c.page, 2);
  await c.agent.call("update_task", { task_id: "T-1", note: "@Ana please look" });
  await c.expectTitles("Mention: T-1 Sign in");

  await c.link(/^Inbox/).click();
  await c.button("Stop notifying me").click();
  await ask(c, "Quiet", "Now?");
  await c.item("T-3").waitFor();
  await c.button("Notify me").click();
  await c.expectTitles("Mention: T-1 Sign in", "Notifications are on");
});

test("past the end of a list, growth is announced, and an old item that comes into sight is not", async () => {
  const c = await withNotifications(async (c) => {
    for (let count = 1; count <= 26; count++) await ask(c, `Task ${count}`, "Go on?");
  });
  await become(c.page, "hidden");
  await c.docket.call("update_task", { task_id: "T-1", status: "pending" });
  await waitForCount(c.page, 25);
  await ask(c, "One more", "Go on?");
  await c.expectTitles("Questions: 26 are waiting");
});

test("a browser that lets no page show notifications is said to be one", async () => {
  const c = await consoleOfAna("/inbox", { permissions: ["notifications"] });
  // This is what Chrome on Android does.
  await c.page.evaluate(() => {
    window.Notification = new Proxy(Notification, {
      construct() {
        throw new TypeError("Illegal constructor");
      },
    });
  });
  await c.button("Notify me").click();
  await c.page.getByText("This browser does not let a page show notifications.").waitFor();
  expect(await c.button("Stop notifying me").count()).toBe(0);
});
