import { runDurableObjectAlarm } from "cloudflare:test";
import { describe, expect, test } from "vitest";
import { DAY, LIMITS, MINUTE } from "../../src/model/limits.ts";
import { times } from "../support/clients.ts";
import { auditOf, browser, member, membersOf } from "../support/people.ts";
import { vendor } from "../support/vendor.ts";
import { admin, connect, http, listWith, rpc, travel, workspace } from "../support/workspace.ts";

const rename = (person, name) => person.request("PATCH", "/v1/members/me", { name });
const mine = async (person, assignee = "me") =>
  (await person.call("list_tasks", { assignee })).tasks.map(({ title }) => title);

describe("me", () => {
  test("tells two people of one name apart, in lists, claims and history", async () => {
    const w = await workspace();
    const [one, two] = [await member(w, "Sam"), await member(w, "Sam")];
    await one.call("create_task", { title: "One's", assignee: "me" });
    await w.call("create_task", { title: "Two's", assignee: two.id });
    const app = await connect((await two.connectApp()).access_token);
    expect([await mine(one), await mine(two), await mine(app), await mine(w, "sam")]).toEqual([
      ["One's"],
      ["Two's"],
      ["Two's"],
      ["One's", "Two's"],
    ]);
    expect((await app.call("claim_task")).task).toMatchObject({
      title: "Two's",
      assignee: "Sam",
      assignee_id: two.id,
    });
    expect((await app.call("claim_task")).task).toBeUndefined();
    expect((await two.call("list_changes", { actor: "me" })).changes).toMatchObject([
      { action: "claimed" },
    ]);
    expect((await w.call("create_task", { title: "x", assignee: "Sam" })).notice).toMatch(
      new RegExp(`Several members.*${two.id}`),
    );
  });

  test("keeps a renamed member's tasks, also those given to their name before they joined, and undo still works", async () => {
    const w = await workspace();
    await w.call("create_task", { title: "Early" });
    const early = await w.call("update_task", { task_id: 1, assignee: "ana" });
    const ana = await member(w, "Ana");
    await w.call("create_task", { title: "Late", assignee: "ANA" });
    await rename(ana, "Ana Lima");
    const newcomer = await member(w, "Ana");
    expect([await mine(ana), await mine(newcomer), await mine(w, "Ana Lima")]).toEqual([
      ["Early", "Late"],
      [],
      ["Early", "Late"],
    ]);
    expect((await ana.call("update_task", { task_id: 2, note: "Mine" })).task.assignee).toBe(
      "Ana Lima",
    );
    expect((await w.call("get_task", { task_id: 2 })).task.notes).toMatchObject([
      { by: "Ana Lima" },
    ]);
    expect((await w.call("undo", { change_ids: [early.change] })).skipped).toEqual([]);
    expect(await mine(ana)).toEqual(["Late"]);
    expect((await rename(ana, "Me")).status).toBe(400);
  });

  test("is a vendor's user by their subject, under the name that they have now", async () => {
    const [w, { vars, mint }] = [await workspace(), await vendor()];
    const as = async (claims) => connect(await mint(w.id, claims), undefined, vars);
    await (await as({ sub: "1", name: "Kim" })).call("create_task", {
      title: "Hers",
      assignee: "me",
    });
    expect(await mine(await as({ sub: "2", name: "Kim" }))).toEqual([]);
    expect(
      (await (await as({ sub: "1", name: "Kim Park" })).call("list_tasks", { assignee: "me" }))
        .tasks,
    ).toMatchObject([{ assignee: "Kim Park" }]);
  });

  test("is the agent, for a key that a member made for one", async () => {
    const w = await workspace();
    const ana = await member(w, "Ana");
    await ana.call("create_task", { title: "Ana's", assignee: "me" });
    const builder = await connect((await ana.newKey({ name: "builder" })).key);
    expect((await builder.call("claim_task")).task).toBeUndefined();
    expect((await builder.call("create_task", { title: "x", assignee: "me" })).task.assignee).toBe(
      "builder",
    );
  });

  test("leaves an export with names, which a repeated import leaves alone", async () => {
    const w = await workspace();
    const ana = await member(w, "Ana");
    await ana.call("create_task", { title: "x" });
    await ana.call("update_task", { task_id: 1, assignee: "me" });
    const exported = async (format) =>
      (await http("GET", `/v1/export?format=${format}`, { token: w.key })).text;
    expect(await exported("jsonl")).toMatch(/"assignee":"Ana".*"assignee":\[null,"Ana"\]/s);
    expect(
      (await http("POST", "/v1/import", { token: w.key, body: await exported("csv") })).body,
    ).toMatchObject({ updated: 0, created: 0 });
  });
});

test("an assignee who is no member or known agent is stored, with a notice that names the nearest", async () => {
  const w = await workspace();
  await member(w, "Beatriz");
  await w.newKey("builder");
  await w.call("create_task", { title: "x", agent: "tester" });
  const assign = (assignee) => w.call("update_task", { task_id: 1, assignee });
  expect(await assign("Beatrix")).toMatchObject({
    task: { assignee: "Beatrix" },
    notice: expect.stringContaining('Did you mean "Beatriz"?'),
  });
  expect((await assign("testr")).notice).toContain('Did you mean "tester"?');
  for (const known of ["beatriz", "Builder", "tester", "me", "none"])
    expect((await assign(known)).notice, known).toBeUndefined();
  const plan = await w.call("create_tasks", {
    tasks: times(200, (n) => ({ title: `${n}`, assignee: `stranger ${n % 50}` })),
  });
  expect(plan.notice.length).toBeLessThan(500);
});

describe("members", () => {
  test("see each other's names, and only an admin sees more or changes a scope", async () => {
    const w = await workspace();
    const [ana, bo] = [await member(w, "Ana"), await member(w, "Bo")];
    const { members } = (await bo.request("GET", "/v1/members")).body;
    expect(members.map(({ name, credentials }) => [name, credentials?.length])).toEqual([
      ["Ana", undefined],
      ["Bo", 1],
    ]);
    for (const [id, patch] of [
      [ana.id, { name: "x" }],
      ["me", { scope: "admin" }],
    ])
      expect((await bo.request("PATCH", `/v1/members/${id}`, patch)).status).toBe(403);
    const first = (await bo.request("GET", "/v1/members?limit=1")).body;
    expect(
      (await bo.request("GET", `/v1/members?cursor=${first.next_cursor}`)).body.members,
    ).toMatchObject([{ name: "Bo" }]);
  });

  test("lose a scope at once on their browser, apps and keys, and their browser regains it", async () => {
    const w = await workspace();
    const ana = await member(w, "Ana");
    const tokens = [(await ana.newKey()).key, (await ana.connectApp()).access_token];
    const setScope = (scope) => admin("PATCH", `/${w.id}/members/${ana.id}`, { scope });
    await setScope("read");
    for (const token of tokens)
      expect(
        (await http("POST", "/v1/tools/create_task", { token, body: { title: "x" } })).status,
      ).toBe(403);
    expect((await ana.call("create_task", { title: "x" })).status).toBe(403);
    await setScope("admin");
    expect((await ana.request("GET", "/v1/audit")).status).toBe(200);
    for (const token of tokens)
      expect((await http("GET", "/v1/audit", { token })).status).toBe(403);
  });

  test("make keys no wider than themselves, and manage only their own", async () => {
    const w = await workspace();
    const ana = await member(w, "Ana");
    expect((await ana.newKey({ scope: "admin" })).status).toBe(403);
    const made = await ana.newKey();
    expect(made).toMatchObject({ member_id: ana.id, created_by: { id: ana.id, name: "Ana" } });
    expect((await ana.request("GET", "/v1/keys")).body.keys).toMatchObject([{ id: made.id }]);
    expect((await ana.request("DELETE", `/v1/keys/${w.key_id}`)).status).toBe(404);
    expect((await ana.request("POST", `/v1/keys/${w.key_id}/rotate`)).status).toBe(404);
    for (const token of [made.key, (await ana.connectApp()).access_token])
      expect(
        (await http("POST", "/v1/keys", { token, body: { name: "x", scope: "read" } })).status,
      ).toBe(403);

    for (let n = 1; n < LIMITS.keysPerMember; n++) await ana.newKey();
    expect((await ana.newKey()).code).toBe("limit_exceeded");
    await ana.request("DELETE", `/v1/keys/${made.id}`);
    expect((await ana.newKey()).key).toMatch(/^dk_/);
  });

  test("show when each credential was last used, which reading stores once an hour at most", async () => {
    const w = await workspace();
    const { id, key } = await w.newKey("reader");
    const lastUsed = async () =>
      (await admin("GET", `/${w.id}/keys`)).body.keys.find((one) => one.id === id).last_used_at;
    expect(await lastUsed()).toBeUndefined();
    await listWith(key);
    const first = await lastUsed();
    await w.evict();
    travel(30 * MINUTE);
    await listWith(key);
    expect(await lastUsed()).toBe(first);
    travel(31 * MINUTE);
    await listWith(key);
    expect(Date.parse(await lastUsed())).toBe(Date.now());
  });
});

describe("a key with a list of tools", () => {
  test("as a worker, does the work, and neither sees nor calls undo or a delete", async () => {
    const w = await workspace();
    const { key, tools } = await w.newKey("builder", "write", { tools: ["worker"] });
    const worker = await connect(key);
    const listed = (await worker.client.listTools()).tools.map(({ name }) => name);
    expect(listed).toEqual(tools);
    expect(listed).toEqual(expect.arrayContaining(["overview", "claim_task", "update_task"]));
    expect(listed.filter((name) => /^(delete_|undo|restore)/.test(name))).toEqual([]);
    await worker.call("create_task", { title: "x" });
    for (const args of [{ task_id: 1 }, {}])
      expect(
        (await http("POST", "/v1/tools/delete_task", { token: key, body: args })).body.details
          .reason,
      ).toBe("tool_not_allowed");
    expect(
      (await rpc(key, "tools/call", { name: "delete_task", arguments: { task_id: 1 } })).text,
    ).toContain("may not use delete_task");
    expect((await w.call("list_tasks")).total).toBe(1);
    expect((await w.newKey("x", "read", { tools: ["list_task"] })).detail).toContain(
      'Did you mean "list_tasks"',
    );
  });

  test("is held to it through resources, an import, a session, a link and an app", async () => {
    const w = await workspace();
    await w.call("write_document", { doc_id: "secret.md", content: "Hush" });
    await w.call("create_task", { title: "Old" });
    const { key } = await w.newKey("narrow", "admin", { tools: ["create_task", "list_tasks"] });
    const [byKey, byLink] = [browser(), browser()];
    await byKey.signIn(key);
    await byLink.signIn((await http("POST", "/v1/sign-in-links", { token: key })).body.url);
    for (const one of [byKey, byLink])
      expect((await one.tab(w.id).call("read_doc_contents", { doc_id: "secret.md" })).status).toBe(
        403,
      );
    expect(await membersOf(w)).toEqual([]);

    const { uri } = (await w.client.listResources()).resources.find(({ uri }) =>
      uri.includes("secret"),
    );
    for (const token of [key, (await browser().app.connect(key)).access_token]) {
      expect((await rpc(token, "resources/read", { uri })).text).toContain(
        "may not use read_doc_contents",
      );
      expect((await rpc(token, "resources/list")).text).not.toContain("secret");
    }
    await http("POST", "/v1/import", { token: key, body: "id,title\nT-1,Changed" });
    expect((await w.call("get_task", { task_id: 1 })).task.title).toBe("Old");
  });

  test("can use fetch without the tools that it stands on", async () => {
    const w = await workspace();
    await w.call("create_task", { title: "Found" });
    const reader = await connect(
      (await w.newKey("chat", "read", { tools: ["search", "fetch"] })).key,
    );
    expect((await reader.call("fetch", { id: "T-1" })).title).toBe("Found");
  });
});

describe("the last admin", () => {
  test("cannot be removed or demoted by themselves, until there is another", async () => {
    const w = await workspace();
    const ana = await member(w, "Ana", "admin");
    const attempts = [
      ["DELETE", "/v1/members/me"],
      ["DELETE", `/v1/members/${ana.id}?dry_run`],
      ["PATCH", "/v1/members/me", { scope: "write" }],
    ];
    for (const attempt of attempts)
      expect((await ana.request(...attempt)).body.details.reason).toBe("last_admin");
    await ana.request("DELETE", `/v1/keys/${w.key_id}`);
    expect((await admin("DELETE", `/${w.id}/members/${ana.id}`)).body.details.reason).toBe(
      "last_admin",
    );
    await member(w, "Bo", "admin");
    expect((await ana.request("DELETE", "/v1/members/me")).status).toBe(200);
  });

  test("keeps their last way in, unless they insist", async () => {
    const w = await workspace();
    await w.newKey("narrow", "admin", { tools: ["worker"] });
    const revoke = (query = "") => http("DELETE", `/v1/keys/${w.key_id}${query}`, { token: w.key });
    expect((await revoke()).body).toMatchObject({
      status: 409,
      details: { reason: "last_way_in" },
    });
    expect((await listWith(w.key)).status).toBe(200);
    expect((await revoke("?force")).status).toBe(200);
    expect((await listWith(w.key)).status).toBe(401);
  });
});

test("the audit log has each sign-in and each change to access or settings, with who did it and no secret", async () => {
  const w = await workspace();
  const ana = await member(w, "Ana", "admin");
  const [key, tokens] = [await ana.newKey(), await ana.connectApp()];
  const rotated = (await ana.request("POST", `/v1/keys/${key.id}/rotate`)).body;
  await ana.request("DELETE", `/v1/keys/${key.id}`);
  await ana.app.token({ token: tokens.refresh_token });
  await rename(ana, "Ana Lima");
  await admin("PATCH", `/${w.id}`, { timezone: "Asia/Tokyo" });
  const hook = (
    await admin("POST", `/${w.id}/webhooks`, { url: "https://hooks.example/hush-hush" })
  ).body;
  await admin("DELETE", `/${w.id}/webhooks/${hook.id}`);
  await ana.send("DELETE", "/v1/session");
  await http("DELETE", `/v1/members/${ana.id}`, { token: w.key });

  const events = await auditOf(w);
  expect(events.map(({ actor, action }) => `${actor.name}: ${action}`)).toEqual([
    "operator: workspace.created",
    "operator: key.created",
    "operator: invitation.created",
    "Ana: member.joined",
    "Ana: session.signed_in",
    "Ana: key.created",
    "Ana: app.connected",
    "Ana: key.rotated",
    "Ana: key.revoked",
    "Ana: app.disconnected",
    "Ana: member.changed",
    "operator: workspace.changed",
    "operator: webhook.created",
    "operator: webhook.deleted",
    "Ana Lima: session.signed_out",
    "admin: member.removed",
  ]);
  for (const secret of [w.key, key.key, rotated.key, hook.secret, "hush-hush"])
    expect(JSON.stringify(events)).not.toContain(secret.slice(-9));

  const page = async (query) => (await admin("GET", `/${w.id}/audit?${query}`)).body;
  expect((await page(`cursor=${(await page("limit=15")).next_cursor}`)).events).toEqual([
    events[0],
  ]);
  travel(LIMITS.auditMs + DAY);
  await w.call("list_tasks");
  await runDurableObjectAlarm(w.stub());
  expect(await auditOf(w)).toEqual([]);
});
