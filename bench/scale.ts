import { csvOf, taskAt } from "./backlog.ts";
import { WARM_UP_SECONDS } from "./calls.ts";
import { inspect, residentMegabytes } from "./inspector.ts";
import {
  load,
  paced,
  quantile,
  type Requests,
  repeat,
  type Target,
  type Timing,
  toolCall,
} from "./load.ts";
import { mixedCalls } from "./mixed.ts";
import { median, printTable, ratios, spread } from "./report.ts";
import type { Docket, Server } from "./servers.ts";

/** Claims use up ready tasks, of which the smaller workspace has 800. */
const CALLS_A_ROUND = 100;

type Sized = Target & { size: number };
type Call = (n: number, size: number) => [tool: string, args: object];

/** The median time of one call at a time, in a small and a large workspace by turns. */
async function compareSizes(
  title: string,
  pair: Sized[],
  calls: Record<string, Call>,
  rounds: number,
) {
  const rows = [];
  for (const [name, call] of Object.entries(calls)) {
    const times = pair.map((): number[] => []);
    // The first round warms up.
    for (let round = 0; round <= rounds; round++) {
      for (const [index, target] of pair.entries()) {
        const request = (n: number) =>
          toolCall(target, "2025", ...call(round * CALLS_A_ROUND + n, target.size));
        const taken = median(await repeat(target, request, CALLS_A_ROUND));
        if (round > 0) times[index]?.push(taken);
      }
    }
    const [small = [], large = []] = times;
    rows.push([
      name,
      median(small).toFixed(2),
      median(large).toFixed(2),
      spread(ratios(large, small)),
    ]);
  }
  printTable(title, ["Call", "Small, ms", "Large, ms", "Large ÷ small (range)"], rows);
}

const scattered = (n: number, size: number) => 1 + ((n * 7919) % size);

export async function compareBacklogSizes(server: Docket, { rounds }: Timing): Promise<void> {
  const pair = [];
  for (const size of [1000, 100_000]) {
    const workspace = await server.newWorkspace();
    await workspace.docket.import(csvOf(size));
    pair.push({ ...workspace, size });
  }
  await server.docket.import(csvOf(1000));
  await load(server, mixedCalls(server, 1000), "", 5);
  const calls: Record<string, Call> = {
    Get: (n, size) => ["get_task", { task_id: `T-${scattered(n, size)}` }],
    "A list page": () => ["list_tasks", {}],
    "A rare-word search": (n, size) => ["search", { query: `ref${scattered(n, size)}x` }],
    Create: (n, size) => ["create_task", taskAt(size + 1 + n)],
    Claim: () => ["claim_task", {}],
  };
  await compareSizes("1,000 tasks against 100,000", pair, calls, rounds);
}

export async function compareDocumentSizes(server: Docket, { rounds }: Timing): Promise<void> {
  const LINE_BYTES = 64;
  const head = (n: number) => `Line ${n}:`;
  const withDocument = async (bytes: number) => {
    const workspace = await server.newWorkspace();
    const size = bytes / LINE_BYTES;
    const line = (n: number) => `${head(n)} ${taskAt(n).description}`.slice(0, LINE_BYTES - 1);
    const content = Array.from({ length: size }, (_, n) => `${line(n + 1)}\n`).join("");
    await workspace.docket.call("write_document", { doc_id: "a.md", content });
    return { ...workspace, size };
  };
  const edit: Call = (n, size) => {
    const old_str = head(scattered(n, size));
    return ["edit_document", { doc_id: "a.md", old_str, new_str: `${old_str} +` }];
  };

  const edited = await withDocument(2 ** 20);
  const stored = async () =>
    (await edited.docket.request<{ storage_bytes: number }>("GET", "/v1/usage")).storage_bytes;
  const before = await stored();
  await repeat(edited, (n) => toolCall(edited, "2025", ...edit(n, edited.size)), 1000);
  const added = (await stored()) - before;

  const pair = [await withDocument(10 * 2 ** 10), await withDocument(2 ** 20)];
  await compareSizes(
    "A document of 10 KiB against 1 MiB",
    pair,
    { "A one-line edit": edit },
    rounds,
  );
  console.log(`\n1,000 such edits of the large one add ${(added / 1e6).toFixed(2)} MB`);
}

/** Finds each server's saturation under the mixed load, then sends half of that on a schedule. */
export async function compareLatency(docket: Docket, floor: Server, { rounds, seconds }: Timing) {
  const TASKS = 1000;
  await docket.docket.import(csvOf(TASKS));
  await repeat(floor, (n) => toolCall(floor, "2025", "create_task", taskAt(n)), TASKS);
  const rows = [];
  for (const server of [docket, floor]) {
    const calls = mixedCalls(server, TASKS);
    let sent = 0;
    const next = () => calls(sent++);
    await load(server, next, "", WARM_UP_SECONDS);
    const { perSecond } = await load(server, next, "", 2 * seconds);
    const runs: number[][] = [];
    while (runs.length < rounds) runs.push(await paced(server, next, perSecond / 2, 2 * seconds));
    const at = (fraction: number) => runs.map((times) => quantile(times, fraction));
    rows.push([server.name, perSecond.toFixed(0), median(at(0.5)).toFixed(1), spread(at(0.99), 1)]);
  }
  printTable(
    "A mixed load at half of saturation",
    ["Server", "Saturation, calls a second", "p50 ms", "p99 ms (range)"],
    rows,
  );
}

export async function compareTenants(server: Docket, { rounds, seconds }: Timing): Promise<void> {
  const TASKS = 20;
  const heap = await inspect(server);
  const tenants: Requests[] = [];
  const rows = [];
  for (const count of [1, 1000]) {
    while (tenants.length < count) {
      const workspace = await server.newWorkspace();
      await workspace.docket.import(csvOf(TASKS));
      tenants.push(mixedCalls(workspace, TASKS));
    }
    let sent = 0;
    // Each gets its calls in turn, and each round of turns holds the whole mix.
    const next = () =>
      (tenants[++sent % count] as Requests)(Math.floor(sent / count) + (sent % count));
    await load(server, next, "", WARM_UP_SECONDS);
    const runs = [];
    while (runs.length < rounds) runs.push((await load(server, next, "", 2 * seconds)).perSecond);
    const live = await heap.live();
    const resident = residentMegabytes(server);
    rows.push([`${count}`, spread(runs, 0), live.toFixed(0), resident.toFixed(0)]);
  }
  heap.close();
  printTable(
    "Active workspaces, under the mixed load",
    ["Workspaces", "Calls a second (range)", "Live heap, MB", "Resident, MB"],
    rows,
  );
}
