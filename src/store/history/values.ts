import { Original } from "../../model/file.ts";
import { isObject } from "../../model/parse.ts";
import { isFieldName, type Link, referenceKey, showField } from "../../model/task-fields.ts";
import { clip } from "../../model/text.ts";
import { loadDocument } from "../documents/document.ts";
import type { Detail } from "../log.ts";
import type { Sql } from "../sql.ts";
import { assigneeName } from "../tasks/assignees.ts";
import { linkName } from "../tasks/links.ts";

/**
 * What one side of a change has that the other lacks, for `links` and `metadata`. Whole, they are so long
 * that both sides would be cut before they differ. Any other value is returned as it is.
 */
function changedParts(name: string, value: unknown, other: unknown): unknown {
  if (name === "links" && Array.isArray(value) && Array.isArray(other)) {
    const kept = new Set(other.map(referenceKey));
    return value.filter((link) => !kept.has(referenceKey(link)));
  }
  if (name === "metadata" && isObject(value) && isObject(other))
    return Object.fromEntries(Object.entries(value).filter(([key, text]) => other[key] !== text));
  return value;
}

/** A logged value as text. Besides a task's fields, the log holds a document's name, text and file. */
export function shownValue(sql: Sql, name: string, value: unknown): string {
  const file = name === "original" && Original.safeParse(value).data;
  if (file) return `${file.media_type}, ${file.bytes} bytes`;

  const nameOfLink = (link: Link) => {
    const document = loadDocument(sql, link[0]);
    return document && !document.purged_at ? linkName(sql, document, link) : undefined;
  };
  const names = { link: nameOfLink, assignee: (stored: string) => assigneeName(sql, stored) };
  const shown = isFieldName(name) ? showField(name, value, names) : value;
  if (isObject(shown)) return JSON.stringify(shown);
  return Array.isArray(shown) ? shown.join(", ") : `${shown ?? ""}`;
}

/** History shows this much of a long value. */
export const SHOWN_CHARACTERS = 200;

export function shownChanges(sql: Sql, fields: Detail["fields"] = {}) {
  return Object.entries(fields).map(([name, [from, to]]) => ({
    name,
    from: clip(shownValue(sql, name, changedParts(name, from, to)), SHOWN_CHARACTERS),
    to: clip(shownValue(sql, name, changedParts(name, to, from)), SHOWN_CHARACTERS),
  }));
}
