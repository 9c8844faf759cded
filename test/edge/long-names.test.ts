import { expect, onTestFinished, test } from "vitest";
import { LIMITS } from "../../src/model/limits.ts";
import { ERAS } from "../support/clients.ts";
import { vendor } from "../support/vendor.ts";
import { connect, eventually, fetchWith, http, workspace } from "../support/workspace.ts";

// A socket's tag holds 256 bytes, and its attachment 16 KiB.

const openSockets = (w) =>
  w.inside((state) => state.getWebSockets().filter((socket) => socket.readyState === 1).length);

/** Each of these takes four bytes. */
const LONGEST_SUBJECT = "𠮷".repeat(150);
/** Each of these becomes 18 characters when a name is folded. */
const LONGEST_NAME = "ﷺ".repeat(LIMITS.nameCharacters);

async function users() {
  const [w, { vars, mint }] = [await workspace(), await vendor()];
  const open = async (path, token, session = "s".repeat(64)) => {
    const leave = new AbortController();
    onTestFinished(() => leave.abort());
    const headers = { authorization: `Bearer ${token}`, "mcp-session-id": session };
    return (await fetchWith(vars)(path, { headers, signal: leave.signal })).status;
  };
  return { w, vars, open, mint: (sub, name) => mint(w.id, { sub, name }) };
}

test.each(ERAS)(
  "a %s client with a subject of 80 Chinese characters hears of changes",
  async (era) => {
    const { w, vars, mint } = await users();
    await w.call("create_task", { title: "x" });
    const { client } = await connect(await mint("张".repeat(80)), era, vars);
    const [{ uri }] = (await client.listResources()).resources;
    const heard = [];
    client.fallbackNotificationHandler = async ({ params }) => heard.push(params?.uri);
    if (era === "2026") await client.listen({ resourceSubscriptions: [uri] });
    else await client.subscribeResource({ uri });
    await eventually(async () => expect(await openSockets(w)).toBe(1));
    await w.call("update_task", { task_id: 1, title: "y" });
    await eventually(() => expect(heard).toContain(uri));
  },
);

test("users whose long subjects differ only at the end share neither a session nor a quota", async () => {
  const { w, mint, open } = await users();
  const [ana, ben] = [await mint(`${"𠮷".repeat(149)}a`), await mint(`${"𠮷".repeat(149)}b`)];
  expect([await open("/mcp", ana), await open("/mcp", ben), await open("/mcp", ben)]).toEqual([
    200, 200, 200,
  ]);
  expect(await openSockets(w)).toBe(2);
  for (let streams = 1; streams < LIMITS.streams; streams++) await open("/v1/events", ana);
  expect([await open("/v1/events", ana), await open("/v1/events", ben)]).toEqual([429, 200]);
});

test("a caller can wait for work with the longest values, and with many namesakes", async () => {
  const { w, vars, mint } = await users();
  const call = async (sub, name, tool, body) =>
    http("POST", `/v1/tools/${tool}`, { token: await mint(sub, name), body, vars });
  const label = "𠮷".repeat(LIMITS.nameCharacters);
  const wish = { agent: LONGEST_NAME.slice(1), with_label: label, wait_seconds: 25 };
  for (let n = 0; n < 30; n++) await call(`${n}${"𠮷".repeat(148)}`, wish.agent, "list_tasks", {});

  const waiting = call(LONGEST_SUBJECT, LONGEST_NAME, "claim_task", wish);
  await eventually(async () => expect(await openSockets(w)).toBe(1));
  await w.call("create_task", { title: "For a namesake", labels: [label], assignee: wish.agent });
  expect((await waiting).body.task.title).toBe("For a namesake");
});
