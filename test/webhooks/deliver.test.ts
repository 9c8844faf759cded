import { runDurableObjectAlarm, runInDurableObject } from "cloudflare:test";
import { Webhook } from "standardwebhooks";
import { expect, onTestFinished, test, vi } from "vitest";
import { createMany } from "../support/clients.ts";
import { ADMIN, admin, eventually, http, travel, workspace } from "../support/workspace.ts";

// The receiver here stands in for the network, so that days can pass. test/e2e has a real one.

const [HOUR, DAY] = [3_600_000, 86_400_000];

async function hooked() {
  const w = await workspace();
  const url = `https://hooks.example/${w.id}`;
  const receiver = { answer: () => new Response(), got: [] };
  const web = vi.spyOn(globalThis, "fetch").mockImplementation(async (to, init) => {
    if (to !== url) return new Response();
    receiver.got.push({ ...init, changes: JSON.parse(init.body).data.changes });
    return receiver.answer();
  });
  const { body: hook } = await admin("POST", `/${w.id}/webhooks`, { url });
  onTestFinished(() => admin("DELETE", `/${w.id}`).then(() => web.mockRestore()));
  const status = async () => (await admin("GET", `/${w.id}/webhooks`)).body.webhooks[0];
  return {
    ...w,
    receiver,
    hook,
    status,
    post: async (action, body) =>
      (await admin("POST", `/${w.id}/webhooks/${hook.id}/${action}`, body)).body,
    /** Lets the alarm run until the endpoint is in some state. */
    reaches: (state) =>
      eventually(async () => {
        await runDurableObjectAlarm(w.stub());
        expect(await status()).toMatchObject(state);
      }),
  };
}

test("each change is one signed message, in order, and a large one is split", async () => {
  const w = await hooked();
  await w.call("create_task", { title: "First" });
  await createMany(w, 150, () => ({ title: "x" }));
  await eventually(() =>
    expect(w.receiver.got.map(({ changes }) => changes.length)).toEqual([1, 100, 50]),
  );
  const [{ body, headers, redirect }] = w.receiver.got;
  expect(new Webhook(w.hook.secret).verify(body, headers)).toMatchObject({
    type: "change",
    data: {
      workspace: w.id,
      changes: [{ id: 1, target: "T-1", title: "First", action: "created" }],
    },
  });
  expect(redirect).toBe("manual");
  expect(JSON.stringify(await w.status())).not.toContain("whsec_");
});

test("a failing endpoint backs off to an hour, is switched off after three days, and can be replayed", async () => {
  const w = await hooked();
  travel(0);
  w.receiver.answer = () => new Response(null, { status: 302 });
  await w.call("create_task", { title: "x" });
  const pauses = [];
  for (let failures = 1; failures <= 14; failures++) {
    await w.reaches({
      status: "failing",
      failures,
      pending: 1,
      last_error: "HTTP 302; redirects are not followed",
    });
    pauses.push((Date.parse((await w.status()).retry_at) - Date.now()) / 1000);
    travel(failures < 14 ? HOUR : 3 * DAY);
  }
  const shares = pauses.map((pause, failures) => pause / Math.min(2 ** failures, 3600));
  expect(shares.filter((share) => share < 0.8 || share > 1)).toEqual([]);
  expect(new Set(shares).size).toBeGreaterThan(1);
  await w.reaches({ status: "disabled", pending: 1 });

  w.receiver.answer = () => new Response();
  await w.post("replay");
  await w.reaches({ status: "active", pending: 0 });
  expect(new Set(w.receiver.got.map(({ headers }) => headers["webhook-id"])).size).toBe(1);
  await w.post("replay", { from_change: 1 });
  await w.reaches({ pending: 0 });
  expect(w.receiver.got).toHaveLength(17);
  expect((await w.post("replay", { from_change: 2 })).detail).toContain("1 to 1");
});

test("410 switches an endpoint off at once, and what then expires is flagged", async () => {
  const w = await hooked();
  w.receiver.answer = () => new Response(null, { status: 410 });
  await w.call("create_task", { title: "x" });
  await w.reaches({ status: "disabled" });
  travel(91 * DAY);
  await w.reaches({ expired: true, pending: 0 });
});

test("history that an endpoint still needs is not pruned", async () => {
  const w = await hooked();
  travel(DAY);
  w.receiver.answer = () => new Response(null, { status: 500 });
  await w.call("create_task", { title: "x" });
  await w.reaches({ failures: 1 });
  travel(91 * DAY);
  await w.post("replay");
  await w.reaches({ status: "failing", pending: 1 });
  expect(await w.sql("SELECT seq FROM log")).toHaveLength(1);
});

test("after a rotation both secrets verify, until the grace ends", async () => {
  const w = await hooked();
  const { secret } = await w.post("rotate", { grace_seconds: 60 });
  const verifies = async () => {
    await w.call("create_task", { title: "x" });
    await w.reaches({ pending: 0 });
    const { body, headers } = w.receiver.got.at(-1);
    const signed = (key) =>
      new Webhook(key).sign(
        headers["webhook-id"],
        new Date(headers["webhook-timestamp"] * 1000),
        body,
      );
    return [w.hook.secret, secret].map((key) =>
      headers["webhook-signature"].split(" ").includes(signed(key)),
    );
  };
  expect(await verifies()).toEqual([true, true]);
  travel(61_000);
  expect(await verifies()).toEqual([false, true]);
});

test("only HTTPS is allowed, but for loopback in development", async () => {
  const w = await workspace();
  const status = async (url, vars) =>
    (
      await http("POST", `/admin/v1/workspaces/${w.id}/webhooks`, {
        token: ADMIN,
        body: { url },
        vars,
      })
    ).status;
  for (const url of [
    "http://hooks.example",
    "https://me:pw@hooks.example",
    "ftp://localhost",
    "nonsense",
  ]) {
    expect(await status(url), url).toBe(400);
  }
  expect(await status("http://localhost:9", { PUBLIC_URL: "https://docket.example" })).toBe(400);
  expect(await status("http://localhost:9")).toBe(201);
});

test("Retry-After is heeded, as seconds or as a date, for up to a day", async () => {
  const w = await hooked();
  travel("2027-01-01T00:00:00Z");
  const cases = [
    [() => "120", 120, 144],
    [() => new Date(Date.now() + HOUR).toUTCString(), 3600, 4320],
    [() => "9".repeat(400), 86_400, 86_400],
    [() => "soon", 6.4, 8],
  ];
  for (const [index, [header, least, most]] of cases.entries()) {
    w.receiver.answer = () =>
      new Response(null, { status: 429, headers: { "retry-after": header() } });
    if (index === 0) await w.call("create_task", { title: "x" });
    else travel(Date.parse((await w.status()).retry_at) - Date.now());
    await w.reaches({ failures: index + 1 });
    const pause = (Date.parse((await w.status()).retry_at) - Date.now()) / 1000;
    expect(pause).toBeGreaterThanOrEqual(least);
    expect(pause).toBeLessThanOrEqual(most);
  }
});

/** A workspace with ten endpoints, whose URLs end in their number. */
async function withTenEndpoints(answer) {
  const w = await workspace();
  const web = vi
    .spyOn(globalThis, "fetch")
    .mockImplementation(async (to, init) =>
      to.includes(w.id) ? answer(Number(to.at(-1)), init) : new Response(),
    );
  onTestFinished(() => admin("DELETE", `/${w.id}`).then(() => web.mockRestore()));
  for (let n = 0; n < 10; n++)
    await admin("POST", `/${w.id}/webhooks`, { url: `https://hooks.example/${w.id}/${n}` });
  const webhooks = async () => (await admin("GET", `/${w.id}/webhooks`)).body.webhooks;
  return { ...w, webhooks };
}

test("six endpoints that hang neither time out the others nor keep holding them up", async () => {
  const hung = new Set();
  const requests = { open: 0, most: 0, timedOut: 0 };
  const w = await withTenEndpoints(async (endpoint, { signal }) => {
    if (hung.size < 6) hung.add(endpoint);
    requests.most = Math.max(requests.most, requests.open + 1);
    if (!hung.has(endpoint)) return new Response();
    requests.open++;
    await new Promise((resolve) => signal.addEventListener("abort", resolve));
    requests.open--;
    requests.timedOut++;
    throw signal.reason;
  });
  const states = async () =>
    (await w.webhooks()).map(({ last_error, pending }) => last_error ?? pending).sort();
  const expected = [0, 0, 0, 0, ...Array(6).fill("No answer within 15 seconds")];
  await w.call("create_task", { title: "First" });
  await eventually(async () => expect(await states()).toEqual(expected));

  await eventually(() => expect(requests.open).toBe(4));
  await w.call("create_task", { title: "Second" });
  await eventually(async () => expect(await states()).toEqual(expected));
  expect(requests).toMatchObject({ most: 6, timedOut: 6 });
});

test("one alarm makes at most 50 requests, shared among the endpoints, and the next sends the rest", async () => {
  let isUp = false;
  const got = [];
  const w = await withTenEndpoints((endpoint) => {
    if (isUp) got.push(endpoint);
    return new Response(null, { status: isUp ? 200 : 410 });
  });
  for (let n = 0; n < 12; n++) await w.call("create_task", { title: "x" });
  await eventually(async () =>
    expect((await w.webhooks()).map(({ status }) => status)).toEqual(Array(10).fill("disabled")),
  );

  isUp = true;
  const firstRun = await runInDurableObject(w.stub(), async (object, { storage }) => {
    storage.sql.exec("UPDATE webhooks SET disabled_at = NULL");
    await object.alarm();
    return [...got];
  });
  expect([firstRun.length, new Set(firstRun).size]).toEqual([50, 10]);
  await eventually(() => expect(got).toHaveLength(120));
});
