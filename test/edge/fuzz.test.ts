import { expect, test } from "vitest";
import { ROUTES } from "../../src/edge/routes.ts";
import { ArchiveWriter } from "../../src/formats/archive.ts";
import { CSRF_HEADER } from "../../src/model/web.ts";
import { TOOLS } from "../../src/tools/catalogue.ts";
import { toJsonSchema } from "../../src/tools/json-schema.ts";
import { manifestOf } from "../../src/tools/manifest.ts";
import { BACKLOGS } from "../support/backlogs.ts";
import { createMany } from "../support/clients.ts";
import { fuzz, WEBHOOK_URL } from "../support/fuzz.ts";
import { bentLine } from "../support/fuzz-backlogs.ts";
import {
  asHeader,
  asQuery,
  asSegment,
  fromBase64,
  resealed,
  toBase64,
} from "../support/fuzz-values.ts";
import { oauthApp, REDIRECT } from "../support/oauth.ts";
import { vendor } from "../support/vendor.ts";
import { ADMIN, admin, fetchWith, http, ORIGIN, workspace } from "../support/workspace.ts";

// No input may cause a 5xx, a hang, a leak of the server's insides, or tables that disagree.
// For a longer run: FUZZ_ROUNDS=20 FUZZ_SEED=7 npx vitest run test/edge/fuzz

const json = JSON.stringify;

const HEADERS = [
  ...["accept", "content-type", "content-length", "content-encoding", "origin", "cookie", "range"],
  ...["mcp-protocol-version", "mcp-session-id", "mcp-method", "mcp-name", "last-event-id"],
  ...["idempotency-key", "if-none-match", "upgrade", "cf-connecting-ip", "authorization"],
];

function oddHeaders(d) {
  const likely = ["2025-03-26", "2026-07-28", "=?base64?/w==?=", "websocket", "::1::", "Basic %"];
  return d.oneIn(4) ? { [d.pick(HEADERS)]: asHeader(d.oneIn(3) ? d.pick(likely) : d.text()) } : {};
}

function argumentsFor(tool, d, w) {
  const args = d.fitting(manifestOf(tool).inputSchema, w.known);
  // A wait is not a hang, but it is as slow as one.
  delete args.wait_seconds;
  if (tool.scope !== "read" && d.oneIn(8)) args.idempotency_key = d.text();
  return args;
}

/** A JSON-RPC message and its headers, as a client of that era sends them. */
function message(era, method, params) {
  const version = era === "2025" ? "2025-11-25" : "2026-07-28";
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": version,
    "io.modelcontextprotocol/clientInfo": { name: "fuzz", version: "1" },
    "io.modelcontextprotocol/clientCapabilities": {},
  };
  const name = params?.name ?? params?.uri;
  const routing = {
    "mcp-method": method,
    ...(typeof name === "string" && { "mcp-name": asHeader(name) }),
  };
  return {
    body: { jsonrpc: "2.0", id: 1, method, params: era === "2025" ? params : { ...params, _meta } },
    headers: {
      accept: "application/json, text/event-stream",
      "mcp-protocol-version": version,
      ...(era === "2025" ? { "mcp-session-id": "fuzz" } : routing),
    },
  };
}

const clientInfo = { name: "fuzz", version: "1" };
const MESSAGES = [
  ["initialize", { protocolVersion: "2025-11-25", capabilities: {}, clientInfo }],
  ["server/discover", {}],
  ["ping", {}],
  ["tools/list", { cursor: "" }],
  ["tools/call", { name: "get_task", arguments: { task_id: "T-1" } }],
  ["tools/call", { name: "create_task", arguments: { title: "x" }, task: { ttl: 1 } }],
  ["resources/list", { cursor: "" }],
  ["resources/templates/list", {}],
  ["resources/read", { uri: "docket://tasks/T-1" }],
  ["resources/read", { uri: "docket://documents/a.md" }],
  ["resources/subscribe", { uri: "docket://documents/a.md" }],
  ["resources/unsubscribe", { uri: "docket://tasks/T-1" }],
  ["prompts/list", {}],
  ["prompts/get", { name: "plan_from_document", arguments: { doc_id: "a.md" } }],
  ...["id", "doc_id"].map((name) => [
    "completion/complete",
    { ref: { type: "ref/prompt", name: "plan_from_document" }, argument: { name, value: "a" } },
  ]),
  ["logging/setLevel", { level: "info" }],
  ["subscriptions/listen", { notifications: { resourceSubscriptions: ["docket://tasks/T-1"] } }],
  ["notifications/initialized", {}],
  ["notifications/cancelled", { requestId: 1 }],
];

fuzz("JSON-RPC of both eras", 300, ({ w, d, probe }) => {
  const one = (era) => {
    const [method, params] = d.pick(MESSAGES);
    const { body, headers } = message(era, method, d.oneIn(3) ? params : d.bend(params));
    if (method.startsWith("notifications/") !== d.oneIn(10)) delete body.id;
    return { headers, body: d.oneIn(3) ? d.bend(body) : body };
  };
  return () => {
    const era = d.pick(["2025", "2026"]);
    const { body, headers } = one(era);
    if (d.oneIn(8)) delete headers["mcp-protocol-version"];
    const text = json(d.oneIn(8) ? [body, one(era).body] : body);
    return probe.send("POST", "/mcp", {
      token: w.key,
      headers: { ...headers, ...oddHeaders(d) },
      body: d.oneIn(10) ? d.scramble(text) : text,
    });
  };
});

test("a batch that cancels its own request is answered", async () => {
  const cancel = { jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: 1 } };
  const body = [message("2025", "resources/list").body, cancel];
  const { text } = await http("POST", "/mcp", { token: (await workspace()).key, body });
  expect(text).toContain('"resources":[]');
});

fuzz("the arguments of every tool", 30 * TOOLS.length, ({ w, d, probe }) => (index) => {
  const tool = TOOLS[index % TOOLS.length];
  const fit = argumentsFor(tool, d, w);
  const args = d.oneIn(2) ? fit : d.bend(fit);
  if (!d.oneIn(4)) return probe.call(w.key, tool.name, args);
  const params = { name: tool.name, arguments: args };
  const { body, headers } = message(d.pick(["2025", "2026"]), "tools/call", params);
  return probe.send("POST", "/mcp", { token: w.key, headers, body: json(body) });
});

fuzz("the path, query and body of every route", 3 * ROUTES.length, async ({ w, d, probe }) => {
  const known = [[/^secret$/, [w.key]], [/^id$/, [`${w.id}-2`]], ...w.known];
  const usual = {
    id: w.id,
    name: "list_tasks",
    doc_id: "a.md",
    key_id: (await w.newKey("spare")).id,
    webhook_id: (await admin("POST", `/${w.id}/webhooks`, { url: WEBHOOK_URL })).body.id,
  };
  const oddSegment = () => (d.oneIn(3) ? d.pick(["%", "%ff", "%00", "%2F"]) : asSegment(d.text()));

  return async (index) => {
    const route = ROUTES[index % ROUTES.length];
    // Erasing or suspending the workspace would leave the later cases nothing to reach.
    const spared = route.path.endsWith("/:id") && route.method === "DELETE";
    const path = route.path.replace(/:(\w+)(\{.*\})?|\*/g, (_, name) =>
      spared ? `none${oddSegment()}` : d.oneIn(4) ? oddSegment() : (usual[name] ?? oddSegment()),
    );
    const fit = route.input ? d.fitting(toJsonSchema(route.input, "input"), known) : {};
    const input = d.oneIn(3) ? fit : d.bend(fit);
    const method = d.oneIn(20) ? d.pick(["HEAD", "OPTIONS", "PUT"]) : route.method;
    const inBody = method.startsWith("P") && !route.takesFile;
    const content = inBody ? json(input) : BACKLOGS.csv;

    const { status, text } = await probe.send(method, inBody ? path : `${path}?${asQuery(input)}`, {
      token: route.credential === "workspace" ? w.key : ADMIN,
      headers: { [CSRF_HEADER]: "1", ...oddHeaders(d) },
      body: method.startsWith("P") ? (d.oneIn(8) ? d.scramble(content) : content) : undefined,
    });
    if (status === 201 && route.path === "/admin/v1/workspaces")
      await admin("DELETE", `/${JSON.parse(text).id}`);
    if (method === "PATCH") {
      await probe.call(w.key, "list_tasks", { due_before: "today" });
      const limits = { credential_per_minute: 1e9, workspace_per_minute: 1e9, storage_bytes: 1e9 };
      await admin("PATCH", `/${w.id}`, { suspended: false, disabled_tools: [], limits });
    }
  };
});

fuzz("cursors that are damaged, swapped or re-sealed", 200, async ({ w, d, probe }) => {
  await createMany(w, 100, () => ({ title: "x" }));
  const long = "é😀 word\n".repeat(4000);
  await w.call("write_document", { doc_id: "long.md", content: `# Long\n${long}` });
  await w.call("write_document", { doc_id: "deep.md", content: "# A heading\n".repeat(3000) });
  await w.call("update_task", { task_id: 1, description: long });
  await w.call("update_task", { task_id: 2, note: long });

  const tool = (name, args) => async (cursor) =>
    (await probe.call(w.key, name, { ...args, cursor }))?.next_cursor;
  const queries = [
    ...["priority", "due", "created", "updated"].map((sort) =>
      tool("list_tasks", { sort, limit: 2 }),
    ),
    tool("list_tasks", { ready: true, limit: 1 }),
    tool("list_documents", { limit: 1 }),
    tool("list_changes", { limit: 2 }),
    tool("list_changes", { limit: 1, newest_first: true, target: "T-1" }),
    tool("read_doc_contents", { doc_id: "long.md" }),
    tool("read_doc_contents", { doc_id: "long.md", section: "Long" }),
    tool("read_doc_contents", { doc_id: "deep.md", outline: true }),
    tool("get_task", { task_id: 1 }),
    tool("get_task", { task_id: 2 }),
    async (cursor) => {
      const { body, headers } = message("2025", "resources/list", { cursor });
      const { text } = await probe.send("POST", "/mcp", {
        token: w.key,
        headers,
        body: json(body),
      });
      return JSON.parse(text).result?.nextCursor;
    },
  ];
  const cursors = await Promise.all(queries.map((query) => query()));
  expect(cursors.map((cursor) => resealed(cursor, (at) => at))).toEqual(cursors);

  return (index) => {
    const [query, cursor] = [queries[index % queries.length], cursors[index % queries.length]];
    if (d.oneIn(8)) return query(d.pick(cursors));
    return query(d.oneIn(8) ? d.scramble(cursor) : resealed(cursor, d.bend));
  };
});

fuzz("keys, cookies, OAuth tokens and JWTs", 200, async ({ w, d, probe }) => {
  const { vars, mint, jwk } = await vendor();
  const send = (method, path, options) => probe.send(method, path, { vars, ...options });
  const list = (headers) => send("POST", "/v1/tools/list_tasks", { headers });
  const bearer = (token) => list({ authorization: asHeader(`Bearer ${token}`) });
  const signIn = (secret) =>
    send("POST", "/v1/session", { headers: { [CSRF_HEADER]: "1" }, body: json({ secret }) });

  const app = oauthApp(ORIGIN, fetchWith());
  const tokens = await app.connect(w.key);
  const cookie = (await signIn(w.key)).headers.get("set-cookie").split(";")[0];
  const invitation = await admin("POST", `/${w.id}/invitations`, { name: "a", scope: "read" });
  const jwt = await mint(w.id);
  const claims = ["sub", "name", "scope", "workspace", "exp", "iat", "nbf", "aud", "nonce"];

  const forged = async (token) => {
    const changed = asHeader(d.scramble(token)).trim();
    const { status } = await bearer(changed);
    if (status === 200 && changed !== token) probe.note("A changed token was accepted", changed);
  };
  const attempts = [
    () => forged(w.key),
    () => forged(tokens.access_token),
    () => bearer(d.scramble(jwt)),
    () => list({ cookie: asHeader(d.scramble(cookie)), [CSRF_HEADER]: "1" }),
    () => signIn(d.scramble(d.pick([w.key, invitation.body.url]))),
    () => send("GET", `/invite/${asSegment(d.scramble(invitation.body.url.split("/").at(-1)))}`),
    () => send("GET", "/admin/v1/workspaces", { token: asHeader(d.scramble(ADMIN)) }),
    () => {
      const parts = jwt.split(".");
      const header = {
        ...JSON.parse(fromBase64(parts[0])),
        ...(d.oneIn(3) && { crit: ["b64"], b64: false, jwk }),
      };
      return bearer([toBase64(json(d.bend(header))), ...parts.slice(1)].join("."));
    },
    () => {
      const body = asQuery({
        grant_type: "refresh_token",
        client_id: app.clientId,
        refresh_token: d.scramble(tokens.refresh_token),
      });
      const headers = { "content-type": "application/x-www-form-urlencoded" };
      return send("POST", "/oauth/token", { headers, body: `${body}` });
    },
    // Signed by the vendor, so that the claims themselves are read.
    ...[d.odd, d.number].map((value) => async () => {
      const token = await mint(w.id, { [d.pick(claims)]: value() }).catch(() => jwt);
      await bearer(token);
      await send("POST", "/v1/tools/claim_task", { token });
    }),
  ];
  return (index) => attempts[index % attempts.length]();
});

fuzz("each step of OAuth", 56, async ({ w, d, probe }) => {
  const { vars } = await vendor();
  let [step, faulty] = [0, 0];
  /** An app's requests, of which one has a part bent. */
  const fetch = async (url, { method = "GET", headers, body }) => {
    const bent = (form) => asQuery(d.bend(Object.fromEntries(form)));
    if (step++ === faulty) {
      if (typeof body === "string") body = json(d.bend(JSON.parse(body)));
      else if (body && !(url.search && d.oneIn(2))) body = bent(body);
      else url.search = bent(url.searchParams);
      headers = { ...headers, ...oddHeaders(d) };
    }
    if (body instanceof URLSearchParams)
      headers = { "content-type": "application/x-www-form-urlencoded", ...headers };
    const reply = await probe.send(method, `${url}`, { headers, body: body && `${body}`, vars });
    return new Response(reply.text || null, reply);
  };

  return async (index) => {
    [step, faulty] = [0, index % 7];
    const app = oauthApp(ORIGIN, fetch);
    const grant_types = ["authorization_code", "refresh_token"];
    if (!(await app.register({ grant_types, client_uri: REDIRECT })).ok) return;
    const consent = await app.visit(await app.authorizeUrl({ resource: `${ORIGIN}/mcp` }), {
      secret: w.key,
    });
    if (!consent.text.includes('name="handle"')) return;
    const decided = await app.decide(consent);
    if (!decided.to?.searchParams.has("code") || step > faulty + 2) return;
    const tokens = await app.exchange(decided);
    if (faulty < 4) return;
    const { access_token } = await app.refresh(tokens, { scope: "read" });
    await app.token({ token: access_token, token_type_hint: "access_token" });
    await app.visit(`/oauth/callback?state=${d.pick(["console.a", "a"])}&token=a.b.c`);
  };
});

test("a client id too long to be stored is unknown", async () => {
  const app = oauthApp(ORIGIN, fetchWith());
  const client_id = "é".repeat(300);
  expect((await app.visit(await app.authorizeUrl({ client_id }))).status).toBe(400);
  expect((await app.refresh({ refresh_token: "a:b:c" }, { client_id })).error).toBe(
    "invalid_client",
  );
});

async function sealed(lines) {
  const writer = new ArchiveWriter();
  return new TextDecoder().decode(await writer.write(lines)) + (await writer.end());
}

const AFTER_A_RESTORE = [
  ["list_tasks", { sort: "due" }],
  ["list_changes", { limit: 200 }],
  ["list_documents"],
  ["search", { query: "plan" }],
  ...[1, 4].map((task_id) => ["get_task", { task_id }]),
  ["read_doc_contents", { doc_id: "a.md", version: 1 }],
  ["claim_task"],
  ["update_task", { task_id: 4, status: "completed", note: "Done", force: true }],
  ["write_document", { doc_id: "a.md", mode: "append", content: "More" }],
  ["undo", { actor: "admin", since: "2000-01-01" }],
  ["create_task", { title: "Next" }],
];

fuzz("exports that were altered and sealed again", 30, async ({ w, d, probe }) => {
  const lines = (await w.export()).trimEnd().split("\n").slice(0, -1);
  const byType = Object.values(Object.groupBy(lines.keys(), (at) => JSON.parse(lines[at]).type));
  let target = null;

  return async () => {
    const at = d.pick(d.pick(byType));
    const line = d.oneIn(10) ? [] : [bentLine(lines[at], d)];
    const altered = lines.toSpliced(at, d.oneIn(10) ? 0 : 1, ...line);
    probe.context = `after ${lines[at].slice(0, 700)} became ${line[0]?.slice(0, 700)}`;

    target ??= await workspace();
    const token = target.key;
    const { status } = await probe.send("POST", "/v1/import", {
      token,
      body: await sealed(altered),
    });
    if (status !== 200) {
      const left = await target.sql(
        "SELECT 1 FROM tasks UNION SELECT 1 FROM documents UNION SELECT 1 FROM log",
      );
      if (left.length > 0) probe.note("A refused export left rows", "");
      return;
    }
    await probe.audit(target);
    await probe.send("GET", "/v1/files/specs/b.html", { token });
    for (const [name, args] of AFTER_A_RESTORE) await probe.call(token, name, args);
    for (const format of ["jsonl", "csv"])
      await probe.send("GET", `/v1/export?format=${format}`, { token });
    await probe.audit(target);
    await admin("DELETE", `/${target.id}`);
    target = null;
  };
});
