import { createExecutionContext, evictDurableObject, runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { discoverOAuthServerInfo } from "@modelcontextprotocol/client";
import { Hono } from "hono";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { DocketClient } from "../../src/client/index.ts";
import {
  createDocket,
  edgeTool,
  Refusal,
  readTool,
  writeTool,
  z,
} from "../../src/library/index.ts";
import { acme, hooks, OPTIONS } from "../support/acme.ts";
import { connectTo, ERAS } from "../support/clients.ts";
import { ADMIN, http, ORIGIN, workspace } from "../support/workspace.ts";

const BASE = `${ORIGIN}/apps/docket`;
const ENV = { ...env, WORKSPACES: env.ACME_WORKSPACES, REGION: "eu", LOG_LEVEL: "off" };

/** The vendor's own app, with Docket inside it. */
const app = new Hono().get("/", (c) => c.text("The vendor's home"));
for (const path of acme.paths) app.all(path, (c) => acme.fetch(c.req.raw, c.env, c.executionCtx));

async function send(url, init, vars) {
  const request = new Request(url, init);
  request.headers.set("host", new URL(request.url).host);
  // Other files' failed sign-ins count against the usual address.
  request.headers.set("cf-connecting-ip", "192.0.2.77");
  return app.fetch(request, { ...ENV, ...vars }, createExecutionContext());
}

const operator = new DocketClient({ url: BASE, key: ADMIN, fetch: send, attempts: 1 });

/** One of the vendor's users, on MCP and on REST. */
async function user({ id = `w-${crypto.randomUUID()}`, scope = "write", era } = {}) {
  const authorization = `Acme ${id}:u1:${scope}`;
  const fetch = (url, init) =>
    send(url, {
      ...init,
      headers: { ...Object.fromEntries(new Headers(init.headers)), authorization },
    });
  const agent = await connectTo(BASE, "replaced", era, { fetch });
  onTestFinished(() => agent.client.close());
  const rest = new DocketClient({ url: BASE, key: "replaced", fetch, attempts: 1 });
  const configure = (patch) => operator.request("PATCH", `/admin/v1/workspaces/${id}`, patch);
  return { ...agent, id, rest, fetch, configure };
}

function hook(name, implementation) {
  const spy = vi.spyOn(hooks, name).mockImplementation(implementation);
  onTestFinished(() => spy.mockRestore());
  return spy;
}

const TICKET = { customer: "north", title: "Slow export" };

describe.each(ERAS)("a vendor's tools, for a %s client", (era) => {
  test("are listed, read their arguments and fail as the built-in ones do", async () => {
    const u = await user({ era });
    const names = (await u.client.listTools()).tools.map(({ name }) => name);
    expect(names).toEqual(expect.arrayContaining(["create_task", "file_ticket", "whoami"]));
    expect(names).not.toContain("clear_tickets");

    expect(await u.call("file_ticket", { ...TICKET, seats: "3", parent_id: null })).toEqual({
      task_id: "T-1",
      change: 1,
    });
    expect(await u.call("count_seats")).toEqual({ seats: 3, tasks: 1 });
    expect(await u.call("whoami")).toEqual({
      name: "User u1",
      subject: "u1",
      workspace: u.id,
      region: "eu",
    });
    expect(await u.fail("file_ticket", { ...TICKET, custmer: "x" })).toContain(
      'Did you mean "customer"?',
    );
    expect(await u.fail("file_ticket", { ...TICKET, customer: "x" })).toContain(
      "at least 2 characters",
    );
    expect(await u.fail("clear_tickets")).toMatch(
      /^forbidden: clear_tickets needs the admin scope/,
    );
    expect((await u.raw("file_ticket", { ...TICKET, seats: 51 }))._meta).toMatchObject({
      code: "limit_exceeded",
      details: { most: 50 },
    });
  });
});

describe("a tool in the workspace", () => {
  test("stores its own rows and our tools' work together, or neither", async () => {
    const u = await user();
    expect(await u.fail("file_ticket", { ...TICKET, seats: 51 })).toBe(
      "limit_exceeded: At most 50 seats.",
    );
    expect(await u.fail("file_ticket", { ...TICKET, parent_id: "T-9" })).toMatch(/^not_found: T-9/);
    // With 13 seats, its result does not fit its own schema.
    expect(await u.fail("file_ticket", { ...TICKET, seats: 13 })).toMatch(/^internal: /);
    expect(await u.call("count_seats")).toEqual({ seats: 0, tasks: 0 });
  });

  test("is retried once, logged under its own name, and renews a claim", async () => {
    const u = await user();
    const first = await u.call("file_ticket", { ...TICKET, idempotency_key: "k" });
    expect(await u.call("file_ticket", { ...TICKET, idempotency_key: "k" })).toEqual(first);
    const { claim } = await u.call("claim_task", { agent: "bot" });
    await u.call("file_ticket", { ...TICKET, claim });
    expect((await u.call("list_changes")).changes).toMatchObject([
      { tool: "file_ticket", actor: { id: "user_u1" } },
      { tool: "claim_task" },
      { tool: "file_ticket", agent: "bot", claim_id: "C-2" },
    ]);
    expect(await u.call("count_seats")).toEqual({ seats: 2, tasks: 2 });
  });
});

test("a tool that only reads cannot write through another", async () => {
  const u = await user();
  for (const tool of ["count_seats", "whoami"])
    expect(await u.fail(tool, { also: "create_task" })).toMatch(/^internal: /);
  expect((await u.call("list_tasks")).total).toBe(0);
});

test("an edge tool that is cut short and retried repeats none of its writes", async () => {
  const u = await user();
  const outside = hook("outside", async () => {});
  outside.mockRejectedValueOnce(new Error("The help desk is down"));
  expect(await u.fail("sync_tickets", { idempotency_key: "k" })).toMatch(/^internal: Request id/);
  for (const _ of [1, 2])
    expect(await u.call("sync_tickets", { idempotency_key: "k" })).toEqual({ ids: ["T-1", "T-2"] });
  expect(outside).toHaveBeenCalledTimes(2);
  expect(await u.call("count_seats")).toEqual({ seats: 1, tasks: 2 });
});

test("switches, quotas and rate limits hold for a vendor's tools", async () => {
  const u = await user();
  await u.configure({ disabled_tools: ["whoami", "create_task"] });
  expect(await u.fail("whoami")).toMatch(/^forbidden: .*switched whoami off/);
  expect(await u.fail("file_ticket", TICKET)).toMatch(/^forbidden: .*switched create_task off/);
  await u.configure({ disabled_tools: [], limits: { storage_bytes: 1, credential_per_minute: 2 } });
  expect(await u.fail("file_ticket", TICKET)).toMatch(/^limit_exceeded: The workspace is full/);
  await u.rest.call("whoami", {});
  await expect(u.rest.call("whoami", {})).rejects.toMatchObject({
    code: "rate_limited",
    details: { quota: { per_minute: 2 } },
  });
});

test("REST and OpenAPI have the vendor's tools, and an export names the tables that it leaves out", async () => {
  const u = await user();
  expect(await u.rest.call("file_ticket", TICKET)).toMatchObject({ task_id: "T-1" });
  const { info, servers, paths } = await (await send(`${BASE}/v1/openapi.json`)).json();
  expect([info.title, servers]).toEqual(["Acme <Tasks>", [{ url: BASE }]]);
  expect(
    paths["/v1/tools/file_ticket"].post.requestBody.content["application/json"].schema.required,
  ).toEqual(["customer", "title"]);
  const exported = await (await u.rest.export()).arrayBuffer();
  const [header] = new TextDecoder().decode(exported).split("\n");
  expect(JSON.parse(header).omitted_tables).toEqual(["app_tickets"]);
});

describe("authorize", () => {
  const refusal = { code: "forbidden", message: "Not that one." };
  const refuse = (matches) =>
    hook("authorize", (request) => {
      if (matches(request)) throw new Refusal("forbidden", refusal.message);
    });

  test("guards every way to read a document", async () => {
    const u = await user();
    for (const doc_id of ["Secret.md", "open.md"])
      await u.call("write_document", { doc_id, content: "# A" });
    refuse(({ tool, args }) => tool === "read_doc_contents" && args.doc_id === "Secret.md");

    for (const doc_id of ["Secret.md", "/SECRET.md", "secret.md#A"])
      expect(await u.fail("read_doc_contents", { doc_id })).toBe("forbidden: Not that one.");
    expect(await u.fail("fetch", { id: "secret.md" })).toBe("forbidden: Not that one.");
    await expect(u.client.readResource({ uri: "docket://documents/secret.md" })).rejects.toThrow(
      refusal.message,
    );
    await expect(u.rest.download("secret.md")).rejects.toMatchObject(refusal);
    await expect(u.rest.export()).rejects.toMatchObject(refusal);
    expect(await (await u.rest.download("open.md")).text()).toBe("# A");
  });

  test("guards every way to write", async () => {
    const source = await user();
    await source.call("create_task", { title: "Banned" });
    const archive = await (await source.rest.export()).blob();

    const u = await user({ scope: "admin" });
    const asked = refuse(({ args }) => args.title === "Banned" || args.doc_id === "banned.txt");
    await expect(u.rest.upload("banned.txt", new Blob(["x"]))).rejects.toMatchObject(refusal);
    await expect(
      u.rest.import(new Blob(["title,priority\nFine,1\nBanned,2\n"])),
    ).rejects.toMatchObject(refusal);
    await expect(u.rest.import(archive)).rejects.toThrow(refusal.message);
    expect([(await u.call("list_tasks")).total, (await u.call("list_documents")).total]).toEqual([
      0, 0,
    ]);

    refuse(({ tool }) => tool === "create_task");
    expect(await u.fail("file_ticket", TICKET)).toBe("forbidden: Not that one.");
    expect(asked).toHaveBeenLastCalledWith(
      expect.objectContaining({ tool: "create_task", via: "file_ticket", workspace: u.id }),
    );
  });

  test("hides lists and events, and sees a task's id in one spelling", async () => {
    const u = await user();
    await u.call("create_task", { title: "One" });
    await u.call("write_document", { doc_id: "a.md", content: "x" });
    refuse(({ tool, args }) => /list_(tasks|changes)/.test(tool) || args.task_id === "T-1");
    expect((await u.client.listResources()).resources.map(({ name }) => name)).toEqual(["a.md"]);
    expect(await u.fail("get_task", { task_id: "#1" })).toBe("forbidden: Not that one.");
    expect((await u.fetch(`${BASE}/v1/events`, {})).status).toBe(403);
  });

  test.each([() => false, () => Promise.resolve()])(
    "that answers with %s lets nothing through",
    async (answer) => {
      const u = await user();
      hook("authorize", answer);
      expect(await u.fail("list_tasks")).toMatch(/^internal: /);
    },
  );
});

describe("authenticate", () => {
  test("leaves other requests to Docket's own credentials, and never revives an erased workspace", async () => {
    const u = await user();
    const { key } = await operator.request("POST", `/admin/v1/workspaces/${u.id}/keys`, {
      name: "ci",
      scope: "read",
    });
    expect(
      await new DocketClient({ url: BASE, key, fetch: send }).call("whoami", {}),
    ).toMatchObject({ name: "ci" });
    await operator.request("DELETE", `/admin/v1/workspaces/${u.id}`);
    await expect(u.rest.call("whoami", {})).rejects.toMatchObject({ code: "unauthorized" });
  });

  test("signs a person in to the console by the vendor's cookie, which another site cannot use", async () => {
    const cookie = `acme=w-${crypto.randomUUID()}:u2`;
    expect(await (await send(`${BASE}/v1/session`, { headers: { cookie } })).json()).toMatchObject({
      session: { name: "User u2" },
      signed_in_by_vendor: true,
    });
    const from = (origin) =>
      send(
        `${BASE}/v1/tools/list_tasks`,
        { method: "POST", headers: { cookie, origin } },
        { ALLOWED_ORIGINS: "*" },
      );
    expect([(await from(ORIGIN)).status, (await from("https://other.example")).status]).toEqual([
      200, 403,
    ]);
  });

  test("takes a person from discovery to a token under the base path, with no key", async () => {
    const challenge = (await send(`${BASE}/mcp`, { method: "POST" })).headers.get(
      "www-authenticate",
    );
    const resourceMetadataUrl = new URL(/resource_metadata="([^"]+)"/.exec(challenge)[1]);
    const found = await discoverOAuthServerInfo(`${BASE}/mcp`, {
      resourceMetadataUrl,
      fetchFn: send,
    });
    expect(found.resourceMetadata).toMatchObject({
      resource: `${BASE}/mcp`,
      resource_name: "Acme <Tasks>",
    });
    const { registration_endpoint, authorization_endpoint, token_endpoint } =
      found.authorizationServerMetadata;

    const redirect_uri = "http://127.0.0.1/callback";
    const body = JSON.stringify({
      redirect_uris: [redirect_uri],
      token_endpoint_auth_method: "none",
    });
    const { client_id } = await (
      await send(registration_endpoint, { method: "POST", body })
    ).json();
    const code_verifier = "v".repeat(50);
    const digest = new Uint8Array(
      await crypto.subtle.digest("SHA-256", new TextEncoder().encode(code_verifier)),
    );
    const code_challenge = digest.toBase64({ alphabet: "base64url", omitPadding: true });
    const query = new URLSearchParams({
      client_id,
      redirect_uri,
      response_type: "code",
      code_challenge,
      code_challenge_method: "S256",
    });
    const consent = await send(`${authorization_endpoint}?${query}`, {
      headers: { cookie: `acme=w-${crypto.randomUUID()}:u3` },
    });
    const page = await consent.text();
    expect(consent.status, page).toBe(200);
    expect(page).toContain("Acme &lt;Tasks&gt;");
    expect(page).toContain(OPTIONS.logo);
    expect(page).not.toContain("Docket");
    expect(consent.headers.get("content-security-policy")).toContain("https://cdn.acme.example");

    const post = (url, form, cookie = "") =>
      send(new URL(url, BASE), {
        method: "POST",
        body: new URLSearchParams(form),
        headers: { cookie },
      });
    const handle = /name="handle" value="([^"]+)"/.exec(page)[1];
    const allowed = await post(
      /action="([^"]+)"/.exec(page)[1],
      { handle, decision: "allow" },
      consent.headers.get("set-cookie").split(";")[0],
    );
    const code = new URL(allowed.headers.get("location")).searchParams.get("code");
    const tokens = await (
      await post(token_endpoint, {
        client_id,
        redirect_uri,
        code,
        code_verifier,
        grant_type: "authorization_code",
      })
    ).json();
    const agent = await connectTo(BASE, tokens.access_token, "2026", { fetch: send });
    onTestFinished(() => agent.client.close());
    expect(await agent.call("whoami")).toMatchObject({ subject: "u3" });
  });
});

test("the vendor's name and base path are in all that MCP and the console show", async () => {
  const u = await user({ era: "2025" });
  await u.call("create_task", { title: "Findable" });
  const { client } = u;
  expect(client.getServerVersion()).toMatchObject({ name: "acme-tasks", title: "Acme <Tasks>" });
  expect(client.getInstructions()).toMatch(
    /^Acme <Tasks> holds .*File tickets with file_ticket\.$/s,
  );
  const shown = [
    await client.listTools(),
    await client.listPrompts(),
    await client.getPrompt({ name: "work_the_queue" }),
  ];
  expect(JSON.stringify(shown)).not.toContain("Docket");
  expect((await u.call("search", { query: "findable" })).results[0].url).toBe(`${BASE}/tasks/T-1`);

  for (const path of ["", "/", "/tasks/T-1"]) {
    const page = await (await send(BASE + path)).text();
    expect(page).toContain("<title>Acme &lt;Tasks&gt;</title>");
    expect((await send(ORIGIN + /<script[^>]* src="([^"]+)"/.exec(page)[1])).status).toBe(200);
  }
  expect(await (await send(ORIGIN)).text()).toBe("The vendor's home");
});

test("two instances share no tools, routes, caches or counts", async () => {
  const w = await workspace();
  const [first, second] = [createDocket(), createDocket({ basePath: "/b" })];
  const ask = (docket, path, token, init) =>
    docket.fetch(
      new Request(ORIGIN + path, {
        ...init,
        headers: { authorization: `Bearer ${token}`, ...init?.headers },
      }),
      env,
      createExecutionContext(),
    );

  const session = { headers: { "mcp-session-id": "s" } };
  await ask(first, "/mcp", w.key, { method: "DELETE", ...session });
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "ping" });
  const ping = {
    method: "POST",
    body,
    headers: { ...session.headers, "content-type": "application/json" },
  };
  expect([
    (await ask(first, "/mcp", w.key, ping)).status,
    (await ask(second, "/b/mcp", w.key, ping)).status,
  ]).toEqual([404, 200]);
  expect((await ask(second, "/health", w.key)).status).toBe(404);
  expect((await http("POST", "/v1/tools/whoami", { token: w.key })).status).toBe(404);

  await ask(first, "/v1/tools/show_board", w.key, { method: "POST", body: '{"label": 5, "x": 1}' });
  const series = 'tool="show_board",outcome="invalid_argument"} ';
  const countOf = async (docket, path) =>
    Number((await (await ask(docket, path, ADMIN)).text()).split(series)[1]?.split("\n")[0] ?? 0);
  const before = await countOf(second, "/b/metrics");
  expect(await countOf(first, "/metrics")).toBe(before + 1);
});

const tool = {
  name: "mine",
  title: "Mine",
  description: "Mine.",
  input: {},
  output: {},
  run: () => ({}),
};

test.each([
  [
    () => createDocket({ tools: [readTool({ ...tool, name: "search" })] }),
    "already a tool named search",
  ],
  [() => createDocket({ tools: [readTool(tool), writeTool(tool)] }), "already a tool named mine"],
  [() => createDocket({ tools: [tool] }), "tools[0] must come from readTool"],
  [() => createDocket({ basePath: "docket" }), "basePath must be a path"],
  [() => createDocket({ basepath: "/docket" }), 'Did you mean "basePath"?'],
  [() => createDocket({ accent: "red; background: url(x)" }), "accent must be a CSS colour"],
  [() => createDocket({ logo: "javascript:alert(1)" }), "logo must be"],
  [
    () => createDocket({ migrations: ["CREATE TABLE IF NOT EXISTS tickets (id)"] }),
    "starts with app_",
  ],
  [() => createDocket({ migrations: ["alter table tasks add x"] }), "starts with app_"],
  [() => createDocket({ async authorize() {} }), "not async"],
  [() => writeTool({ ...tool, run: async () => ({}) }), "Make it an edgeTool"],
  [() => writeTool({ ...tool, input: { claim: z.string() } }), "the argument claim"],
  [() => readTool({ ...tool, name: "my tool" }), "needs a name"],
  [() => readTool({ ...tool, output: { at: z.date() } }), "JSON Schema cannot describe"],
  [() => readTool({ ...tool, input: z.object({}) }), "without z.object"],
  [() => edgeTool(tool), "needs one of the scopes"],
])("a mistake fails at start-up: %s", (make, message) => {
  expect(make).toThrow(message);
});

test("a migration that fails is named, and stops only the vendor's tools", async () => {
  const u = await user();
  const { objectId } = await env.DIRECTORY.getByName("directory")
    .locate(u.id)
    .then(({ value }) => value);
  const stub = ENV.WORKSPACES.get(ENV.WORKSPACES.idFromString(objectId));
  // The object will apply the first migration again, to a table that is there already.
  await runInDurableObject(
    stub,
    (_, { storage }) => void storage.sql.exec("DELETE FROM vendor_migrations"),
  );
  await evictDurableObject(stub);
  expect(await u.fail("file_ticket", { customer: "acme", title: "x" })).toMatch(
    /^internal: .*migrations\[0\] failed: .*already exists/,
  );
  await u.call("create_task", { title: "Still works" });
});
