import type { Command } from "commander";
import { DocketError } from "../client/errors.ts";
import { pagesOf } from "../client/pages.ts";
import type { Calls, Usage, UsagePage } from "../model/usage.ts";
import { examples, show, wholeNumber } from "./command.ts";
import { operatorOf } from "./settings.ts";
import { printTable, progress, warn } from "./terminal.ts";

interface Options {
  from?: string;
  to?: string;
  limit?: number;
  credentials?: boolean;
}

/** A page wakes many workspaces, and waits for any that are slow. */
const PAGE_TIMEOUTS = { connectTimeoutMs: 60_000, totalTimeoutMs: 180_000 };

const CALL_COLUMNS = {
  reads: ({ reads }: Calls) => reads,
  writes: ({ writes }: Calls) => writes,
  refused: ({ refused }: Calls) => refused,
};

export function addUsageCommand(workspaces: Command): void {
  workspaces
    .command("usage [id]")
    .description("show calls and size: of every workspace, busiest first, or of one by day")
    .option("--from <day>", "the first UTC day, as YYYY-MM-DD")
    .option("--to <day>", "the last UTC day")
    .option("--limit <count>", "without an id: show only the busiest", wholeNumber)
    .option("--credentials", "with an id: show it by credential")
    .addHelpText(
      "after",
      examples(
        "docket workspaces usage --from 2027-01-01 --to 2027-01-31 --json",
        "docket workspaces usage --limit 10",
        "docket workspaces usage acme --credentials",
      ),
    )
    .action((id: string | undefined, options: Options, command) =>
      id === undefined ? showAll(command, options) : showOne(command, id, options),
    );
}

function daysOf({ from, to }: Options): Record<string, string> {
  return { ...(from !== undefined && { from }), ...(to !== undefined && { to }) };
}

async function showOne(command: Command, id: string, options: Options): Promise<void> {
  if (options.limit !== undefined)
    throw new DocketError(
      "invalid_argument",
      "--limit counts workspaces. Leave it out, or the id.",
    );
  const query = new URLSearchParams(daysOf(options));
  const path = `/admin/v1/workspaces/${encodeURIComponent(id)}/usage?${query}`;
  const usage = await operatorOf(command).request<Usage>("GET", path);
  show(command, usage, options.credentials ? printCredentials : printDays);
}

function printDays({ days }: Usage): void {
  printTable(days, {
    day: ({ day }) => day,
    reads: ({ reads }) => reads,
    writes: ({ writes }) => writes,
    bytes: ({ bytes }) => bytes,
    refused: ({ refused }) => refused ?? 0,
  });
}

function printCredentials({ credentials, other_credentials }: Usage): void {
  const others = other_credentials ? [{ id: "(others)", name: "", ...other_credentials }] : [];
  printTable([...credentials, ...others], {
    id: ({ id }) => id,
    ...CALL_COLUMNS,
    name: ({ name }) => name,
  });
}

async function showAll(command: Command, options: Options): Promise<void> {
  if (options.credentials)
    throw new DocketError("invalid_argument", "--credentials needs a workspace's id.");
  const report = await readReport(command, options);
  show(command, report, ({ workspaces }) =>
    printTable(workspaces, {
      id: ({ id }) => id,
      ...CALL_COLUMNS,
      bytes: ({ bytes }) => bytes,
      name: ({ name, erased }) => (erased ? "(erased)" : name),
    }),
  );
  for (const { id, code } of report.unreadable) warn(`${id} is missing: it answered ${code}.`);
  // A script that bills from this must not take it for the whole.
  if (report.unreadable.length > 0) process.exitCode = 1;
}

async function readReport(command: Command, options: Options) {
  const { limit = Infinity } = options;
  const operator = operatorOf(command, PAGE_TIMEOUTS);
  const get = (path: string) => operator.request<UsagePage>("GET", path);
  const workspaces: UsagePage["workspaces"] = [];
  const unreadable: UsagePage["unreadable"] = [];
  for await (const page of pagesOf(get, "/admin/v1/usage", daysOf(options))) {
    workspaces.push(...page.workspaces);
    unreadable.push(...(page.unreadable ?? []));
    if (workspaces.length >= limit) break;
    progress(
      page.still_to_rank ? `${page.still_to_rank} to rank…` : `${workspaces.length} so far…`,
    );
  }
  return { workspaces: workspaces.slice(0, limit), unreadable };
}
