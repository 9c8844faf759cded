import { z } from "zod";
import { Charset } from "./import.ts";
import { strict } from "./parse.ts";
import { AFFECTS } from "./task-views.ts";

/** The file that a document's text was made from. */
export const Original = z.object({
  /** The version of the document that it was uploaded as. */
  version: z.int().min(1),
  media_type: z.string().regex(/^[\w.+-]+\/[\w.+-]+(; ?charset=[\w-]+)?$/),
  bytes: z.int().min(0),
  sha256: z.hex().length(64),
  /** A checksum of the text as it was made, which tells whether it has been edited. */
  text_sum: z.int(),
  /** No text could be read from it. */
  kept: z.literal(true).optional(),
});
export type Original = z.infer<typeof Original>;

export const UploadOptions = strict({
  charset: Charset,
  expected_version: z.int().min(1).optional().describe("Needed to replace text that was edited"),
  create_only: z.boolean().optional().describe("Refuse if a document has this name"),
  keep: z.boolean().optional().describe("Keep the file even if no text can be read from it"),
});
export type UploadOptions = z.infer<typeof UploadOptions>;

/** Not strict, since a download has always ignored the rest of its query. */
export const DownloadOptions = z.object({
  version: z.int().min(1).optional().describe("An earlier version of the document"),
});
export type DownloadOptions = z.infer<typeof DownloadOptions>;

/** A file from which no text could be read, as a reader of its document is told of it. */
export const KeptFile = z.object({ media_type: z.string(), bytes: z.int(), url: z.string() });
export type KeptFile = z.infer<typeof KeptFile>;

/** A file, and the text that the Worker made of it. */
export interface Upload {
  doc_id: string;
  expected_version?: number | undefined;
  create_only?: boolean | undefined;
  file: Uint8Array;
  media_type: string;
  sha256: string;
  text: string;
  kept?: true | undefined;
}

export const UploadResult = z.object({
  doc_id: z.string(),
  version: z.int(),
  change: z.int().optional().describe("Absent if this file was there already"),
  media_type: z.string(),
  bytes: z.int().describe("Of the file"),
  text_bytes: z.int(),
  kept: z.boolean().optional().describe("It was kept without text"),
  ...AFFECTS,
  warnings: z.array(z.string()),
});
export type UploadResult = z.infer<typeof UploadResult>;
