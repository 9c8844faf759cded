// Every read, with every filter, pair of filters and sort, against a default page of list_tasks.
import { Pool } from "undici";
import { ACTIONS } from "../src/model/change.ts";
import { DAY } from "../src/model/limits.ts";
import { GROUPINGS } from "../src/store/tasks/groups.ts";
import { SORTS } from "../src/store/tasks/order.ts";
import { send, type Target, toolCall } from "./load.ts";
import { median, printTable, timeOf } from "./report.ts";
import type { Docket } from "./servers.ts";
import { fillSkewed, TOPS } from "./skewed.ts";

const TARGET_PAGES = 10;
const WARMING_PAGES = 3;

type Arguments = Record<string, unknown>;
/** Some values of each argument: at least one that is common, and one that is rare. */
type Choices = Record<string, readonly unknown[]>;

const daysAgo = (days: number) => new Date(Date.now() - days * DAY).toISOString().slice(0, 10);
const UNDER = ["Platform", "Website", `T-${TOPS.largeParent}`];
const LABELS = ["backend", "legacy", "area-150"];

const TASK_FILTERS: Choices = {
  status_filter: ["open", "pending", "in_progress", "waiting", "completed", "cancelled"],
  under: UNDER,
  is_project: [true],
  priority_min: [2, 5],
  label: LABELS,
  assignee: ["Ana", "Cy", "none"],
  claimed_by: ["agent-3"],
  parent_id: [TOPS.largeParent],
  ready: [true],
  blocked: [true],
  stalled: [true],
  waiting_for: ["answer", "review"],
  due_before: ["now", daysAgo(800)],
  completed_since: [daysAgo(7), daysAgo(500)],
  updated_since: ["today", daysAgo(60)],
  metadata: [{ team: "old" }, { team: "new" }, { team: "" }],
  doc: ["spec.md", "spec.md#Prices", "spec.md#Style"],
  outdated: [true],
  trash: [true],
  task_ids: [Array.from({ length: 200 }, (_, n) => 100 + 37 * n)],
};

const CHANGE_FILTERS: Choices = {
  target: ["T-500", "spec.md"],
  under: UNDER,
  actor: ["me", "agent-3", "nobody"],
  since: ["today", "tomorrow"],
  action: ACTIONS,
  change_id: [2],
  rows_per_change: [1],
};

const QUERIES = [
  ...["ref777x", "fix", "cache", "cache server", '"fix cache"', "cache zeppelin", "zeppelin"],
  ...["的", "登录", "修复支付的错误", "re", "ref", "ref1", "ca", "se co"],
];

/** No filter, each one, and each pair. */
function upToPairs(choices: Choices): Arguments[] {
  const singles = Object.entries(choices).map(([name, values]) =>
    values.map((value) => ({ [name]: value })),
  );
  const pairs = singles.flatMap((ones, index) => crossed(ones, singles.slice(index + 1).flat()));
  return [{}, ...singles.flat(), ...pairs];
}

function crossed(ones: Arguments[], others: Arguments[]): Arguments[] {
  return ones.flatMap((one) => others.map((other) => ({ ...one, ...other })));
}

const each = (name: string, values: readonly unknown[]) =>
  values.map((value) => ({ [name]: value }));

/** Kinds of call: a tool, and all the arguments that it is tried with. */
const KINDS: Record<string, [tool: string, calls: Arguments[]]> = {
  ...Object.fromEntries(
    SORTS.map((sort) => [
      `List by ${sort}`,
      ["list_tasks", crossed(upToPairs(TASK_FILTERS), [{ sort }])],
    ]),
  ),
  Groups: ["list_tasks", crossed(upToPairs(TASK_FILTERS), each("group_by", GROUPINGS))],
  Search: [
    "search",
    crossed(each("query", QUERIES), upToPairs({ kind: ["task", "document"], under: UNDER })),
  ],
  Changes: [
    "list_changes",
    crossed(upToPairs(CHANGE_FILTERS), each("newest_first", [false, true])),
  ],
  Overview: [
    "overview",
    upToPairs({ under: UNDER, since: [daysAgo(7), daysAgo(500)], agent: ["agent-3"] }),
  ],
  Board: ["show_board", upToPairs({ label: LABELS, under: UNDER })],
  Task: ["get_task", each("task_id", [TOPS.largeProject, TOPS.largeParent, 500, 501])],
  Documents: [
    "list_documents",
    upToPairs({ prefix: ["notes/", "notes/7/"], shallow: [true], trash: [true] }),
  ],
  Document: ["read_doc_contents", crossed([{ doc_id: "spec.md" }], upToPairs({ outline: [true] }))],
  Fetch: ["fetch", each("id", [`T-${TOPS.largeProject}`, `T-${TOPS.largeParent}`, "spec.md"])],
  Claim: [
    "claim_task",
    upToPairs({ with_label: LABELS, under: UNDER, review: [true], agent: ["Ana"] }),
  ],
};

/** Times calls one at a time, each beside a default page, so that both meet the same noise. */
function timer(target: Target, pool: Pool) {
  const once = (tool: string, args: Arguments) =>
    timeOf(() => send(pool, toolCall(target, "2025", tool, args)));
  return async (tool: string, args: Arguments, rounds: number) => {
    const own = [];
    const pages = [];
    while (own.length < rounds) {
      own.push(await once(tool, args));
      // A costly call empties the caches, which would slow the next page and flatter the ratio.
      for (let n = 0; n < WARMING_PAGES; n++) await once("list_tasks", {});
      pages.push(await once("list_tasks", {}));
    }
    return { args, ms: median(own), pages: median(own) / median(pages) };
  };
}

/** `wanted` picks kinds of call by the start of their names. */
export async function measureReads(server: Docket, size: number, wanted = ""): Promise<void> {
  const workspace = await server.newWorkspace();
  await fillSkewed(workspace.docket, size);
  const pool = new Pool(workspace.origin, { connections: 1 });
  const time = timer(workspace, pool);
  await time("list_tasks", {}, 1000);
  const page = await time("list_tasks", {}, 200);

  const rows = [];
  const slow = [];
  for (const [kind, [tool, calls]] of Object.entries(KINDS)) {
    if (!new RegExp(`^(${wanted})`, "i").test(kind)) continue;
    const costs = [];
    for (const args of calls) {
      // Most calls are plainly cheap at the first try. The others are timed with more care.
      const first = await time(tool, args, 1);
      costs.push(first.pages < TARGET_PAGES / 2 ? first : await time(tool, args, 5));
    }
    costs.sort((a, b) => b.pages - a.pages);
    const over = costs.filter(({ pages }) => pages > TARGET_PAGES);
    const [worst] = costs;
    const usual = median(costs.map(({ pages }) => pages));
    rows.push([
      kind,
      `${calls.length}`,
      usual.toFixed(1),
      `${worst?.pages.toFixed(1)}`,
      `${over.length}`,
      JSON.stringify(worst?.args).slice(0, 90),
    ]);
    for (const { args, ms, pages } of over.slice(0, 12))
      slow.push([kind, JSON.stringify(args).slice(0, 120), ms.toFixed(1), pages.toFixed(1)]);
  }
  await pool.destroy();
  printTable(
    `Reads at ${size.toLocaleString("en")} tasks, in default pages of ${page.ms.toFixed(2)} ms`,
    ["Kind", "Calls", "Median", "Worst", `Over ${TARGET_PAGES}`, "The worst"],
    rows,
  );
  if (slow.length > 0) printTable("The slowest", ["Kind", "Arguments", "ms", "Pages"], slow);
}
