import { describe, expect, onTestFinished, test, vi } from "vitest";
import { times } from "../support/clients.ts";
import { oauthApp, REDIRECT } from "../support/oauth.ts";
import { vendor } from "../support/vendor.ts";
import {
  admin,
  connect,
  fetchWith,
  http,
  listWith,
  ORIGIN,
  rpc,
  travel,
  workspace,
} from "../support/workspace.ts";

const DAY = 86_400_000;
const newApp = (vars, origin = ORIGIN) => oauthApp(origin, fetchWith(vars));
const statusOf = async ({ access_token }) => (await listWith(access_token)).status;
const grantsOf = async (w) => (await admin("GET", `/${w.id}/grants`)).body.grants;

test("a 401 leads to the metadata, under the public URL when there is one", async () => {
  const vars = { PUBLIC_URL: "https://docket.example/" };
  const challenge = (await listWith(undefined, { vars })).headers.get("www-authenticate");
  expect(challenge).toBe(
    'Bearer scope="read write", resource_metadata="https://docket.example/.well-known/oauth-protected-resource/mcp"',
  );
  for (const path of ["", "/mcp"]) {
    expect(
      (await http("GET", `/.well-known/oauth-protected-resource${path}`, { vars })).body,
    ).toMatchObject({
      resource: "https://docket.example/mcp",
      authorization_servers: ["https://docket.example"],
    });
  }
  const server = async (more) =>
    (await http("GET", "/.well-known/oauth-authorization-server", { vars: { ...vars, ...more } }))
      .body;
  expect(await server()).toMatchObject({
    code_challenge_methods_supported: ["S256"],
    client_id_metadata_document_supported: true,
  });
  expect(
    (await server({ OAUTH_CLIENT_DOCUMENTS: "false" })).client_id_metadata_document_supported,
  ).toBeFalsy();
});

describe("the consent page", () => {
  test("names the app, where it redirects, the workspace and the scope, all as text", async () => {
    const w = await workspace({ name: "<i>Acme</i>" });
    const app = newApp();
    await app.register({ client_name: "<script>Evil\u202e</script>" });
    const { text, headers } = await app.visit(await app.authorizeUrl(), { secret: w.key });
    for (const part of [
      "&lt;script&gt;Evil&lt;/script&gt;",
      "http://127.0.0.1:9999",
      "&lt;i&gt;Acme",
      "Read and write",
    ]) {
      expect(text).toContain(part);
    }
    expect(text).not.toMatch(new RegExp(`<script|Administer|${w.key}`));
    expect(headers.get("content-security-policy")).toContain("frame-ancestors 'none'");
  });

  test("works once, in the browser that opened it, and can be denied", async () => {
    const w = await workspace();
    const app = newApp();
    const consent = await app.visit(await app.authorizeUrl(), { secret: w.key });
    expect((await newApp().decide(consent)).status).toBe(400);
    const { to } = await app.decide(consent, "write", "deny");
    expect(Object.fromEntries(to.searchParams)).toMatchObject({
      error: "access_denied",
      state: "app-state",
    });
    expect((await app.decide(consent)).text).toContain("Start again");
    expect(await grantsOf(w)).toEqual([]);
  });

  test("is not reached with a foreign redirect, audience or origin, or without PKCE", async () => {
    const w = await workspace();
    const app = newApp();
    const visit = async (query) => app.visit(await app.authorizeUrl(query));
    expect(await visit({ redirect_uri: "https://evil.example/" })).toMatchObject({
      status: 400,
      to: null,
    });
    expect(
      (await visit({ resource: "https://other.example/mcp" })).to.searchParams.get("error"),
    ).toBe("invalid_target");
    expect(
      (await visit({ code_challenge: "", code_challenge_method: "" })).to.searchParams.get("error"),
    ).toBe("invalid_request");
    expect(
      (
        await app.visit(
          await app.authorizeUrl(),
          { secret: w.key },
          { origin: "https://evil.example" },
        )
      ).status,
    ).toBe(403);
  });

  test("serves Cursor's scheme, a loopback redirect on a new port, and a client metadata document", async () => {
    const w = await workspace();
    const app = newApp();
    const consent = async (query) =>
      (await app.visit(await app.authorizeUrl(query), { secret: w.key })).text;
    await app.register({
      redirect_uris: [REDIRECT, "cursor://anysphere.cursor-mcp/oauth/callback"],
    });
    expect(
      await consent({ redirect_uri: "cursor://anysphere.cursor-mcp/oauth/callback" }),
    ).toContain("cursor://anysphere");
    expect(await consent({ redirect_uri: "http://127.0.0.1:1234/callback" })).toContain(
      "127.0.0.1:1234",
    );

    app.clientId = "https://app.example/client.json";
    const document = {
      client_id: app.clientId,
      client_name: "Published",
      redirect_uris: [REDIRECT],
      token_endpoint_auth_method: "none",
    };
    const web = vi
      .spyOn(globalThis, "fetch")
      .mockImplementation(async () => Response.json(document));
    onTestFinished(() => web.mockRestore());
    expect(await consent()).toContain("Published by app.example");
    expect(await statusOf(await app.connect(w.key))).toBe(200);
  });
});

describe("a grant", () => {
  test("never has more scope than its key, the app's request or the person's choice", async () => {
    const w = await workspace();
    const app = newApp();
    const granted = async (secret, asked, chosen) =>
      (
        await app.exchange(
          await app.decide(
            await app.visit(await app.authorizeUrl({ scope: asked }), { secret }),
            chosen,
          ),
        )
      ).scope;
    expect(await granted((await w.newKey("reader", "read")).key, "admin", "admin")).toBe("read");
    expect(await granted(w.key, "read write", "admin")).toBe("read write");
    expect(await granted(w.key, "read write", "read")).toBe("read");
    expect(await granted(w.key, "admin", "admin")).toBe("read write admin");
  });

  test("that is too narrow gets 403 insufficient_scope, as does a token narrowed at refresh", async () => {
    const w = await workspace();
    const app = newApp();
    const tokens = [
      await app.connect(w.key, "read"),
      await app.refresh(await app.connect(w.key), { scope: "read" }),
    ];
    for (const { access_token } of tokens) {
      const reply = await rpc(access_token, "tools/call", {
        name: "create_task",
        arguments: { title: "x" },
      });
      expect(reply.status).toBe(403);
      expect(reply.headers.get("www-authenticate")).toMatch(
        /error="insufficient_scope", scope="read write", resource_metadata=/,
      );
    }
  });

  test("acts under its own id and its key's name, outlives a rotation, and ends with the key", async () => {
    const w = await workspace();
    const { id, key } = await w.newKey("ana");
    const app = newApp();
    const tokens = await app.connect(key);
    await (await connect(tokens.access_token)).call("create_task", { title: "x" });
    const [grant] = await grantsOf(w);
    expect(grant).toMatchObject({ client: "Test app (127.0.0.1)", key_id: id, scope: "write" });
    expect((await w.call("list_changes")).changes[0].actor).toEqual({ id: grant.id, name: "ana" });

    await admin("POST", `/${w.id}/keys/${id}/rotate`);
    expect(await statusOf(tokens)).toBe(200);
    await admin("DELETE", `/${w.id}/keys/${id}`);
    expect(await statusOf(tokens)).toBe(401);
    expect((await app.refresh(tokens)).error).toBe("invalid_grant");
  });

  test("ends on the next call when an admin or the app revokes it, or its code is used twice", async () => {
    const w = await workspace();
    const app = newApp();
    const endings = [
      async () =>
        http("DELETE", `/v1/grants/${(await grantsOf(w)).find((grant) => !grant.revoked_at).id}`, {
          token: w.key,
        }),
      (tokens) => app.token({ token: tokens.refresh_token }),
      (_, allowed) => app.exchange(allowed),
    ];
    for (const end of endings) {
      const allowed = await app.decide(
        await app.visit(await app.authorizeUrl(), { secret: w.key }),
      );
      const tokens = await app.exchange(allowed);
      await app.token({ token: `${tokens.refresh_token}x` });
      expect(await statusOf(tokens)).toBe(200);
      await end(tokens, allowed);
      expect(await statusOf(tokens)).toBe(401);
    }
  });

  test("needs the right PKCE verifier, lasts while it is refreshed, and survives a suspension", async () => {
    const w = await workspace();
    const app = newApp({ LOG_LEVEL: "off" });
    const allowed = await app.decide(await app.visit(await app.authorizeUrl(), { secret: w.key }));
    expect((await app.exchange(allowed, { code_verifier: "x".repeat(50) })).error).toBe(
      "invalid_grant",
    );

    let tokens = await app.connect(w.key);
    await admin("PATCH", `/${w.id}`, { suspended: true });
    expect((await app.refresh(tokens)).error).toBe("temporarily_unavailable");
    await admin("PATCH", `/${w.id}`, { suspended: false });
    for (let round = 0; round < 2; round++) {
      travel(20 * DAY);
      expect(await statusOf(tokens)).toBe(401);
      tokens = await app.refresh(tokens);
      expect(await statusOf(tokens)).toBe(200);
    }
  });
});

test("an invitation admits one person, by its link or pasted, and is no bearer token", async () => {
  const w = await workspace();
  const { url } = (
    await http("POST", "/v1/invitations", { token: w.key, body: { name: "Bea", scope: "read" } })
  ).body;
  expect((await listWith(url.split("/").at(-1))).status).toBe(401);
  expect((await listWith(url.split("/").at(-1).replace("di_", "dk_"))).status).toBe(401);

  const [app, rival] = [newApp(), newApp()];
  expect((await app.visit(url)).text).toContain("http://localhost/mcp");
  const consent = await app.visit(await app.authorizeUrl());
  const rivalConsent = await rival.visit(await rival.authorizeUrl(), { secret: url });
  expect(consent.text).toContain("as Bea");

  const tokens = await app.exchange(await app.decide(consent));
  expect([tokens.scope, await statusOf(tokens)]).toEqual(["read", 200]);
  expect((await rival.decide(rivalConsent)).text).toContain("was used");
  expect((await rival.visit(await rival.authorizeUrl())).text).toContain("Sign in to connect");
  expect((await app.visit(await app.authorizeUrl())).text).toContain("as Bea");
});

describe("the vendor's login", () => {
  async function begin() {
    const [w, { vars, mint }] = [await workspace(), await vendor()];
    const app = newApp({ ...vars, VENDOR_GRANT_DAYS: "7" });
    const leave = async () =>
      (await app.visit(await app.authorizeUrl(), { via: "vendor" })).to.searchParams;
    const back = (query, token) =>
      `${query.get("redirect_uri")}?${new URLSearchParams({ state: query.get("state"), token })}`;
    const signIn = async (claims) => {
      const query = await leave();
      return app.visit(back(query, await mint(w.id, { nonce: query.get("state"), ...claims })));
    };
    return {
      w,
      vars,
      mint,
      app,
      leave,
      back,
      signIn,
      connect: async (claims) => app.exchange(await app.decide(await signIn(claims))),
    };
  }

  test("gives a grant with its own lifetime, which can be revoked by subject", async () => {
    const { w, app, connect } = await begin();
    const [ana, bob] = [
      await connect({ name: "Ana" }),
      await connect({ sub: "auth0|bob smith:1" }),
    ];
    expect((await admin("DELETE", `/${w.id}/grants?subject=ana`)).body.revoked).toHaveLength(1);
    expect([await statusOf(ana), await statusOf(bob)]).toEqual([401, 200]);
    travel(6 * DAY);
    const refreshed = await app.refresh(bob);
    expect(await statusOf(refreshed)).toBe(200);
    travel(2 * DAY);
    expect((await app.refresh(refreshed)).error).toBe("invalid_grant");
  });

  test("takes only a fresh token made for this attempt in this browser, and that token is no bearer", async () => {
    const { w, vars, mint, app, leave, back, signIn } = await begin();
    expect((await signIn({ nonce: "another" })).status).toBe(401);
    expect((await signIn({ nonce: undefined })).status).toBe(401);
    expect((await signIn({ iat: Math.floor(Date.now() / 1000) - 600 })).status).toBe(401);

    const query = await leave();
    const token = await mint(w.id, { nonce: query.get("state") });
    expect((await listWith(token, { vars })).status).toBe(401);
    expect((await newApp(vars).visit(back(query, token))).status).toBe(400);
    expect((await app.visit(back(query, ""))).to.searchParams.get("error")).toBe("access_denied");
  });
});

test("behind a proxy, a forwarded address counts only with the proxy's secret", async () => {
  const app = newApp({ PROXY_SECRET: "secret" });
  const url = await app.authorizeUrl();
  const lastOfEleven = async (headers) => {
    for (let n = 0; n < 10; n++) await app.visit(url, { secret: "dk_wrong" }, headers(n));
    return (await app.visit(url, { secret: "dk_wrong" }, headers(10))).status;
  };
  const proxy = { "x-docket-proxy": "secret" };
  expect(await lastOfEleven((n) => ({ ...proxy, "x-forwarded-for": `198.51.100.${n}` }))).toBe(401);
  expect(await lastOfEleven((n) => ({ ...proxy, "x-forwarded-for": `${n}, 198.51.100.99` }))).toBe(
    429,
  );
  expect(
    await lastOfEleven((n) => ({ "x-forwarded-for": `${n}`, "cf-connecting-ip": `${n}` })),
  ).toBe(429);
});

test("failed sign-ins and registrations are throttled by address", async () => {
  const w = await workspace();
  const app = newApp();
  const url = await app.authorizeUrl();
  const statuses = async (count, secret, headers) =>
    (await Promise.all(times(count, (n) => app.visit(url, { secret }, headers?.(n)))))
      .map(({ status }) => status)
      .sort();
  for (let round = 0; round < 3; round++)
    expect(await statuses(5, w.key)).toEqual(times(5, () => 200));
  expect(await statuses(12, "dk_wrong")).toEqual([...times(10, () => 401), 429, 429]);
  expect(
    (await statuses(11, "dk_wrong", (n) => ({ "cf-connecting-ip": `2001:db8::${n}` }))).at(-1),
  ).toBe(429);
  expect(await statuses(1, w.key, () => ({ "cf-connecting-ip": "2001:db8:0:1::1" }))).toEqual([
    200,
  ]);

  const registrations = await Promise.all(times(30, () => app.register()));
  expect(registrations.filter(({ headers }) => headers.has("retry-after"))).toHaveLength(1);
  travel(61_000);
  expect(await statuses(1, w.key)).toEqual([200]);
});
