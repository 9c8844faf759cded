import { describe, expect, test } from "vitest";
import { MINUTE } from "../../src/model/limits.ts";
import { browser, member } from "../support/people.ts";
import { keyed, reviewing } from "../support/reviewing.ts";
import { clientFor, filing } from "../support/transfer.ts";
import { admin, connect, http, travel } from "../support/workspace.ts";

const APPROVE = { task_id: 2, verdict: "approve" };
const REJECT = { task_id: 2, verdict: "reject", note: "Declines are not handled." };

describe("a review", () => {
  test("keeps dependents blocked until another approves, and shows them what was done", async () => {
    const { w, ada, rex } = await reviewing();
    await ada.update(2, { description: "Only Visa." });
    const { claim } = await ada.call("claim_task");
    await ada.call("write_document", { doc_id: "log.txt", content: "12 pass", claim });
    await ada.call("create_task", { title: "Found on the way" });
    const submitted = await ada.update(2, {
      claim,
      status: "completed",
      evidence: "12 of 12",
      note: "Works.",
      add_links: "log.txt",
    });
    expect(submitted.task).toMatchObject({
      status: "waiting",
      waiting_for: "review",
      submitted_by: "ada",
    });
    expect(submitted.notice).toContain("waits for review");
    expect((await w.task(3)).ready).toBe(false);

    const review = await rex.call("claim_task", { review: true });
    expect(review).toMatchObject({
      linked_text: [{ content: "Charge at once.\n" }],
      task: {
        status: "waiting",
        claimed_by: "rex",
        checks: ["Tests pass"],
        evidence: ["12 of 12"],
        links: ["log.txt"],
      },
    });
    expect(review.task.submission).toMatchObject({
      note: "Works.",
      changes: [
        { target: "T-2", fields: [{ name: "description" }], without_claim: true },
        { target: "log.txt", action: "created" },
        { target: "T-4", without_claim: true },
        { target: "T-2", fields: [{ name: "links" }] },
      ],
    });
    const approved = await rex.call("update_task", {
      ...APPROVE,
      claim: review.claim,
      note: "Good.",
    });
    expect(approved).toMatchObject({
      task: { status: "completed", completed_by: "ada" },
      unblocked: [{ id: "T-3" }],
    });
    expect((await w.task(2)).approved_by).toBe("rex");
    expect((await rex.call("claim_task", { task_id: 3 })).closing_notes).toMatchObject([
      { note: "Works." },
    ]);
  });

  test("is under a lease, and can be given back or resumed", async () => {
    const { w, ada, rex, submit } = await reviewing();
    const other = await keyed(w, "other");
    await submit();
    const first = await rex.call("claim_task", { review: true, lease_seconds: 60 });
    expect((await other.call("claim_task", { review: true })).reason).toContain("1 being reviewed");
    expect(await other.fail("update_task", APPROVE)).toMatch(/^claimed/);

    travel(2 * MINUTE);
    expect((await ada.call("claim_task")).task).toBeUndefined();
    await other.call("claim_task", { review: true });
    expect(await rex.fail("update_task", { ...APPROVE, claim: first.claim })).toMatch(
      /^claim_ended/,
    );
    const { claim } = await other.call("claim_task", { resume: true });
    expect(await other.fail("update_task", { task_id: 2, claim, status: "completed" })).toContain(
      "send verdict",
    );
    const { task } = await other.update(2, { claim, status: "pending" });
    expect([task.waiting_for, task.claimed_by]).toEqual(["review", undefined]);
  });

  test("wakes a waiting reviewer, but not the author", async () => {
    const { ada, rex, submit } = await reviewing();
    const author = ada.call("claim_task", { review: true, wait_seconds: 1 });
    const reviewer = rex.call("claim_task", { review: true, wait_seconds: 25 });
    await submit();
    expect((await reviewer).task.id).toBe("T-2");
    expect((await author).task).toBeUndefined();
  });

  test("that rejects needs a note, and sends the task back to its author first", async () => {
    const { w, ada, rex, submit } = await reviewing();
    await submit();
    await w.call("create_tasks", { tasks: [{ title: "Urgent", priority: 5 }, { title: "Other" }] });
    expect(await rex.fail("update_task", { ...REJECT, note: " " })).toContain("note is required");
    await rex.call("update_task", REJECT);
    const back = await ada.call("claim_task");
    expect(back.task).toMatchObject({ id: "T-2", rejections: 1, notes: [{ text: REJECT.note }] });
    expect(back.task).not.toHaveProperty("evidence");
  });

  test("waits for a person after three rejections", async () => {
    const { w, ada, rex, submit } = await reviewing();
    for (let round = 0; round < 3; round++) {
      await submit();
      await rex.call("update_task", REJECT);
    }
    expect(await w.task(2)).toMatchObject({
      status: "waiting",
      waiting_for: "answer",
      question: REJECT.note,
    });
    expect((await rex.call("claim_task", { review: true })).task).toBeUndefined();
    for (const status of ["pending", "completed"])
      expect(await ada.fail("update_task", { task_id: 2, status })).toMatch(/^forbidden/);

    const ana = await member(w, "Ana");
    const { change } = await ana.call("update_task", {
      task_id: 2,
      status: "pending",
      note: "Skip declines.",
    });
    expect(await w.task(2)).not.toHaveProperty("rejections");
    await ana.call("undo", { change_ids: change });
    expect((await ana.call("update_task", APPROVE)).task).toMatchObject({
      status: "completed",
      completed_by: "ada",
    });
  });

  test.each([
    ["before", true],
    ["after", true],
    ["without", false],
  ])("holds the reviewer to a spec that changes %s its claim", async (when, claims) => {
    const { w, rex, submit } = await reviewing();
    const edit = () =>
      w.call("edit_document", { doc_id: "spec.md", old_str: "at once", new_str: "later" });
    await submit();
    if (when !== "after") await edit();
    const { claim } = claims ? await rex.call("claim_task", { review: true }) : {};
    if (when === "after") await edit();
    const unread = { ...APPROVE, claim, accept_doc_changes: when !== "before" };
    expect(await rex.fail("update_task", unread)).toContain("+Charge later.");
    const { task } = await rex.call("update_task", { ...unread, accept_doc_changes: true });
    expect([task.status, task.outdated]).toEqual(["completed", undefined]);
  });

  test("is of the last submission, and of every check", async () => {
    const { w, ada, rex, submit } = await reviewing();
    await submit();
    const { claim } = await rex.call("claim_task", { review: true });
    await ada.update(2, { status: "completed", evidence: "13 of 13", force: true });
    expect(await rex.fail("update_task", { ...APPROVE, claim })).toMatch(/^claim_ended/);
    await w.call("update_task", { task_id: 2, add_checks: "It is fast" });
    await rex.call("get_task", { task_id: 2 });
    expect(await rex.fail("update_task", { ...APPROVE, accept_doc_changes: true })).toContain(
      "2. It is fast",
    );
  });

  test("is undone, exported and repeated with the task", async () => {
    const { w, rex, submit } = await reviewing();
    await w.call("update_task", { task_id: 2, repeat: "daily" });
    await submit();
    const submitted = { waiting_for: "review", submitted_by: "ada", evidence: ["12 of 12"] };
    for (const verdict of [REJECT, APPROVE]) {
      await rex.call("undo", { change_ids: (await rex.call("update_task", verdict)).change });
      expect(await w.task(2)).toMatchObject(submitted);
    }
    const copy = await filing();
    await copy.import(await w.export());
    expect(await copy.contents()).toEqual(await w.contents());

    const { task } = await rex.call("update_task", APPROVE);
    expect(await w.task(task.next_occurrence)).toMatchObject({
      checks: ["Tests pass"],
      inherited_review: "any",
    });
  });
});

describe("an author never approves", () => {
  const reasonOf = async (key) =>
    (await http("POST", "/v1/tools/update_task", { token: key, body: APPROVE })).body.details
      ?.reason;

  test("under another name, or as one who held the task earlier", async () => {
    const { ada, rex, submit } = await reviewing();
    await rex.update(2, { claim: (await rex.call("claim_task")).claim, status: "pending" });
    await submit();
    for (const author of [ada, rex]) {
      expect(await author.fail("update_task", { ...APPROVE, agent: "reviewer" })).toContain(
        "You are an author",
      );
      expect(
        (await author.call("claim_task", { review: true, agent: "reviewer" })).reason,
      ).toContain("that you cannot give");
      expect(await author.fail("claim_task", { review: true, task_id: 2 })).toMatch(/^forbidden/);
    }
  });

  test("by a key that it made or rotated, at any remove", async () => {
    const { ada, rex, submit } = await reviewing({ scope: "admin" });
    const mint = async (token) =>
      (await http("POST", "/v1/keys", { token, body: { name: "rex", scope: "admin" } })).body.key;
    const earlier = await mint(ada.key);
    await submit();
    const rotated = (await http("POST", `/v1/keys/${rex.id}/rotate`, { token: ada.key, body: {} }))
      .body.key;
    for (const key of [earlier, await mint(earlier), rotated])
      expect(await reasonOf(key)).toBe("own_work");
  });

  test("by a session, an app, or a member whom it has invited since", async () => {
    const { w, ada, submit } = await reviewing({ scope: "admin" });
    await submit();
    const urlOf = async (path, body) =>
      (await http("POST", path, { token: ada.key, body })).body.url;
    for (const secret of [
      ada.key,
      await urlOf("/v1/sign-in-links"),
      await urlOf("/v1/invitations", { name: "Rex", scope: "admin" }),
    ]) {
      const own = browser();
      await own.signIn(secret);
      expect((await own.tab(w.id).call("update_task", APPROVE)).details.reason).toBe("own_work");
    }
    expect(await reasonOf((await browser().app.connect(ada.key)).access_token)).toBe("own_work");
  });

  test("by a key whose app did the work, or by the other browser of a member who did", async () => {
    const { w, rex } = await reviewing();
    const done = { task_id: 2, status: "completed", evidence: "12 of 12" };
    const app = await connect((await browser().app.connect(rex.key)).access_token);
    await app.call("update_task", done);
    expect(await reasonOf(rex.key)).toBe("own_work");

    const ana = await member(w, "Ana");
    await ana.call("update_task", REJECT);
    await ana.call("update_task", done);
    expect((await (await ana.otherDevice()).call("update_task", APPROVE)).details.reason).toBe(
      "own_work",
    );
    expect(await reasonOf((await ana.newKey()).key)).toBe("own_work");
  });
});

test("with review person, a member in the console approves the work of their own agent, and no key does", async () => {
  const { w, rex } = await reviewing({ review: "person" });
  const ana = await member(w, "Ana");
  const own = await connect((await ana.newKey()).key);
  await own.call("update_task", { task_id: 2, status: "completed", evidence: "12 of 12" });
  for (const caller of [w, rex, await connect((await ana.connectApp()).access_token)]) {
    expect(await caller.fail("update_task", APPROVE)).toContain("signed in to the console");
    expect((await caller.call("claim_task", { review: true })).task).toBeUndefined();
  }
  expect((await ana.call("update_task", APPROVE)).task.status).toBe("completed");
});

describe("weakening or skipping the rule", () => {
  const WRITES = {
    "clearing it": ["update_task", { task_id: 1, clear: "review" }],
    "lowering it": ["update_tasks", { task_ids: 1, review: "any" }],
    "moving the task out": ["update_task", { task_id: 2, clear: "parent_id" }],
    "cancelling the task": ["update_task", { task_id: 2, status: "cancelled" }],
    "cancelling its project": ["update_task", { task_id: 1, status: "cancelled" }],
    "deleting the task": ["delete_task", { task_id: 2 }],
    "deleting its project": ["delete_task", { task_id: 1 }],
    "unblocking its dependent": ["update_task", { task_id: 3, clear: "blocked_by" }],
  };

  test.each(Object.entries(WRITES))(
    "by %s is only for an admin who is no author, and is logged",
    async (_, call) => {
      const { w, ada, rex, submit } = await reviewing({ review: "person", scope: "admin" });
      await submit();
      for (const caller of [ada, rex])
        expect(await caller.fail(...call)).toContain("only an admin who is not its author");
      const { change, notice } = await w.call(...call);
      expect(notice).toContain("overridden a review");
      expect((await w.call("list_changes", { change_id: change })).changes).toContainEqual(
        expect.objectContaining({ overrode_review: true }),
      );
    },
  );

  test("by completing takes force, even from an admin", async () => {
    const { w, ada, submit } = await reviewing({ scope: "admin" });
    await submit();
    const done = { task_id: 2, status: "completed" };
    expect((await ada.call("update_task", { ...done, force: true })).task.status).toBe("waiting");
    expect(await w.fail("update_task", done)).toContain("send verdict");
    expect((await w.call("update_task", { ...done, force: true })).task.status).toBe("completed");
  });

  test("by completing a parent that has no rule is refused", async () => {
    const { w, ada } = await reviewing();
    await w.call("create_task", { title: "Step", parent_id: 3, review: "any" });
    expect(await ada.fail("update_task", { task_id: 3, status: "completed" })).toContain(
      "T-4 is under review",
    );
  });

  test("by an import is left out, with a warning in the dry run too", async () => {
    const { w, ada } = await reviewing();
    const sheet = new Blob(["id,title,status,priority\nT-1,Launch,completed,4\n"]);
    for (const options of [{ dry_run: true }, {}]) {
      for (const key of [ada.key, w.key])
        expect(JSON.stringify((await clientFor(key).import(sheet, options)).warnings)).toContain(
          "T-1 keeps its own status",
        );
    }
    expect(await w.task(1)).toMatchObject({ status: "pending", priority: 4 });
  });

  test("is not what a planner does in undoing a plan that nobody has begun", async () => {
    const { w, rex } = await reviewing();
    const tasks = [
      { title: "Step", parent_id: "top" },
      { ref: "top", title: "Top", review: "any" },
    ];
    await rex.call("undo", { change_ids: (await rex.call("create_tasks", { tasks })).change });
    expect((await w.call("list_tasks")).total).toBe(3);
  });
});

test("an overview says when work waits for a review that nobody can give", async () => {
  const { w, rex, submit } = await reviewing();
  await submit();
  const overview = await w.call("overview");
  expect(overview).toMatchObject({ counts: { in_review: 1 }, reviews: [{ id: "T-2", by: "ada" }] });
  expect(overview).not.toHaveProperty("notice");

  await w.call("update_task", { task_id: 2, review: "person" });
  expect((await w.call("overview")).notice).toContain("Nobody can review T-2: that takes a member");
  await w.call("update_task", { task_id: 2, clear: "review" });
  await admin("DELETE", `/${w.id}/keys/${rex.id}`);
  await w.call("update_task", REJECT);
  await w.call("update_task", { task_id: 2, status: "completed", evidence: "12 of 12" });
  expect((await w.call("overview")).notice).toContain(
    "every credential that can write is an author",
  );
  await member(w, "Ana");
  expect(await w.call("overview")).not.toHaveProperty("notice");
});
