import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { type ClientOptions, DocketClient } from "../../src/client/index.ts";

export const ADMIN_TOKEN = randomUUID();

/** Runs `docket serve` in a process group of its own, so that workerd dies in the same instant. */
export async function serve(folder: string, port = "0") {
  const args = ["dist/cli/main.js", "serve", "--no-link", "--data", folder, "--port", port];
  const child = spawn(process.execPath, args, {
    env: { ...process.env, ADMIN_TOKEN },
    detached: true,
    stdio: ["ignore", "ignore", "pipe"],
  });
  const ended = once(child, "exit");
  const stop = () => child.pid && child.exitCode === null && process.kill(-child.pid, "SIGKILL");
  process.once("exit", stop);
  async function kill() {
    process.off("exit", stop);
    stop();
    await ended;
  }

  let said = "";
  for await (const line of createInterface(child.stderr)) {
    said += line;
    const url = / at (http\S+)/.exec(line)?.[1];
    if (!url) continue;
    // A full pipe would hold the server up.
    child.stderr.resume();
    return { url, port: new URL(url).port, kill };
  }
  throw new Error(`The server did not start: ${said}`);
}

/** A client that sits out any number of kills. Its pauses are short, so it is at work when the next one comes. */
export function patientClient(options: ClientOptions): DocketClient {
  const patience = { attempts: 10_000, backoffMs: 1, totalTimeoutMs: 120_000 };
  return new DocketClient({ ...patience, ...options, fetch: fetchOnceUp });
}

/** A connection that is refused has sent nothing, so it is not the client library's retry to make. */
async function fetchOnceUp(url: string, init: RequestInit): Promise<Response> {
  for (; ; await sleep(50)) {
    try {
      return await fetch(url, init);
    } catch (error) {
      if (Object(error).cause?.code !== "ECONNREFUSED") throw error;
    }
  }
}
