// Installs the real clients, and runs their tests inside a network namespace that has only loopback.
// The clients call their makers' hosts, so they are never started anywhere else.
import { execFileSync, spawnSync } from "node:child_process";
import { readlinkSync } from "node:fs";

/** The namespace of process ids ends whatever a client leaves running. */
const NAMESPACES = ["--map-root-user", "--net", "--pid", "--mount-proc", "--kill-child"];
const WITH_LOOPBACK = ["sh", "-c", 'ip link set lo up && exec "$@"', "sh"];

function isolated(command: string[]): string[] {
  return [...NAMESPACES, ...WITH_LOOPBACK, ...command];
}

const trial = spawnSync("unshare", isolated(["true"]), { encoding: "utf8" });
if (trial.status !== 0) {
  const why = trial.error?.message ?? trial.stderr.trim();
  console.error(`The clients were not run, because no network namespace could be made: ${why}
They call their makers' hosts, so they run only where loopback is the whole network.
That takes Linux, util-linux's unshare, iproute2's ip, and the right to make user namespaces.`);
  process.exit(1);
}

const install = ["install", "--ignore-scripts", "--no-package-lock", "--no-audit", "--no-fund"];
execFileSync("npm", [...install, "--prefix", import.meta.dirname], { stdio: "inherit" });

const vitest = [process.execPath, "node_modules/vitest/vitest.mjs", "run", "--project", "clients"];
const { status } = spawnSync("unshare", isolated([...vitest, ...process.argv.slice(2)]), {
  stdio: "inherit",
  env: { PATH: process.env.PATH, OUTER_NETWORK: readlinkSync("/proc/self/ns/net") },
});
process.exit(status ?? 1);
