import { expect, test } from "vitest";
import { times } from "../support/clients.ts";
import { browser, invite, member, membersOf } from "../support/people.ts";
import { vendor } from "../support/vendor.ts";
import { admin, connect, http, listWith, workspace } from "../support/workspace.ts";

const remove = async (w, id, query = "") =>
  (await http("DELETE", `/v1/members/${encodeURIComponent(id)}${query}`, { token: w.key })).body;
const exportOf = async (w, format = "jsonl") =>
  (await http("GET", `/v1/export?format=${format}`, { token: w.key })).text;

test("removing a member shows, and then ends, all that came from them at any remove", async () => {
  const w = await workspace();
  const [ana, bo, friend] = [await member(w, "Ana", "admin"), await member(w, "Bo"), browser()];
  const phone = await ana.otherDevice();
  const post = async (token, path, body) =>
    (await http("POST", `/v1/${path}`, { token, body })).body;
  const first = await ana.newKey({ scope: "admin" });
  const second = await post(first.key, "keys", { name: "second", scope: "admin" });
  const unspent = await post(second.key, "invitations", { name: "Later", scope: "admin" });
  const [byKey, byLink] = [browser(), browser()];
  await byKey.signIn(second.key);
  await byLink.signIn((await post(second.key, "sign-in-links")).url);
  const third = (
    await byLink.tab(w.id).request("POST", "/v1/keys", { name: "third", scope: "write" })
  ).body;
  const apps = [await ana.connectApp(), await browser().app.connect(third.key)];
  await friend.signIn((await post(first.key, "invitations", { name: "Cy", scope: "read" })).url);
  const shared = await w.newKey("ci");
  const rotated = await post(first.key, `keys/${shared.id}/rotate`);
  apps.push(await browser().app.connect(rotated.key));
  await ana.call("create_tasks", { tasks: [{ title: "Hers", assignee: "me" }, { title: "Held" }] });
  await (await connect(third.key)).call("claim_task", { task_id: 2 });

  const tokens = [
    first.key,
    second.key,
    third.key,
    rotated.key,
    ...apps.map((app) => app.access_token),
  ];
  const statuses = async () => [
    ...(await Promise.all(tokens.map(async (token) => (await listWith(token)).status))),
    ...(await Promise.all(
      [ana, phone, byKey, byLink].map(
        async (one) => (await one.tab(w.id).request("GET", "/v1/tools")).status,
      ),
    )),
  ];
  const preview = await remove(w, ana.id, "?dry_run");
  expect(preview).toMatchObject({
    invited: [{ name: "Cy" }],
    open_tasks: 1,
    released_tasks: ["T-2"],
  });
  expect(preview.ended.map(({ kind }) => kind).sort()).toEqual([
    ...times(3, () => "app"),
    "invitation",
    ...times(4, () => "key"),
    ...times(4, () => "session"),
  ]);
  expect(new Set(await statuses())).toEqual(new Set([200]));

  const done = await remove(w, ana.id);
  expect(done.ended.map(({ id }) => id)).toEqual(preview.ended.map(({ id }) => id));
  expect(new Set(await statuses())).toEqual(new Set([401]));
  expect((await browser().signIn(unspent.url)).status).toBe(401);
  expect((await ana.app.refresh(apps[0])).error).toBe("invalid_grant");
  expect((await bo.call("claim_task")).task.title).toBe("Held");
  expect((await membersOf(w)).map(({ name }) => name)).toEqual(["Bo", "Cy"]);
  expect((await remove(w, ana.id)).ended).toEqual([]);
});

test("a removed person is told so by every way in, and can be invited anew", async () => {
  const w = await workspace();
  const ana = await member(w, "Ana");
  const { access_token } = await ana.connectApp();
  await remove(w, ana.id);
  expect((await listWith(access_token)).body.detail).toContain("You were removed");
  expect((await ana.app.visit(await ana.app.authorizeUrl())).text).toContain("You were removed");
  for (const one of [ana, ana, await ana.otherDevice()])
    expect(await one.status(w.id)).toEqual({
      account: expect.anything(),
      refusal: { reason: "removed", message: expect.stringContaining("You were removed") },
    });
  await ana.signIn(await invite(w, "Ana", "read"));
  expect((await ana.status(w.id)).session.scope).toBe("read");
  expect((await listWith(access_token)).status).toBe(401);
});

/** Leaves a person's name in every place that can hold one. */
async function leaveTraces(w, person, name) {
  await w.call("create_task", { title: "Before", assignee: name.toUpperCase() });
  await person.call("create_tasks", {
    tasks: [
      { title: "Shipped", assignee: "me" },
      { title: "Held" },
      { title: "Reopened" },
      { title: "Taken" },
    ],
  });
  await person.call("write_document", { doc_id: "plan.md", content: "The plan" });
  await person.call("update_task", {
    task_id: 2,
    status: "completed",
    note: "My xylophone is at home",
  });
  await person.call("claim_task", { task_id: 3, agent: `${name}'s laptop` });
  await person.call("update_task", { task_id: 4, status: "completed" });
  await w.call("update_task", {
    task_id: 4,
    status: "pending",
    note: "Not yet",
    idempotency_key: "kept",
  });
  const { claim } = await w.call("claim_task", { task_id: 4 });
  await person.call("update_task", {
    task_id: 4,
    assignee: "me",
    note: "Stop the xylophone",
    interrupt: true,
  });
  await w.call("claim_task", { task_id: 5 });
  await person.call("update_task", { task_id: 5, status: "pending", force: true });
  await w.call("update_task", { task_id: 5, assignee: name, idempotency_key: "named" });
  return claim;
}

async function expectErased(w, claim, traces) {
  for (const text of [await w.dump(), await exportOf(w), await exportOf(w, "csv")])
    expect(text).not.toMatch(traces);
  expect((await w.call("search", { query: "xylophone" })).results).toEqual([]);
  expect((await w.call("get_task", { task_id: 2 })).task).toMatchObject({
    title: "Shipped",
    status: "completed",
    assignee: expect.stringMatching(/^Former member/),
    notes: [],
  });
  expect((await w.call("get_task", { task_id: 4 })).task.notes).toMatchObject([
    { text: "Not yet" },
  ]);
  expect((await w.call("read_doc_contents", { doc_id: "plan.md" })).content).toBe("The plan");
  const copy = await workspace();
  expect(
    (await http("POST", "/v1/import", { token: copy.key, body: await exportOf(w) })).status,
  ).toBe(200);

  const [assigned] = (await w.call("list_changes", { target: "T-4", newest_first: true })).changes;
  await w.call("undo", { change_ids: [assigned.id] });
  expect(
    (await w.call("update_task", { task_id: 4, claim, status: "completed" })).task.status,
  ).toBe("completed");
  expect(
    (await http("POST", "/v1/import", { token: (await workspace()).key, body: await exportOf(w) }))
      .status,
  ).toBe(200);
}

test("erasing takes a member's names and notes out of everything, and leaves the work", async () => {
  const w = await workspace();
  const quill = await member(w, "Quillon");
  const claim = await leaveTraces(w, quill, "Quillon");
  await (await connect((await quill.newKey({ name: "Quillon's agent" })).key)).call("update_task", {
    task_id: 1,
    note: "Tuned the xylophone",
  });
  await quill.request("PATCH", "/v1/members/me", { name: "Vexley" });
  await quill.call("update_task", { task_id: 1, priority: 3 });
  await quill.connectApp();
  await remove(w, quill.id);
  expect(await remove(w, quill.id, "?erase&dry_run")).toMatchObject({ erased_notes: 3 });
  expect(await w.dump()).toContain("xylophone");
  await remove(w, quill.id, "?erase");
  await expectErased(w, claim, /quillon|vexley|xylophon/i);
  expect((await quill.status(w.id)).refusal.message).toContain("You were removed");
});

test("erasing leaves the notes and tasks of someone with the same name", async () => {
  const w = await workspace();
  const [gone, stays] = [await member(w, "Sam"), await member(w, "Sam")];
  await stays.call("create_task", { title: "x", assignee: "me" });
  for (const one of [gone, stays]) await one.call("update_task", { task_id: 1, note: one.id });
  await remove(w, gone.id, "?erase=true");
  expect((await w.call("get_task", { task_id: 1 })).task).toMatchObject({
    assignee: "Sam",
    notes: [{ by: "Sam", text: stays.id }],
  });
});

test("a vendor's user is removed and erased by their subject, and stays out until they are let back in", async () => {
  const [w, { vars, mint }] = [await workspace(), await vendor()];
  const token = () => mint(w.id, { sub: "q.vexley@example.com", name: "Quillon" });
  const claim = await leaveTraces(w, await connect(await token(), undefined, vars), "Quillon");
  await remove(w, "user_q.vexley@example.com", "?erase");
  expect((await listWith(await token(), { vars })).body.detail).toContain("You were removed");
  await expectErased(w, claim, /quillon|vexley|xylophon/i);
  await admin("PATCH", `/${w.id}/members/user_q.vexley@example.com`, { removed: false });
  expect((await listWith(await token(), { vars })).status).toBe(200);
});

test("erasing leaves an imported note by a namesake, and the notes of a key that the member only rotated", async () => {
  const w = await workspace();
  const [alex, shared] = [await member(w, "Alex", "admin"), await w.newKey("ci")];
  const issues = [
    {
      number: 1,
      title: "x",
      state: "OPEN",
      url: "https://github.com/a/b/issues/1",
      comments: [{ author: { login: "Alex" }, body: "Imported" }],
    },
  ];
  await http("POST", "/v1/import", { token: w.key, body: issues });
  await (await connect(shared.key)).call("update_task", { task_id: 1, note: "Built" });
  await alex.request("POST", `/v1/keys/${shared.id}/rotate`);
  expect((await remove(w, alex.id, "?erase")).erased_notes).toBe(0);
  expect((await w.call("get_task", { task_id: 1 })).task.notes).toHaveLength(2);
});
