import { explain, type Vocabulary } from "../../client/explain.ts";
import { DocketError, type FailureDetails } from "../../client/index.ts";
import { byline } from "../../model/author.ts";

/** What the console calls the arguments whose own names would not do as labels. */
const LABELS = new Map([
  ["task_id", "task"],
  ["doc_id", "name"],
  ["new_doc_id", "new name"],
  ["parent_id", "parent"],
  ["labels", "label"],
  ["blocked_by", "blocker"],
  ["docs", "linked document"],
  ["checks", "check"],
  ["paths", "path"],
  ["ask", "person to ask"],
  ["due", "due date"],
  ["content", "text"],
  ["query", "search"],
  ["expires_at", "expiry"],
  ["charset", "encoding"],
  ["secret", "key"],
]);

const localTime = (time = "") => new Date(time).toLocaleString();

const VOCABULARY: Vocabulary = {
  nameOf(argument) {
    const field = argument.replace(/^(add|remove)_/, "");
    return `The ${LABELS.get(field) ?? field.replaceAll("_", " ")}`;
  },
  cases: {
    in_trash: (_, { task_id, doc_id }) => `${task_id ?? doc_id} is in the trash.`,
    key_reused: () =>
      "Your earlier attempt was stored, though its answer was lost. Look for it before you send this one.",
    held: (_, { task_id, holder = "An agent", holder_credential, lease_expires_at }) =>
      `${byline(holder, holder_credential)} is working on ${task_id}, and holds it until ${localTime(lease_expires_at)}.`,
    stale_version: (_, { task_id, doc_id }) =>
      `Someone has changed ${task_id ?? doc_id} since you opened it. Look at it, and try again.`,
    own_work: (_, { task_id }) =>
      `You count as an author of ${task_id}, so someone else must decide on it.`,
    stale_preview: (summary) => `${summary} This is what it would do now.`,
    name_taken: (summary) => `${summary} Choose another name.`,
    would_lose_edits: () => "This would replace text that was edited here.",

    workspace_full: (summary) =>
      `${summary} Delete something permanently, or ask the operator for more room.`,
    workspace_not_empty: (summary) =>
      `${summary} To add its tasks here, export them as CSV and import that.`,
    columns: (summary) => `${summary} Choose the column that holds the titles.`,
    date_order: (summary) => `${summary} Say which comes first.`,
    charset: (summary) => `${summary} Choose its encoding, or save it as UTF-8.`,
    source: (summary) =>
      `${summary} If it is another backlog, give it a new name. If it is the same one, choose "default".`,
  },
};

export function messageOf(error: unknown): string {
  if (!(error instanceof DocketError)) return error instanceof Error ? error.message : `${error}`;
  if (error.code === "network" || error.code === "timeout") return "The server cannot be reached.";
  if (error.code === "internal") return `The server failed. ${error.message}`;
  return explain(error, VOCABULARY);
}

export function detailsOf(error: unknown): FailureDetails {
  return (error instanceof DocketError && error.details) || {};
}
