import { expect, test } from "vitest";
import { accessibilityFaults, becomes } from "../support/browser.ts";
import { ask, consoleOfAna, create, submit, takeUp } from "../support/inbox.ts";

const card = (c, title) => c.page.locator(".card", { hasText: title });

async function enter(input, text) {
  await input.fill(text);
  await input.press("Enter");
}

test("checks, a review and paths are set on a new task and changed in its panel", async () => {
  const c = await consoleOfAna("/?under=T-1", {
    scope: "admin",
    prepare: (c) => create(c, { title: "Launch", is_project: true, review: "any" }),
  });
  await c.button("New task").click();
  await c.field("Title").fill("Take cards");
  await c.page.getByText("A task above it needs a review by anyone but its author").waitFor();
  await enter(c.field("Add check"), "Tests pass");
  await enter(c.field("Add path"), "src/pay/");
  await c.page.getByLabel("Review", { exact: true }).selectOption("person");
  await c.button("Create").click();
  await c.link("Take cards").click();
  await becomes(c, "T-2", { checks: ["Tests pass"], paths: ["src/pay/"], review: "person" });

  await enter(c.field("Add check"), "Docs say so");
  await c.button("Remove check Tests pass").click();
  await c.page.getByLabel("Review", { exact: true }).selectOption("");
  await c.page.getByText("A task above it needs a review by anyone but its author").waitFor();
  await c.region("History").getByText("Overrode a review").waitFor();
  await becomes(c, "T-2", { checks: ["Docs say so"], inherited_review: "any" });
});

test("the panel says whom a question asks, and passes it to anyone", async () => {
  const c = await consoleOfAna("/tasks/T-1", {
    prepare: (c) => ask(c, "Pick a font", "Which?", "Ana"),
  });
  await c.page.getByText("It waits for an answer from Ana").waitFor();
  await enter(c.page.getByLabel("Ask", { exact: true }), "");
  await c.page.getByText("It waits for an answer", { exact: true }).waitFor();
  expect((await c.task("T-1")).ask).toBeUndefined();
});

test("completing a task with checks asks for evidence: by dragging, by keys and in the panel", async () => {
  const c = await consoleOfAna("/", {
    async prepare(c) {
      await create(c, { title: "Dragged", checks: ["Tests pass", "Docs say so"] });
      await create(c, { title: "Keyed", checks: ["Tests pass"] });
      await create(c, { title: "Opened", checks: ["Tests pass"], review: "any" });
    },
  });
  await card(c, "Dragged").dragTo(c.region("Done"));
  await c.field("Tests pass").fill("12 of 12");
  await c.button("Complete").click();
  expect(await accessibilityFaults(c.page)).toEqual([]);
  await c.button("Go back").click();
  await c.link("Dragged", c.region("To do")).waitFor();
  await card(c, "Dragged").dragTo(c.region("Done"));
  await c.field("Docs say so").fill("See the guide");
  await c.button("Complete").click();
  await becomes(c, "T-1", { status: "completed", evidence: ["12 of 12", "See the guide"] });

  await c.link("Keyed").focus();
  await c.page.keyboard.down("Shift");
  for (const column of ["In progress", "Needs a person", "Done"]) {
    await c.page.keyboard.press("ArrowRight");
    await c.region(column).locator("a:focus").waitFor();
  }
  await c.page.keyboard.up("Shift");
  await c.page.locator("dialog textarea:focus").fill("3 of 3");
  await c.page.keyboard.press("Control+Enter");
  await becomes(c, "T-2", { status: "completed", evidence: ["3 of 3"] });

  await c.link("Opened").click();
  await c.page.getByLabel("Status", { exact: true }).selectOption("completed");
  await c.field("Tests pass").fill("5 of 5");
  await c.docket.call("update_task", { task_id: "T-3", add_checks: ["It is fast"] });
  await c.button("Submit for review").click();
  await c.field("It is fast").fill("20 ms");
  await c.button("Submit for review").click();
  await c.page.getByText("T-3 went to review").waitFor();
  expect(await c.task("T-3")).toMatchObject({
    waiting_for: "review",
    evidence: ["5 of 5", "20 ms"],
  });
  await c.button("Approve").click();
  await c.page.getByText("You count as an author of T-3").waitFor();
});

test("an admin who ends a claim by moving a card to Done does not skip its review", async () => {
  const c = await consoleOfAna("/", {
    scope: "admin",
    prepare: async (c) => takeUp(c, await create(c, { title: "Take cards", review: "any" })),
  });
  await card(c, "Take cards").dragTo(c.region("Done"));
  await c.button("End the claim").click();
  await c.page.getByText("T-1 went to review").waitFor();
  expect(await c.task("T-1")).toMatchObject({ waiting_for: "review", submitted_by: "Ana" });
});

test("a submitted card reads In review, and is decided in its panel, whose history shows the verdicts", async () => {
  const c = await consoleOfAna("/", {
    prepare: async (c) =>
      submit(c, await create(c, { title: "Take cards", review: "any" }), { note: "All done" }),
  });
  await card(c, "Take cards").locator(".chip", { hasText: "In review" }).waitFor();
  expect(await c.page.locator(".question").count()).toBe(0);
  await card(c, "Take cards").dragTo(c.region("Done"));
  await c.page.getByText("T-1 is in review. Open it to approve or reject it.").waitFor();
  await c.button("Open").click();

  await c.region("Review").getByText("Submitted by builder (via agents)").waitFor();
  expect(await c.button("Answer and hand back").count()).toBe(0);
  await c.field("Review of T-1").fill("Cover refunds");
  await c.button("Reject").click();
  await c.region("History").getByText("Rejected", { exact: true }).waitFor();
  await c.page.locator("dt:text-is('Rejections') + dd", { hasText: "1" }).waitFor();
  await submit(c, "T-1");
  await c.button("Approve").click();
  await c.region("History").getByText("Approved", { exact: true }).waitFor();
  await c.page.locator("dt:text-is('Approved by') + dd", { hasText: "Ana" }).waitFor();
});

test("a task that a reservation holds back says by whom, and is not ready until the lease ends", async () => {
  const c = await consoleOfAna("/");
  await create(c, { title: "Take cards", paths: ["src/pay/"] });
  await create(c, { title: "Refund cards", paths: ["src/pay/refund.ts"] });
  await takeUp(c, "T-1");
  const reservation = /builder.* holds src\/pay\/ for T-1 until /;
  await c.page.locator(".card.later").getByText(reservation).waitFor();
  await c.link("Refund cards").click();
  await c.page.getByRole("complementary").getByText(reservation).waitFor();
  await c.page.goto(`${c.origin}/w/acme/graph`);
  await c.page.getByText("2 tasks, 0 ready").waitFor();
  expect(await c.page.locator(".node.ready").count()).toBe(0);

  await c.docket.call("update_task", { task_id: "T-1", status: "pending", force: true });
  await takeUp(c, "T-1", { lease_seconds: 5 });
  await c.page.reload();
  await c.page.getByText("2 tasks, 2 ready").waitFor();
});

test("the overview lists what is in review, and says what nobody can review", async () => {
  const c = await consoleOfAna("/overview", {
    scope: "read",
    prepare: async (c) => submit(c, await create(c, { title: "Take cards", review: "person" })),
  });
  await c.region("In review").getByText("A person must review it").waitFor();
  await c.page.getByText("Nobody can review T-1").waitFor();
  const count = (name) => c.page.locator(`dt:text-is('${name}') + dd`).textContent();
  expect([await count("In review"), await count("Needs a person")]).toEqual(["1", "0"]);
});
