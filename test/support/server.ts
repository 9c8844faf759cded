import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { onTestFinished } from "vitest";
import { docketIn, host } from "../../src/host/workerd.ts";

export function scratchFolder() {
  const folder = mkdtempSync(path.join(os.tmpdir(), "docket-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Waits for a condition, for as long as the test may run. */
export async function until(condition) {
  for (;;) {
    const value = await condition();
    if (value) return value;
    await sleep(50);
  }
}

export const ADMIN = "test-admin-token";

/** The built Worker on a real socket. */
export async function startServer(vars = {}, port = 0) {
  const bundle = docketIn("dist");
  const hosting = { dataDir: scratchFolder(), port, vars: { ADMIN_TOKEN: ADMIN, ...vars } };
  let running = await host(bundle, hosting);
  const { origin } = running;
  onTestFinished(() => running.stop());
  return {
    origin,
    async restart(whileDown) {
      await running.stop();
      await whileDown?.();
      running = await host(bundle, { ...hosting, port: Number(new URL(origin).port) });
    },
    async admin(method, path, body) {
      const headers = { authorization: `Bearer ${ADMIN}`, connection: "close" };
      const response = await fetch(`${origin}/admin/v1/workspaces${path}`, {
        method,
        headers,
        body: JSON.stringify(body),
      });
      return response.json();
    },
  };
}

/** An HTTP server of the test's own, on loopback. Returns its origin. */
export async function listen(handler) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => {
    server.close().closeAllConnections();
  });
  return `http://127.0.0.1:${server.address().port}`;
}

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Runs a file of examples/ to its end, and returns what it printed. */
export async function runExample(name, env) {
  const run = promisify(execFile)(process.execPath, [`examples/${name}`], {
    env: { ...process.env, ...env },
  });
  return (await run).stdout;
}
