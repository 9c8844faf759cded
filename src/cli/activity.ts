import type { Command } from "commander";
import type { ToolResult } from "../client/client.ts";
import { bylineOfChange } from "../model/author.ts";
import { examples, gather, show, wholeNumber } from "./command.ts";
import { clientOf } from "./settings.ts";
import { titleOf } from "./task-output.ts";
import { oneLine, print, printTable, progress, warn, when } from "./terminal.ts";

// The commands that range over the whole workspace.

type Change = ToolResult<"list_changes">["changes"][number];

const FOLLOW_MS = 1000;

function effectOf({ fields = [], note, verdict, overrode_review }: Partial<Change>): string {
  const edits = fields.map(({ name, from, to }) => `${name}: ${from || "–"} → ${to || "–"}`);
  const review = overrode_review ? "overrode a review" : verdict && `verdict: ${verdict}`;
  return [review, ...edits, note && `note: ${note}`].filter(Boolean).join("; ");
}

function changeLine(change: Change): string {
  const { id, at, action, target, title } = change;
  const detail = effectOf(change) || title;
  return [
    `${id}`.padEnd(5),
    when(at),
    oneLine(bylineOfChange(change)),
    `${action} ${oneLine(target)}`,
    oneLine(detail),
  ]
    .join("  ")
    .trimEnd();
}

function printUndo(result: ToolResult<"undo">): void {
  const { undone_count, skipped_count, not_selected_count, dry_run, change, preview, remaining } =
    result;
  const named = ({ target, title }: { target: string; title?: string | undefined }) =>
    oneLine(title ? `${target} "${title}"` : target);

  for (const step of result.undone) {
    print(`${dry_run ? "Would undo" : "Undid"} ${step.change}: ${step.action} ${named(step)}`);
    if (effectOf(step)) print(`  ${oneLine(effectOf(step))}`, "dim");
  }
  for (const step of result.skipped)
    print(`Skipped ${step.change}: ${named(step)}: ${step.reason}`);
  print(
    `${undone_count} ${dry_run ? "to undo" : "undone"}, ${skipped_count} skipped${change ? ` (change ${change})` : ""}`,
  );

  if (not_selected_count) {
    warn(
      `The same credential did ${not_selected_count} more meanwhile, without that name or claim. This leaves them:`,
    );
    for (const step of result.not_selected ?? [])
      warn(`  ${step.change}: ${step.action} ${named(step)}`);
  } else if (undone_count + skipped_count === 0)
    warn('Nothing matches that still stands. "docket changes" shows who did what.');
  if (dry_run && remaining) print(`${remaining} more are not in this preview.`);
  if (preview && undone_count > 0)
    print(`To undo exactly this, replace --dry-run with --preview ${preview}`);
}

export function addActivityCommands(program: Command): void {
  program
    .command("search <words...>")
    .description("search tasks, notes and documents")
    .option("--kind <kind>", "task or document")
    .option("--under <project>", "a task's id or a project's title")
    .option("-n, --limit <count>", "at most 200", wholeNumber)
    .addHelpText("after", examples("docket search token expiry --kind document"))
    .action(async (words, options, command) => {
      const result = await clientOf(command).call("search", { query: words.join(" "), ...options });
      show(command, result, ({ results, partial }) => {
        if (partial) warn("Nothing has all the words. These have some:");
        printTable(results, {
          id: ({ id, section }) => (section ? `${id}#${section}` : id),
          match({ id, source_id, title, snippet }) {
            if (title === id) return snippet;
            const name = titleOf({ source_id, title });
            return title === snippet ? name : `${name}: ${snippet}`;
          },
        });
      });
    });

  program
    .command("changes [target]")
    .description("show the latest changes, of everything or of one task or document")
    .option("--actor <name>", "only the changes made under this name")
    .option("--under <project>", "a task's id or a project's title")
    .option("--since <time>", "show all since an ISO time, today, this_week…")
    .option("-n, --limit <count>", "how many of the latest", wholeNumber, 20)
    .option("-f, --follow", "go on showing new ones; with --json, one object a line")
    .addHelpText(
      "after",
      examples(
        "docket changes --follow",
        "docket changes T-12",
        "docket changes --actor worker-3 --since today",
      ),
    )
    .action(async (target, { actor, under, since, limit, follow }, command) => {
      const docket = clientOf(command);
      // The feed's position is taken first, so that nothing falls between the two.
      const start = follow ? await docket.call("list_changes", { since: "9999-01-01" }) : undefined;
      const latest = await gather(
        docket.changes({ target, actor, under, since, newest_first: true }),
        since ? Infinity : limit,
      );
      if (!start)
        return show(command, { changes: latest.reverse() }, ({ changes }) =>
          changes.map((change) => print(changeLine(change))),
        );

      const emit = (change: Change) =>
        print(command.optsWithGlobals().json ? JSON.stringify(change) : changeLine(change));
      const shownThrough = latest[0]?.id ?? 0;
      for (const change of latest.reverse()) emit(change);
      for await (const change of docket.changes(
        { target, actor, under, cursor: start.next_cursor },
        { followMs: FOLLOW_MS },
      )) {
        if (change.id > shownThrough) emit(change);
      }
    });

  program
    .command("restore <id>")
    .description("bring a task or document back from the trash, or go back to an earlier version")
    .option("--at <version>", "make this version the newest", wholeNumber)
    .option("--as <new-id>", "a new id for a document whose own has been reused")
    .addHelpText(
      "after",
      examples(
        "docket restore T-12",
        "docket restore plan.md --at 2",
        "docket restore plan.md --as old-plan.md",
      ),
    )
    .action(async (id, options, command) => {
      const result = await clientOf(command).call("restore", {
        id,
        version: options.at,
        new_doc_id: options.as,
      });
      show(command, result, ({ id, version, change, notice }) => {
        print(`${id}  version ${version}  (${change ? `change ${change}` : "unchanged"})`);
        if (notice) warn(notice);
      });
    });

  program
    .command("undo [change...]")
    .description("reverse changes, one claim's work, or an actor's work since a time")
    .option("--claim <claim>", "a claim's id or token")
    .option("--actor <name>", "only the changes made under this name")
    .option("--since <time>", "with --actor: an ISO time, today, this_week…")
    .option("--credential <id>", "if several go by that name")
    .option("--dry-run", "only show what would happen")
    .option("--preview <token>", "do exactly what that dry run showed, or nothing")
    .addHelpText(
      "after",
      examples("docket undo 41 42", "docket undo --actor worker-3 --since today --dry-run"),
    )
    .action(async (ids, { claim, actor, since, credential, dryRun, preview }, command) => {
      const args = {
        change_ids: ids.map(wholeNumber),
        of_claim: claim,
        actor,
        since,
        credential,
        dry_run: dryRun,
        preview,
      };
      for (let more = true; more; ) {
        const result = await clientOf(command).call("undo", args);
        show(command, result, printUndo);
        more = Boolean(result.remaining) && !dryRun && !preview;
        if (more) progress(`${result.remaining} to go…`);
        else if (preview && result.remaining)
          warn(`${result.remaining} more were not in that preview.`);
      }
    });
}
