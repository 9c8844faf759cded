import { env } from "cloudflare:workers";
import { expect, test } from "vitest";
import { oauthApp } from "../support/oauth.ts";
import { admin, fetchWith, listWith, ORIGIN, workspace } from "../support/workspace.ts";

/** The real KV, behind the limits that Cloudflare enforces and a local runtime does not. */
function limitedKv({ writesADay = Infinity } = {}) {
  const writtenAt = new Map();
  const counts = { put: 0, delete: 0, refused: 0 };
  const limited =
    (method) =>
    async (key, ...rest) => {
      if (counts[method] >= writesADay)
        throw new Error(`KV ${method}() limit exceeded for the day.`);
      if (Date.now() - writtenAt.get(key) < 1000) {
        counts.refused++;
        throw new Error(`KV ${method.toUpperCase()} failed: 429 Too Many Requests`);
      }
      writtenAt.set(key, Date.now());
      counts[method]++;
      return env.OAUTH_KV[method](key, ...rest);
    };
  const OAUTH_KV = {
    get: (...args) => env.OAUTH_KV.get(...args),
    list: (...args) => env.OAUTH_KV.list(...args),
    put: limited("put"),
    delete: limited("delete"),
  };
  return { counts, app: oauthApp(ORIGIN, fetchWith({ OAUTH_KV, LOG_LEVEL: "off" })) };
}

test("an app may exchange its code, refresh and revoke faster than KV takes writes to a key", async () => {
  const w = await workspace();
  const { app, counts } = limitedKv();
  const first = await app.connect(w.key);
  expect((await listWith(first.access_token)).status).toBe(200);
  // docs/deploying.md gives these counts.
  expect(counts.put).toBe(5);
  const second = await app.refresh(first);
  expect(counts.put).toBe(7);

  const together = await Promise.all([app.refresh(second), app.refresh(second)]);
  for (const { access_token } of together) expect((await listWith(access_token)).status).toBe(200);
  expect(await app.token({ token: second.refresh_token })).toBe("");
  const { grants } = (await admin("GET", `/${w.id}/grants`)).body;
  expect(grants.filter(({ revoked_at }) => !revoked_at)).toEqual([]);
  expect(counts.refused).toBeGreaterThan(0);
});

test("a request may be denied the moment it is shown", async () => {
  const w = await workspace();
  const { app } = limitedKv();
  const consent = await app.visit(await app.authorizeUrl(), { secret: w.key });
  expect((await app.decide(consent, "write", "deny")).to.searchParams.get("error")).toBe(
    "access_denied",
  );
});

test("the free plan's daily limit is named", async () => {
  const w = await workspace();
  const { app } = limitedKv({ writesADay: 5 });
  expect(await app.refresh(await app.connect(w.key))).toMatchObject({
    status: 503,
    detail: expect.stringContaining("free plan allows of KV"),
    details: { reason: "daily_limit" },
  });
  const page = await app.visit(await app.authorizeUrl(), { secret: w.key });
  expect(page.text).toContain("free plan allows of KV");
});
