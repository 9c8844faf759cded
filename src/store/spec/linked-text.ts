import { z } from "zod";
import { LIMITS } from "../../model/limits.ts";
import { taskId } from "../../model/task.ts";
import { byteLength, listSome, takeBytes } from "../../model/text.ts";
import { withKeptFile } from "../documents/kept.ts";
import { readText } from "../documents/pieces.ts";
import type { Sql } from "../sql.ts";
import { liveLinks, specLinks } from "../tasks/links.ts";
import type { Task } from "../tasks/task.ts";
import { linkedText, outlineReader } from "./anchors.ts";

// The linked text that a claim returns, so that an agent can start at once.

const BUDGET_BYTES = LIMITS.pageBytes / 2;
/** A shorter start of a text is of no use. */
const LEAST_BYTES = 200;
/** No more of the ancestors' links are read, and no more of those left out are named. */
const MOST_INHERITED = LIMITS.docs;

export const LinkedText = z.object({
  doc: z.string(),
  version: z.int(),
  from: z.string().optional().describe("The ancestor that links to it"),
  content: z.string(),
  cut: z.boolean().optional().describe("read_doc_contents returns the rest"),
});
type LinkedText = z.infer<typeof LinkedText>;

/** The task's own links come first, and its ancestors' get what is left of the budget. */
export function linkedContents(sql: Sql, task: Task) {
  const outlines = outlineReader(sql);
  const live = [...specLinks(sql, task).values()].flatMap(({ link, from }) =>
    liveLinks(sql, [link]).map((found) => ({ ...found, from })),
  );
  const read = ({ document, link, name, from }: (typeof live)[number]): LinkedText => {
    const whole =
      link[1] === undefined
        ? withKeptFile(document, readText(sql, document.layout, 0, BUDGET_BYTES + 2))
        : linkedText(sql, link, outlines);
    return {
      doc: name,
      version: document.version,
      from: from === task.id ? undefined : taskId(from),
      content: whole ?? "(This section no longer exists.)",
    };
  };

  const own = fitted(live.filter(({ from }) => from === task.id).map(read), BUDGET_BYTES);
  const left = own.reduce((bytes, { content }) => bytes - byteLength(content), BUDGET_BYTES);
  const inherited = live.filter(({ from }) => from !== task.id);
  const count = Math.min(Math.floor(left / LEAST_BYTES), MOST_INHERITED);
  const contents = [...own, ...fitted(inherited.slice(0, count).map(read), left)];
  const omitted = inherited.slice(count).map(({ name }) => name);
  return {
    linked_text: contents.length > 0 ? contents : undefined,
    notice:
      omitted.length > 0
        ? `There was no room for this text that its ancestors link to: ${listSome(omitted, MOST_INHERITED)}. Read it with read_doc_contents.`
        : undefined,
  };
}

/** Cuts texts to a budget. Short ones stay whole, and the others share the rest equally. */
function fitted(texts: LinkedText[], budget: number): LinkedText[] {
  const shortestFirst = texts.toSorted((a, b) => a.content.length - b.content.length);
  let left = budget;
  for (const [index, text] of shortestFirst.entries()) {
    const content = takeBytes(text.content, Math.floor(left / (texts.length - index)));
    text.cut = content.length < text.content.length || undefined;
    text.content = content;
    left -= byteLength(content);
  }
  return texts;
}
