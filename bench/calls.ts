import { type Era, load, type Sample, type Timing, toolCall } from "./load.ts";
import { median, printTable, ratios, spread } from "./report.ts";
import type { Server } from "./servers.ts";

/** V8 is still compiling for this long under load. */
export const WARM_UP_SECONDS = 8;
export const TITLE = "Measure the server";

type Call = () => [tool: string, args: object];

let created = 0;
export const READ: Call = () => ["get_task", { task_id: "T-1" }];
export const WRITE: Call = () => ["create_task", { title: `${TITLE} ${++created}` }];

/** Saturates each server in turn with one call. The first is the one that the others are held to. */
export async function compareCalls(
  title: string,
  servers: Server[],
  era: Era,
  call: Call,
  { rounds, seconds }: Timing,
): Promise<void> {
  const samples = servers.map((): Sample[] => []);
  const run = (server: Server, duration: number) =>
    load(server, () => toolCall(server, era, ...call()), TITLE, duration);
  for (const server of servers) await run(server, WARM_UP_SECONDS);
  for (let round = 0; round < rounds; round++) {
    for (const [index, server] of servers.entries())
      samples[index]?.push(await run(server, seconds));
  }

  const column = (index: number, field: keyof Sample) =>
    (samples[index] ?? []).map((sample) => sample[field]);
  printTable(
    title,
    ["Server", "Calls a second", "p50 ms", "p99 ms", "Docket ÷ this (range)"],
    servers.map(({ name }, index) => [
      name,
      median(column(index, "perSecond")).toFixed(0),
      median(column(index, "p50")).toFixed(1),
      median(column(index, "p99")).toFixed(1),
      index ? spread(ratios(column(0, "perSecond"), column(index, "perSecond"))) : "",
    ]),
  );
}
