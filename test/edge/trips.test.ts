import { createExecutionContext, runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { describe, expect, onTestFinished, test } from "vitest";
import { coldDocket } from "../../bench/delayed/cold.ts";
import { connectTo, ERAS } from "../support/clients.ts";
import { keepCookies, oauthApp } from "../support/oauth.ts";
import { browser, invite } from "../support/people.ts";
import { vendor } from "../support/vendor.ts";
import { admin, fetchWith, ORIGIN, rpc, travel, workspace } from "../support/workspace.ts";

/** A new isolate: its `fetch`, and the trips that it has made. */
function cold(vars = {}) {
  const docket = coldDocket();
  const fetch = (url, init) => {
    const request = new Request(url instanceof Request ? url : new URL(url, ORIGIN), init);
    request.headers.set("host", "localhost");
    return docket.fetch(request, { ...env, ...vars }, createExecutionContext());
  };
  const list = (token) =>
    fetch("/v1/tools/list_tasks", {
      method: "POST",
      headers: { authorization: `Bearer ${token}` },
    });
  return { trips: docket.trips, fetch, list };
}

const locatorOf = (id) => env.DIRECTORY.getByName(`locator ${id}`);
const tablesOf = (stub) =>
  runInDurableObject(stub, (_, { storage }) =>
    storage.sql.exec("SELECT name FROM sqlite_master").toArray(),
  );

describe.each(ERAS)("a %s client that connects, lists the tools and calls one", (era) => {
  test.each([
    ["a key", 2, (w) => w.key],
    [
      "an OAuth token",
      3,
      async (w) => (await oauthApp(ORIGIN, fetchWith()).connect(w.key)).access_token,
    ],
    ["a JWT", 3, (w, mint) => mint(w.id)],
    ["a vendor's login", 3, (w) => `vendor:${w.id}`],
  ])("with %s waits for %i trips, and none to a global object", async (_, inTurn, tokenFor) => {
    const [w, { vars, mint }] = [await workspace(), await vendor()];
    const token = await tokenFor(w, mint);
    travel(0);
    const { fetch, trips } = cold(vars);
    const agent = await connectTo(ORIGIN, token, era, { fetch });
    onTestFinished(() => agent.client.close());
    await agent.call("list_tasks");
    expect(trips).toEqual({ inTurn, global: 0 });
  });
});

test("a workspace that has moved costs an isolate one more trip, once", async () => {
  const w = await workspace();
  await admin("POST", `/${w.id}/move`, { location_hint: "apac" });
  const { list, trips } = cold();
  await list(w.key);
  expect(trips).toEqual({ inTurn: 2, global: 0 });
  await list(w.key);
  expect(trips).toEqual({ inTurn: 3, global: 0 });
});

test("a member who opens the console waits for three trips, also just after signing in", async () => {
  const w = await workspace();
  const { send, status, cookies } = browser();
  await status();
  await send("POST", "/v1/session", { secret: await invite(w, "Ana") });
  for (const _ of ["first", "again"]) {
    const { fetch, trips } = cold();
    const request = async (method, path) => {
      const cookie = [...cookies].map((pair) => pair.join("=")).join("; ");
      const response = await fetch(path, { method, headers: { cookie, "x-docket-csrf": "1" } });
      keepCookies(cookies, response);
      return response.json();
    };
    expect((await request("GET", "/v1/session")).session.name).toBe("Ana");
    expect((await request("POST", "/v1/tools/list_tasks")).total).toBe(0);
    expect(trips).toEqual({ inTurn: 3, global: 0 });
  }
});

describe("the list of tools", () => {
  const HELLO = {
    protocolVersion: "2025-11-25",
    capabilities: {},
    clientInfo: { name: "test", version: "1" },
  };
  async function connected(key) {
    const session = (await rpc(key, "initialize", HELLO)).headers.get("mcp-session-id");
    return async () => {
      const { body } = await rpc(key, "tools/list", {}, { headers: { "mcp-session-id": session } });
      return body.result.tools.map(({ name }) => name);
    };
  }

  test("shows a change that is made while a client connects", async () => {
    const w = await workspace();
    const tools = await connected(w.key);
    await admin("PATCH", `/${w.id}`, { disabled_tools: ["undo"] });
    expect(await tools()).not.toContain("undo");
  });

  test("is fresh after the first, wherever the change was made", async () => {
    const w = await workspace();
    const tools = await connected(w.key);
    expect(await tools()).toContain("undo");
    await connected(w.key);
    await w.stub().configure({ disabled_tools: ["undo"] });
    expect(await tools()).not.toContain("undo");
  });
});

describe("a workspace that is named by its id", () => {
  test("is found through the directory once, if it is older than locators", async () => {
    const w = await workspace();
    await runInDurableObject(locatorOf(w.id), (_, { storage }) => storage.deleteAll());
    for (const global of [1, 0]) {
      const { list, trips } = cold();
      expect((await list(`vendor:${w.id}`)).status).toBe(200);
      expect(trips.global).toBe(global);
    }
  });

  test("leaves nothing stored if it does not exist, and a forged JWT reaches no object", async () => {
    const [trusted, forger] = [await vendor("same"), await vendor("same")];
    const { list, trips } = cold(trusted.vars);
    expect((await list(await forger.mint("made-up"))).status).toBe(401);
    expect(trips).toEqual({ inTurn: 0, global: 0 });
    expect((await list(await trusted.mint("made-up"))).status).toBe(401);
    expect(await tablesOf(locatorOf("made-up"))).toEqual([]);
  });

  test("is gone for every isolate once erased, and its id then leads only to the new one", async () => {
    const [w, { vars, mint }] = [await workspace(), await vendor()];
    await w.call("create_task", { title: "Of the first tenant" });
    const early = await mint(w.id);
    const { value: entry } = await locatorOf(w.id).readEntry();
    const warm = cold(vars);
    expect((await warm.list(early)).status).toBe(200);

    await admin("DELETE", `/${w.id}`);
    // An isolate that read the directory just before the erasure stores its copy only now.
    await locatorOf(w.id).keepEntry(entry);
    expect((await warm.list(early)).status).toBe(401);
    expect((await (await cold(vars).list(early)).json()).detail).toContain("erased");

    await admin("POST", "", { id: w.id });
    await locatorOf(w.id).keepEntry(entry);
    travel(2000);
    expect((await cold(vars).list(early)).status).toBe(401);
    const { list, trips } = cold(vars);
    expect((await (await list(await mint(w.id))).json()).total).toBe(0);
    expect(trips.global).toBe(0);
  });
});
