import { quote } from "../../model/text.ts";
import type { Writing } from "../context.ts";
import { type Document, findDocument, loadDocument } from "../documents/document.ts";
import { originalChange } from "../documents/originals.ts";
import { readText } from "../documents/pieces.ts";
import { saveDocument } from "../documents/save.ts";
import { type Splice, splicesBetween } from "../documents/splices.ts";
import { readDelta, textAt, type Version } from "../documents/versions.ts";
import type { Entry } from "../log.ts";
import { changedSince, laterEntries, type Reversal, skip } from "./later.ts";

/** Entries are reversed newest first, so each old text is one step back from the last one needed. */
export type TextCache = { document?: number; latest?: Version };

export function revertDocument(tx: Writing, entry: Entry, cache: TextCache): Reversal {
  const document = loadDocument(tx.sql, entry.item);
  if (!document || document.purged_at) return skip("it was permanently deleted");
  const later = laterEntries(tx.sql, entry, document);
  const inTrash = document.deleted_at !== null;
  const arrival = entry.action === "created" || entry.action === "restored";

  if (arrival && inTrash) return {};
  if (arrival && later.length > 0) return skip(changedSince("it", later[0]));
  const recreated = later.some(({ action }) => action === "created");
  if (recreated || (entry.action === "deleted" && !inTrash))
    return skip("it has been created or restored again since");
  if (entry.action !== "deleted" && inTrash)
    return skip("it is in the trash; undo its deletion first");

  const [earlierPath = document.path, laterPath = document.path] =
    entry.detail.fields?.doc_id ?? [];
  const path = String(earlierPath);
  const renamer = later.find(({ action }) => action === "renamed");
  if (entry.action === "renamed" && (renamer || laterPath !== document.path))
    return skip(changedSince("its name", renamer));
  const occupant = findDocument(tx.sql, path);
  if (!arrival && occupant && occupant.id !== document.id)
    return skip(`another document is now named ${quote(path)}`);

  const splices = reverseSplices(tx, entry, document, cache);
  if (!splices)
    return skip(
      changedSince(
        "the same text",
        later.findLast(({ action }) => action === "updated"),
      ),
    );
  const action = arrival ? "deleted" : entry.action === "deleted" ? "restored" : entry.action;
  const [earlierFile = null, laterFile] = originalChange(entry) ?? [];
  const stillThere = laterFile !== undefined && laterFile?.version === document.original?.version;
  const original = stillThere ? earlierFile : document.original;
  saveDocument(tx, document, action, {
    path,
    splices,
    original,
    deleted_at: arrival ? tx.now : null,
  });
  return {};
}

/** The entry's way back, moved to where that text is now. Nothing, if it has been edited since. */
function reverseSplices(
  tx: Writing,
  entry: Entry,
  document: Document,
  cache: TextCache,
): Splice[] | undefined {
  const reverse = readDelta(tx.sql, document.id, entry.version);
  if (reverse.length === 0 || entry.version === document.version) return reverse;

  const now = readText(tx.sql, document.layout);
  const from =
    cache.document === document.id ? cache.latest : { version: document.version, text: now };
  const then = textAt(tx.sql, document, entry.version, from);
  Object.assign(cache, { document: document.id, latest: { version: entry.version, text: then } });

  const since = splicesBetween(then, now);
  const moved: Splice[] = [];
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
    if (collide(then, since[next - 1], splice) || collide(then, splice, since[next]))
      return undefined;
    moved.push({ ...splice, at: splice.at + shift });
  }
  return moved;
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
