import { Refusal } from "../../model/failure.ts";
import { LIMITS } from "../../model/limits.ts";
import { byteLength, quote } from "../../model/text.ts";
import type { Writing } from "../context.ts";
import { showDiff } from "./diff.ts";
import { checkVersion, requireDocument } from "./document.ts";
import { explainMatches, explainMiss } from "./mismatch.ts";
import { readText } from "./pieces.ts";
import { checkSize, saveDocument } from "./save.ts";
import type { Splice } from "./splices.ts";

interface Edit {
  doc_id: string;
  old_str: string;
  new_str: string;
  replace_all?: boolean;
  expected_version?: number;
}

export function editDocument(tx: Writing, edit: Edit) {
  const document = requireDocument(tx.sql, edit.doc_id);
  checkVersion(document, edit.expected_version);
  const text = readText(tx.sql, document.layout);

  // Unless it spells out a CR itself, a search sees every line end as LF.
  const blind = !edit.old_str.includes("\r") && text.includes("\r\n");
  const searched = blind ? text.replaceAll("\r\n", "\n") : text;
  const matches = findMatches(searched, edit);
  const growth = byteLength(edit.new_str) - byteLength(edit.old_str);
  if (!blind || growth > 0) checkSize(document.bytes + matches.length * growth);

  const found = matches.map((at) => ({ at, remove: edit.old_str.length, insert: edit.new_str }));
  const splices = edit.old_str === edit.new_str ? [] : blind ? keepLineEnds(text, found) : found;
  return {
    document: saveDocument(tx, document, "updated", { splices }),
    replacements: splices.length,
    diff: showDiff(text, splices),
  };
}

function findMatches(text: string, edit: Edit): number[] {
  // When one match is wanted, overlapping ones count: "aa" is ambiguous in "aaa".
  const step = edit.replace_all ? edit.old_str.length : 1;
  const matches: number[] = [];
  let at = text.indexOf(edit.old_str);
  for (
    ;
    at !== -1 && matches.length <= LIMITS.replacements;
    at = text.indexOf(edit.old_str, at + step)
  ) {
    matches.push(at);
    if (!edit.replace_all && matches.length > 100) break;
  }
  const name = quote(edit.doc_id);
  if (matches.length === 0) {
    const { advice, summary } = explainMiss(text, edit.old_str, edit.new_str);
    throw new Refusal("not_found", `old_str is not in ${name}, and nothing was changed.`, {
      advice,
      summary: `That text is not in ${name}, and nothing was changed. ${summary}`.trim(),
      reason: "text_not_found",
      argument: "old_str",
    });
  }
  if (matches.length > 1 && !edit.replace_all) {
    const times = matches.length > 100 ? "over 100" : matches.length;
    const places = explainMatches(text, matches);
    throw new Refusal("ambiguous", `old_str is in ${name} ${times} times.`, {
      advice: `Include more of the text around the one you mean, or set replace_all.\n${places}`,
      summary: `That text is in ${name} ${times} times:\n${places}`,
      reason: "text_repeated",
      argument: "old_str",
    });
  }
  if (matches.length > LIMITS.replacements) {
    const message = `One edit makes at most ${LIMITS.replacements} replacements.`;
    throw new Refusal("limit_exceeded", message, {
      advice: "Use a longer old_str, or write_document.",
    });
  }
  return matches;
}

/** Moves splices found in the LF view of a text to the text itself, with the line ends in use there. */
function keepLineEnds(text: string, splices: Splice[]): Splice[] {
  let shift = 0;
  let crlf = text.indexOf("\r\n");
  const real = (offset: number) => {
    for (; crlf !== -1 && crlf - shift < offset; crlf = text.indexOf("\r\n", crlf + 2)) shift++;
    return offset + shift;
  };
  const lastBreak = text.lastIndexOf("\n");
  let nextBreak = -1;
  return splices.map((splice) => {
    const at = real(splice.at);
    const remove = real(splice.at + splice.remove) - at;
    if (nextBreak < at) nextBreak = at > lastBreak ? lastBreak : text.indexOf("\n", at);
    const usesCrlf = text[nextBreak - 1] === "\r";
    return {
      at,
      remove,
      insert: usesCrlf ? splice.insert.replace(/\r?\n/g, "\r\n") : splice.insert,
    };
  });
}
