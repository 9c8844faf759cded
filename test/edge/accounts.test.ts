import { listDurableObjectIds, runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { DAY, LIMITS, MINUTE } from "../../src/model/limits.ts";
import { authenticator } from "../support/authenticator.ts";
import { auditOf, browser, invite, member, membersOf } from "../support/people.ts";
import {
  admin,
  connect,
  dump,
  http,
  listWith,
  ORIGIN,
  travel,
  workspace,
} from "../support/workspace.ts";

const titlesIn = async (w) => (await w.call("list_tasks")).tasks.map(({ title }) => title);
const linkFor = async (token) => (await http("POST", "/v1/sign-in-links", { token })).body.url;

describe("joining", () => {
  test("one invitation gives a browser, any number of apps and another device, all one member", async () => {
    const w = await workspace();
    const ana = await member(w, "Ana");
    const apps = [await ana.connectApp(), await ana.connectApp()];
    const phone = await ana.otherDevice();
    for (const { access_token } of apps) expect((await listWith(access_token)).status).toBe(200);
    expect((await phone.status(w.id)).session).toMatchObject({ member_id: ana.id, name: "Ana" });
    const [listed, ...others] = await membersOf(w);
    expect([listed.credentials.map(({ kind }) => kind).sort(), others]).toEqual([
      ["app", "app", "session", "session"],
      [],
    ]);
  });

  test("someone who joined from an app is signed in to the console too", async () => {
    const [w, bea] = [await workspace(), browser()];
    await bea.app.connect(await invite(w, "Bea"));
    expect((await bea.status()).session).toMatchObject({ name: "Bea", workspace: { id: w.id } });
  });

  test("a lost reply does not waste the invitation", async () => {
    const [w, bea] = [await workspace(), browser()];
    const secret = await invite(w, "Bea");
    await bea.status();
    const unanswered = browser({}, new Map(bea.cookies));
    expect((await unanswered.send("POST", "/v1/session", { secret })).status).toBe(200);
    expect((await bea.signIn(secret)).status).toBe(200);
    expect((await browser().signIn(secret)).status).toBe(401);
    expect((await membersOf(w)).map(({ credentials }) => credentials.length)).toEqual([1]);
    travel(31 * DAY);
    expect((await bea.status()).session.name).toBe("Bea");
  });

  test("an admin key's link makes an account, once for each browser, and any other key's link makes none", async () => {
    const [w, owner, guest] = [await workspace(), browser(), browser()];
    for (let start = 0; start < 2; start++) await owner.signIn(await linkFor(w.key));
    await guest.signIn(await linkFor((await w.newKey("robot")).key));
    expect((await owner.status()).account.devices).toHaveLength(1);
    expect(await guest.status()).toMatchObject({ session: { name: "robot", makes_keys: false } });
    expect(await membersOf(w)).toMatchObject([
      { name: "admin", scope: "admin", credentials: [{ kind: "session" }] },
    ]);
  });

  test("a member who follows another's invitation does not spend it by accident", async () => {
    const w = await workspace();
    const [ana, url] = [await member(w, "Ana"), await invite(w, "Bea")];
    expect((await ana.signIn(url, { if_member: "refuse" })).body.details.reason).toBe(
      "already_member",
    );
    expect((await ana.status()).session.name).toBe("Ana");
    await ana.signIn(url);
    expect((await ana.status()).session.name).toBe("Bea");
  });

  test("spent invitations and links do not count as failed sign-ins, and guesses do", async () => {
    const w = await workspace();
    const [ana, late] = [await member(w, "Ana"), browser()];
    const spent = [
      await invite(w, "Bea"),
      (await ana.send("POST", "/v1/account/device-links")).body.url,
    ];
    for (const url of spent) await browser().signIn(url);
    const statuses = async (secret) => {
      const seen = new Set();
      for (let n = 0; n < 12; n++)
        seen.add((await late.send("POST", "/v1/session", { secret })).status);
      return [...seen];
    };
    for (const url of spent) expect(await statuses(url)).toEqual([401]);
    expect(await statuses(`${spent[1].slice(0, -8)}AAAAAAAA`)).toEqual([401, 429]);
  });

  test("a visit, a forged cookie or a made-up link stores no account", async () => {
    const stored = async () => {
      const ids = await listDurableObjectIds(env.ACCOUNTS);
      const dumps = await Promise.all(
        ids.map((id) => runInDurableObject(env.ACCOUNTS.get(id), (_, state) => dump(state))),
      );
      return dumps.filter((text) => text !== "[]").length;
    };
    const [before, stranger] = [await stored(), browser()];
    await stranger.status();
    const [[name, secret]] = stranger.cookies;
    stranger.cookies.set(name.replace("newcomer", "account"), secret);
    expect(await stranger.status()).toEqual({});
    expect((await stranger.signIn(secret.replace("da_", "dl_"))).status).toBe(401);
    expect(await stored()).toBe(before);
  });
});

describe("several workspaces", () => {
  test.each([
    ["invitations", (w) => invite(w, "Ana")],
    ["keys", (w) => w.key],
  ])("each tab writes to its own, after signing in to both by %s", async (_, secretFor) => {
    const [a, b, ana] = [await workspace(), await workspace(), browser()];
    for (const w of [a, b]) await ana.signIn(await secretFor(w));
    await ana.tab(a.id).call("create_task", { title: "For A" });
    await ana.tab(b.id).call("create_task", { title: "For B" });
    expect([await titlesIn(a), await titlesIn(b)]).toEqual([["For A"], ["For B"]]);
    expect((await ana.send("GET", `/v1/export?format=csv&workspace=${a.id}`)).text).toContain(
      "For A",
    );
    expect((await ana.status()).workspaces.map(({ id }) => id).sort()).toEqual([a.id, b.id].sort());

    const unnamed = await ana.send("POST", "/v1/tools/create_task", { title: "For whom?" });
    expect(unnamed.body).toMatchObject({ status: 409, details: { reason: "other_workspace" } });
    await ana.send("DELETE", "/v1/session");
    for (const w of [a, b])
      expect(
        (await admin("GET", `/${w.id}/grants`)).body.grants.every(({ revoked_at }) => revoked_at),
      ).toBe(true);
  });

  test("a member's tool call goes to the workspace and to nothing else", async () => {
    const w = await workspace();
    const ana = await member(w, "Ana");
    const spies = ["WORKSPACES", "ACCOUNTS", "DIRECTORY", "THROTTLES"].map((name) =>
      vi.spyOn(env[name], "get"),
    );
    onTestFinished(() => spies.map((spy) => spy.mockRestore()));
    await ana.call("create_task", { title: "x", assignee: "me" });
    expect(spies.map(({ mock }) => mock.calls.length)).toEqual([1, 0, 0, 0]);
  });

  test("a member's links name the workspace", async () => {
    const w = await workspace();
    const ana = await member(w, "Ana");
    await ana.call("create_task", { title: "Cited" });
    expect((await ana.call("search", { query: "cited" })).results[0].url).toBe(
      `${ORIGIN}/w/${w.id}/tasks/T-1`,
    );
  });

  test("an account is in no more than its limit, and the next invitation stays unspent", async () => {
    const ana = browser();
    for (let n = 0; n < LIMITS.memberships; n++)
      await ana.send("POST", "/v1/session", {
        secret: await invite((await admin("POST", "", { id: crypto.randomUUID() })).body, "Ana"),
      });
    const url = await invite(await workspace(), "Ana");
    expect((await ana.signIn(url)).body.code).toBe("limit_exceeded");
    expect((await browser().signIn(url)).status).toBe(200);
  });

  test("a person is told of a suspension, and their other workspaces still open", async () => {
    const [a, b] = [await workspace(), await workspace()];
    const ana = await member(a, "Ana");
    await ana.signIn(await invite(b, "Ana"));
    await admin("PATCH", `/${b.id}`, { suspended: true });
    expect((await ana.status(b.id)).refusal.reason).toBe("suspended");
    expect((await ana.status()).session.workspace.id).toBe(a.id);
    expect((await ana.app.visit(await ana.app.authorizeUrl())).text).toContain(
      `${b.id}: This workspace is suspended`,
    );
    await admin("DELETE", `/${b.id}`);
    expect((await ana.send("DELETE", "/v1/session")).status).toBe(200);
  });
});

describe("devices", () => {
  test("stay signed in while they come by, under one id, and not after a long absence", async () => {
    const w = await workspace();
    const ana = await member(w, "Ana");
    const { id } = (await ana.status(w.id)).session;
    for (let visit = 0; visit < 2; visit++) {
      travel(LIMITS.deviceIdleMs - DAY);
      expect((await ana.status(w.id)).session.id).toBe(id);
    }
    travel(LIMITS.deviceIdleMs);
    expect(await ana.status(w.id)).toEqual({});
  });

  test("a link works once, for ten minutes, and not after its maker is signed out", async () => {
    const ana = await member(await workspace(), "Ana");
    const link = async (from = ana) =>
      (await from.send("POST", "/v1/account/device-links")).body.url;
    const follow = async (url) => (await browser().signIn(url)).status;
    const phone = await ana.otherDevice();
    const [used, orphaned, late] = [await link(), await link(phone), await link()];
    await phone.send("DELETE", "/v1/session");
    expect([await follow(used), await follow(used), await follow(orphaned)]).toEqual([
      200, 401, 401,
    ]);
    travel(11 * MINUTE);
    expect(await follow(late)).toBe(401);
  });

  test("one that is signed out from another loses every workspace at once, and a consent page that it has open", async () => {
    const [a, b] = [await workspace(), await workspace()];
    const ana = await member(a, "Ana");
    await ana.signIn(await invite(b, "Ana"));
    const stolen = await ana.otherDevice();
    const { account } = await stolen.status(a.id);
    const consent = await stolen.app.visit(await stolen.app.authorizeUrl());
    await ana.send("DELETE", `/v1/account/devices/${account.device_id}`);
    expect((await stolen.app.decide(consent)).status).toBe(401);
    for (const { id } of [a, b]) {
      expect((await stolen.tab(id).call("list_tasks")).status).toBe(401);
      expect((await stolen.status(id)).session).toBeUndefined();
    }
    expect((await ana.call("list_tasks")).total).toBe(0);
  });

  test("one that an admin revokes does not let itself back in", async () => {
    const w = await workspace();
    const ana = await member(w, "Ana");
    const phone = await ana.otherDevice();
    await admin("DELETE", `/${w.id}/grants/${(await phone.status(w.id)).session.id}`);
    expect((await phone.status(w.id)).session).toBeUndefined();
    expect((await phone.app.visit(await phone.app.authorizeUrl())).text).not.toContain("Allow");
    expect((await ana.app.visit(await ana.app.authorizeUrl())).text).toContain("as Ana");
  });

  test("a recovery link ends when its maker is demoted", async () => {
    const w = await workspace();
    const [ana, bo] = [await member(w, "Ana", "admin"), await member(w, "Bo", "admin")];
    const { url } = (await bo.request("POST", `/v1/members/${ana.id}/recovery-link`)).body;
    await ana.request("PATCH", `/v1/members/${bo.id}`, { scope: "write" });
    expect((await browser().signIn(url)).status).toBe(401);
  });

  test("a recovery link gives a member a new account, and signs the old one out", async () => {
    const w = await workspace();
    const [ana, found] = [await member(w, "Ana"), browser()];
    await found.signIn((await admin("POST", `/${w.id}/members/${ana.id}/recovery-link`)).body.url);
    expect((await found.status()).session.member_id).toBe(ana.id);
    expect((await ana.status(w.id)).session).toBeUndefined();
    expect((await ana.otherDevice().then((other) => other.status(w.id))).session).toBeUndefined();
  });

  test("an account's routes take no request from another site", async () => {
    const ana = await member(await workspace(), "Ana");
    const from = (headers) => ana.send("POST", "/v1/account/device-links", undefined, headers);
    expect([
      (await from({ "sec-fetch-site": "same-site" })).status,
      (await from({ "x-docket-csrf": "" })).status,
    ]).toEqual([403, 403]);
  });
});

describe("passkeys", () => {
  const options = async (at, path) => (await at.send("POST", `/v1/${path}/passkey-options`)).body;
  async function added(person) {
    const key = await authenticator(ORIGIN);
    return {
      ...key,
      added: await person.send(
        "POST",
        "/v1/account/passkeys",
        await key.create(await options(person, "account")),
      ),
    };
  }

  test("sign a new browser in, once for each challenge, and not after they are removed", async () => {
    const w = await workspace();
    const [ana, laptop] = [await member(w, "Ana"), browser()];
    const key = await added(ana);
    const answer = await key.get(await options(laptop, "session"));
    expect((await laptop.send("POST", "/v1/session/passkey", answer)).status).toBe(200);
    expect((await laptop.status()).session.member_id).toBe(ana.id);
    expect((await auditOf(w)).slice(-2)).toMatchObject([
      { action: "account.passkey_added" },
      { action: "session.signed_in", details: { method: "passkey" } },
    ]);

    const thief = browser();
    const attempt = async (sent) => (await thief.send("POST", "/v1/session/passkey", sent)).status;
    expect(await attempt(answer)).toBe(401);
    expect(
      await attempt(await key.get({ ...(await options(thief, "session")), challenge: "b3du" })),
    ).toBe(401);
    expect(
      await attempt(await key.get(await options(thief, "session"), "https://evil.example")),
    ).toBe(401);
    const fresh = await key.get(await options(thief, "session"));
    expect(
      await attempt({
        ...fresh,
        response: { ...fresh.response, signature: answer.response.signature },
      }),
    ).toBe(401);
    for (const userHandle of ["A", "AAAA", undefined])
      expect([400, 401]).toContain(
        await attempt({ ...fresh, response: { ...fresh.response, userHandle } }),
      );
    await ana.send("DELETE", `/v1/account/passkeys/${answer.id}`);
    expect(await attempt(await key.get(await options(thief, "session")))).toBe(401);
  });

  test("are limited in number", async () => {
    const ana = await member(await workspace(), "Ana");
    for (let n = 0; n < LIMITS.passkeys; n++) expect((await added(ana)).added.status).toBe(201);
    expect((await added(ana)).added.body.code).toBe("limit_exceeded");
  });
});

describe("the consent page", () => {
  const grantsOf = async (w) =>
    (await admin("GET", `/${w.id}/grants`)).body.grants.filter(({ kind }) => kind === "app");

  test("knows an owner who signed in to the console with a key, also when another site sends them", async () => {
    const [w, owner] = [await workspace({ name: "Acme" }), browser()];
    await owner.signIn(w.key);
    const url = await owner.app.authorizeUrl();
    const bounce = await owner.app.visit(url, undefined, {
      "sec-fetch-site": "cross-site",
      cookie: "",
    });
    const consent = await owner.app.visit(
      /url=([^"]+)/.exec(bounce.text)[1].replaceAll("&amp;", "&"),
    );
    expect(consent.text).toMatch(/Acme.*as admin/s);
    await owner.app.exchange(await owner.app.decide(consent));
    expect(await grantsOf(w)).toMatchObject([{ key_id: w.key_id }]);
  });

  test("connects the workspace that is picked, with no more than the member has there", async () => {
    const [a, b] = [await workspace(), await workspace()];
    const ana = await member(a, "Ana", "read");
    await ana.signIn(await invite(b, "Ana"));
    const consent = await ana.app.visit(await ana.app.authorizeUrl());
    expect((await ana.app.decide(consent, "write", "allow", { workspace: "7" })).status).toBe(400);
    const tokens = await ana.app.exchange(
      await ana.app.decide(consent, "write", "allow", { workspace: "1" }),
    );
    expect([tokens.scope, (await grantsOf(a)).length, (await grantsOf(b)).length]).toEqual([
      "read",
      1,
      0,
    ]);
  });

  test("connects once on a double click, and the second answer alone is enough", async () => {
    const [w, bea] = [await workspace(), browser()];
    await bea.app.visit(await invite(w, "Bea"));
    const consent = await bea.app.visit(await bea.app.authorizeUrl());
    const dropped = () => browser({}, new Map(bea.cookies)).app.decide(consent);
    await Promise.all([dropped(), dropped()]);
    const tokens = await bea.app.exchange(await bea.app.decide(consent));
    expect((await listWith(tokens.access_token)).status).toBe(200);
    expect((await bea.app.decide(consent)).text).toContain("connected already");
    expect([
      (await grantsOf(w)).length,
      (await membersOf(w)).length,
      (await bea.status()).session.name,
    ]).toEqual([1, 1, "Bea"]);
  });

  test("does not make someone who opened another's invitation into them", async () => {
    const w = await workspace();
    const [ana, stranger, url] = [await member(w, "Ana"), browser(), await invite(w, "Bea")];
    await ana.app.visit(url);
    await ana.connectApp();
    expect(await grantsOf(w)).toMatchObject([{ name: "Ana" }]);

    await stranger.app.visit(url);
    const authorize = await stranger.app.authorizeUrl();
    const notYou = /href="([^"]+)">Not you/.exec((await stranger.app.visit(authorize)).text)[1];
    for (const page of [notYou.replaceAll("&amp;", "&"), authorize])
      expect((await stranger.app.visit(page)).text).toContain("Sign in to connect");
    expect((await browser().signIn(url)).status).toBe(200);
  });

  test("gives a key only to a program that asked for one, once, and that key acts as the member", async () => {
    const w = await workspace();
    const ana = await member(w, "Ana");
    const exchange = ({ access_token: token }) => http("POST", "/v1/login-key", { token });
    expect((await exchange(await ana.connectApp())).status).toBe(403);

    const consent = await ana.app.visit(await ana.app.authorizeUrl({ for: "key" }));
    expect(consent.text).toContain("a key that acts as you");
    const tokens = await ana.app.exchange(await ana.app.decide(consent));
    const { key, id } = (await exchange(tokens)).body;
    expect((await exchange(tokens)).status).toBe(403);
    expect(
      (await (await connect(key)).call("create_task", { title: "x", assignee: "me" })).task
        .assignee_id,
    ).toBe(ana.id);
    expect((await http("POST", `/v1/keys/${id}/rotate`, { token: w.key })).status).toBe(403);
    travel(2 * MINUTE);
    expect([(await listWith(tokens.access_token)).status, (await listWith(key)).status]).toEqual([
      401, 200,
    ]);
  });
});
