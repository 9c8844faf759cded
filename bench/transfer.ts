import { setTimeout as sleep } from "node:timers/promises";
import { csvOf, taskAt } from "./backlog.ts";
import { CONNECTIONS, quantile, repeat, toolCall } from "./load.ts";
import { median, printTable, ratios, spread, timeOf } from "./report.ts";
import type { Docket } from "./servers.ts";

const ROUNDS = 3;

export async function compareImports(server: Docket): Promise<void> {
  const waits: number[] = [];
  const importing = async (count: number, watched = false) => {
    const { docket } = await server.newWorkspace();
    const file = csvOf(count);
    let running = true;
    const reading = (async () => {
      for (; watched && running; await sleep(20))
        waits.push(await timeOf(() => docket.call("list_documents", {})));
    })();
    const ms = await timeOf(async () => {
      const { created } = await docket.import(file);
      if (created !== count) throw new Error(`Only ${created} of ${count} were imported`);
    });
    running = false;
    await reading;
    return ms;
  };
  const calling = async (connections: number) => {
    const target = await server.newWorkspace();
    const create = (n: number) => toolCall(target, "2025", "create_task", taskAt(n + 1));
    return timeOf(() => repeat(target, create, 10_000, connections));
  };
  const ways = {
    // One is over too soon to be timed well.
    "10,000 imported": async () => {
      const several = [];
      while (several.length < 5) several.push(await importing(10_000));
      return median(several);
    },
    "100,000 imported": () => importing(100_000),
    "10,000 single calls, one at a time": () => calling(1),
    [`10,000 single calls, ${CONNECTIONS} at a time`]: () => calling(CONNECTIONS),
  };

  await importing(20_000);
  const times = Object.values(ways).map((): number[] => []);
  for (let round = 0; round < ROUNDS; round++)
    for (const [index, way] of Object.values(ways).entries()) times[index]?.push(await way());
  const [first = []] = times;
  printTable(
    `Import, medians of ${ROUNDS} rounds`,
    ["Tasks", "Seconds", "÷ the first (range)"],
    times.map((own, index) => [
      Object.keys(ways)[index] ?? "",
      (median(own) / 1000).toFixed(2),
      index ? spread(ratios(own, first), 1) : "",
    ]),
  );
  await importing(100_000, true);
  const [p50, p99, most] = [0.5, 0.99, 1].map((at) => quantile(waits, at).toFixed(0));
  console.log(
    `\nReads during an import of 100,000: ${waits.length}; p50 ${p50} ms, p99 ${p99} ms, longest ${most} ms`,
  );
}
