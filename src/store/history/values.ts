import { Original } from "../../model/file.ts";
import { isFieldName, type LinkNamer, showField } from "../../model/task-fields.ts";
import { loadDocument } from "../documents/document.ts";
import type { Sql } from "../sql.ts";
import { linkName } from "../tasks/links.ts";
/** A logged value as text. Besides a task's fields, the log holds a document's name, text and file. */
export function shownValue(sql: Sql, name: string, value: unknown): string {
  const file = name === "original" && Original.safeParse(value).data;
  if (file) return `${file.media_type}, ${file.bytes} bytes`;

  const nameOf: LinkNamer = (link) => {
    const document = loadDocument(sql, link[0]);
    return document && !document.purged_at ? linkName(sql, document, link) : undefined;
  };
  const shown = isFieldName(name) ? showField(name, value, nameOf) : value;
  return Array.isArray(shown) ? shown.join(", ") : `${shown ?? ""}`;
}
