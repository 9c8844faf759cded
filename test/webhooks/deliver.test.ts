import { runDurableObjectAlarm } from "cloudflare:test";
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
  expect([...pauses.slice(0, 4), ...pauses.slice(-2)]).toEqual([1, 2, 4, 8, 3600, 3600]);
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
