import { text } from "node:stream/consumers";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { DocketClient } from "../../src/client/index.ts";
import { times } from "../support/clients.ts";
import { listen, startServer } from "../support/server.ts";

const WRITES = 2000;

test("through a proxy that drops 12% of requests or replies, 2,000 writes land exactly once", async () => {
  const { origin, admin } = await startServer();
  const { key } = await admin("POST", "", {
    id: "acme",
    limits: { credential_per_minute: 1e6, workspace_per_minute: 1e6 },
  });
  // The fate of each attempt at each write is drawn ahead, so the order in which they arrive is no matter.
  const rolls = await fc.sample(fc.noBias(fc.nat(99)), { seed: 5, numRuns: 4 * WRITES });
  const attempts = times(WRITES, () => 0);
  let dropped = 0;

  const proxy = await listen(async (request, response) => {
    const body = await text(request);
    const write = Number(JSON.parse(body).title);
    const roll = rolls[4 * write + attempts[write]++];
    if (roll < 12) dropped++;
    if (roll < 6) return response.destroy();
    const { authorization, "idempotency-key": once } = request.headers;
    const reply = await fetch(origin + request.url, {
      method: "POST",
      body,
      headers: { authorization, "idempotency-key": once },
    });
    const answer = await reply.text();
    if (roll < 9) return response.destroy();
    response.writeHead(reply.status, { "content-length": answer.length });
    if (roll < 12) response.write(answer.slice(0, 10), () => response.destroy());
    else response.end(answer);
  });

  const docket = new DocketClient({ url: proxy, key });
  const queue = times(WRITES, String);
  const failed = [];
  const work = async () => {
    for (let title = queue.pop(); title; title = queue.pop())
      await docket.call("create_task", { title }).catch(() => failed.push(title));
  };
  await Promise.all(times(40, work));

  const titles = (await Array.fromAsync(new DocketClient({ url: origin, key }).tasks())).map(
    ({ title }) => title,
  );
  expect(dropped).toBeGreaterThan(WRITES / 10);
  expect(failed.length).toBeLessThanOrEqual(WRITES / 1000);
  expect(new Set(titles).size).toBe(titles.length);
  expect(new Set([...titles, ...failed]).size).toBe(WRITES);
});
