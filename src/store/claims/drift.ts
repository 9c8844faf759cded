import { Refusal } from "../../model/failure.ts";
import { taskId } from "../../model/task.ts";
import { type Link, linkKey } from "../../model/task-fields.ts";
import type { DocChange } from "../../model/task-views.ts";
import { clip } from "../../model/text.ts";
import type { Writing } from "../context.ts";
import { showDiff } from "../documents/diff.ts";
import { type Document, loadDocument } from "../documents/document.ts";
import { readText } from "../documents/pieces.ts";
import { splicesBetween } from "../documents/splices.ts";
import { textAt } from "../documents/versions.ts";
import type { Sql } from "../sql.ts";
import { linkedTexts, linkName } from "../tasks/links.ts";
import type { TaskSummary } from "../tasks/task.ts";
import { loadClaim } from "./claim.ts";

// Drift is a change to a task's linked text that its holder has not taken into account.

/** For each link's key, a version of its document; 0 where the document was in the trash. */
type Seen = Record<string, number>;

const DIFF_CHARACTERS = 12_000;

function knownVersion(document: Document | undefined): number {
  return document?.deleted_at === null ? document.version : 0;
}

export function seenNow(sql: Sql, task: TaskSummary): Seen {
  return Object.fromEntries(
    task.docs.map((link) => [linkKey(link), knownVersion(loadDocument(sql, link[0]))]),
  );
}

function seenBy(sql: Sql, task: TaskSummary): Seen {
  return JSON.parse(loadClaim(sql, task.claim)?.seen ?? "{}");
}

function difference(sql: Sql, document: Document, link: Link, seen: number | undefined) {
  if (knownVersion(document) === seen) return undefined;
  if (document.deleted_at !== null) return "The document was deleted.";
  if (!seen) return "It was linked after the claim. Read it.";
  if (seen < document.oldest_version) return "It may have changed since the claim. Read it again.";

  const now = readText(sql, document.layout);
  const before = linkedTexts(
    textAt(sql, document, seen, { version: document.version, text: now }),
    link,
  );
  const after = linkedTexts(now, link);
  const lost = before.length > 0 ? before.find((text) => !after.includes(text)) : after[0] && "";
  if (lost === undefined) return undefined;
  return showDiff(lost, splicesBetween(lost, after.find((text) => !before.includes(text)) ?? ""));
}

function drifted(sql: Sql, task: TaskSummary) {
  if (task.claim === null || task.docs.length === 0) return [];
  const seen = seenBy(sql, task);
  return task.docs.flatMap((link) => {
    const key = linkKey(link);
    const document = loadDocument(sql, link[0]);
    const diff = document && difference(sql, document, link, seen[key]);
    if (!document || diff === undefined) return [];
    return {
      key,
      doc: document.purged_at ? "a permanently deleted document" : linkName(document, link[1]),
      diff,
    };
  });
}

export function hasDrifted(sql: Sql, task: TaskSummary): boolean {
  return drifted(sql, task).length > 0;
}

export function driftOf(sql: Sql, task: TaskSummary): DocChange[] {
  const changes = drifted(sql, task);
  return changes.map(({ doc, diff }) => ({
    doc,
    diff: clip(diff, Math.ceil(DIFF_CHARACTERS / changes.length)),
  }));
}

function saveSeen(sql: Sql, task: TaskSummary, seen: Seen): void {
  sql.run(
    "UPDATE claims SET seen = ?1 WHERE id = ?2 AND seen != ?1",
    JSON.stringify(seen),
    task.claim,
  );
}

export function acceptDrift(tx: Writing, task: TaskSummary): void {
  saveSeen(tx.sql, task, seenNow(tx.sql, task));
}

export function refuseDrift(tx: Writing, task: TaskSummary): void {
  const doc_changes = driftOf(tx.sql, task);
  if (doc_changes.length === 0) return;
  const task_id = taskId(task.id);
  const diffs = doc_changes.map(({ doc, diff }) => `${doc}:\n${diff}`).join("\n");
  throw new Refusal("conflict", `Text linked to ${task_id} has changed since it was claimed.`, {
    advice: `Make the work fit these changes, then complete it with accept_doc_changes.\n${diffs}`,
    reason: "spec_changed",
    task_id,
    doc_changes,
  });
}

/**
 * Call before a holder's write, and call what it returns after. The holder's own edits are not drift,
 * but they do not hide anyone else's. Returns the names of the links that have drifted.
 */
export function watchDrift(sql: Sql, before: TaskSummary): (after: TaskSummary) => string[] {
  const unseen = new Set(drifted(sql, before).map(({ key }) => key));
  return (after) => {
    if (after.claim !== before.claim || after.docs.length === 0) return [];
    const seen = seenBy(sql, after);
    for (const [key, version] of Object.entries(seenNow(sql, after))) {
      if (!unseen.has(key)) seen[key] = version;
    }
    saveSeen(sql, after, seen);
    return unseen.size === 0 ? [] : drifted(sql, after).map(({ doc }) => doc);
  };
}
