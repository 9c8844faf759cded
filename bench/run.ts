// Measures Docket on loopback. docs/performance.md has the method and the latest figures.
import os from "node:os";
import { parseArgs } from "node:util";
import { measureAgents } from "./agents.ts";
import { measureCopies } from "./backups.ts";
import { compareCalls, READ, TITLE, WRITE } from "./calls.ts";
import { HEAP_LIMIT } from "./inspector.ts";
import { CONNECTIONS, load, toolCall } from "./load.ts";
import { measureCrowds, measureDocuments, measureFiles, measureRequests } from "./memory.ts";
import { profileCalls } from "./profile.ts";
import { measureReads } from "./reads.ts";
import { compareReservations } from "./reservations.ts";
import { compareWithBacklogMd } from "./rival.ts";
import {
  compareBacklogSizes,
  compareDocumentSizes,
  compareLatency,
  compareTenants,
} from "./scale.ts";
import { Bench } from "./servers.ts";
import { compareStartup, measureWorkerStartup } from "./startup.ts";
import { compareImports } from "./transfer.ts";
import { countTrips } from "./trips.ts";
import { measureUsageReport } from "./usage.ts";
import { measureWrites } from "./writes.ts";

const { values: options } = parseArgs({
  options: {
    rounds: { type: "string", default: "5" },
    seconds: { type: "string", default: "2" },
    only: { type: "string" },
    tasks: { type: "string", default: "100000" },
    kinds: { type: "string" },
  },
});
const timing = { rounds: Number(options.rounds), seconds: Number(options.seconds) };

/** Docket and the baselines, each with a task to read. */
async function field(bench: Bench) {
  const docket = await bench.docket();
  const servers = [
    docket,
    ...(await bench.baselines("recipe", "schemas-once", "floor", "recipe, tuned", "floor, tuned")),
  ];
  for (const server of servers)
    await load(server, () => toolCall(server, "2025", ...WRITE()), TITLE, 0.1);
  return { docket, servers };
}

/** Each has servers of its own, so that none inherits another's data or garbage. */
const PARTS: Record<string, (bench: Bench) => Promise<void>> = {
  async calls(bench) {
    const { docket, servers } = await field(bench);
    await compareCalls("Reads, 2025 clients", servers, "2025", READ, timing);
    await compareCalls("Reads, 2026 clients", servers, "2026", READ, timing);
    await compareCalls(
      "Reads by credential",
      [docket, ...(await docket.otherCredentials())],
      "2025",
      READ,
      timing,
    );
    await compareCalls("Durable writes", servers, "2025", WRITE, timing);
  },
  profile: async (bench) => profileCalls(await bench.docket({ inspect: true }), timing),
  async latency(bench) {
    const [floor] = await bench.baselines("floor");
    if (floor) await compareLatency(await bench.docket(), floor, timing);
  },
  trips: async (bench) => countTrips(await bench.delayedDocket(), timing.rounds),
  async scale(bench) {
    const docket = await bench.docket();
    await compareBacklogSizes(docket, timing);
    await compareDocumentSizes(docket, timing);
  },
  reads: async (bench) => measureReads(await bench.docket(), Number(options.tasks), options.kinds),
  writes: async (bench) => measureWrites(await bench.docket(), options.kinds),
  paths: async (bench) => compareReservations(await bench.docket(), timing),
  tenants: async (bench) => compareTenants(await bench.docket({ inspect: true }), timing),
  usage: async (bench) => measureUsageReport(await bench.docket()),
  agents: async (bench) => measureAgents(await bench.docket()),
  rival: async (bench) => compareWithBacklogMd(await bench.docket(), bench.scratch, timing.rounds),
  import: async (bench) => compareImports(await bench.docket()),
  memory: measureFiles,
  "memory-requests": measureRequests,
  "memory-documents": measureDocuments,
  "memory-crowds": measureCrowds,
  async backups(bench) {
    process.env.MINIFLARE_WORKERD_V8_FLAGS = HEAP_LIMIT;
    const docket = await bench.docket({ inspect: true });
    delete process.env.MINIFLARE_WORKERD_V8_FLAGS;
    await measureCopies(docket, bench.scratch);
  },
  async startup(bench) {
    measureWorkerStartup(bench.scratch);
    compareStartup();
  },
};

const wanted = options.only?.split(",") ?? Object.keys(PARTS);
console.log(`${os.availableParallelism()} cores, ${os.cpus()[0]?.model}`);
console.log(
  `${CONNECTIONS} connections; medians of ${timing.rounds} rounds of ${timing.seconds} s`,
);
for (const name of wanted) {
  const part = PARTS[name];
  if (!part) throw new Error(`--only takes some of ${Object.keys(PARTS)}; got ${name}`);
  await using bench = new Bench();
  await part(bench);
}
