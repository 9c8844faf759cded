import { DocketError } from "../client/errors.ts";
import { explain, type Vocabulary } from "../client/explain.ts";
import type { FailureDetails } from "../model/failure.ts";
import { columnTable } from "./import-tables.ts";

/** What the commands call the arguments whose flags are not simply their names with hyphens. */
const NAMES = new Map([
  ["task_id", "The task's id"],
  ["doc_id", "The document's id"],
  ["new_doc_id", "The new id"],
  ["id", "The id"],
  ["title", "The title"],
  ["name", "The name"],
  ["content", "The text"],
  ["query", "The search"],
  ["old_str", "The text to replace"],
  ["new_str", "The new text"],
  ["change_ids", "Each change"],
  ["labels", "--label"],
  ["add_labels", "--label"],
  ["with_label", "--label"],
  ["remove_labels", "--remove-label"],
  ["add_blocked_by", "--blocked-by"],
  ["docs", "--doc"],
  ["add_docs", "--doc"],
  ["parent_id", "--parent"],
  ["status_filter", "--status"],
  ["wait_seconds", "--wait"],
  ["expected_version", "--replace"],
  ["version", "--at"],
  ["of_claim", "--claim"],
  ["expires_at", "--expires"],
  ["grace_seconds", "--grace"],
  ["columns", "--column"],
  ["statuses", "--status"],
  ["priorities", "--priority"],
]);

function flagOf(argument: string): string {
  // An entry of a correction is named like statuses.Open, or like columns["Work package"].
  const [, option = "", plain, quoted] =
    /^(columns|statuses|priorities)(?:\.(.*)|\["(.*)"\])$/s.exec(argument) ?? [];
  if (option) return `${NAMES.get(option)} for "${plain ?? quoted}"`;
  return NAMES.get(argument) ?? `--${argument.replaceAll("_", "-")}`;
}

function notesOf(interrupts: FailureDetails["interrupts"] = []): string {
  return interrupts.map(({ by, text }) => `\n${by}: ${text}`).join("");
}

const VOCABULARY: Vocabulary = {
  nameOf: flagOf,
  cases: {
    no_such_task: (summary) => `${summary} "docket tasks --status all" lists the tasks.`,
    no_such_document: (summary) => `${summary} "docket docs" lists the documents.`,
    in_trash: (summary, { task_id, doc_id }) =>
      `${summary} "docket restore ${task_id ?? doc_id}" brings it back.`,
    stale_version: (summary, { current_version }) =>
      `${summary} Read it again, then use --replace ${current_version}.`,
    name_taken: (summary, { current_version }) =>
      current_version === undefined
        ? `${summary} Give it another id with --as.`
        : `${summary} Add to it with --append, or overwrite it with --replace ${current_version}.`,
    would_lose_edits: (summary, { current_version }) =>
      `${summary} Push it to another place; or, to replace it and keep the edits only in its history, add --replace ${current_version}.`,
    text_repeated: (summary) => `${summary}\nInclude more of the text around it, or add --all.`,
    held: (summary) =>
      `${summary} If that is you, add --claim with your token. --force ends the claim.`,
    spec_changed(summary, { doc_changes = [], interrupts }) {
      const diffs = doc_changes.map(({ doc, diff }) => `${doc}:\n${diff}`).join("\n");
      return `${summary}\n${diffs}${notesOf(interrupts)}\nIf the work fits these changes, add --accept-doc-changes.`;
    },
    interrupted: (summary, { interrupts }) =>
      `${summary}${notesOf(interrupts)}\nIf the work still stands, complete it again.`,
    stale_preview: (summary) => `${summary} Run it with --dry-run again.`,
    bad_selection: (summary) =>
      `${summary} Give the ids of changes, or --claim, or --actor with --since.`,
    workspace_full: (summary) =>
      `${summary} Delete something with --permanent, or ask the operator for more room.`,
    workspace_not_empty: (summary) =>
      `${summary} Create a new workspace for it; or, to add its tasks here, export them to a .csv file and import that.`,
    last_way_in: (summary) => `${summary} Make another admin key first, or add --force.`,
    columns: (summary, { columns = [] }) =>
      [
        `${summary} Say which column holds the titles, as in --column "HEADING=title".`,
        ...columnTable(columns, process.stderr),
      ].join("\n"),
    date_order: (summary) => `${summary} Add --date-order dmy or --date-order mdy.`,
    charset: (summary) =>
      `${summary} Save it as UTF-8, or name its encoding, as in --charset shift_jis.`,
    source: (summary) =>
      `${summary} If it is another backlog, name it, as in --source mobile. If it is the same one, add --source default.`,
  },
};

/** Words a failure with the commands and flags that a person can type. */
export function messageOf(error: unknown): string {
  if (!(error instanceof DocketError)) return error instanceof Error ? error.message : `${error}`;
  const message = explain(error, VOCABULARY);
  return error.details?.can_keep ? `${message} To keep it without text, add --keep.` : message;
}
