import { env } from "cloudflare:workers";
import { expect, test } from "vitest";
import { z } from "zod";
import { readSecret } from "../../src/edge/auth/key.ts";
import { requireKnown } from "../../src/objects/known-arguments.ts";
import { ADMIN, admin, http, workspace } from "../support/workspace.ts";

// Just after a deploy, a new Worker may call an object that still runs the previous release.

const UPDATING = { code: "unavailable", message: "The server is being updated." };

test.each([
  ["create_tasks", { tasks: [{ title: "x" }, { title: "y", from_the_future: true }] }],
  ["create_tasks", { tasks: [{ title: "x", review: "from_the_future" }] }],
  ["update_tasks", { task_ids: [1], priority: 5, from_the_future: true }],
  ["update_tasks", { task_ids: [1], priority: 5, clear: ["from_the_future"] }],
  ["create_task", { title: "x", constructor: true }],
])("an object refuses %s with %j", async (tool, args) => {
  const w = await workspace();
  await w.call("create_task", { title: "First" });
  const before = await w.dump();
  const { credential } = await readSecret(env, "key", w.key);
  const outcome = JSON.parse(await w.stub().call(JSON.stringify([credential, { tool, args }])));
  expect(outcome.failure).toMatchObject(UPDATING);
  expect(await w.dump()).toBe(before);
});

test("an object refuses an option of its other methods that only a newer Worker knows", async () => {
  const w = await workspace();
  const newer = { from_the_future: 1 };
  const stub = w.stub();
  const outcomes = [
    await stub.configure({ limits: newer }),
    await stub.createKey("operator", { name: "x", scope: "read", ...newer }, { secretHash: "x" }),
    await stub.changeMember("operator", "member_1", newer),
    await stub.removeMember("operator", "member_1", { dry_run: false, erase: false, ...newer }),
    await stub.createEventWebhook("https://hooks.example", undefined, { format: "teams" }),
  ];
  for (const { failure } of outcomes) expect(failure).toMatchObject(UPDATING);
});

test("an object from before events were chosen is not asked to make an endpoint for them", async () => {
  const w = await workspace();
  const earlier = (id) => {
    const stub = env.WORKSPACES.get(id);
    return {
      createWebhook: (url, request) => stub.createWebhook(url, request),
      // These are the runtime's words.
      createEventWebhook: async () => {
        throw new TypeError('The RPC receiver does not implement the method "createEventWebhook".');
      },
    };
  };
  const WORKSPACES = { idFromString: (id) => env.WORKSPACES.idFromString(id), get: earlier };
  const create = (more) =>
    http("POST", `/admin/v1/workspaces/${w.id}/webhooks`, {
      token: ADMIN,
      body: { url: "https://hooks.example", ...more },
      vars: { WORKSPACES, LOG_LEVEL: "off" },
    });
  expect((await create({ format: "slack" })).body).toMatchObject({
    status: 503,
    detail: UPDATING.message,
  });
  expect((await admin("GET", `/${w.id}/webhooks`)).body.webhooks).toEqual([]);
  expect((await create()).status).toBe(201);
});

test("whatever a vendor's own schema gives is known to it", () => {
  const schema = z.object({
    loose: z.looseObject({}),
    record: z.record(z.string(), z.int()),
    changed: z.object({ a: z.int() }).transform(({ a }) => ({ b: a })),
    overwritten: z.object({}).overwrite(() => ({ added: 1 })),
    either: z.union([z.object({ a: z.int() }), z.object({ b: z.int() })]),
    choice: z.enum(["a"]).nullable(),
  });
  const sent = {
    loose: { a: 1 },
    record: { a: 1 },
    changed: { a: 1 },
    overwritten: {},
    either: { b: 1 },
    choice: null,
  };
  expect(() => requireKnown(schema, schema.parse(sent))).not.toThrow();
});
