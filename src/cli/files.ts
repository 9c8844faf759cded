import { type Command, Option } from "commander";
import { examples, wholeNumber } from "./command.ts";

const work = () => import("./transfer.ts");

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
    .description("import a backlog from another tool or a spreadsheet, or restore an export")
    .option("--dry-run", "only show what would happen")
    .option(
      "--format <name>",
      "if it is not detected: beads, taskmaster, github, linear, jira, todoist, csv or xlsx",
    )
    .option("--charset <name>", "the encoding, if it cannot be told")
    .addOption(new Option("--date-order <order>", "how to read 03/04/2026").choices(["dmy", "mdy"]))
    .option("--source <name>", "keeps this backlog's ids apart from another's")
    .addHelpText(
      "after",
      examples(
        "docket import .beads/issues.jsonl --dry-run",
        "gh issue list --state all --limit 5000 --json number,title,body,state,url | docket import -",
      ),
    )
    .action(async (file, { dryRun, dateOrder, ...same }, command) => {
      const options = { dry_run: dryRun, date_order: dateOrder, ...same };
      await (await work()).importFile(command, file, options);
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
