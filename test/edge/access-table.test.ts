import { UnsecuredJWT } from "jose";
import { expect, test } from "vitest";
import { ROUTES } from "../../src/edge/routes.ts";
import { oauthApp } from "../support/oauth.ts";
import { member } from "../support/people.ts";
import { vendor } from "../support/vendor.ts";
import { ADMIN, admin, fetchWith, ORIGIN, travel, workspace } from "../support/workspace.ts";

// What each route needs. It is written out by hand, so that a new route has to be thought about.
const W = "/admin/v1/workspaces";
const PAGES = [
  "",
  "/list",
  "/graph",
  "/tasks/:id",
  "/documents",
  "/documents/:doc_id{.+}",
  "/activity",
  "/inbox",
  "/overview",
  "/trash",
  "/connect",
  "/settings",
];
const NEEDS = {
  "GET /health": "nothing",
  "GET /v1/openapi.json": "nothing",
  "GET /.well-known/oauth-protected-resource": "nothing",
  "GET /.well-known/oauth-protected-resource/mcp": "nothing",
  "GET /.well-known/oauth-authorization-server": "nothing",
  "POST /oauth/register": "nothing",
  "POST /oauth/token": "nothing",
  "GET /authorize": "nothing",
  "POST /authorize": "nothing",
  "GET /oauth/callback": "nothing",
  "POST /oauth/consent": "nothing",
  "GET /invite/:secret": "nothing",
  ...Object.fromEntries(
    PAGES.flatMap((page) => [`GET ${page || "/"}`, `GET /w/:workspace${page}`]).map((route) => [
      route,
      "nothing",
    ]),
  ),
  "GET /sign-in": "nothing",
  "GET /sign-in/oidc": "nothing",
  "GET /sign-in/github": "nothing",
  "GET /sign-in/callback": "nothing",
  "POST /v1/session/passkey-options": "nothing",
  "POST /v1/session/passkey": "nothing",
  "POST /v1/workspaces": "nothing",
  "GET /assets/:file": "nothing",
  "GET /embed": "nothing",
  "GET /v1/embed/session": "a vendor's token",
  "GET /sign-in/vendor": "nothing",
  "GET /v1/session": "nothing",
  "POST /v1/session": "nothing",
  "DELETE /v1/session": "nothing",
  "POST /v1/account/device-links": "account",
  "DELETE /v1/account/devices/:device_id": "account",
  "POST /v1/account/passkey-options": "account",
  "POST /v1/account/passkeys": "account",
  "DELETE /v1/account/passkeys/:passkey_id": "account",
  "POST /v1/login-key": "a login",
  "GET /v1/members": "read",
  "PATCH /v1/members/:member_id": "admin",
  "DELETE /v1/members/:member_id": "admin",
  "POST /v1/members/:member_id/recovery-link": "admin key",
  "GET /v1/audit": "admin",
  "GET /v1/instructions": "read",
  "GET /v1/inbox": "read",
  "DELETE /v1/inbox/mentions/:note_id": "read",
  "PATCH /v1/instructions": "admin",
  "GET /metrics": "metrics",
  "GET /v1/events": "read",
  "GET /v1/usage": "admin",
  "POST /v1/sign-in-links": "any key",
  "POST /mcp": "read",
  "GET /mcp": "read",
  "DELETE /mcp": "read",
  "GET /v1/tools": "read",
  "POST /v1/tools/:name": "write",
  "PUT /v1/files/:doc_id{.+}": "write",
  "GET /v1/files/:doc_id{.+}": "read",
  "POST /v1/import": "write",
  "GET /v1/import": "read",
  "GET /v1/export": "read",
  "GET /v1/grants": "admin",
  "DELETE /v1/grants": "admin",
  "DELETE /v1/grants/:grant_id": "admin",
  "GET /v1/keys": "admin key",
  "POST /v1/keys": "admin key",
  "DELETE /v1/keys/:key_id": "admin key",
  "POST /v1/keys/:key_id/rotate": "admin key",
  "GET /v1/invitations": "admin key",
  "POST /v1/invitations": "admin key",
  "DELETE /v1/invitations/:invitation_id": "admin key",
  [`GET ${W}`]: "operator",
  [`POST ${W}`]: "operator",
  [`GET ${W}/:id`]: "operator",
  [`PATCH ${W}/:id`]: "operator",
  [`GET ${W}/:id/usage`]: "operator",
  "GET /admin/v1/usage": "operator",
  [`GET ${W}/:id/keys`]: "operator",
  [`POST ${W}/:id/keys`]: "operator",
  [`DELETE ${W}/:id/keys/:key_id`]: "operator",
  [`POST ${W}/:id/keys/:key_id/rotate`]: "operator",
  [`GET ${W}/:id/invitations`]: "operator",
  [`POST ${W}/:id/invitations`]: "operator",
  [`DELETE ${W}/:id/invitations/:invitation_id`]: "operator",
  [`GET ${W}/:id/grants`]: "operator",
  [`DELETE ${W}/:id/grants`]: "operator",
  [`DELETE ${W}/:id/grants/:grant_id`]: "operator",
  [`GET ${W}/:id/members`]: "operator",
  [`PATCH ${W}/:id/members/:member_id`]: "operator",
  [`DELETE ${W}/:id/members/:member_id`]: "operator",
  [`POST ${W}/:id/members/:member_id/recovery-link`]: "operator",
  [`GET ${W}/:id/audit`]: "operator",
  [`GET ${W}/:id/instructions`]: "operator",
  [`PATCH ${W}/:id/instructions`]: "operator",
  [`GET ${W}/:id/webhooks`]: "operator",
  [`POST ${W}/:id/webhooks`]: "operator",
  [`DELETE ${W}/:id/webhooks/:webhook_id`]: "operator",
  [`POST ${W}/:id/webhooks/:webhook_id/replay`]: "operator",
  [`POST ${W}/:id/webhooks/:webhook_id/rotate`]: "operator",
  [`GET ${W}/:id/export`]: "operator",
  [`GET ${W}/:id/backups`]: "operator",
  [`POST ${W}/:id/backups`]: "operator",
  [`POST ${W}/:id/uploads`]: "operator",
  [`PUT ${W}/:id/uploads/:upload`]: "operator",
  [`POST ${W}/:id/restore`]: "operator",
  [`POST ${W}/:id/move`]: "operator",
  [`GET ${W}/:id/operations/:operation`]: "operator",
  [`DELETE ${W}/:id`]: "operator",
};

const LADDER = ["read", "write", "admin", "admin key"];

/** 401 or 403 where a credential that `has` this must be refused; otherwise "let in". */
function expected(needs, has, name) {
  if (needs === "account") return 401;
  if (needs === "a login") return LADDER.includes(has) ? 403 : 401;
  if (needs === "a vendor's token")
    return LADDER.includes(has) && !name.endsWith(" JWT") ? 403 : expected("read", has);
  if (needs === "any key")
    return LADDER.includes(has) && !name.endsWith(" key") ? 403 : expected("read", has);
  if (!LADDER.includes(needs)) return has === needs || has === "operator" ? "let in" : 401;
  if (!LADDER.includes(has)) return 401;
  return LADDER.indexOf(has) >= LADDER.indexOf(needs) ? "let in" : 403;
}

async function credentialsFor(w, { vars, mint }) {
  const grant = async (key, scope, origin = ORIGIN) =>
    (await oauthApp(origin, fetchWith(vars)).connect(key, scope)).access_token;
  const key = async (scope, more) => (await w.newKey(scope, scope, more)).key;
  const expiring = await key("admin", {
    expires_at: new Date(Date.now() + 3_600_000).toISOString(),
  });
  const expired = {
    key: expiring,
    oauth: await grant(w.key, "admin"),
    jwt: await mint(w.id, { scope: "admin" }),
  };
  travel(2 * 3_600_000);

  const doomed = await w.newKey("doomed", "admin");
  const revoked = { key: doomed.key, oauth: await grant(doomed.key, "admin") };
  await admin("DELETE", `/${w.id}/keys/${doomed.id}`);
  // jose reads the real clock, and the workspace the moved one.
  const jwt = (claims) => mint(w.id, { scope: "admin", iat: undefined, ...claims });
  const unsigned = {
    iss: vars.JWT_ISSUER,
    aud: "docket",
    sub: "x",
    scope: "admin",
    workspace: w.id,
    exp: 4e9,
  };
  const good = await grant(w.key, "admin");

  return [
    ["none", undefined],
    ["a forged key", `${w.key.slice(0, -8)}AAAAAAAA`],
    ["a forged OAuth token", `${good.slice(0, -8)}AAAAAAAA`],
    [
      "a forged JWT",
      await (await vendor(JSON.parse(vars.JWT_JWKS).keys[0].kid)).mint(w.id, { scope: "admin" }),
    ],
    ["alg: none", new UnsecuredJWT(unsigned).encode()],
    ...Object.entries(expired).map(([kind, token]) => [`an expired ${kind}`, token]),
    ...Object.entries(revoked).map(([kind, token]) => [`a revoked ${kind}`, token]),
    ["a JWT for another audience", await jwt({ aud: "other" })],
    ["an OAuth token for another audience", await grant(w.key, "admin", "http://127.0.0.1")],
    ["a read key", await key("read"), "read"],
    ["a read OAuth token", await grant(w.key, "read"), "read"],
    ["a read JWT", await jwt({ scope: "read" }), "read"],
    ["a write key", await key("write"), "write"],
    ["a write OAuth token", await grant(w.key, "write"), "write"],
    ["a write JWT", await jwt({ scope: "write" }), "write"],
    ["an admin OAuth token", good, "admin"],
    ["an admin JWT", await jwt(), "admin"],
    ["an admin key", w.key, "admin key"],
    ["METRICS_TOKEN", "metrics-token", "metrics"],
    ["ADMIN_TOKEN", ADMIN, "operator"],
  ];
}

/** A request that is in order but for its credential. Ids name nothing, unless `ids` says so. */
async function send(route, token, vars, ids, headers) {
  const [method, pattern] = route.split(" ");
  const path = pattern.replace(
    /:(\w+)(\{.*\})?/g,
    (_, name) => ({ name: "create_task", ...ids })[name] ?? "absent",
  );
  const bodies = [
    [/^\/mcp/, { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "list_tasks" } }],
    [/instructions$/, { instructions: "x" }],
    [/create_task/, { title: "x" }],
    [/(keys|invitations)$/, { name: "x", scope: "read" }],
  ];
  const leave = new AbortController();
  const response = await fetchWith(vars)(
    path + (route.match(/^DELETE.*grants$/) ? "?subject=x" : ""),
    {
      method,
      signal: leave.signal,
      headers: {
        "content-type": "application/json",
        "cf-connecting-ip": crypto.randomUUID(),
        ...(token && { authorization: `Bearer ${token}` }),
        ...headers,
      },
      body: /POST|PATCH/.test(method)
        ? JSON.stringify(bodies.find(([match]) => match.test(path))?.[1] ?? {})
        : undefined,
    },
  );
  leave.abort();
  expect(response.status, route).toBeLessThan(500);
  return response.status;
}

test("the table lists every route", () => {
  expect(ROUTES.map(({ method, path }) => `${method} ${path}`).sort()).toEqual(
    Object.keys(NEEDS).sort(),
  );
});

test("every route answers every kind of credential as the table says", async () => {
  const [w, trusted] = [await workspace(), await vendor()];
  const vars = {
    ...trusted.vars,
    METRICS_TOKEN: "metrics-token",
    FRAME_ANCESTORS: "https://app.example",
  };
  for (const [name, token, has] of await credentialsFor(w, trusted)) {
    for (const [route, needs] of Object.entries(NEEDS)) {
      const status = await send(route, token, vars, { id: w.id });
      const outcome = status === 401 || status === 403 ? status : "let in";
      // A route that needs nothing must also grant nothing for a credential.
      if (needs === "nothing")
        expect.soft(status, `${route} with ${name}`).toBe(await send(route, undefined, vars));
      else expect.soft(outcome, `${route} with ${name}`).toBe(expected(needs, has, name));
    }
  }
});

test("another workspace's credentials reach nothing of this one, on any route", async () => {
  const [w, other, { vars, mint }] = [await workspace(), await workspace(), await vendor()];
  const oauth = oauthApp(ORIGIN, fetchWith());
  await oauth.connect(w.key);
  const ids = {
    id: w.id,
    member_id: (await member(w, "Ana")).id,
    key_id: w.key_id,
    grant_id: (await admin("GET", `/${w.id}/grants`)).body.grants[0].id,
    invitation_id: (await admin("POST", `/${w.id}/invitations`, { name: "x", scope: "read" })).body
      .id,
  };
  const before = await w.dump();
  for (const token of [
    other.key,
    (await oauth.connect(other.key, "admin")).access_token,
    await mint(other.id, { scope: "admin" }),
  ]) {
    for (const route of Object.keys(NEEDS)) {
      const status = await send(route, token, vars, ids);
      if (/:\w*id\b/.test(route) && !/files|tasks|documents/.test(route))
        expect([401, 403, 404], route).toContain(status);
    }
  }
  expect(await w.dump()).toBe(before);
});

/** The routes that let a credential in, of those that take a workspace's. */
async function routesOpenTo(w, token, headers) {
  const open = [];
  for (const [route, needs] of Object.entries(NEEDS)) {
    if (needs === "nothing" || needs === "account") continue;
    const status = await send(route, token, {}, { id: w.id }, headers);
    if (status !== 401 && status !== 403) open.push(route);
  }
  return open.sort();
}

const inConsole = ({ cookies }, w) => ({
  cookie: [...cookies].map((pair) => pair.join("=")).join("; "),
  "x-docket-csrf": "1",
  "x-docket-workspace": w.id,
});

const needing = (...needs) =>
  Object.keys(NEEDS).filter((route) => needs.includes(NEEDS[route]) && !route.endsWith("/mcp"));

test("a member's browser has what their scope gives, and their own keys and apps", async () => {
  const w = await workspace();
  const own = Object.keys(NEEDS).filter(
    (route) => /^\w+ \/v1\/(keys|grants)/.test(route) && route !== "DELETE /v1/grants",
  );
  const table = {
    read: [...needing("read"), ...own],
    write: [...needing("read", "write"), ...own],
    admin: needing(...LADDER),
  };
  for (const [scope, routes] of Object.entries(table))
    expect(
      await routesOpenTo(w, undefined, inConsole(await member(w, "Ana", scope), w)),
      scope,
    ).toEqual(routes.sort());
});

test("a removed member, and another workspace's member, are let in nowhere", async () => {
  const [w, other] = [await workspace(), await workspace()];
  const ana = await member(w, "Ana", "admin");
  const tokens = [
    (await ana.newKey({ scope: "admin" })).key,
    (await ana.connectApp("admin")).access_token,
  ];
  await admin("DELETE", `/${w.id}/members/${ana.id}`);
  for (const token of tokens) expect(await routesOpenTo(w, token)).toEqual([]);
  for (const person of [ana, await member(other, "Bo", "admin")]) {
    expect((await person.status(w.id)).session).toBeUndefined();
    expect(await routesOpenTo(w, undefined, inConsole(person, w))).toEqual([]);
  }
});

test("an admin key with few tools reaches no other tool, and manages nothing", async () => {
  const w = await workspace();
  const { key } = await w.newKey("narrow", "admin", { tools: ["list_tasks"] });
  expect(await routesOpenTo(w, key)).toEqual(
    [
      "GET /mcp",
      "POST /mcp",
      "DELETE /mcp",
      "GET /v1/tools",
      "GET /v1/import",
      "GET /v1/inbox",
      "DELETE /v1/inbox/mentions/:note_id",
      "GET /v1/instructions",
      "GET /v1/members",
      "POST /v1/sign-in-links",
    ].sort(),
  );
});
