import { listDurableObjectIds, runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { describe, expect, test, vi } from "vitest";
import { times } from "../support/clients.ts";
import {
  ADMIN,
  admin,
  connect,
  dump,
  http,
  listWith,
  travel,
  workspace,
} from "../support/workspace.ts";

test("health names the version, and is 503 when storage does not answer", async () => {
  expect((await http("GET", "/health")).body).toEqual({
    status: "ok",
    version: expect.any(String),
  });
  const unbound = await http("GET", "/health", {
    vars: { DIRECTORY: undefined, LOG_LEVEL: "off" },
  });
  expect(unbound.status).toBe(503);
});

describe("the admin API", () => {
  test("is shut without an ADMIN_TOKEN, and says how to set one", async () => {
    for (const ADMIN_TOKEN of [undefined, "", " , "]) {
      const reply = await http("GET", "/admin/v1/workspaces", {
        token: "x",
        vars: { ADMIN_TOKEN },
      });
      expect(reply.status).toBe(403);
      expect(reply.body.detail).toContain("wrangler secret put ADMIN_TOKEN");
    }
  });

  test("takes either token during a rotation, and no workspace key", async () => {
    const { key } = await workspace();
    const vars = { ADMIN_TOKEN: "old, new" };
    const status = async (token) =>
      (await http("GET", "/admin/v1/workspaces", { token, vars })).status;
    expect(await Promise.all(["old", "new", "old, new", key].map(status))).toEqual([
      200, 200, 401, 401,
    ]);
  });

  test("answers bad input with a problem that names the cause", async () => {
    const reply = await admin("POST", "", { id: "a b", timezone: "Mars/Base", nmae: "x" });
    expect(reply.headers.get("content-type")).toBe("application/problem+json");
    expect(reply.body).toMatchObject({ status: 400, code: "invalid_argument" });
    expect(reply.body.detail).toMatch(
      /id must be .* timezone must be an IANA.* Did you mean "name"/,
    );
    const broken = await http("POST", "/admin/v1/workspaces", { token: ADMIN, body: "{" });
    expect(broken.body.detail).toContain("must be JSON");
  });
});

describe("workspaces", () => {
  test("are created, shown, changed and listed in pages", async () => {
    for (const id of ["list-a", "list-b", "list-c"])
      await admin("POST", "", { id, location_hint: "weur" });
    await admin("PATCH", "/list-b", {
      name: "Bee",
      timezone: "Asia/Tokyo",
      limits: { storage_bytes: 5 },
    });
    expect((await admin("GET", "/list-b")).body).toMatchObject({
      name: "Bee",
      timezone: "Asia/Tokyo",
      location_hint: "weur",
      limits: { credential_per_minute: 1200, workspace_per_minute: 12_000, storage_bytes: 5 },
    });
    const first = (await admin("GET", "?cursor=list-&limit=2")).body;
    expect(first.workspaces.map(({ name }) => name)).toEqual(["list-a", "Bee"]);
    expect((await admin("GET", `?cursor=${first.next_cursor}`)).body.workspaces[0].id).toBe(
      "list-c",
    );
  });

  test("pass on a location hint, and say that a jurisdiction needs Cloudflare", async () => {
    const get = vi.spyOn(env.WORKSPACES, "get");
    await admin("POST", "", { id: "placed", location_hint: "apac" });
    expect(get.mock.calls[0][1]).toEqual({ locationHint: "apac" });
    get.mockRestore();

    const reply = await admin("POST", "", { id: "in-eu", jurisdiction: "eu" });
    expect(reply.body.detail).toContain("only Cloudflare");
    expect((await admin("GET", "/in-eu")).status).toBe(404);
  });

  test("have one winner when created many times at once, and the losers leave no data", async () => {
    const before = (await listDurableObjectIds(env.WORKSPACES)).map(String);
    const replies = await Promise.all(times(5, () => admin("POST", "", { id: "raced" })));
    expect(replies.map(({ status }) => status).sort()).toEqual([201, 409, 409, 409, 409]);
    const made = (await listDurableObjectIds(env.WORKSPACES)).filter(
      (id) => !before.includes(`${id}`),
    );
    const dumps = await Promise.all(
      made.map((id) => runInDurableObject(env.WORKSPACES.get(id), (_, state) => dump(state))),
    );
    expect(dumps.filter((text) => text !== "[]")).toHaveLength(1);
  });

  test("can be provisioned again with an Idempotency-Key, which replaces the lost key", async () => {
    const send = (body) => admin("POST", "", body, { "idempotency-key": "once" });
    const lost = await send({ id: "retried" });
    const again = await send({ id: "retried" });
    expect(again.status).toBe(201);
    expect(again.body.key_id).toBe(lost.body.key_id);
    expect((await listWith(lost.body.key)).status).toBe(401);
    expect((await listWith(again.body.key)).status).toBe(200);
    expect((await send({ id: "retried", name: "Other" })).status).toBe(409);
  });

  test("lose all data when erased, and their keys stay dead when the id returns", async () => {
    const old = await workspace({ id: "reborn" });
    await old.call("create_task", { title: "Secret" });
    expect((await admin("DELETE", "/reborn")).status).toBe(200);
    expect((await admin("DELETE", "/reborn")).status).toBe(200);
    expect((await admin("GET", "/reborn")).body.detail).toContain("was erased");

    const reborn = await workspace({ id: "reborn" });
    expect((await listWith(old.key)).status).toBe(401);
    expect(await old.dump()).toBe("[]");
    expect((await reborn.call("list_tasks")).total).toBe(0);
  });
});

describe("keys", () => {
  test("are shown once and stored only as a hash", async () => {
    const w = await workspace();
    const made = await w.newKey("builder");
    expect(made.key).toMatch(/^dk_[\w-]{72}$/);
    const listed = await admin("GET", `/${w.id}/keys`);
    expect(listed.body.keys.map(({ name }) => name).sort()).toEqual(["admin", "builder"]);
    expect(listed.text + (await w.dump())).not.toContain(made.key.slice(-20));
  });

  test("fail on the very next call once revoked", async () => {
    const w = await workspace();
    const { id, key } = await w.newKey("leaver");
    const agent = await connect(key);
    await agent.call("list_tasks");
    await admin("DELETE", `/${w.id}/keys/${id}`);
    await expect(agent.call("list_tasks")).rejects.toThrow();
    expect((await listWith(key)).body).toMatchObject({
      status: 401,
      detail: expect.stringContaining("revoked"),
    });
    expect((await admin("POST", `/${w.id}/keys/${id}/rotate`)).status).toBe(409);
  });

  test("expire", async () => {
    const w = await workspace();
    const { key } = await w.newKey("brief", "read", {
      expires_at: new Date(Date.now() + 60_000).toISOString(),
    });
    expect((await listWith(key)).status).toBe(200);
    travel(61_000);
    expect((await listWith(key)).body.detail).toContain("expired at");
    for (const expires_at of ["2020-01-01", "1970-01-01"]) {
      expect((await w.newKey("late", "read", { expires_at })).detail).toContain("in the future");
    }
  });

  test("keep their identity when rotated, and the old secret lasts for the grace", async () => {
    const w = await workspace();
    const rotate = () =>
      admin(
        "POST",
        `/${w.id}/keys/${w.key_id}/rotate`,
        { grace_seconds: 60 },
        { "idempotency-key": "r" },
      );
    const [lost, fresh] = [(await rotate()).body, (await rotate()).body];
    expect(fresh.id).toBe(w.key_id);
    const statuses = () =>
      Promise.all([w, lost, fresh].map(async ({ key }) => (await listWith(key)).status));
    expect(await statuses()).toEqual([200, 401, 200]);
    travel(61_000);
    expect(await statuses()).toEqual([401, 401, 200]);
  });
});
