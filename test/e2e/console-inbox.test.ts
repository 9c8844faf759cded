import { expect, test } from "vitest";
import { accessibilityFaults, becomes, consoleOf } from "../support/browser.ts";
import { ask, consoleOfAna, create, nearlyStall, submit } from "../support/inbox.ts";

const PHONE = { viewport: { width: 320, height: 640 }, hasTouch: true, isMobile: true };
const editSpec = (c, old_str, new_str) =>
  c.docket.call("edit_document", { doc_id: "spec.md", old_str, new_str });
const waitForCount = (c, count) => c.link(count ? `Inbox ${count} waiting` : "Inbox").waitFor();

test("a question is counted as it arrives, and its answer outlasts a refresh, a failure and a reload", async () => {
  const c = await consoleOfAna("/inbox");
  await c.page.getByText("Nothing waits for you").waitFor();
  await ask(c, "Pick a colour", "Is <b>green</b> right?", "Ana");
  await waitForCount(c, 1);
  await expect.poll(() => c.page.title()).toBe("(1) Inbox · Storefront");
  await c.item("T-1").getByText("Is <b>green</b> right?").waitFor();
  await c.item("T-1").getByText("For you").waitFor();

  await c.field("Answer to T-1").fill("Use");
  await ask(c, "Pick a font", "Which one?");
  await waitForCount(c, 2);
  await c.page.keyboard.type(" blue");
  const mend = await c.divert("update_task", (route) => route.abort());
  await c.page.keyboard.press("Control+Enter");
  await c.item("T-1").getByText("The server cannot be reached.").waitFor();
  await mend();
  await c.page.reload();
  await c.button("Answer", c.item("T-1")).click();
  await waitForCount(c, 1);
  expect(await c.task("T-1")).toMatchObject({
    status: "pending",
    notes: [{}, { by: "Ana", text: "Use blue" }],
  });
});

test("what was typed for a question that someone else answers is offered as a note", async () => {
  const c = await consoleOfAna("/inbox", { prepare: (c) => ask(c, "Pick a font", "Which one?") });
  await c.field("Answer to T-1").fill("Inter");
  await c.docket.call("update_task", { task_id: "T-1", status: "pending", note: "Any" });
  await c.button("Add as a note", c.region("Not sent")).click();
  await c.region("Not sent").waitFor({ state: "detached" });
  expect((await c.task("T-1")).notes.at(-1)).toMatchObject({ by: "Ana", text: "Inter" });
});

test("a review shows what was handed in, and is rejected with a note or approved", async () => {
  const c = await consoleOfAna("/inbox");
  await create(c, { title: "Take cards", review: "person", checks: ["Tests pass"] });
  const { claim } = await c.agent.call("claim_task", { agent: "builder" });
  await c.agent.call("write_document", { doc_id: "run.md", content: "Green", claim });
  const handedIn = { status: "completed", evidence: ["12 of 12"], note: "Declines are covered" };
  await c.agent.call("update_task", {
    task_id: 1,
    claim,
    add_links: ["https://example.com/pull/3"],
    ...handedIn,
  });
  const item = c.item("T-1");
  for (const text of ["builder (via agents)", "Tests pass", "12 of 12", "Declines are covered"])
    await item.getByText(text).waitFor();
  await c.link("run.md", item).waitFor();
  await c.link("https://example.com/pull/3", item).waitFor();
  expect(await c.button("Reject").isDisabled()).toBe(true);

  await c.field("Review of T-1").fill("Cover refunds too");
  await c.button("Reject").click();
  await c.page.getByText("T-1 went back to its author").waitFor();
  await item.waitFor({ state: "detached" });
  await submit(c, "T-1", { evidence: ["14 of 14"] });
  await item.getByText("1 rejection").waitFor();
  await c.button("Approve").click();
  await becomes(c, "T-1", { status: "completed", approved_by: "Ana", evidence: ["14 of 14"] });
});

test("an approval is only of the submission that the person saw", async () => {
  const c = await consoleOfAna("/inbox");
  await create(c, { title: "Take cards", review: "any", checks: ["Tests pass"] });
  await submit(c, "T-1", { evidence: ["12 of 12"] });
  await c.page.getByText("12 of 12").waitFor();

  const release = await c.hold("update_task");
  await c.button("Approve").click();
  await c.agent.call("update_task", { task_id: 1, status: "completed", evidence: ["0 of 12"] });
  release();
  await c.page.getByText("Someone has changed T-1 since you opened it").waitFor();
  await c.page.getByText("0 of 12").waitFor();
  expect(await c.button("Approve").count()).toBe(0);
  expect((await c.task("T-1")).waiting_for).toBe("review");

  await c.button("I have read it").click();
  await c.button("Approve").click();
  await becomes(c, "T-1", { status: "completed" });
});

test("approving accepts the spec changes that were shown, and asks about later ones", async () => {
  const c = await consoleOfAna("/inbox", {
    async prepare(c) {
      await c.docket.call("write_document", { doc_id: "spec.md", content: "One hour\n" });
      for (const title of ["Sign in", "Sign out"])
        await submit(c, await create(c, { title, review: "any", docs: ["spec.md"] }));
      await editSpec(c, "One", "Two");
    },
  });
  await c.item("T-2").getByText("+Two hour").waitFor();
  await c.button("Approve", c.item("T-1")).click();
  await becomes(c, "T-1", { status: "completed" });

  await editSpec(c, "Two", "Nine");
  await c.button("Approve", c.item("T-2")).click();
  await c.page.getByRole("dialog").getByText("+Nine hour").waitFor();
  expect((await c.task("T-2")).status).toBe("waiting");
  await c.button("The work still fits").click();
  await becomes(c, "T-2", { status: "completed" });
});

test("a verdict ends a reviewer's claim only after asking", async () => {
  const c = await consoleOfAna("/inbox", {
    async prepare(c) {
      await submit(c, await create(c, { title: "Take cards", review: "any" }));
      await c.docket.call("claim_task", { review: true, agent: "checker" });
    },
  });
  await c.field("Review of T-1").fill("Looks right");
  await c.button("Approve").click();
  await c.button("Go back").click();
  expect(await c.field("Review of T-1").inputValue()).toBe("Looks right");
  await c.button("Approve").click();
  await c.button("End the claim").click();
  await becomes(c, "T-1", { status: "completed", approved_by: "Ana" });
});

test("work that was rejected three times is answered, or approved as it is", async () => {
  const c = await consoleOfAna("/inbox", {
    async prepare(c) {
      for (const title of ["Take cards", "Send receipts"]) {
        const task_id = await create(c, { title, review: "any", checks: ["Tests pass"] });
        for (const round of [1, 2, 3]) {
          await submit(c, task_id, { evidence: [`Run ${round}`] });
          await c.docket.call("update_task", { task_id, verdict: "reject", note: "Too slow" });
        }
      }
    },
  });
  for (const text of ["3 rejections", "Too slow", "Run 3"])
    await c.item("T-1").getByText(text).waitFor();
  await c.button("Approve as it is", c.item("T-1")).click();
  await becomes(c, "T-1", { status: "completed" });
  await c.field("Answer to T-2").fill("Send them in a batch");
  await c.button("Answer", c.item("T-2")).click();
  await becomes(c, "T-2", { status: "pending" });
});

test("on a small phone the inbox is in sight, and mentions and outdated work are settled there", async () => {
  const c = await consoleOfAna("/", {
    ...PHONE,
    async prepare(c) {
      await c.docket.call("write_document", { doc_id: "spec.md", content: "One hour\n" });
      for (const title of ["Sign in", "Sign out"]) {
        const task_id = await create(c, { title, docs: ["spec.md"] });
        await submit(c, task_id, { note: "@Ana this is live" });
      }
      await editSpec(c, "One", "Two");
    },
  });
  await waitForCount(c, 4);
  const bar = c.page.getByRole("navigation", { name: "Main" });
  expect(await bar.evaluate((nav) => nav.scrollWidth - nav.clientWidth)).toBe(0);
  await c.link("Inbox 4 waiting").tap();
  const within = (section, id) => c.region(section).getByRole("article", { name: id });

  await c.button("Dismiss", within("Mentions", "T-1")).tap();
  await waitForCount(c, 3);
  await c.field("Reply on T-2").fill("Thanks");
  await c.button("Reply").tap();
  await waitForCount(c, 2);
  await within("Outdated", "T-1").getByText("+Two hour").waitFor();
  await c.button("Accept the change", within("Outdated", "T-1")).tap();
  await waitForCount(c, 1);
  await c.button("Reopen").tap();
  await waitForCount(c, 0);
  expect((await c.task("T-1")).status).toBe("completed");
  expect(await c.task("T-2")).toMatchObject({ status: "pending", notes: [{}, { text: "Thanks" }] });

  await c.button("More").tap();
  expect(await accessibilityFaults(c.page)).toEqual([]);
  await c.link("Trash").tap();
  await c.page.getByRole("heading", { name: "Trash", exact: true }).waitFor();
  await c.page.getByRole("dialog").waitFor({ state: "detached" });
});

test("the count follows a lease that runs out, and the stalled task is offered again", async () => {
  const c = await consoleOfAna("/inbox");
  await nearlyStall(c, await create(c, { title: "Index the shop" }), 4);
  await waitForCount(c, 1);
  await c.button("Offer it again", c.region("Stalled")).click();
  await waitForCount(c, 0);
  expect((await c.task("T-1")).ready).toBe(true);
});

test("the inbox says when there is more than it shows, and gives a reader no way to answer", async () => {
  const c = await consoleOfAna("/inbox", {
    scope: "read",
    async prepare(c) {
      for (let count = 1; count <= 27; count++) await ask(c, `Task ${count}`, "Go on?");
    },
  });
  await c.page.getByText("These are the first 25 of 27.").waitFor();
  await waitForCount(c, 27);
  expect(await c.page.getByRole("textbox").count()).toBe(0);
});

test("a browser that is signed in with a worker's key is told why it has no console", async () => {
  const c = await consoleOf();
  const { key } = await c.docket.request("POST", "/v1/keys", {
    name: "night shift",
    scope: "write",
    tools: ["worker"],
  });
  await c.page.goto(c.origin);
  await c.page.getByLabel("A workspace key").fill(key);
  await c.page.keyboard.press("Enter");
  await c.page.getByRole("heading", { name: "This key cannot use the console" }).waitFor();
  await c.page.getByText("night shift").waitFor();
  expect(await accessibilityFaults(c.page)).toEqual([]);
  if (process.env.SCREENSHOTS)
    await c.page.screenshot({ path: `${process.env.SCREENSHOTS}/worker-key.png` });
  await c.button("Sign out").click();
  await c.page.getByLabel("A workspace key").waitFor();
});
