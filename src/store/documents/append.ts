import { characterStart } from "../../model/text.ts";
import type { Writing } from "../context.ts";
import type { Document } from "./document.ts";
import { lengthOf, readText } from "./pieces.ts";
import { saveDocument } from "./save.ts";

/** How much of each of two joined lines is shown. */
const SHOWN = 60;

/** Adds exactly `content` to the end, and says so if that makes one line of two. */
export function appendToDocument(tx: Writing, document: Document, content: string): Document {
  if (content === "") return document;
  const length = lengthOf(document.layout);
  const ending = readText(tx.sql, document.layout, Math.max(length - SHOWN - 1, 0));
  const lastLine = ending.split(/[\r\n]/).at(-1) ?? "";
  const [firstLine = ""] = content.split(/[\r\n]/, 1);
  if (lastLine && firstLine) tx.change.notices.push(joinNotice(lastLine, firstLine));
  const splices = [{ at: length, remove: 0, insert: content }];
  return saveDocument(tx, document, "updated", { splices });
}

function joinNotice(lastLine: string, firstLine: string): string {
  const left = lastLine.slice(characterStart(lastLine, Math.max(lastLine.length - SHOWN + 1, 0)));
  const right = firstLine.slice(0, characterStart(firstLine, SHOWN));
  const joined = JSON.stringify(left + right);
  const parted = JSON.stringify(`${left}\n${right}`);
  return `The text did not end in a newline, so this joined its last line: ${joined}. To make two lines, call edit_document with that as old_str and ${parted} as new_str.`;
}
