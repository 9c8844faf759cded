import { describe, expect, test } from "vitest";
import { audit } from "../support/audit.ts";
import { ids, times } from "../support/clients.ts";
import { filing } from "../support/transfer.ts";
import { SPEC, working } from "../support/working.ts";
import { admin, planned, travel } from "../support/workspace.ts";

const INHERITED = { parent: { docs: "spec.md#Billing" } };

describe("the spec", () => {
  const CHANGES = {
    "a new title": [(w) => w.update({ title: "Build SSO" }), "title", "+Build SSO"],
    "a new description": [(w) => w.update({ description: "Use PKCE" }), "description", "+Use PKCE"],
    "an edit of an ancestor's text": [
      (w) => w.edit("monthly", "yearly"),
      "spec.md#Billing",
      "+Invoices go out yearly.",
    ],
    "a link added to an ancestor": [
      (w) => w.update({ add_docs: "spec.md" }, 1),
      "spec.md",
      "+# Spec",
    ],
    "a link that is removed": [
      (w) => w.update({ clear: "docs" }),
      "spec.md#Auth",
      "no longer linked",
    ],
    "a move from under its parent": [
      (w) => w.update({ clear: "parent_id" }),
      "spec.md#Billing",
      "no longer linked",
    ],
  };
  test.each(Object.keys(CHANGES))(
    "drifts with %s, and is accepted only once shown",
    async (name) => {
      const [change, doc, diff] = CHANGES[name];
      const w = await working(INHERITED);
      await change(w);
      expect((await w.beat()).doc_changes).toEqual([doc]);
      expect((await w.person.tasks()).filter((task) => task.docs_changed)).toHaveLength(1);
      await w.person.task(2);

      const refused = await w.agent.raw("update_task", w.accepted);
      expect(refused._meta).toMatchObject({
        code: "conflict",
        details: {
          reason: "spec_changed",
          doc_changes: [{ doc, diff: expect.stringContaining(diff) }],
        },
      });
      expect(await w.agent.fail("update_task", w.done)).toContain("accept_doc_changes");
      expect((await w.agent.call("update_task", w.accepted)).task).not.toHaveProperty("outdated");
      expect(await audit(w.person.sql)).toEqual([]);
    },
  );

  test("must be shown again after each change by another, and not after the holder's own", async () => {
    const w = await working();
    await w.edit("1 hour", "2 hours");
    await w.agent.call("get_task", { task_id: 2 });
    await w.edit("2 hours", "3 hours");
    expect(await w.agent.fail("update_task", w.accepted)).toMatch(
      /-Tokens last 1 hour.*\n\+Tokens last 3 hours/,
    );
    await w.agent.call("edit_document", {
      doc_id: "spec.md",
      old_str: "a header",
      new_str: "a cookie",
      claim: w.own.claim,
    });
    await w.agent.call("update_task", w.accepted);
  });

  test("is not shown by a refusal that was lost, though the key may be used to accept it", async () => {
    const w = await working();
    await w.edit("1 hour", "2 hours");
    for (const _ of [1, 2])
      await w.agent.fail("update_task", { ...w.accepted, idempotency_key: "k" });
    await w.agent.call("update_task", { ...w.accepted, note: "Read it", idempotency_key: "k" });
  });

  const SHORT_CUTS = {
    "forcing without the token": () => {},
    "removing the link": (w) => w.beat({ clear: "docs" }),
    "giving the task back": (w) => w.beat({ status: "pending" }),
    "cancelling the task": (w) => w.beat({ status: "cancelled" }),
    "parking the task": (w) => w.beat({ status: "waiting" }),
    "letting the lease run out": () => travel(3_600_000),
  };
  test.each(Object.keys(SHORT_CUTS))("cannot be escaped by %s", async (name) => {
    const w = await working();
    await w.edit("1 hour", "2 hours");
    await SHORT_CUTS[name](w);
    const refused = await w.agent.fail("update_task", { ...w.accepted, claim: null, force: true });
    expect(refused).toContain("The spec of T-2 has changed");
  });

  test("does not drift when a link that a task has itself comes or goes above it", async () => {
    const w = await working();
    await w.update({ add_docs: "spec.md#Auth", title: "Another release" }, 1);
    await w.update({ clear: "docs" }, 1);
    await w.agent.call("update_task", w.done);
  });

  test("is read at a cost that does not grow with edits elsewhere", async () => {
    const w = await working();
    await w.edit("1 hour", "2 hours");
    const cost = () =>
      w.person.rowsOf(async () => [await w.person.call("list_tasks"), await w.person.task(2)]);
    const before = await cost();
    for (const n of times(30, (n) => n)) await w.edit("Invoices", `${n} Invoices`);
    expect(await cost()).toEqual(before);
  });

  test("comes with a claim, the task's own text first, and the claim says what it left out", async () => {
    const short = await working(INHERITED);
    expect(short.claimed.linked_text).toMatchObject([
      { doc: "spec.md#Auth" },
      { doc: "spec.md#Billing", from: "T-1", content: "## Billing\nInvoices go out monthly.\n" },
    ]);
    const long = await working({ ...INHERITED, spec: SPEC.replace("header", "x ".repeat(20_000)) });
    expect(long.claimed.linked_text).toMatchObject([{ doc: "spec.md#Auth", cut: true }]);
    expect(long.claimed.notice).toMatch(/no room.*spec.md#Billing/);
  });
});

describe("a completed task", () => {
  async function outdated() {
    const w = await working(INHERITED);
    await w.agent.call("update_task", w.done);
    travel(1000);
    const edit = await w.edit("1 hour", "2 hours");
    return { ...w, edited: edit, found: async () => ids(await w.person.tasks({ outdated: true })) };
  }

  test("is outdated by a change to its linked text, until that is put back", async () => {
    const w = await outdated();
    expect(w.edited.affects).toEqual([{ id: "T-2", title: "Build auth", status: "completed" }]);
    expect(await w.person.task(2)).toMatchObject({
      outdated: true,
      doc_changes: [{ diff: expect.stringContaining("+Tokens last 2") }],
    });
    expect(await w.person.tasks({ outdated: true })).toMatchObject([{ id: "T-2", outdated: true }]);
    await w.person.call("undo", { change_ids: w.edited.change });
    expect(await w.found()).toEqual([]);
    expect(ids((await w.edit("monthly", "yearly")).affects)).toEqual(["T-1", "T-2"]);
    expect(await w.found()).toEqual(["T-2"]);
  });

  test.each([{ accept_doc_changes: true }, { status: "pending" }])(
    "is no longer outdated after %j, unless that is undone",
    async (fields) => {
      const w = await outdated();
      const { task, change } = await w.update(fields);
      expect([task.outdated, await w.found()]).toEqual([undefined, []]);
      await w.person.call("undo", { change_ids: change });
      expect(await w.found()).toEqual(["T-2"]);
    },
  );

  test("stays outdated through an export, with its diff", async () => {
    const w = await outdated();
    await w.edit("## Auth", "## Sign-in");
    const copy = await filing();
    await copy.import(await w.person.export());
    expect(await copy.contents()).toEqual(await w.person.contents());
    expect(await copy.task(2)).toEqual(await w.person.task(2));
  });

  test("keeps none of a document's text once that is deleted permanently", async () => {
    const w = await outdated();
    await w.person.call("delete_document", { doc_id: "spec.md", permanent: true });
    expect(await w.person.dump()).not.toMatch(/Tokens last|Invoices/);
    expect((await w.person.task(2)).doc_changes[0].doc).toBe("a permanently deleted document");
  });
});

test("what format 1 lacks is worked out: anchors, a live claim's drift, and credentials", async () => {
  const w = await working({ task: { docs: ["spec.md#Auth", "spec.md#Billing"] } });
  await w.beat({ note: "Begun" });
  await w.edit("1 hour", "2 hours");
  const expected = await w.person.task(2);
  await w.person.sql(`DELETE FROM anchors; DELETE FROM drift; DELETE FROM snapshots;
    UPDATE notes SET credential = NULL; UPDATE tasks SET holder_credential = NULL;
    UPDATE claims SET seen = '{"1#auth": 1, "1#billing": 1}'`);
  const copy = await filing();
  await copy.import(await w.person.export());
  expect(await copy.task(2)).toEqual(expected);
  expect(expected.doc_changes).toHaveLength(1);
});

test("list_tasks finds the tasks that follow a document or a section", async () => {
  const w = await working(INHERITED);
  await w.person.call("write_document", { doc_id: "other.md", content: "x" });
  await w.person.call("create_tasks", {
    tasks: [
      { title: "whole", docs: "spec.md" },
      { title: "other", docs: "other.md" },
    ],
  });
  const following = async (doc) => ids(await w.person.tasks({ doc }));
  expect(await following("SPEC.md")).toEqual(["T-1", "T-2", "T-3"]);
  expect(await following("spec.md#Auth")).toEqual(["T-2", "T-3"]);
  expect((await w.person.call("delete_document", { doc_id: "other.md" })).affects).toMatchObject([
    { id: "T-4" },
  ]);
  expect(await following("other.md")).toEqual(["T-4"]);
  expect(await w.person.fail("list_tasks", { doc: "spek.md" })).toContain('Did you mean "spec.md"');
});

describe("a link", () => {
  const AUTH = "Tokens last 1 hour, and are sent in a header.\n";
  const BILLING = "## Billing\nInvoices go out monthly.\n";
  async function replaced(content) {
    const w = await working();
    const result = await w.person.call("write_document", {
      doc_id: "spec.md",
      content,
      mode: "replace",
      expected_version: 1,
    });
    return { ...w, result, docs: async () => (await w.person.task(2)).docs };
  }

  test.each([
    ["renamed", `# Spec\n## Sign-in\n${AUTH}${BILLING}`, "Sign-in"],
    ["renamed and moved", `# Spec\n${BILLING}# Sign-in\n${AUTH}`, "Sign-in"],
    [
      "renamed and edited",
      `# Spec\n## Sign-in\n${AUTH.replace("1 hour", "2 days")}${BILLING}`,
      "Sign-in",
    ],
    [
      "renamed beside a new one",
      `# Spec\n## Intro\nHello.\n## Sign-in\n${AUTH}${BILLING}`,
      "Sign-in",
    ],
    ["put under a renamed one", `# Plan\n## Auth\nAll new.\n${BILLING}`, "Auth"],
    ["repeated above", `# Spec\n## Auth\nOther.\n## Auth\n${AUTH}${BILLING}`, "Auth (2)"],
  ])("follows a heading that is %s", async (_, content, name) => {
    const w = await replaced(content);
    expect(await w.docs()).toEqual([`spec.md#${name}`]);
    expect(w.result).not.toHaveProperty("notice");
    await w.beat({ status: "pending" });
    expect((await w.agent.call("claim_task")).linked_text[0].content).toMatch(
      /^#+ (Sign-in|Auth)\n(Tokens|All new)/,
    );
    await w.person.call("undo", { change_ids: w.result.change });
    expect(await w.docs()).toEqual(["spec.md#Auth"]);
  });

  test.each([
    ["removed", `# Spec\n${BILLING}`],
    ["replaced by another", `# Spec\n## Shipping\nBy sea.\n${BILLING}`],
    ["removed while its neighbour is renamed", `# Spec\n${BILLING.replace("Billing", "Money")}`],
  ])("tells the editor of a section that is %s, and finds it again", async (_, content) => {
    const w = await replaced(content);
    expect(w.result).toMatchObject({
      broken_links: ["spec.md#Auth"],
      notice: expect.stringContaining('"spec.md#Auth" (T-2)'),
    });
    expect(await w.agent.fail("update_task", w.done)).toContain("The section was removed.");
    await w.person.call("undo", { change_ids: w.result.change });
    await w.agent.call("update_task", w.done);
  });

  test("is not confused with a later one to a new section of its old name", async () => {
    const w = await working();
    await w.edit("## Auth", "## Sign-in");
    await w.edit("## Billing", "## Auth\nRoles.\n\n## Billing");
    const { task } = await w.update({ add_docs: ["spec.md#Auth", "spec.md#Sign-in"] });
    expect(task.docs).toEqual(["spec.md#Sign-in", "spec.md#Auth"]);
    expect((await w.update({ remove_docs: "spec.md#Auth" })).task.docs).toEqual([
      "spec.md#Sign-in",
    ]);
  });
});

describe("update_tasks", () => {
  test.each([[[1, 2]], [[2, 1]]])(
    "completes a held task with its blocker, given as %j",
    async (task_ids) => {
      const w = await planned({ held: {}, blocker: {} });
      const { claim } = await w.call("claim_task");
      await w.update(1, { add_blocked_by: 2 });
      await w.call("update_tasks", { task_ids, claim, status: "completed" });
      expect((await w.call("list_tasks", { status_filter: "open" })).total).toBe(0);
    },
  );

  test("takes the argument that its refusal recommends", async () => {
    const w = await working();
    await w.edit("1 hour", "2 hours");
    const bulk = { task_ids: [2], claim: w.own.claim, status: "completed" };
    expect(await w.agent.fail("update_tasks", bulk)).toContain("accept_doc_changes");
    await w.agent.call("update_tasks", { ...bulk, accept_doc_changes: true });
  });
});

test("T-0 is a task that does not exist, also as a filter", async () => {
  const w = await planned({ job: {} });
  expect(await w.fail("list_tasks", { parent_id: "T-0" })).toMatch(/^not_found: T-0/);
});

test("a document cannot be read as a resource or a file while its tool is switched off", async () => {
  const { person } = await working();
  await admin("PATCH", `/${person.id}`, { disabled_tools: ["read_doc_contents"] });
  await expect(person.client.readResource({ uri: "docket://documents/spec.md" })).rejects.toThrow(
    /switched/,
  );
  await expect(person.download("spec.md")).rejects.toThrow(/switched/);
  expect(await person.fail("fetch", { id: "spec.md" })).toContain("switched");
});
