import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { csvOf } from "../backlog.ts";
import { inspect, residentMegabytes } from "../inspector.ts";
import { paced, rpc, type Target } from "../load.ts";
import { mixedCalls } from "../mixed.ts";
import { median, printTable } from "../report.ts";
import type { Docket } from "../servers.ts";

const STREAMS = 500;
/** A credential may have 50 open, and one that has just closed may still count. */
const WORKSPACES = 20;
const TASKS = 200;
const CALLS_A_SECOND = 200;
const SAMPLES = 12;

/** The three kinds of stream, each of which hears of every task that is created. */
function streamRequest(target: Target, kind: number) {
  const authorization = `Bearer ${target.token}`;
  const listen = {
    notifications: { resourcesListChanged: true, resourceSubscriptions: ["docket://tasks/T-1"] },
  };
  if (kind === 0) return rpc(target, "2026", "subscriptions/listen", listen);
  const headers = { authorization, accept: "text/event-stream", "mcp-session-id": randomUUID() };
  return { path: kind === 1 ? "/mcp" : "/v1/events", method: "GET", headers, body: undefined };
}

/** One in ten never reads and stays to the end. The others come and go every 2 to 12 seconds. */
async function listener(
  target: Target,
  n: number,
  until: number,
  tally: { opened: number; heard: number },
) {
  await sleep(n * 4);
  while (Date.now() < until) {
    const { body, ...options } = streamRequest(target, n % 3);
    const sent = request(target.origin, { ...options, agent: false }).end(body);
    const [response]: IncomingMessage[] = await once(sent, "response");
    assert.equal(response?.statusCode, 200);
    response.on("error", () => {});
    tally.opened++;
    const deaf = n % 10 === 0;
    if (!deaf) response.on("data", () => tally.heard++);
    const stay = deaf ? Infinity : 2000 + ((n * 97) % 10_000);
    await sleep(Math.max(Math.min(stay, until - Date.now()), 0));
    sent.destroy();
  }
}

export async function soak(server: Docket, duration: number): Promise<void> {
  const workspaces = await Promise.all(Array.from({ length: WORKSPACES }, server.newWorkspace));
  for (const { docket } of workspaces) await docket.import(csvOf(TASKS));
  const calls = workspaces.map((workspace) => mixedCalls(workspace, TASKS));
  const heap = await inspect(server);

  const start = Date.now();
  const tally = { opened: 0, heard: 0 };
  const samples: { live: number; resident: number }[] = [];
  async function sample() {
    for (let count = 1; count <= SAMPLES; count++) {
      // The last is taken before the streams close.
      await sleep(Math.max(start + (duration * count) / (SAMPLES + 0.5) - Date.now(), 0));
      samples.push({ live: await heap.live(), resident: residentMegabytes(server) });
    }
  }
  const next = (index: number) =>
    (calls[index % WORKSPACES] ?? assert.fail())(
      Math.floor(index / WORKSPACES) + (index % WORKSPACES),
    );
  const [times] = await Promise.all([
    paced(server, next, CALLS_A_SECOND, duration / 1000),
    sample(),
    ...Array.from({ length: STREAMS }, (_, n) =>
      listener(workspaces[(n >> 1) % WORKSPACES] ?? server, n, start + duration, tally),
    ),
  ]);
  heap.close();

  const thirds = (field: "live" | "resident") =>
    [0, 1, 2].map((third) =>
      median(
        samples.slice((third * SAMPLES) / 3, ((third + 1) * SAMPLES) / 3).map((one) => one[field]),
      ),
    );
  const memory = { "Live heap": thirds("live"), "Resident set": thirds("resident") };
  printTable(
    `${times.length} calls, and ${tally.opened} streams that carried ${tally.heard} chunks`,
    ["MB", "First third", "Second", "Last"],
    Object.entries(memory).map(([name, values]) => [
      name,
      ...values.map((value) => value.toFixed(0)),
    ]),
  );
  assert(tally.heard > tally.opened, "The streams heard nothing");
  for (const [name, [, second = 0, last = Infinity]] of Object.entries(memory)) {
    // The runtime takes minutes to settle on how much it keeps for itself.
    if (name === "Live heap" || duration >= 300_000)
      assert(last < second * 1.1 + 5, `${name} is still growing`);
  }
}
