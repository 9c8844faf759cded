import type { Command } from "commander";
import type { ToolResult } from "../client/client.ts";
import type { Inbox } from "../model/inbox.ts";
import { examples, show, wholeNumber } from "./command.ts";
import { readText } from "./input-files.ts";
import { clientOf } from "./settings.ts";
import { progressText } from "./task-output.ts";
import { oneLine, print, printTable, warn } from "./terminal.ts";

type Overview = ToolResult<"overview">;
type Named = { id: string; title: string };

function printSection<Item extends Named>(
  heading: string,
  items: Item[] | undefined,
  factsOf: (item: Item) => (string | false | undefined)[] = () => [],
): void {
  if (!items) return;
  print(`\n${heading}`, "dim");
  for (const item of items) {
    const facts = factsOf(item).filter(Boolean).join("; ");
    print(oneLine(`${item.id} ${item.title}${facts && ` (${facts})`}`));
  }
}

function printOverview(overview: Overview): void {
  const { under, counts, counts_stop_at, labels, people, more = [] } = overview;
  const amounts = Object.entries(counts).map(
    ([state, count]) => `${count}${count === counts_stop_at ? "+" : ""} ${state.replace("_", " ")}`,
  );
  print(amounts.join(", "));

  const projects = under ? [under, ...(overview.projects ?? [])] : overview.projects;
  printSection("Projects", projects, ({ progress, due, held_up_by }) => [
    progressText(progress),
    due && `due ${due}`,
    held_up_by,
  ]);
  printSection("You hold", overview.holding, ({ by, expired }) => [by, expired && "lease over"]);
  printSection("Questions", overview.questions, ({ by, question }) => [by && `${by}: ${question}`]);
  printSection("Reviews", overview.reviews, ({ by, review, reviewer }) => [
    by,
    review === "person" && "needs a person",
    reviewer && `with ${reviewer}`,
  ]);
  if (overview.notice) print(overview.notice, "red");
  printSection("Finished", overview.finished, ({ by, note, links = [] }) => [by, note, ...links]);
  printSection("Overdue", overview.overdue, ({ due, assignee }) => [due, assignee]);
  printSection("Stalled", overview.stalled);
  printSection("Outdated", overview.outdated);

  if (labels || people || more.length > 0) print("");
  if (labels) print(oneLine(`Labels: ${labels.join(", ")}`));
  if (people) print(oneLine(`People: ${people.join(", ")}`));
  for (const { what, left_out, list_tasks } of more) {
    const call = `docket call list_tasks '${JSON.stringify(list_tasks).replaceAll("'", "\\u0027")}'`;
    print(`${left_out ?? "Some"} more under ${what}: ${call}`, "dim");
  }
}

function printInbox({ items, count }: Inbox): void {
  printTable(items, {
    kind: ({ kind, note }) => (kind === "mention" ? `mention ${note?.id}` : kind),
    id: ({ task }) => task.id,
    for: ({ for_me }) => (for_me ? "you" : "anyone"),
    what: ({ task, note }) => (note ? `${task.title}. ${note.by}: ${note.text}` : task.title),
  });
  if (count > items.length) warn(`${count - items.length} more wait behind these.`);
}

export function addOverviewCommands(program: Command): void {
  program
    .command("overview [project]")
    .description("show where things stand, in the workspace or in one project")
    .option("--since <time>", "add what was finished since an ISO time, today, this_week…")
    .option("--agent <name>", "whose claims to show, if you share the key")
    .addHelpText(
      "after",
      examples("docket overview", 'docket overview "Pump overhaul" --since this_week'),
    )
    .action(async (under, options, command) => {
      show(command, await clientOf(command).call("overview", { ...options, under }), printOverview);
    });

  program
    .command("inbox")
    .description("show the questions, reviews and mentions that wait for you or for anyone")
    .option("--dismiss <note>", "first take a mention out, by the number of its note", wholeNumber)
    .addHelpText(
      "after",
      examples("docket inbox", 'docket tasks answer T-7 "Up to 200"', "docket tasks approve T-9"),
    )
    .action(async ({ dismiss }, command) => {
      const docket = clientOf(command);
      if (dismiss) await docket.request("DELETE", `/v1/inbox/mentions/${dismiss}`);
      show(command, await docket.request<Inbox>("GET", "/v1/inbox"), printInbox);
    });

  program
    .command("instructions [file]")
    .description(
      "show what the workspace tells every model that connects, or set it from a file or -",
    )
    .addHelpText("after", examples("docket instructions", "docket instructions house-rules.md"))
    .action(async (file, _, command) => {
      const body = file === undefined ? undefined : { instructions: await readText(file) };
      const result = await clientOf(command).request<{ instructions: string }>(
        body ? "PATCH" : "GET",
        "/v1/instructions",
        body,
      );
      show(command, result, ({ instructions }) => print(instructions));
    });
}
