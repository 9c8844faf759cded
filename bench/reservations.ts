import { repeat, type Timing, toolCall } from "./load.ts";
import { median, printTable, ratios, spread } from "./report.ts";
import type { Docket } from "./servers.ts";

const LIVE = 200;
const CLAIMS_A_ROUND = 100;

/** A workspace with some live reservations, some urgent tasks that they hold back, and tasks that are free. */
async function queueWith(server: Docket, reservations: number, heldBack: number) {
  const workspace = await server.newWorkspace();
  const { docket } = workspace;
  async function create(count: number, priority: number, pathsOf: (n: number) => string[]) {
    const tasks = Array.from({ length: count }, (_, n) => ({
      title: "Task",
      priority,
      paths: pathsOf(n),
    }));
    if (count > 0) await docket.call("create_tasks", { tasks });
  }
  await create(reservations, 5, (n) => [`src/module${n}/`, `test/module${n}/*.test.ts`]);
  for (let n = 0; n < reservations; n++) await docket.call("claim_task", {});
  await create(heldBack, 5, (n) => [`src/module${LIVE - 1 - n}/index.ts`]);

  /** The median time of a claim. Each task is completed before the next, so the reservations stay as many. */
  return async () => {
    await create(CLAIMS_A_ROUND, 1, (n) => [`src/free${n}/`, `test/free${n}/*.test.ts`]);
    const { tasks } = await docket.call("list_tasks", { sort: "created", limit: CLAIMS_A_ROUND });
    const times = [];
    for (const { id } of tasks.toReversed()) {
      times.push(
        ...(await repeat(workspace, () => toolCall(workspace, "2025", "claim_task", {}), 1)),
      );
      await docket.call("update_task", { task_id: id, status: "completed", force: true });
    }
    return median(times);
  };
}

export async function compareReservations(server: Docket, { rounds }: Timing): Promise<void> {
  const cases = [
    { name: "None", claim: await queueWith(server, 0, 0), times: [] as number[] },
    { name: "200", claim: await queueWith(server, LIVE, 0), times: [] as number[] },
    {
      name: "200, which hold back 200 tasks ahead",
      claim: await queueWith(server, LIVE, LIVE),
      times: [] as number[],
    },
  ];
  // The first round warms up.
  for (let round = 0; round <= rounds; round++) {
    for (const { claim, times } of cases) {
      const taken = await claim();
      if (round > 0) times.push(taken);
    }
  }
  const none = cases[0]?.times ?? [];
  printTable(
    "A claim of a task with two paths",
    ["Live reservations", "ms", "÷ none (range)"],
    cases.map(({ name, times }) => [name, median(times).toFixed(2), spread(ratios(times, none))]),
  );
}
