import { pagesOf } from "../src/client/pages.ts";
import { mapInParallel } from "../src/model/parallel.ts";
import type { UsagePage } from "../src/model/usage.ts";
import { printTable } from "./report.ts";
import type { Docket } from "./servers.ts";

const WORKSPACES = 2000;

/** Reads the usage of many workspaces while calls go on, and fails unless each comes once with its reads. */
export async function measureUsageReport(server: Docket): Promise<void> {
  const readsOf = Array.from({ length: WORKSPACES }, (_, index) => index % 4);
  const tenants = await mapInParallel(readsOf, 4, async (reads) => {
    const tenant = await server.newWorkspace();
    for (let read = 0; read < reads; read++) await tenant.docket.call("list_tasks", {});
    return { ...tenant, reads };
  });

  const start = performance.now();
  const pages: UsagePage[] = [];
  const get = (path: string) => server.operator.request<UsagePage>("GET", path);
  for await (const page of pagesOf(get, "/admin/v1/usage")) {
    pages.push(page);
    // These writes would move a workspace to the top of a new report.
    const moving = tenants[pages.length * 4];
    for (let write = 0; write < 5; write++)
      await moving?.docket.call("create_task", { title: "x" });
  }
  const seconds = (performance.now() - start) / 1000;

  const listed = Map.groupBy(
    pages.flatMap((page) => page.workspaces),
    ({ id }) => id,
  );
  const right = tenants.filter(({ id, reads }) => {
    const entries = listed.get(id) ?? [];
    return entries.length === 1 && entries[0]?.reads === reads;
  });
  if (right.length < WORKSPACES) process.exitCode = 1;
  const empty = pages.filter((page) => page.still_to_rank).length;
  printTable(
    "The usage of all workspaces",
    ["Workspaces", "Listed once, and right", "Pages", "Of them empty", "Seconds"],
    [[`${WORKSPACES}`, `${right.length}`, `${pages.length}`, `${empty}`, seconds.toFixed(1)]],
  );
}
