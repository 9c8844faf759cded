import { spawn } from "node:child_process";
import { once } from "node:events";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { DocketClient } from "../../src/client/index.ts";
import { cli } from "../support/cli.ts";
import { connectTo, ERAS } from "../support/clients.ts";
import { startServer } from "../support/server.ts";

// The promise: three seconds after a caller has gone, it takes no task.
const PROMISED_MS = 3000;
/** By then a caller's wait has begun. If it has not, the caller is merely gone sooner. */
const STAY_MS = 1500;

const WAIT = { name: "claim_task", arguments: { wait_seconds: 25, agent: "gone" } };
const BODY = JSON.stringify(WAIT.arguments);

const timedOut = (era) => async (url, key) => {
  const { client } = await connectTo(url, key, era);
  onTestFinished(() => client.close());
  const options = era === "2025" ? [undefined, { timeout: STAY_MS }] : [{ timeout: STAY_MS }];
  await expect(client.callTool(WAIT, ...options)).rejects.toThrow(/timed out/);
};

const overStdio = (leave) => async (url, key) => {
  const env = { ...process.env, DOCKET_URL: url, DOCKET_KEY: key };
  const child = spawn(process.execPath, ["dist/cli/main.js", "stdio"], { env });
  onTestFinished(() => child.kill());
  const send = (message) =>
    child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  send({ id: 1, method: "ping" });
  await once(child.stdout, "data");
  send({ id: 2, method: "tools/call", params: WAIT });
  await sleep(STAY_MS);
  leave(child, send);
};

const WAYS_TO_GO = {
  async "an aborted fetch"(url, key) {
    const init = { method: "POST", headers: { authorization: `Bearer ${key}` }, body: BODY };
    const answer = fetch(`${url}/v1/tools/claim_task`, {
      ...init,
      signal: AbortSignal.timeout(STAY_MS),
    });
    await expect(answer.then((response) => response.text())).rejects.toThrow();
  },
  async "an ordinary close, as curl -m makes"(url, key) {
    const socket = connect(Number(new URL(url).port), "127.0.0.1").resume();
    const head = `POST /v1/tools/claim_task HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer ${key}\r\nAccept-Encoding: gzip`;
    socket.write(`${head}\r\nContent-Length: ${BODY.length}\r\n\r\n${BODY}`);
    await sleep(STAY_MS);
    socket.destroy();
  },
  ...Object.fromEntries(ERAS.map((era) => [`a ${era} client's time-out`, timedOut(era)])),
  "a cancellation through stdio": overStdio((_, send) =>
    send({ method: "notifications/cancelled", params: { requestId: 2 } }),
  ),
  "the end of stdio's input": overStdio((child) => child.stdin.end()),
  "a killed stdio": overStdio((child) => child.kill("SIGKILL")),
};

test("a caller that has gone takes no task, however it left", async () => {
  const { origin: url, admin } = await startServer();
  const holders = await Promise.all(
    Object.entries(WAYS_TO_GO).map(async ([way, go], index) => {
      const { key } = await admin("POST", "", { id: `w${index}` });
      const docket = new DocketClient({ url, key });
      await go(url, key);
      const next = docket.call("claim_task", { wait_seconds: 20, agent: "next" });
      await sleep(PROMISED_MS);
      await docket.call("create_task", { title: "job" });
      return [way, (await next).task?.claimed_by];
    }),
  );
  expect(holders).toEqual(Object.keys(WAYS_TO_GO).map((way) => [way, "next"]));
});

test("a long wait still reaches every kind of client", async () => {
  const { origin: url, admin } = await startServer();
  const { key } = await admin("POST", "", { id: "acme" });
  const agents = await Promise.all([
    ...ERAS.map((era) => connectTo(url, key, era)),
    cli({ DOCKET_URL: url, DOCKET_KEY: key }).stdio("2025"),
  ]);
  onTestFinished(() => Promise.all(agents.map(({ client }) => client.close())));
  const waits = agents.map((agent) => agent.call("claim_task", { wait_seconds: 25 }));
  await sleep(STAY_MS);
  await new DocketClient({ url, key }).call("create_tasks", {
    tasks: agents.map(() => ({ title: "job" })),
  });
  expect((await Promise.all(waits)).map(({ task }) => task.id).sort()).toEqual([
    "T-1",
    "T-2",
    "T-3",
  ]);
});
