import { Refusal } from "../../model/failure.ts";
import { taskId } from "../../model/task.ts";
import type { Link } from "../../model/task-fields.ts";
import { characterStart, listSome, quote } from "../../model/text.ts";
import type { Writing } from "../context.ts";
import { type Document, findDocument, loadDocument } from "../documents/document.ts";
import { lineEnd, lineNumbers, lineStart } from "../documents/lines.ts";
import { forgetDisplaced } from "../documents/names.ts";
import { originalChange } from "../documents/originals.ts";
import { readText } from "../documents/pieces.ts";
import { saveDocument } from "../documents/save.ts";
import { type Splice, splicesBetween } from "../documents/splices.ts";
import { readDelta, textAt } from "../documents/versions.ts";
import type { Entry, Item } from "../log.ts";
import { brokenLinks } from "../spec/document-changes.ts";
import { changedSince, type Reversal, skip, type UndoMemory } from "./later.ts";

export function revertDocument(tx: Writing, entry: Entry, memory: UndoMemory): Reversal {
  const document = loadDocument(tx.sql, entry.item);
  if (!document || document.purged_at) return skip("it was permanently deleted");
  const since = memory.later.since(entry.seq, "document", document);
  const inTrash = document.deleted_at !== null;
  const arrival = entry.action === "created" || entry.action === "restored";

  if (arrival && since.first) return skip(changedSince("it", since.first));
  if (arrival && inTrash) return {};
  const linker = arrival ? taskLinkedSince(tx, entry, memory) : undefined;
  if (linker) return skip(`${taskId(linker)} has since been linked to it`);
  if (since.topics.has("created") || (entry.action === "deleted" && !inTrash))
    return skip("it has been created or restored again since");
  if (entry.action !== "deleted" && inTrash)
    return skip("it is in the trash; undo its deletion first");

  const [earlierPath = document.path, laterPath = document.path] =
    entry.detail.fields?.doc_id ?? [];
  const path = String(earlierPath);
  const renamer = since.topics.get("renamed");
  if (entry.action === "renamed" && (renamer || laterPath !== document.path))
    return skip(changedSince("its name", renamer));
  const occupant = findDocument(tx.sql, path);
  if (!arrival && occupant && occupant.id !== document.id)
    return skip(`another document is now named ${quote(path)}`);

  const { splices, left } = reverseSplices(tx, entry, document, memory);
  // The history does not say which of several editors touched this very place.
  const editor = since.authors.size === 1 ? since.topics.get("text") : undefined;
  if (left.length > 0 && splices.length === 0) return skip(changedSince("the same text", editor));

  const action = arrival ? "deleted" : entry.action === "deleted" ? "restored" : entry.action;
  const [earlierFile = null, laterFile] = originalChange(entry) ?? [];
  const stillThere = laterFile !== undefined && laterFile?.version === document.original?.version;
  const isReplaced = laterFile !== undefined && !stillThere;
  if (isReplaced && action === "updated" && splices.length === 0)
    return skip(changedSince("its file", since.topics.get("original")));
  const original = stillThere && left.length === 0 ? earlierFile : document.original;
  const linksBefore = tx.change.changedLinks.length;
  saveDocument(tx, document, action, {
    path,
    splices,
    original,
    deleted_at: arrival ? tx.now : null,
  });
  if (entry.reverts === null) refuseBrokenLinks(tx, tx.change.changedLinks.slice(linksBefore));

  if (entry.action === "created" && entry.previous !== null)
    forgetDisplaced(
      tx.sql,
      document.id,
      tx.sql.number("SELECT version FROM log WHERE seq = ?", entry.previous),
    );
  if (left.length === 0) return {};
  const places = `${left.length} of its ${left.length + splices.length} places stayed`;
  return { kept: `${places}: ${changedSince(listSome(left, 5), editor)}` };
}

/** A task outside the trash that has come to rely on a document since an entry brought it. */
function taskLinkedSince(
  { sql }: Writing,
  entry: Entry,
  { later }: UndoMemory,
): number | undefined {
  const linking = sql.all<Pick<Item, "id" | "last_entry">>(
    `SELECT tasks.id, last_entry FROM anchors CROSS JOIN task_links ON task_links.link = key CROSS JOIN tasks ON tasks.id = task
     WHERE document = ? AND deleted_at IS NULL`,
    entry.item,
  );
  // Older links may lead to a document that came back from the trash.
  return linking.find((task) => {
    if (entry.previous === null) return true;
    const { topics } = later.since(entry.seq, "task", task);
    return topics.has("created") || topics.has("docs") || topics.has("claimed");
  })?.id;
}

/** An edit that added a section stands once a task has linked to that section. */
function refuseBrokenLinks({ sql }: Writing, changed: Link[]): void {
  const [broken] = brokenLinks(sql, changed);
  if (broken)
    throw new Refusal(
      "conflict",
      `${broken.tasks} has since been linked to ${quote(broken.name)}, which it added`,
    );
}

/** The entry's way back, moved to where that text is now. `left` names the places that have been edited since. */
function reverseSplices(tx: Writing, entry: Entry, document: Document, memory: UndoMemory) {
  const reverse = readDelta(tx.sql, document.id, entry.version);
  if (reverse.length === 0 || entry.version === document.version)
    return { splices: reverse, left: [] };

  const now = readText(tx.sql, document.layout);
  const from =
    memory.text?.document === document.id ? memory.text : { version: document.version, text: now };
  const then = textAt(tx.sql, document, entry.version, from);
  memory.text = { document: document.id, version: entry.version, text: then };

  const since = splicesBetween(then, now);
  const moved: Splice[] = [];
  const blocked: Splice[] = [];
  let shift = 0;
  let next = 0;
  for (const splice of reverse) {
    for (
      let other = since[next];
      other && other.at + other.remove <= splice.at;
      other = since[++next]
    ) {
      shift += other.insert.length - other.remove;
    }
    const isBlocked = collide(then, since[next - 1], splice) || collide(then, splice, since[next]);
    // A place that a later edit has covered is now where that edit starts.
    const at = isBlocked ? Math.min(splice.at, since[next]?.at ?? splice.at) : splice.at;
    (isBlocked ? blocked : moved).push({ ...splice, at: at + shift });
  }

  const splices = blocked.length > 0 && losesMovedText(now, moved, blocked) ? [] : moved;
  const lines = lineNumbers(
    now,
    blocked.map(({ at }) => at),
  );
  const left = blocked.map(({ at }, index) => {
    const start = Math.max(lineStart(now, at), characterStart(now, at - 40));
    return `line ${lines[index]} (${quote(now.slice(start, lineEnd(now, at)).trim())})`;
  });
  return { splices, left };
}

/** Whether the edit moved some text, and undoing only part of it would take that text out and not put it back. */
function losesMovedText(text: string, moved: Splice[], blocked: Splice[]): boolean {
  const longLines = (part: string) =>
    part
      .matchAll(/[^\n]{10,}/g)
      .map(([line]) => line.trim())
      .filter((line) => line.length >= 10);
  const removed = new Set(
    moved.flatMap(({ at, remove }) => longLines(text.slice(at, at + remove)).toArray()),
  );
  return blocked.some(({ insert }) => longLines(insert).some((line) => removed.has(line)));
}

/** Whether two edits overlap or lie in one word, where mixing them would make a word nobody wrote. */
function collide(text: string, first: Splice | undefined, second: Splice | undefined): boolean {
  if (!first || !second) return false;
  const end = first.at + first.remove;
  if (second.at < end) return true;
  const sides = ({ at, remove, insert }: Splice) => [text.slice(at, at + remove), insert];
  return (
    /^[\p{L}\p{N}\p{M}_]*$/u.test(text.slice(end, Math.min(second.at, end + 200))) &&
    sides(first).some((side) => /[\p{L}\p{N}\p{M}_]$/u.test(side.slice(-2))) &&
    sides(second).some((side) => /^[\p{L}\p{N}\p{M}_]/u.test(side))
  );
}
