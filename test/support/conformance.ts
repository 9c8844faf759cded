import { spawn } from "node:child_process";
import { once } from "node:events";
import { globSync, readFileSync } from "node:fs";
import { request as forward } from "node:http";
import path from "node:path";
import { createInterface } from "node:readline";
import { pipeline } from "node:stream";
import { onTestFinished } from "vitest";
import { listen, scratchFolder } from "./server.ts";

const SUITE = "node_modules/@modelcontextprotocol/conformance/dist/index.js";

/** The suite cannot send a key. This adds one, and passes all else on as it is, `Host` included. */
export function proxyWithKey(origin, key) {
  return listen((request, response) => {
    const headers = [...request.rawHeaders, "Authorization", `Bearer ${key}`];
    const onward = forward(origin, { method: request.method, path: request.url, headers });
    onward.on("response", (answer) => {
      response.writeHead(answer.statusCode, answer.rawHeaders).flushHeaders();
      pipeline(answer, response, () => {});
    });
    onward.on("error", () => response.destroy());
    request.pipe(onward);
  });
}

/** Runs the suite, and returns its checks, each named `<scenario> <id>`. */
export async function runSuite(args, onLine) {
  const folder = scratchFolder();
  const suite = spawn(process.execPath, [SUITE, ...args, "--output-dir", folder], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  onTestFinished(() => suite.kill());
  const closed = once(suite, "close");
  for await (const line of createInterface(suite.stdout)) await onLine?.(line);
  await closed;

  return globSync("*/checks.json", { cwd: folder }).flatMap((file) => {
    const [, scenario] = /^(?:authorization-)?(?:server-)?(.+)-\d{4}-\d\d-\d\dT/.exec(file);
    return JSON.parse(readFileSync(path.join(folder, file), "utf8"))
      .filter(({ status }) => status !== "INFO")
      .map(({ id, status, errorMessage, details }) => ({
        name: `${scenario} ${id}`,
        status,
        said: errorMessage ?? details?.note,
      }));
  });
}
