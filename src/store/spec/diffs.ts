import type { DocChange } from "../../model/task-views.ts";
import { clip } from "../../model/text.ts";
import { showDiff } from "../documents/diff.ts";
import { loadDocument } from "../documents/document.ts";
import { splicesBetween } from "../documents/splices.ts";
import type { Sql } from "../sql.ts";
import { linkName, specLinks } from "../tasks/links.ts";
import type { Task } from "../tasks/task.ts";
import { anchorsIn, linkedText, outlineReader } from "./anchors.ts";
import { ABSENT, type Drift, OWN_PARTS, readSnapshot, textOfPart } from "./drift.ts";

// Words a task's drift for whoever reads it.

const DIFF_CHARACTERS = 12_000;

/** A field's name, or that of a link. */
export function partName(sql: Sql, part: string): string {
  if (OWN_PARTS.some((own) => own === part)) return part;
  // A link's key starts with its document's row.
  const id = Number.parseInt(part, 10);
  const document = loadDocument(sql, id);
  const anchor = anchorsIn(sql, id).find(({ key }) => key === part);
  return document && anchor
    ? linkName(sql, document, anchor.link)
    : "a permanently deleted document";
}

export function docChanges(sql: Sql, task: Task, drift: Drift[]): DocChange[] {
  if (drift.length === 0) return [];
  const links = specLinks(sql, task);
  const outlines = outlineReader(sql);

  const diffOf = ({ part, was }: Drift): string => {
    const own = OWN_PARTS.find((name) => name === part);
    if (own) return diffSince(sql, was, textOfPart(task, own));
    const link = links.get(part)?.link;
    if (!link) return "It is no longer linked.";
    if (loadDocument(sql, link[0])?.deleted_at !== null) return "The document was deleted.";
    const text = linkedText(sql, link, outlines);
    return text === undefined
      ? `The section was removed.\n${diffSince(sql, was, "")}`
      : diffSince(sql, was, text);
  };
  const share = Math.ceil(DIFF_CHARACTERS / drift.length);
  return drift.map((row) => ({ doc: partName(sql, row.part), diff: clip(diffOf(row), share) }));
}

function diffSince(sql: Sql, digest: string, text: string): string {
  if (digest === ABSENT)
    return `It was not part of the spec before. Read it.\n${showDiff("", splicesBetween("", text))}`;
  const before = readSnapshot(sql, digest);
  if (before === undefined) return "It has changed. Read it again; list_changes shows the edits.";
  return showDiff(before, splicesBetween(before, text));
}
