import { describe, expect, test } from "vitest";
import { claimAll, ids } from "../support/clients.ts";
import { planned } from "../support/workspace.ts";

const LAUNCH = {
  Launch: { is_project: true, priority: 5, description: "Customers can pay." },
  api: { parent_id: "Launch" },
  cards: { parent_id: "api", blocked_by: "vendor" },
  refunds: { parent_id: "api" },
  Docs: { parent_id: "Launch", is_project: true },
  guide: { parent_id: "Docs" },
  vendor: {},
  chore: { priority: 2 },
};

const titles = async (w, query) =>
  (await w.call("list_tasks", query)).tasks.map(({ title }) => title);

const claimOrder = async (w, wish) => (await claimAll(w, wish)).map(({ title }) => title);

describe("a project", () => {
  test("is never handed out, even when it is empty or named", async () => {
    const w = await planned({ Launch: { is_project: true } });
    expect(await w.call("claim_task")).toMatchObject({ open_tasks: 0 });
    expect(await w.fail("claim_task", { task_id: 1 })).toContain("with under T-1");
  });

  test("shows progress over all that is under it, without what was cancelled", async () => {
    const w = await planned(LAUNCH);
    await w.update(4, { status: "completed" });
    const { change } = await w.update(5, { status: "cancelled" });
    expect((await w.task(1)).progress).toEqual({ done: 1, total: 3 });
    expect((await w.task(2)).progress).toEqual({ done: 1, total: 2 });

    await w.call("undo", { change_ids: change });
    await w.update(2, { clear: "parent_id" });
    expect((await w.task(1)).progress).toEqual({ done: 0, total: 2 });
    expect(await w.task(8)).not.toHaveProperty("progress");
  });

  test("says what holds it up", async () => {
    const w = await planned(LAUNCH);
    await w.update(6, { status: "waiting", note: "Which language?" });
    expect((await w.task(1)).held_up_by).toEqual([
      { id: "T-6", title: "guide", reason: "waits for an answer" },
      { id: "T-7", title: "vendor", reason: "blocks T-3 from outside" },
    ]);
  });

  test("stays open when its last task closes, and the closer is told", async () => {
    const w = await planned(LAUNCH);
    expect((await w.update(6, { status: "completed" })).notice).toContain("project T-5 are closed");
    expect((await w.task(5)).status).toBe("pending");
  });
});

describe("under", () => {
  test("selects all below a task or a project, at any depth", async () => {
    const w = await planned(LAUNCH);
    expect(await titles(w, { under: "launch" })).toEqual([
      "api",
      "cards",
      "refunds",
      "Docs",
      "guide",
    ]);
    expect(await titles(w, { under: "T-2" })).toEqual(["cards", "refunds"]);
    expect(await claimOrder(w, { under: "Docs" })).toEqual(["guide"]);
    const { changes } = await w.call("list_changes", { under: "Docs", action: "claimed" });
    expect(changes.map(({ target }) => target)).toEqual(["T-6"]);
  });

  test("names the fix for a title that is wrong, shared, or not a project's", async () => {
    const w = await planned(LAUNCH);
    expect(await w.fail("list_tasks", { under: "Lunch" })).toContain('"Launch"');
    expect(await w.fail("list_tasks", { under: "api" })).toContain("T-2 has that title");
    await w.call("create_task", { title: "Docs", is_project: true });
    expect(await w.fail("claim_task", { under: "Docs" })).toMatch(/^ambiguous.*T-5.*T-9/);
  });

  test("is suggested to one who filters by a parent's label", async () => {
    const w = await planned({ Launch: { labels: "q3" }, api: { parent_id: "Launch" } });
    expect((await w.call("list_tasks", { label: "q3" })).notice).toContain("send under");
  });
});

describe("the queue", () => {
  test("goes by the priority that a project lends to its tasks and their blockers", async () => {
    const w = await planned(LAUNCH);
    expect(await w.ready()).toEqual(["chore", "refunds", "guide", "vendor"]);
    expect(await claimOrder(w)).toEqual(["refunds", "guide", "vendor", "chore"]);
    expect((await w.task(7)).priority).toBe(1);
  });

  test("lends nothing where there is no project", async () => {
    const w = await planned({ ...LAUNCH, Launch: { priority: 5 }, Docs: { parent_id: "Launch" } });
    expect((await claimOrder(w))[0]).toBe("chore");
  });

  test("gives an agent its own tasks in a project first, at equal urgency", async () => {
    const w = await planned({
      Launch: { is_project: true },
      free: { parent_id: "Launch" },
      mine: { parent_id: "Launch", assignee: "ada" },
      urgent: { priority: 2 },
    });
    expect(await claimOrder(w, { agent: "ada" })).toEqual(["urgent", "mine", "free"]);
  });

  test("gives a claim its ancestors' goals and its blockers' closing notes", async () => {
    const w = await planned(LAUNCH);
    const links = ["https://example.com/pull/7"];
    await w.update(7, { status: "completed", note: "We chose Acme.", add_links: links });
    const { goals, closing_notes } = await w.call("claim_task", { task_id: 3 });
    expect(ids(goals)).toEqual(["T-2", "T-1"]);
    expect(goals[1].goal).toBe("Customers can pay.");
    expect(closing_notes).toEqual([{ id: "T-7", note: "We chose Acme.", links }]);
  });
});
