import { z } from "zod";
import { LIMITS } from "./limits.ts";
import { line, text } from "./parse.ts";
import { taskNumber } from "./task.ts";
import { fold } from "./text.ts";

/** Models often start a path with `/` or `./`; both mean the workspace's root. */
export function withoutRoot(path: string): string {
  return path.replace(/^\.?\//, "");
}

function isPath(id: string): boolean {
  return !/\p{Cc}/u.test(id) && id.split("/").every((part) => !["", ".", ".."].includes(part));
}

export const DocId = line(LIMITS.docIdCharacters)
  .overwrite((id) => withoutRoot(id).normalize("NFC"))
  .refine(isPath, 'must be a path such as specs/auth.md, with no empty, "." or ".." part')
  .refine(
    (id) => taskNumber(fold(id)) === undefined,
    "must be a path such as specs/auth.md, not a task id",
  );

export const DocumentText = text(LIMITS.documentBytes);

export const DocumentRow = z.object({
  doc_id: z.string(),
  uid: z.string().describe("Stays the same when it is renamed"),
  version: z.int(),
  bytes: z.int(),
  updated_at: z.string(),
  deleted_at: z.string().optional(),
  media_type: z.string().optional().describe("Of the uploaded file that the text was made from"),
});
export type DocumentRow = z.infer<typeof DocumentRow>;
