import { expect, test } from "vitest";
import { DAY, MINUTE } from "../../src/model/limits.ts";
import { vendor } from "../support/vendor.ts";
import { admin, http, ORIGIN, planned, rpc, travel, workspace } from "../support/workspace.ts";

const OWN = { "x-docket-csrf": "1", origin: ORIGIN };
const cookiesOf = ({ headers }) =>
  headers
    .getSetCookie()
    .map((cookie) => cookie.split(";")[0])
    .join("; ");

/** Other tests use up the allowance of failed sign-ins for a caller with no address. */
const elsewhere = () => ({ "cf-connecting-ip": crypto.randomUUID() });

async function signIn(secret) {
  const headers = { ...OWN, ...elsewhere() };
  const response = await http("POST", "/v1/session", { body: { secret }, headers });
  const cookie = cookiesOf(response);
  const send = (method, path, body, more = OWN) =>
    http(method, path, { body, headers: { cookie, ...more } });
  return {
    ...response,
    cookie,
    send,
    lists: async () => (await send("POST", "/v1/tools/list_tasks")).status,
  };
}

const linkFor = async (token) => (await http("POST", "/v1/sign-in-links", { token })).body.url;

test("the cookie is out of a script's reach, and holds no key", async () => {
  const w = await workspace();
  const sent = { body: { secret: w.key }, headers: { "x-docket-csrf": "1", ...elsewhere() } };
  const { headers } = await http("POST", "/v1/session", {
    ...sent,
    vars: { PUBLIC_URL: "https://docket.example" },
  });
  expect(headers.get("set-cookie")).toMatch(
    /^__Host-docket-session=ds_[\w-]+; Max-Age=2592000; Path=\/; HttpOnly; Secure; SameSite=Strict$/,
  );
});

test("a session works only from the console's own page, and never on /mcp", async () => {
  const w = await workspace();
  const { send, cookie } = await signIn(w.key);
  const create = async (headers) =>
    (await send("POST", "/v1/tools/create_task", { title: "x" }, headers)).status;
  const foreign = [
    {},
    { origin: ORIGIN },
    { ...OWN, origin: "http://localhost:3000" },
    { ...OWN, "sec-fetch-site": "same-site" },
  ];
  for (const headers of foreign) expect(await create(headers), JSON.stringify(headers)).toBe(403);
  expect(
    (await send("GET", "/v1/export", undefined, { "sec-fetch-site": "cross-site" })).status,
  ).toBe(403);
  expect((await http("POST", "/v1/session", { body: { secret: w.key } })).status).toBe(403);
  expect((await w.call("list_tasks")).total).toBe(0);
  expect(await create(OWN)).toBe(200);

  expect((await rpc(undefined, "tools/list", {}, { headers: { cookie, ...OWN } })).status).toBe(
    401,
  );
  expect((await rpc(cookie.split("=")[1], "tools/list")).status).toBe(401);
});

test("a session ends when it is signed out, when its key is revoked, and after 30 days", async () => {
  const w = await workspace();
  const { id, key } = await w.newKey("ana");
  const [out, revoked, linked, old] = [
    await signIn(w.key),
    await signIn(key),
    await signIn(await linkFor(key)),
    await signIn(w.key),
  ];
  await out.send("DELETE", "/v1/session");
  await admin("DELETE", `/${w.id}/keys/${id}`);
  expect(await Promise.all([out, revoked, linked, old].map(({ lists }) => lists()))).toEqual([
    401, 401, 401, 200,
  ]);
  travel(31 * DAY);
  expect(await old.lists()).toBe(401);
  expect((await old.send("GET", "/v1/session")).body).toEqual({});
});

test("a sign-in link works once, for an hour", async () => {
  const w = await workspace();
  const [used, late] = [await linkFor(w.key), await linkFor(w.key)];
  expect([(await signIn(used)).status, (await signIn(used)).status]).toEqual([200, 401]);
  travel(61 * MINUTE);
  expect((await signIn(late)).body.detail).toMatch(/expired/);
});

test("only a session of an admin key, or of a member who is an admin, manages keys", async () => {
  const w = await workspace();
  const invitation = (await admin("POST", `/${w.id}/invitations`, { name: "ana", scope: "admin" }))
    .body.url;
  const secrets = [w.key, await linkFor(w.key), invitation, (await w.newKey("bo")).key];
  const outcomes = [];
  for (const secret of secrets) {
    const { send } = await signIn(secret);
    const { status } = await send("POST", "/v1/keys", { name: "x", scope: "read" });
    outcomes.push([status, (await send("GET", "/v1/session")).body.session.manages_keys]);
  }
  expect(outcomes).toEqual([
    [201, true],
    [201, true],
    [201, true],
    [403, false],
  ]);
});

test("the vendor's login must end in the browser that began it, and on this server", async () => {
  const [w, { vars, mint }] = [await workspace(), await vendor()];
  const began = await http("GET", "/sign-in/vendor?to=@evil.example", { vars });
  const state = new URL(began.headers.get("location")).searchParams.get("state");
  const back = `/oauth/callback?${new URLSearchParams({ state, token: await mint(w.id, { nonce: state }) })}`;
  expect((await http("GET", back, { vars })).status).toBe(400);
  const done = await http("GET", back, {
    vars,
    headers: { cookie: cookiesOf(began), ...elsewhere() },
  });
  expect(done.headers.get("location")).toBe(`${ORIGIN}/`);
  expect(
    (await http("GET", "/v1/session", { headers: { cookie: cookiesOf(done) } })).body.session,
  ).toMatchObject({ name: "ana", scope: "write" });
});

test("show_board gives a client without Apps a short summary", async () => {
  const w = await planned(
    Object.fromEntries([..."abcdefg"].map((ref) => [ref, { labels: ["web"] }])),
  );
  await w.call("claim_task", { agent: "worker" });
  const { columns, url } = await w.call("show_board", { label: "web" });
  expect(columns.map(({ status, total, first }) => [status, total, first.length])).toEqual([
    ["pending", 6, 5],
    ["in_progress", 1, 1],
    ["waiting", 0, 0],
  ]);
  expect([columns[1].first[0].claimed_by, url]).toEqual(["worker", `${ORIGIN}/?label=web`]);
});
