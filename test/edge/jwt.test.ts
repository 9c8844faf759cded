import { env } from "cloudflare:workers";
import { SignJWT } from "jose";
import { expect, onTestFinished, test, vi } from "vitest";
import { times } from "../support/clients.ts";
import { vendor } from "../support/vendor.ts";
import { admin, connect, listWith, travel, workspace } from "../support/workspace.ts";

test("a JWT acts as its subject, with its scope, in one Durable Object call", async () => {
  const [w, { vars, mint }] = [await workspace(), await vendor()];
  const ana = await connect(await mint(w.id, { name: "Ana", scope: "openid write" }), "2026", vars);
  const spies = [vi.spyOn(env.WORKSPACES, "get"), vi.spyOn(env.DIRECTORY, "get")];
  onTestFinished(() => vi.restoreAllMocks());
  await ana.call("create_task", { title: "x" });
  expect(spies.map((spy) => spy.mock.calls.length)).toEqual([1, 0]);
  expect((await w.call("list_changes")).changes[0].actor).toEqual({ id: "user_ana", name: "Ana" });
  expect(await ana.fail("delete_task", { task_id: 1, permanent: true })).toMatch(/^forbidden/);
});

test.each([
  [{ exp: undefined }, '"exp"'],
  [{ aud: undefined }, '"aud"'],
  [{ iss: "https://other.example" }, '"iss"'],
  [{ sub: "" }, '"sub"'],
  [{ scope: "openid" }, '"scope" must include'],
  [{ workspace: ["a"] }, '"workspace" must be'],
  [{ workspace: "nobody" }, "does not exist"],
])("a JWT with %j is refused, and told why", async (claims, why) => {
  const [w, { vars, mint }] = [await workspace(), await vendor()];
  const { status, body } = await listWith(await mint(w.id, claims), { vars });
  expect([status, body.detail]).toEqual([401, expect.stringContaining(why)]);
});

test("algorithms are pinned, expiry holds even for a remembered token, and no settings means no JWTs", async () => {
  const [w, { vars, mint }] = [await workspace(), await vendor()];
  const claims = {
    iss: vars.JWT_ISSUER,
    aud: "docket",
    sub: "x",
    scope: "admin",
    workspace: w.id,
    exp: 4e9,
  };
  const confused = await new SignJWT(claims)
    .setProtectedHeader({ alg: "HS256" })
    .sign(new TextEncoder().encode(vars.JWT_JWKS));
  expect((await listWith(confused, { vars })).status).toBe(401);
  expect(
    (await listWith(await mint(w.id), { vars: { ...vars, JWT_ALGORITHMS: "RS256" } })).status,
  ).toBe(401);
  expect((await listWith(await mint(w.id))).body.detail).toContain("needs JWT_ISSUER");

  const brief = await mint(w.id, { exp: Math.floor(Date.now() / 1000) + 10 });
  expect((await listWith(brief, { vars })).status).toBe(200);
  travel(11_000);
  expect((await listWith(brief, { vars })).body.detail).toContain("expired");
});

test("claims can have other names", async () => {
  const [w, { vars, mint }] = [await workspace(), await vendor()];
  const token = await mint(undefined, {
    "https://vendor.example/org": w.id,
    scope: undefined,
    roles: ["read"],
  });
  const named = {
    ...vars,
    JWT_WORKSPACE_CLAIM: "https://vendor.example/org",
    JWT_SCOPE_CLAIM: "roles",
  };
  expect((await listWith(token, { vars: named })).status).toBe(200);
});

test("keys at a URL are fetched again after a rotation, and an outage is a 503", async () => {
  const [w, old, fresh] = [await workspace(), await vendor(), await vendor()];
  const vars = {
    ...old.vars,
    JWT_JWKS: undefined,
    JWT_JWKS_URL: `https://vendor.example/${w.id}`,
    LOG_LEVEL: "off",
  };
  const web = vi.spyOn(globalThis, "fetch");
  onTestFinished(() => web.mockRestore());
  const status = async ({ mint }) => (await listWith(await mint(w.id), { vars })).status;

  web.mockImplementation(async () => new Response("Down", { status: 502 }));
  expect(await status(old)).toBe(503);
  web.mockImplementation(async () => Response.json({ keys: [old.jwk] }));
  expect([await status(old), await status(fresh)]).toEqual([200, 401]);
  web.mockImplementation(async () => Response.json({ keys: [fresh.jwk] }));
  travel(6000);
  expect([await status(fresh), await status(old)]).toEqual([200, 401]);
});

test("a workspace can be made on first use, once, but never after it was erased", async () => {
  const { vars: trusted, mint } = await vendor();
  const vars = { ...trusted, JWT_CREATE_WORKSPACES: "true" };
  const agents = await Promise.all(
    times(4, async () => connect(await mint("newcomer"), "2026", vars)),
  );
  for (const agent of agents) await agent.call("create_task", { title: "x" });
  expect((await agents[0].call("list_tasks")).total).toBe(4);

  const before = await mint("newcomer");
  await admin("DELETE", "/newcomer");
  expect((await listWith(await mint("newcomer"), { vars })).body.detail).toContain("erased");

  await admin("POST", "", { id: "newcomer" });
  travel(2000);
  expect((await listWith(before, { vars })).status).toBe(401);
  expect(
    (await listWith(await mint("newcomer"), { vars })).body.result.structuredContent.total,
  ).toBe(0);
});
