import { reset, runDurableObjectAlarm, runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { readSecret } from "../../src/edge/auth/key.ts";
import { createDocket } from "../../src/library/index.ts";
import { DAY, MINUTE } from "../../src/model/limits.ts";
import { BACKLOGS } from "../support/backlogs.ts";
import { times } from "../support/clients.ts";
import { filing } from "../support/transfer.ts";
import { vendor } from "../support/vendor.ts";
import { ADMIN, admin, http, listWith, ORIGIN, travel, workspace } from "../support/workspace.ts";

const usageOf = async ({ id }, query = "") => (await admin("GET", `/${id}/usage${query}`)).body;
const callsOf = ({ reads, writes, refused }) => [reads, writes, refused];

async function repeat(count, work) {
  for (let n = 0; n < count; n++) await work(n);
}

/** A new isolate, with a way to call a tool there and to see what it leaves for after its replies. */
function isolate(vars = {}) {
  const docket = createDocket();
  const background = [];
  const ctx = { waitUntil: (promise) => background.push(promise) };
  const send = (method, path, token) => {
    const headers = { host: "localhost", authorization: `Bearer ${token}` };
    return docket.fetch(new Request(ORIGIN + path, { method, headers }), { ...env, ...vars }, ctx);
  };
  return {
    send,
    read: (token) => send("POST", "/v1/tools/list_tasks", token),
    settled: () => Promise.all(background),
  };
}

describe("a workspace's usage", () => {
  test("is split by credential, and a refused call is neither a read nor a write", async () => {
    const w = await workspace();
    const reader = await w.newKey("reader", "read");
    const write = (token) => http("POST", "/v1/tools/create_task", { token, body: { title: "x" } });
    travel(0);
    await write(w.key);
    await listWith(reader.key);
    expect((await write(reader.key)).status).toBe(403);
    expect((await http("PUT", "/v1/files/a.txt", { token: reader.key, body: "x" })).status).toBe(
      403,
    );
    await admin("PATCH", `/${w.id}`, { limits: { credential_per_minute: 1 } });
    await repeat(3, () => listWith(reader.key));
    await admin("DELETE", `/${w.id}/keys/${reader.id}`);
    expect((await listWith(reader.key)).status).toBe(401);
    await admin("PATCH", `/${w.id}`, { suspended: true });
    await write(w.key);

    const usage = await usageOf(w);
    expect(usage.credentials).toEqual([
      { id: reader.id, name: "reader", reads: 2, writes: 0, refused: 5 },
      { id: w.key_id, name: "admin", reads: 0, writes: 1, refused: 1 },
    ]);
    expect([usage, ...usage.days].map(callsOf)).toEqual(times(2, () => [2, 1, 6]));
    expect(usage.other_credentials).toBeUndefined();
  });

  test("does not count a made-up key, though it names the workspace's object", async () => {
    const w = await workspace();
    expect((await listWith(`${w.key.slice(0, -8)}AAAAAAAA`)).status).toBe(401);
    expect((await usageOf(w)).days).toEqual([]);
  });

  test("counts a preview as a read", async () => {
    const w = await filing();
    const { change } = await w.call("create_task", { title: "x" });
    await w.call("undo", { change_ids: [change], dry_run: true });
    await w.import(BACKLOGS.beads, { dry_run: true });
    expect(callsOf(await usageOf(w))).toEqual([2, 1, 0]);
    await w.call("undo", { change_ids: [change], dry_run: false });
    await w.import(BACKLOGS.beads);
    expect(callsOf(await usageOf(w))).toEqual([2, 3, 0]);
  });

  test("keeps exact totals in one row for very many subjects, and finds a noisy latecomer", async () => {
    const w = await workspace();
    const read = (subject) => {
      const credential = { kind: "jwt", subject, name: subject, scope: "read", until: 4e12 };
      return w
        .stub()
        .call(JSON.stringify([credential, { tool: "get_task", args: { task_id: 1 } }]));
    };
    travel(0);
    await repeat(600, (n) => read(`quiet-${n}`));
    await runDurableObjectAlarm(w.stub());
    await repeat(5, () => read("noisy"));

    const { reads, credentials, other_credentials } = await usageOf(w);
    expect([reads, credentials.length, other_credentials.reads]).toEqual([605, 500, 101]);
    expect(credentials[0]).toMatchObject({ id: "user_noisy", name: "noisy", reads: 5 });
    expect(await w.sql("SELECT day FROM usage")).toHaveLength(1);
  });

  test("keeps the calls of an erased member, but not their subject", async () => {
    const [w, { vars, mint }] = [await workspace(), await vendor()];
    const token = await mint(w.id, { sub: "ana@example.com" });
    await listWith(token, { vars });
    await admin("DELETE", `/${w.id}/members/user_ana@example.com?erase`);
    expect((await listWith(token, { vars })).status).toBe(401);

    expect((await usageOf(w)).credentials).toMatchObject([{ reads: 1, refused: 1 }]);
    expect(JSON.stringify(await w.sql("SELECT * FROM usage"))).not.toContain("ana@");
  });

  test("notes the size that a lone write or upload leaves", async () => {
    const w = await workspace();
    const peak = async () => (await w.sql("SELECT bytes FROM usage"))[0].bytes;
    const body = "words ".repeat(50_000);
    await runDurableObjectAlarm(w.stub());
    await w.call("write_document", { doc_id: "a.txt", content: body });
    const first = await peak();
    expect(first).toBe((await usageOf(w)).storage_bytes);
    await http("PUT", "/v1/files/b.txt", { token: w.key, body });
    await runDurableObjectAlarm(w.stub());
    expect(await peak()).toBeGreaterThan(first + body.length);
  });
});

describe("what counting costs", () => {
  /** The rows that some work writes. Setting the alarm is billed as one. */
  async function costOf(w, work) {
    const spies = await w.inside(({ storage }) => ({
      exec: vi.spyOn(storage.sql, "exec"),
      setAlarm: vi.spyOn(storage, "setAlarm"),
    }));
    await work();
    return w.inside(() => {
      const rows = spies.exec.mock.results.reduce((sum, { value }) => sum + value.rowsWritten, 0);
      const alarms = spies.setAlarm.mock.calls.length;
      for (const spy of Object.values(spies)) spy.mockRestore();
      return { rows: rows + alarms, alarms };
    });
  }

  /** A workspace that has some history, and has had its daily alarm. */
  async function used() {
    travel("2031-03-01T09:00:00Z");
    const w = await workspace();
    await w.call("create_task", { title: "x" });
    await runDurableObjectAlarm(w.stub());
    travel(MINUTE);
    await listWith(w.key);
    travel(MINUTE);
    return w;
  }

  test("a lone read writes one row, sets no alarm, and is not lost when the object sleeps", async () => {
    const w = await used();
    await w.evict();
    expect(await costOf(w, () => listWith(w.key))).toEqual({ rows: 1, alarms: 0 });
    await w.evict();
    expect((await usageOf(w)).reads).toBe(2);
  });

  test("the first calls of a day are stored at once too, though the alarm is near", async () => {
    const w = await workspace();
    await repeat(2, () => listWith(w.key));
    await w.evict();
    expect((await usageOf(w)).reads).toBe(2);
  });

  test("a credential's time of last use adds a row once an hour", async () => {
    const w = await used();
    travel(60 * MINUTE);
    expect(await costOf(w, () => listWith(w.key))).toEqual({ rows: 2, alarms: 0 });
  });

  test("a busy workspace writes four rows for all the calls between two alarms", async () => {
    const w = await used();
    const burst = async () => {
      await repeat(30, () => listWith(w.key));
      await runDurableObjectAlarm(w.stub());
    };
    expect(await costOf(w, burst)).toEqual({ rows: 7, alarms: 3 });
    expect(await costOf(w, burst)).toEqual({ rows: 4, alarms: 3 });
    await w.evict();
    expect((await usageOf(w)).reads).toBe(61);
  });

  test("the daily alarm adds three rows to a day of use", async () => {
    const w = await used();
    const cost = await costOf(w, async () => {
      travel(DAY);
      await runDurableObjectAlarm(w.stub());
      await listWith(w.key);
    });
    // The other two are the read's own: its count, and its credential's time of last use.
    expect(cost).toEqual({ rows: 5, alarms: 2 });
  });

  test("lone reads go to the metrics object once a quarter of an hour, until it is scraped", async () => {
    await reset();
    const w = await used();
    // Earlier tests may still be sending their counts, so this isolate has a metrics object of its own.
    const own = env.METRICS.newUniqueId();
    const get = vi.fn(() => env.METRICS.get(own));
    const { read, send, settled } = isolate({ METRICS: { idFromName: () => own, get } });
    const wait = vi.spyOn(scheduler, "wait").mockResolvedValue();
    onTestFinished(() => wait.mockRestore());
    const sendingsIn = async (minutes) => {
      get.mockClear();
      await repeat(minutes, async () => {
        travel(MINUTE);
        await read(w.key);
        await settled();
      });
      return get.mock.calls.length;
    };
    expect(await sendingsIn(20)).toBe(2);
    const text = await (await send("GET", "/metrics", ADMIN)).text();
    expect(text).toMatch(/^docket_tool_calls_total\{tool="list_tasks",outcome="ok"\} 2\d$/m);
    expect(text).not.toContain("scraped_at");
    expect(await sendingsIn(3)).toBe(3);
  });
});

describe("the usage of all workspaces", () => {
  beforeEach(() => reset());

  const report = async (query = {}, vars) =>
    (await http("GET", `/admin/v1/usage?${new URLSearchParams(query)}`, { token: ADMIN, vars }))
      .body;
  const idsOf = ({ workspaces }) => workspaces.map(({ id }) => id);

  async function tenant(id, reads = 0) {
    const { key } = (await admin("POST", "", { id })).body;
    const read = (count) => repeat(count, () => listWith(key));
    await read(reads);
    const object = (await readSecret(env, "key", key)).workspace;
    return { id, read, stub: () => env.WORKSPACES.get(object) };
  }

  test("comes busiest first for the days asked, and agrees with each workspace's own", async () => {
    travel("2031-03-01T12:00:00Z");
    const [early, late] = [await tenant("early", 6), await tenant("late", 1), await tenant("idle")];
    travel(DAY);
    await early.read(1);
    await late.read(4);

    expect(idsOf(await report())).toEqual(["early", "late", "idle"]);
    const page = await report({ from: "2031-03-02", to: "2031-03-02" });
    expect(idsOf(page)).toEqual(["late", "early", "idle"]);
    expect(page.next_cursor).toBeUndefined();
    for (const { id, name, created_at, ...figures } of page.workspaces) {
      const { days, limits, ...own } = await usageOf({ id }, "?from=2031-03-02&to=2031-03-02");
      expect(figures).toEqual(own);
    }
    expect(page.workspaces[0]).toMatchObject({
      name: "late",
      reads: 4,
      credentials: [{ reads: 4 }],
    });
  });

  test("has each workspace once, while calls, erasures and new workspaces go on", async () => {
    const tenants = [];
    for (const [id, reads] of Object.entries({ a: 5, b: 4, c: 3, d: 1, e: 1, f: 1 }))
      tenants.push(await tenant(id, reads));
    const first = await report({ limit: 2 });
    await tenants[5].read(9);
    await admin("DELETE", "/a");
    await admin("DELETE", "/d");
    await tenant("new", 2);
    const second = await report({ limit: 2, cursor: first.next_cursor });
    const third = await report({ limit: 2, cursor: second.next_cursor });

    expect([first, second, third].map(idsOf).join(" ")).toBe("a,b c,d f,e");
    expect(second.workspaces[1]).toMatchObject({ erased: true, reads: 1 });
    expect([third.workspaces[0].reads, third.next_cursor]).toEqual([10, undefined]);
    expect(await report({ limit: 2, cursor: first.next_cursor })).toEqual(second);
  });

  test("keeps an erased workspace's totals apart from those of its id's next use", async () => {
    travel("2031-03-01T12:00:00Z");
    await tenant("acme", 5);
    await repeat(2, () => admin("DELETE", "/acme"));
    travel(DAY);
    await tenant("acme", 1);

    const [erased, current] = (await report()).workspaces;
    expect(erased).toEqual({
      id: "acme",
      created_at: "2031-03-01T12:00:00.000Z",
      erased: true,
      reads: 5,
      writes: 0,
      refused: 0,
      bytes: expect.any(Number),
      storage_bytes: 0,
      credentials: [],
      other_credentials: { reads: 5, writes: 0, refused: 0 },
    });
    expect([current.reads, current.erased]).toEqual([1, undefined]);
    expect((await report({ from: "2031-03-02" })).workspaces).toMatchObject([{ reads: 1 }]);
  });

  test("follows a workspace that has moved, and keeps its totals when it is erased", async () => {
    const [moved] = [await tenant("moved", 2), await tenant("still", 3)];
    await admin("POST", "/moved/move", { location_hint: "apac" });
    await moved.read(2);
    expect((await report({ limit: 1 })).workspaces).toMatchObject([{ id: "moved", reads: 4 }]);
    await admin("DELETE", "/moved");
    expect((await report({ limit: 1 })).workspaces).toMatchObject([{ erased: true, reads: 4 }]);
  });

  test("includes days that were stored before calls were split by credential", async () => {
    const [old] = [await tenant("old"), await tenant("recent", 2)];
    await runInDurableObject(old.stub(), (_, { storage }) => {
      storage.sql.exec(
        "INSERT INTO usage (day, reads, writes, bytes) VALUES ('2026-01-01', 7, 3, 9)",
      );
    });
    expect((await report()).workspaces[0]).toMatchObject({
      id: "old",
      reads: 7,
      other_credentials: { reads: 7, writes: 3, refused: 0 },
    });
  });

  test("names a workspace that cannot be read, which can still be erased", async () => {
    const [broken] = [await tenant("broken"), await tenant("sound", 1)];
    await runInDurableObject(broken.stub(), (_, { storage }) => {
      storage.sql.exec("DROP TABLE usage");
    });
    const vars = { LOG_LEVEL: "off" };
    const page = await report({}, vars);
    expect([idsOf(page), page.unreadable]).toEqual([
      ["sound"],
      [{ id: "broken", code: "internal" }],
    ]);
    const erasure = await http("DELETE", "/admin/v1/workspaces/broken", { token: ADMIN, vars });
    expect(erasure.status).toBe(200);
  });

  test("ranks in steps what one request has no room for, and asks few objects itself", async () => {
    const tenants = [];
    await repeat(130, async (n) => tenants.push(await tenant(`t${n}`, n === 129 ? 1 : 0)));
    const get = vi.spyOn(env.DIRECTORY, "get");
    onTestFinished(() => get.mockRestore());
    // The counters cannot answer for a workspace whose erasure was cut short, so the Worker asks each again.
    for (const { stub } of tenants.slice(0, 120)) await stub().erase();

    const pages = [await report({ limit: 50 })];
    expect(pages[0].workspaces).toEqual([]);
    expect(pages[0].still_to_rank).toBeGreaterThanOrEqual(20);
    expect(get.mock.calls.length).toBeLessThan(120);
    while (pages.at(-1).next_cursor)
      pages.push(await report({ limit: 50, cursor: pages.at(-1).next_cursor }));
    const ids = pages.flatMap(idsOf);
    expect([ids[0], ids.length, new Set(ids).size]).toEqual(["t129", 130, 130]);
  });

  test("refuses days out of order, and a cursor that is made up, for other days or too old", async () => {
    await repeat(2, (n) => tenant(`t${n}`));
    const { next_cursor: cursor } = await report({ limit: 1 });
    expect((await report({ from: "2031-02-02", to: "2031-02-01" })).detail).toContain("after to");
    expect((await report({ cursor: "junk" })).details.argument).toBe("cursor");
    expect((await report({ cursor, from: "2031-01-01" })).detail).toContain("same from and to");
    travel(DAY + MINUTE);
    expect((await report({ cursor })).detail).toContain("expired");
    await report();
    const kept = await runInDurableObject(env.DIRECTORY.getByName("directory"), (_, { storage }) =>
      storage.sql.exec("SELECT DISTINCT report FROM usage_ranks").toArray(),
    );
    expect(kept).toHaveLength(1);
  });
});

test("the log names the workspace of each request, from a cold isolate and with no extra trip", async () => {
  const [w, { vars, mint }] = [await workspace(), await vendor()];
  const [reader, revoked] = [await w.newKey("reader", "read"), await w.newKey("revoked")];
  await admin("DELETE", `/${w.id}/keys/${revoked.id}`);
  await admin("PATCH", `/${w.id}`, { limits: { credential_per_minute: 2 } });
  const lines = [];
  for (const level of ["debug", "info", "warn", "error"])
    vi.spyOn(console, level).mockImplementation((line) => lines.push(JSON.parse(line)));
  const get = vi.spyOn(env.WORKSPACES, "get");
  onTestFinished(() => vi.restoreAllMocks());
  const cold = () => isolate({ ...vars, LOG_LEVEL: "debug" });

  travel(0);
  await cold().read(reader.key);
  await cold().send("PUT", "/v1/files/a.txt", reader.key);
  await cold().read(reader.key);
  await cold().read(revoked.key);
  await cold().read(await mint(w.id));
  await cold().send("GET", `/admin/v1/workspaces/${w.id}`, ADMIN);
  const warm = cold();
  await warm.read(w.key);
  const overloaded = Object.assign(new Error("Simulated"), { overloaded: true });
  get.mockReturnValueOnce({ call: () => Promise.reject(overloaded) });
  await warm.read(w.key);

  const requests = lines.filter(({ event }) => event === "request");
  expect(requests.map(({ status }) => status)).toEqual([200, 403, 429, 401, 200, 200, 200, 503]);
  expect(new Set(lines.map((line) => line.workspace))).toEqual(new Set([w.id]));
  expect(get.mock.calls).toHaveLength(requests.length);
});
