import { spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { isRecentNode, provideNode } from "../host/private-node.mjs";
import { FOLDERS } from "./settings.ts";
import { warn } from "./terminal.ts";

/** The build puts the command in dist/cli/, beside the Worker. */
export const DIST = fileURLToPath(new URL("..", import.meta.url));

const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Only hosting the Worker needs a recent Node. On an old one, the whole command is run again in that. */
export async function needRecentNode(): Promise<void> {
  if (isRecentNode()) return;
  const node = provideNode(path.join(FOLDERS.cache, "node"), warn);
  // The channel is never used but for its closing, which tells the child if this process is killed.
  const child = spawn(node, process.argv.slice(1), {
    stdio: ["inherit", "inherit", "inherit", "ipc"],
  });
  for (const signal of STOP_SIGNALS) process.on(signal, () => child.kill(signal));
  const [code] = await once(child, "exit");
  process.exit(code ?? 1);
}

/** Call once the server is up: Miniflare's own handlers would end the process on the spot. */
export function untilAskedToStop(): Promise<void> {
  return new Promise((resolve) => {
    for (const signal of STOP_SIGNALS)
      process.removeAllListeners(signal).on(signal, () => resolve());
    process.once("disconnect", resolve);
    if (process.send && !process.connected) resolve();
  });
}
