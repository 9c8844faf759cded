import { type Era, load, type Sample, type Timing, toolCall } from "./load.ts";
import { median, printTable, ratios, spread } from "./report.ts";
import type { Server } from "./servers.ts";

/** V8 is still compiling for this long under load. */
const WARM_UP_SECONDS = 8;
export const TITLE = "Measure the server";

export const READ = ["get_task", { task_id: "T-1" }] as const;
export const WRITE = ["create_task", { title: TITLE }] as const;

/** Saturates each server in turn with one call. The first is the one that the others are held to. */
export async function compareCalls(
  title: string,
  servers: Server[],
  era: Era,
  [tool, args]: typeof READ | typeof WRITE,
  { rounds, seconds }: Timing,
): Promise<void> {
  const samples = servers.map((): Sample[] => []);
  const run = (server: Server, duration: number) => {
    const request = toolCall(server, era, tool, args);
    return load(server, () => request, TITLE, duration);
  };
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
