import { type Command, Option } from "commander";
import { DocketError } from "../client/errors.ts";
import { examples, wholeNumber } from "./command.ts";

const work = () => import("./transfer.ts");

/** Gathers an option such as `--column "A=B=title"`. The last `=` divides it, as a heading may hold one. */
function corrections<Meaning>(form: string, read: (meaning: string) => Meaning) {
  return (pair: string, earlier: Record<string, Meaning> = {}) => {
    const at = pair.lastIndexOf("=");
    if (at < 0) throw new DocketError("invalid_argument", `"${pair}" is not of the form ${form}.`);
    return { ...earlier, [pair.slice(0, at)]: read(pair.slice(at + 1).trim()) };
  };
}

export function addFileCommands(program: Command, docs: Command): void {
  docs
    .command("push <paths...>")
    .description("upload files, or all the files in a folder, as documents")
    .option("--to <prefix>", "a folder in the workspace to put them in")
    .option("--charset <name>", "the encoding of text files, if it cannot be told")
    .option("--keep", "also keep files from which no text can be read, such as screenshots")
    .option(
      "--replace <version>",
      "replace edited text, if it is still at this version",
      wholeNumber,
    )
    .action(async (paths, options, command) => (await work()).push(command, paths, options));

  docs
    .command("pull <id> [file]")
    .description("download the file that a document was made from, to a file or standard output")
    .option("--at <version>", "an earlier version", wholeNumber)
    .action(async (id, file, { at }, command) => (await work()).pull(command, id, file, at));

  program
    .command("import <file>")
    .description("import a backlog from a file or a Backlog.md folder, or restore an export")
    .option("--dry-run", "only show how it is read, and what would be stored and overwritten")
    .option(
      "--format <name>",
      "if it is not detected: beads, taskmaster, github, linear, jira, todoist, asana, trello, backlog.md, csv or xlsx",
    )
    .option("--charset <name>", "the encoding, if it cannot be told")
    .addOption(new Option("--date-order <order>", "how to read 03/04/2026").choices(["dmy", "mdy"]))
    .option("--source <name>", "keeps this backlog's ids apart from another's")
    .option(
      "--column <heading=use>",
      "what to read a column as, such as title, extra or ignore; repeatable",
      corrections("heading=use", String),
    )
    .option(
      "--status <value=status>",
      "what one of the file's statuses means; repeatable",
      corrections("value=status", String),
    )
    .option(
      "--priority <value=1..5>",
      "what one of the file's priorities means, where 5 is the most urgent; repeatable",
      corrections("value=number", wholeNumber),
    )
    .addHelpText(
      "after",
      examples(
        "docket import .beads/issues.jsonl --dry-run",
        'docket import plan.xlsx --column "Work package=title" --status Hotovo=completed --priority A=5',
        "docket import ./backlog",
        "gh issue list --state all --limit 5000 --json number,title,body,state,url | docket import -",
      ),
    )
    .action(async (file, { dryRun, dateOrder, column, status, priority, ...same }, command) => {
      const { importFile } = await import("./import.ts");
      await importFile(command, file, {
        dry_run: dryRun,
        date_order: dateOrder,
        columns: column,
        statuses: status,
        priorities: priority,
        ...same,
      });
    });

  program
    .command("export [file]")
    .description(
      "save the whole workspace, or its tasks for a spreadsheet; by default to standard output",
    )
    .addOption(
      new Option("--format <name>", "by default, by the file's ending").choices(["jsonl", "csv"]),
    )
    .addHelpText("after", examples("docket export backup.jsonl", "docket export tasks.csv"))
    .action(async (file, { format }, command) => (await work()).exportTo(command, file, format));
}
