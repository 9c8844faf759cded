import { env } from "cloudflare:workers";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { readSecret } from "../../src/edge/auth/key.ts";
import { LISTENER_HEADER } from "../../src/model/live.ts";
import { times } from "../support/clients.ts";
import { admin, eventually, fetchWith, planned, rpc, workspace } from "../support/workspace.ts";

const waitersOf = (w) => w.inside((state) => state.getWebSockets("work").length);

/** Starts waits one after another, so that their order is known. Those still open are ended with the test. */
async function lineUp(w, wishes) {
  const leave = new AbortController();
  onTestFinished(() => leave.abort());
  const already = await waitersOf(w);
  const waits = [];
  for (const wish of wishes) {
    const call = w.client.callTool(
      { name: "claim_task", arguments: { wait_seconds: 25, ...wish } },
      { signal: leave.signal },
    );
    waits.push(
      call.then(
        (result) => result.structuredContent,
        () => "left",
      ),
    );
    await eventually(async () => expect(await waitersOf(w)).toBe(already + waits.length));
  }
  return waits;
}

describe("a ready task", () => {
  test("wakes only the first waiter that may have it, also after the object has slept", async () => {
    const w = await workspace();
    const waits = await lineUp(w, [{ with_label: "ui" }, ...times(8, (n) => ({ agent: `a${n}` }))]);
    await scheduler.wait(100);
    await w.evict();
    const trips = vi.spyOn(env.WORKSPACES, "get");
    onTestFinished(() => trips.mockRestore());

    await w.call("create_task", { title: "For anyone" });
    expect((await waits[1]).task.title).toBe("For anyone");
    await w.call("create_task", { title: "For a5", assignee: "A5" });
    expect((await waits[6]).task.title).toBe("For a5");
    await w.call("create_tasks", { tasks: [{ title: "x" }, { title: "y" }] });
    await Promise.all([waits[2], waits[3]]);
    expect(trips).toHaveBeenCalledTimes(3 + 4);
  });

  test.each(["leaves", "never answers"])(
    "goes to the next waiter if the first %s",
    async (what) => {
      const w = await workspace();
      const { credential } = await readSecret(env, "key", w.key);
      const listener = encodeURIComponent(JSON.stringify({ hears: "work", proof: credential }));
      const { webSocket } = await w.stub().fetch("http://workspace/", {
        headers: { upgrade: "websocket", [LISTENER_HEADER]: listener },
      });
      webSocket.addEventListener(
        "message",
        ({ data }) => what === "leaves" && JSON.parse(data).work && webSocket.close(1000),
      );
      webSocket.accept();
      const [next] = await lineUp(w, [{}]);
      await w.call("create_task", { title: "job" });
      expect((await next).task.title).toBe("job");
    },
  );

  test("whose lease runs out reaches a waiter that is not the first", async () => {
    const w = await workspace();
    const [, taker, second] = await lineUp(w, [
      { with_label: "ui" },
      { lease_seconds: 1 },
      { agent: "bob" },
    ]);
    await w.call("create_task", { title: "job" });
    await taker;
    expect((await second).task.claimed_by).toBe("bob");
  });
});

describe("a wait", () => {
  test("is cancelled by its own credential and request id alone", async () => {
    const w = await workspace();
    const other = await w.newKey("other");
    const waiting = rpc(w.key, "tools/call", {
      name: "claim_task",
      arguments: { wait_seconds: 25 },
    });
    await eventually(async () => expect(await waitersOf(w)).toBe(1));
    const cancel = (key, requestId) =>
      rpc(
        key,
        "",
        {},
        { body: { jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId } } },
      );
    await cancel(other.key, 1);
    await cancel(w.key, 2);
    expect(await waitersOf(w)).toBe(1);
    expect((await cancel(w.key, 1)).status).toBe(202);
    expect((await waiting).body.result.structuredContent.reason).toBe("There is no open task.");
  });

  test("that is refused after its status was sent says so in its result", async () => {
    const w = await workspace();
    const { key, id } = await w.newKey("agents");
    const response = await fetchWith()("/v1/tools/claim_task", {
      method: "POST",
      headers: { authorization: `Bearer ${key}` },
      body: '{"wait_seconds": 25}',
    });
    await admin("DELETE", `/${w.id}/keys/${id}`);
    expect((await response.json()).notice).toMatch(
      /^The wait ended early. unauthorized: .*revoked/,
    );
  });
});

describe("a task that was given back", () => {
  async function turn(w, agent) {
    const { task, claim } = await w.call("claim_task", { agent });
    const { notice } = await w.update(task.id, { claim, status: "pending" });
    return { title: task.title, notice };
  }

  test("goes behind other work for that agent, and only for it", async () => {
    const w = await planned({ urgent: { priority: 5 }, chore: {} });
    const titles = [];
    for (const agent of ["ada", "ada", "ada", "ada", "bob"])
      titles.push((await turn(w, agent)).title);
    expect(titles).toEqual(["urgent", "chore", "urgent", "chore", "urgent"]);
  });

  test("three times is to be parked, which starts the count again", async () => {
    const w = await planned({ job: {} });
    expect([await turn(w), await turn(w)].map(({ notice }) => notice)).toEqual([
      undefined,
      undefined,
    ]);
    expect((await turn(w)).notice).toMatch(/given back 3 times.*waiting/);
    await w.update(1, { status: "waiting" });
    await w.update(1, { status: "pending" });
    expect((await turn(w)).notice).toBeUndefined();
  });
});
