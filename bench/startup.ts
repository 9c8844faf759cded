import { execFileSync } from "node:child_process";
import os from "node:os";
import { quantile } from "./load.ts";
import { spread } from "./report.ts";

const RUNS = 30;

/** With no environment, as a setting such as NODE_EXTRA_CA_CERTS would slow both and flatter the ratio. */
function timeOf(args: string[]): number {
  const start = performance.now();
  execFileSync(process.execPath, args, { stdio: "ignore", env: {} });
  return performance.now() - start;
}

/** Times `docket --help` beside an empty script, in turns. */
export function compareStartup(): void {
  const pairs = Array.from({ length: RUNS }, () => ({
    empty: timeOf([os.devNull]),
    help: timeOf(["dist/cli/main.js", "--help"]),
  }));
  const median = (pick: (pair: (typeof pairs)[number]) => number) => quantile(pairs.map(pick), 0.5);
  const empty = median(({ empty }) => empty);
  const help = median(({ help }) => help);
  const ratio = median(({ empty, help }) => help / empty);
  console.log(`\nStart-up, medians of ${RUNS} runs on Node ${process.versions.node}\n`);
  console.log(
    `docket --help: ${help.toFixed(0)} ms; an empty script: ${empty.toFixed(0)} ms; ${ratio.toFixed(2)} times as long`,
  );
}

/** What wrangler says of the Worker's size, and of the time that its top level takes to run. */
export function measureWorkerStartup(scratch: string): void {
  const check = [
    "node_modules/wrangler/bin/wrangler.js",
    "check",
    "startup",
    "--outfile",
    `${scratch}/profile`,
  ];
  const env = { ...process.env, WRANGLER_SEND_METRICS: "false" };
  const reports = Array.from({ length: 5 }, () =>
    execFileSync(process.execPath, check, { env, encoding: "utf8" }),
  );
  const active = reports.map((report) => Number(/Active: ([\d.]+)/.exec(report)?.[1]));
  console.log(
    `\nWorker start-up: ${spread(active, 0)} ms. ${/Bundle: .*/.exec(`${reports[0]}`)?.[0]}`,
  );
}
