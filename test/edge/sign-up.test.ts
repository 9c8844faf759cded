import { exportJWK, generateKeyPair, SignJWT } from "jose";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { LIMITS, MINUTE } from "../../src/model/limits.ts";
import { browser, invite, member, membersOf } from "../support/people.ts";
import {
  admin,
  connect,
  fetchWith,
  http,
  ORIGIN,
  travel,
  workspace,
} from "../support/workspace.ts";

const create = (person, body, headers) =>
  person.send("POST", "/v1/workspaces", { name: "Acme", ...body }, headers);

/** An OpenID provider in place of the network. `change` alters what it says next. */
async function provider(more) {
  const issuer = `https://${crypto.randomUUID()}.example`;
  const [own, foreign] = [await generateKeyPair("RS256"), await generateKeyPair("RS256")];
  let next = {};
  const documents = {
    "/.well-known/openid-configuration": () => ({
      issuer,
      authorization_endpoint: `${issuer}/auth`,
      token_endpoint: `${issuer}/token`,
      jwks_uri: `${issuer}/keys`,
    }),
    "/keys": async () => ({ keys: [await exportJWK(own.publicKey)] }),
    "/token": async () => {
      const claims = {
        iss: issuer,
        aud: "docket",
        sub: "1",
        name: "Ana",
        email: "ana@acme.example",
        email_verified: true,
        ...next,
      };
      const id_token = await new SignJWT(claims)
        .setProtectedHeader({ alg: "RS256" })
        .setIssuedAt()
        .setExpirationTime("5m")
        .sign((next.forged ? foreign : own).privateKey);
      return { access_token: "a", token_type: "bearer", id_token };
    },
  };
  const web = vi
    .spyOn(globalThis, "fetch")
    .mockImplementation(async (url) => Response.json(await documents[new URL(url).pathname]()));
  onTestFinished(() => web.mockRestore());
  const vars = {
    OIDC_ISSUER: issuer,
    OIDC_CLIENT_ID: "docket",
    OIDC_CLIENT_SECRET: "s",
    OIDC_NAME: "Okta",
    LOG_LEVEL: "off",
    ...more,
  };
  async function signIn(claims, person = browser(vars), query = "", returning = person) {
    const asked = new URL(
      (await person.send("GET", `/sign-in/oidc${query}`)).headers.get("location"),
    ).searchParams;
    next = { nonce: asked.get("nonce"), ...claims };
    const back = await returning.send(
      "GET",
      `/sign-in/callback?code=c&state=${asked.get("state")}`,
    );
    return { ...person, back };
  }
  return { vars, signIn };
}

describe("a provider", () => {
  test("signs one subject in to one account, and an address alone merges nothing", async () => {
    const [w, { signIn }] = [await workspace(), await provider()];
    await (await signIn()).signIn(await invite(w, "Ana"));
    expect((await (await signIn({ email: "new@acme.example" })).status()).session.name).toBe("Ana");
    expect(await membersOf(w)).toMatchObject([{ email: "new@acme.example" }]);
    expect(
      (await (await signIn({ sub: "2", email: "new@acme.example" })).status()).session,
    ).toBeUndefined();
    expect((await (await (await provider()).signIn()).status()).session).toBeUndefined();

    await admin("DELETE", `/${w.id}/members/${(await membersOf(w))[0].id}?erase`);
    expect(await w.dump()).not.toContain("acme.example");
  });

  test("is believed only for this attempt, this browser and this server, under its own key", async () => {
    const { vars, signIn } = await provider();
    for (const claims of [
      { nonce: "other" },
      { aud: "other" },
      { iss: "https://other.example" },
      { forged: true },
    ]) {
      const person = await signIn(claims);
      expect([person.back.status, (await person.status()).account], JSON.stringify(claims)).toEqual(
        [503, undefined],
      );
    }
    expect((await signIn({}, undefined, "", browser(vars))).back.text).toContain(
      "began in another browser",
    );
    expect((await signIn({}, undefined, "?to=@evil.example")).back.headers.get("location")).toBe(
      `${ORIGIN}/`,
    );
  });

  test("is added to an account only on purpose, and is never taken from one that is in use", async () => {
    const [w, { vars, signIn }] = [await workspace(), await provider()];
    const [ana, bo] = [await member(w, "Ana", "write", vars), await member(w, "Bo", "write", vars)];
    await signIn();
    expect(
      (await ana.send("GET", "/sign-in/oidc?link", undefined, { "sec-fetch-site": "cross-site" }))
        .status,
    ).toBe(403);
    await signIn({}, ana, "?link");
    expect((await signIn({}, bo, "?link")).back.text).toContain("never merged");
    expect((await (await signIn()).status()).session.member_id).toBe(ana.id);
  });

  test("asks before it replaces an account that would be lost, or when another site sends the browser", async () => {
    const { vars, signIn } = await provider();
    const bea = await member(await workspace(), "Bea", "write", vars);
    expect((await bea.send("GET", "/sign-in/oidc")).text).toContain("only way into that account");
    const sent = await (await signIn()).send("GET", "/sign-in/oidc?sure", undefined, {
      "sec-fetch-site": "cross-site",
    });
    expect([sent.status, (await bea.send("GET", "/sign-in/oidc?sure")).status]).toEqual([200, 303]);
  });

  test("signing in as someone else ends the first person's sessions in that browser", async () => {
    const [w, { signIn }] = [await workspace(), await provider()];
    const shared = await signIn();
    await shared.signIn(await invite(w, "Ana"));
    await signIn({ sub: "2" }, shared);
    expect((await shared.tab(w.id).call("list_tasks")).status).toBe(401);
  });
});

describe("SIGNUP", () => {
  test("is closed by default", async () => {
    const ana = await member(await workspace(), "Ana", "admin");
    for (const person of [ana, browser()]) {
      expect((await create(person, { member_name: "Ana" })).status).toBe(403);
      const form = { via: "sign-up", name: "Acme", member_name: "Ana" };
      expect((await person.app.visit(await person.app.authorizeUrl(), form)).status).toBe(403);
    }
  });

  test("with domains, takes only a verified address at exactly one of them", async () => {
    const { vars, signIn } = await provider({ SIGNUP: "@Acme.example, other.example" });
    expect((await create(browser(vars), { member_name: "x" })).body.detail).toContain(
      "Sign in first",
    );
    const refused = [
      { email_verified: false },
      { email_verified: undefined },
      { email: "ana@evilacme.example" },
      { email: "acme.example@evil.example" },
    ];
    for (const claims of refused)
      expect((await create(await signIn(claims))).body.detail, JSON.stringify(claims)).toContain(
        "verified e-mail address at acme.example",
      );
    expect((await create(await signIn({ email: "Ana@ACME.example" }))).status).toBe(201);
  });

  test("when open, takes a stranger from an app's request to a first call, and a double click makes one workspace", async () => {
    const vars = { SIGNUP: "open" };
    const { app, cookies, status } = browser(vars);
    const url = await app.authorizeUrl();
    const attempt = /name="attempt" value="(\w+)"/.exec((await app.visit(url)).text)[1];
    const form = { via: "sign-up", attempt, name: "Café Zürich", member_name: "Ana" };
    const [, { to }] = await Promise.all([
      browser(vars, new Map(cookies)).app.visit(url, form),
      app.visit(url, form),
    ]);
    const { access_token } = await app.exchange(await app.decide(await app.visit(to)));
    expect(
      (await (await connect(access_token)).call("create_task", { title: "x", assignee: "me" })).task
        .assignee,
    ).toBe("Ana");

    const { workspaces, session } = await status();
    expect([workspaces, session.scope]).toEqual([
      [{ id: expect.stringMatching(/^cafe-zurich-\w{8}$/), name: "Café Zürich" }],
      "admin",
    ]);
    expect(
      (await admin("GET", "?cursor=cafe-zurich")).body.workspaces.filter(
        ({ name }) => name === "Café Zürich",
      ),
    ).toHaveLength(1);
  });

  test("places a workspace near the person, in their time zone", async () => {
    const headers = { "x-docket-csrf": "1", "cf-connecting-ip": crypto.randomUUID() };
    const cf = { continent: "NA", longitude: "-122.4", timezone: "America/Los_Angeles" };
    const response = await fetchWith({ SIGNUP: "open" })("/v1/workspaces", {
      method: "POST",
      headers,
      cf,
      body: JSON.stringify({ name: "日本", member_name: "Ana" }),
    });
    expect((await admin("GET", `/${(await response.json()).id}`)).body).toMatchObject({
      name: "日本",
      location_hint: "wnam",
      timezone: cf.timezone,
    });
  });

  test("is capped for each account, and throttled for each address", async () => {
    const vars = { SIGNUP: "open" };
    const ana = browser(vars);
    for (let n = 0; n < LIMITS.ownWorkspaces; n++)
      expect((await create(ana, { member_name: "Ana" })).status).toBe(201);
    expect((await create(ana)).body.code).toBe("limit_exceeded");

    const address = { "cf-connecting-ip": crypto.randomUUID() };
    const stranger = async () =>
      (await create(browser(vars), { member_name: "x" }, address)).status;
    for (let n = 0; n < 10; n++) expect(await stranger()).toBe(201);
    travel(30 * MINUTE);
    expect(await stranger()).toBe(429);
    travel(31 * MINUTE);
    expect(await stranger()).toBe(201);
  });

  test.each([
    [{ SIGNUP: "yes" }, "SIGNUP must be closed, open"],
    [{ SIGNUP: "acme.example" }, "must name a provider"],
    [{ GITHUB_CLIENT_ID: "a" }, "GITHUB_CLIENT_SECRET is needed"],
    [{ OIDC_ISSUER: "http://id.example", OIDC_CLIENT_ID: "a" }, "OIDC_ISSUER must be an https"],
  ])("names the fault in %j", async (vars, fault) => {
    const quiet = vi.spyOn(console, "error").mockImplementation(() => {});
    onTestFinished(() => quiet.mockRestore());
    expect((await http("GET", "/health", { vars })).body.detail).toContain(fault);
  });
});
