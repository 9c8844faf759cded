// Measures Docket beside three baselines, in turns, on loopback. docs/performance.md has the method.
import { mkdtemp, rm } from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { CONNECTIONS, type Era, load, quantile, type Sample, toolCall } from "./load.ts";
import { type Server, startBaseline, startDocket } from "./servers.ts";
import { compareStartup } from "./startup.ts";

const { values: options } = parseArgs({
  options: {
    rounds: { type: "string", default: "5" },
    seconds: { type: "string", default: "2" },
    only: { type: "string", default: "" },
  },
});
const [rounds, seconds] = [Number(options.rounds), Number(options.seconds)];
/** V8 is still compiling for this long under load. */
const WARM_UP_SECONDS = 8;
const TITLE = "Measure the server";

const isWanted = (title: string) => title.toLowerCase().includes(options.only.toLowerCase());

async function compare(title: string, servers: Server[], era: Era, tool: string, args: object) {
  if (!isWanted(title)) return;
  const samples = servers.map((): Sample[] => []);
  const run = (server: Server, duration: number) =>
    load(server, toolCall(server, era, tool, args), TITLE, duration);
  for (const server of servers) await run(server, WARM_UP_SECONDS);
  for (let round = 0; round < rounds; round++) {
    for (const [index, server] of servers.entries())
      samples[index]?.push(await run(server, seconds));
  }

  console.log(
    `\n${title}\n\n| Server | Calls a second | p50 ms | p99 ms | Docket ÷ this (range) |`,
  );
  console.log("| --- | ---: | ---: | ---: | ---: |");
  for (const [index, own] of samples.entries()) {
    const median = (field: keyof Sample) =>
      quantile(
        own.map((sample) => sample[field]),
        0.5,
      );
    const ratios = own.map(
      (sample, round) => (samples[0]?.[round]?.perSecond ?? 0) / sample.perSecond,
    );
    const [low, middle, high] = [0, 0.5, 1].map((fraction) =>
      quantile(ratios, fraction).toFixed(2),
    );
    const cells = [
      median("perSecond").toFixed(0),
      median("p50").toFixed(1),
      median("p99").toFixed(1),
    ];
    const ratio = index === 0 ? "" : `${middle} (${low}–${high})`;
    console.log(`| ${servers[index]?.name} | ${cells.join(" | ")} | ${ratio} |`);
  }
}

const scratch = await mkdtemp(path.join(os.tmpdir(), "docket-bench-"));
const servers: Server[] = [];
try {
  const { key, oauth, jwt } = await startDocket(scratch);
  servers.push(key);
  for (const name of ["recipe", "schemas-once", "floor"])
    servers.push(await startBaseline(name, scratch));
  console.log(`${os.availableParallelism()} cores, ${os.cpus()[0]?.model}`);
  console.log(`${CONNECTIONS} connections; medians of ${rounds} rounds of ${seconds} s`);

  const task = { title: TITLE };
  for (const server of servers)
    await load(server, toolCall(server, "2025", "create_task", task), TITLE, 0.1);
  await compare("Reads, 2025 clients", servers, "2025", "get_task", { task_id: "T-1" });
  await compare("Reads, 2026 clients", servers, "2026", "get_task", { task_id: "T-1" });
  await compare("Reads by credential, 2025 clients", [key, oauth, jwt], "2025", "get_task", {
    task_id: "T-1",
  });
  await compare("Durable writes, 2025 clients", servers, "2025", "create_task", task);
} finally {
  await Promise.all(servers.map((server) => server.stop()));
  await rm(scratch, { recursive: true, force: true });
}
if (isWanted("Start-up")) compareStartup();
