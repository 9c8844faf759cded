import { DocId } from "../../model/document.ts";
import { Refusal } from "../../model/failure.ts";
import { DownloadOptions, UploadOptions, UploadResult } from "../../model/file.ts";
import { LIMITS } from "../../model/limits.ts";
import { parse, strict } from "../../model/parse.ts";
import { sha256 } from "../../model/sha256.ts";
import { type BodyRule, joined, openBody, receive, refuseForm } from "../body.ts";
import type { Context } from "../context.ts";
import { readWithinBudget } from "../large-results.ts";
import { MB } from "../memory-budget.ts";
import { param, type Route, readQuery } from "../route.ts";
import { attachmentHeaders, download } from "./download.ts";
import { openTransfer } from "./steps.ts";

const PATH = "/v1/files/:doc_id{.+}";
const Named = strict({ doc_id: DocId });

const docIdOf = (c: Context) => parse(Named, { doc_id: param(c, "doc_id") }).doc_id;

const UPLOAD: BodyRule = {
  limit: LIMITS.fileBytes,
  what: "An uploaded file",
  // Even a small file can unzip to the most that a parser takes.
  needOf: (length) => ({ heldBytes: length, workBytes: 56 * MB, waitMs: LIMITS.fileQueueMs }),
};

/** A file is stored in parts of 1 MiB, and each is copied on its way. */
const PART_WORK_BYTES = 3 * MB;

const upload: Route = {
  method: "PUT",
  path: PATH,
  summary:
    "Store a PDF, Word, Excel, PowerPoint, HTML or text file, and its text as a document; with keep, any file",
  credential: "workspace",
  checkedByItsCall: true,
  takesFile: true,
  input: UploadOptions,
  produces: UploadResult,
  async serve(c) {
    const { step } = await openTransfer(c, "upload");
    refuseForm(c.req.raw);
    const doc_id = docIdOf(c);
    const { charset, keep, ...conditions } = readQuery(c, UploadOptions);
    const file = joined((await receive(c, await openBody(c), UPLOAD)).chunks);
    const { convertOrKeep } = await import("../../formats/documents/keep.ts");
    const converted = await convertOrKeep(file, { charset, keep });
    const { text, mediaType: media_type, warnings, kept } = converted;

    const made = { file, text, media_type, kept, sha256: await sha256(file) };
    const { warning, ...stored } = await step("upload", { doc_id, ...conditions, ...made });
    if (warning) warnings.push(warning);
    const result: UploadResult = { ...stored, media_type, bytes: file.length, kept, warnings };
    return Response.json(result);
  },
};

const fetchFile: Route = {
  method: "GET",
  path: PATH,
  summary: "The file that a document was made from, byte for byte; its text, if it has none",
  credential: "workspace",
  checkedByItsCall: true,
  input: DownloadOptions,
  produces: "application/octet-stream",
  async serve(c) {
    const { step } = await openTransfer(c, "read");
    const wanted = { doc_id: docIdOf(c), ...readQuery(c, DownloadOptions) };
    const find = () => step("findFile", wanted);
    const { id, path, original, text } = await readWithinBudget(c, find, (it) => it.text.length);
    const name = path.slice(path.lastIndexOf("/") + 1);
    if (!original) {
      const headers = attachmentHeaders({ name, mediaType: "text/plain; charset=utf-8" });
      return new Response(text, { headers });
    }

    const { version, bytes, media_type: mediaType } = original;
    async function* parts() {
      for (let part = 0, sent = 0; sent < bytes; part++) {
        const data = await step("readFile", { id, version, part });
        if (!data) throw new Refusal("not_found", "The file was deleted during its download.");
        sent += data.byteLength;
        yield new Uint8Array(data);
      }
    }
    return download(c, { name, mediaType, bytes }, parts(), PART_WORK_BYTES);
  },
};

export const fileRoutes = [upload, fetchFile];
