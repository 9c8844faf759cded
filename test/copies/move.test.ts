import { runInDurableObject } from "cloudflare:test";
import { expect, onTestFinished, test, vi } from "vitest";
import { STEPS } from "../../src/objects/takeover-steps.ts";
import { Workspace } from "../../src/objects/workspace.ts";
import { noise, operated, sqlIn, stubOf } from "../support/copies.ts";
import { oauthApp } from "../support/oauth.ts";
import { member } from "../support/people.ts";
import { vendor } from "../support/vendor.ts";
import { admin, eventually, fetchWith, listWith, ORIGIN } from "../support/workspace.ts";

test("after two moves every credential, claim and retry key still works", async () => {
  const w = await operated({ pages: true });
  const { vars, mint } = await vendor();
  const ana = await member(w, "Ana");
  const { access_token } = await oauthApp(ORIGIN, fetchWith()).connect(w.key, "write");
  const claimOnce = () => w.docket.call("claim_task", { task_id: 8 }, { idempotencyKey: "once" });
  const { claim } = await claimOnce();
  const before = await w.answers();

  await w.move("weur");
  const between = await w.newKey("between");
  await w.move("apac");
  expect(await w.answers()).toEqual(before);
  for (const token of [w.key, between.key, access_token, await mint(w.id)])
    expect((await listWith(token, { vars })).status).toBe(200);
  expect((await ana.request("GET", "/v1/members")).status).toBe(200);
  expect((await claimOnce()).claim).toBe(claim);
  await w.call("update_task", { task_id: 8, claim, status: "completed" });
  expect((await admin("GET", `/${w.id}`)).body.location_hint).toBe("apac");
  expect(await w.sql("SELECT 1 FROM tasks UNION ALL SELECT 1 FROM secrets")).toEqual([]);
});

test("a warm call is one call again, and its reply says how long that took", async () => {
  const w = await operated();
  await w.move();
  await listWith(w.key);
  const calls = vi.spyOn(Workspace.prototype, "call");
  onTestFinished(() => calls.mockRestore());
  const { headers } = await listWith(w.key);
  expect(calls).toHaveBeenCalledTimes(1);
  expect(headers.get("server-timing")).toMatch(/^workspace;dur=\d+$/);
});

/** Runs something around each step of a takeover, in the object that takes it. */
function aroundSteps(around) {
  for (const [name, step] of Object.entries(STEPS)) {
    const spy = vi.spyOn(STEPS, name).mockImplementation((context) => around(name, step, context));
    onTestFinished(() => spy.mockRestore());
  }
}

test("no write is lost or repeated, whichever page of the copy it follows", async () => {
  const w = await operated({ pages: true });
  let notes = 0;
  let isMoving = true;
  async function write(round) {
    const { task } = await w.docket.call("create_task", { title: `Zebra ${round}`, labels: ["z"] });
    await w.docket.call("update_task", { task_id: 8, note: `Note ${notes++}` });
    await w.docket.call("write_document", { doc_id: `${round}.md`, content: "giraffe" });
    await w.docket.call("delete_task", { task_id: task.id, permanent: round.endsWith("1") });
    await w.docket.call("delete_document", { doc_id: `${round}.md`, permanent: true });
  }
  const writer = async (name) => {
    for (let round = 0; isMoving; round++) {
      await write(`${name}${round}`);
      // Calls between objects on one thread would otherwise let no timer run.
      await scheduler.wait(1);
    }
  };
  aroundSteps(async (_, step, context) => {
    // The writers get well ahead of each step.
    if (!context.job.activeAt && context.job.position) await scheduler.wait(150);
    return step(context);
  });
  const writing = Promise.all([writer("a"), writer("b"), writer("c")]);
  const { id } = await w.move().finally(() => {
    isMoving = false;
  });
  await writing;

  const sql = sqlIn(stubOf(id));
  expect(
    await sql("SELECT count(DISTINCT text) AS n, count(*) AS rows FROM notes WHERE task = 8"),
  ).toEqual([{ n: notes, rows: notes }]);
  expect(await w.tasks({ label: "z" })).toEqual([]);
  expect((await w.call("search", { query: "giraffe" })).results).toEqual([]);
});

test("a waiting agent is let go, and finds its task after the move", async () => {
  const w = await operated();
  const wanted = { with_label: "later", wait_seconds: 25 };
  const waiting = w.docket.call("claim_task", wanted);
  await eventually(async () => expect(await w.inside((ctx) => ctx.getWebSockets().length)).toBe(1));
  await w.move();
  expect((await waiting).task).toBeUndefined();
  const again = w.docket.call("claim_task", wanted);
  await w.call("create_task", { title: "Now", labels: ["later"] });
  expect((await again).task.title).toBe("Now");
});

// test/e2e/backups.test.ts kills the server instead.
test.each(["move", "restore"])(
  "each step of a %s can be repeated, as it is when its end was not recorded",
  async (kind) => {
    const w = await operated({ pages: true });
    const restored = await w.answers();
    const backup = await w.backUp();
    await w.call("create_task", { title: "After the backup" });
    const present = await w.answers();

    const repeated = new Set();
    aroundSteps(async (name, step, context) => {
      const crash = () => {
        throw new Error("Cut off");
      };
      await Promise.try(step, { ...context, save: crash, finish: crash }).catch((error) => {
        if (error.message !== "Cut off") throw error;
      });
      repeated.add(name);
      return step(context);
    });
    const { status } = await (kind === "move" ? w.move() : w.restore({ backup }));
    expect([status, repeated.size]).toEqual(["done", kind === "move" ? 4 : 7]);
    expect(await w.answers()).toEqual(kind === "move" ? present : restored);
  },
);

test("if the new object cannot start serving, the old one takes the workspace back", async () => {
  const w = await operated();
  aroundSteps((name, step, context) => {
    if (name !== "activate") return step(context);
    context.state.sql.run("DROP TABLE IF EXISTS audit");
    context.job.failures = 99;
    return step(context);
  });
  const { status, body } = await admin("POST", `/${w.id}/move`, { location_hint: "oc" });
  const error = status === 202 ? (await w.finished({ status, body })).error : body.detail;
  expect(error).toMatch(/The workspace is as it was/);
  expect((await w.call("create_task", { title: "Still here" })).task.id).toBe("T-13");
});

test("a second move is refused while one runs, and erasing then leaves nothing in any object", async () => {
  const w = await operated({ pages: true });
  const { id: earlier } = await w.move();
  let latest = "";
  aroundSteps((_, step, context) => {
    latest = context.state.objectId;
    return context.job.position ? scheduler.wait(20) : step(context);
  });
  const moving = admin("POST", `/${w.id}/move`, { location_hint: "oc" });
  await eventually(() => expect(latest).not.toBe(""));
  const second = await admin("POST", `/${w.id}/move`, { location_hint: "me" });
  expect(second.body.detail).toMatch(/being moved or restored/);
  await w.upload("more.bin", noise(1000), { keep: true });

  expect((await admin("DELETE", `/${w.id}`)).status).toBe(200);
  expect((await moving).status).toBe(404);
  for (const stub of [w.stub(), stubOf(earlier), stubOf(latest)]) {
    expect(await sqlIn(stub)("SELECT name FROM sqlite_master WHERE name NOT GLOB '_cf_*'")).toEqual(
      [],
    );
    expect(await runInDurableObject(stub, (_, { storage }) => [...storage.kv.list()])).toEqual([]);
  }
  expect((await listWith(w.key)).status).toBe(401);
});
