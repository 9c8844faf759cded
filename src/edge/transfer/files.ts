import { DocId } from "../../model/document.ts";
import { Refusal } from "../../model/failure.ts";
import { DownloadOptions, UploadOptions, UploadResult } from "../../model/file.ts";
import { LIMITS } from "../../model/limits.ts";
import { parse, strict } from "../../model/parse.ts";
import { readBytes, refuseForm } from "../body.ts";
import type { Context } from "../context.ts";
import { sha256 } from "../digest.ts";
import { param, type Route, readQuery } from "../route.ts";
import { download } from "./download.ts";
import { withParserLock } from "./parser-lock.ts";
import { openTransfer } from "./steps.ts";

const PATH = "/v1/files/:doc_id{.+}";
const Named = strict({ doc_id: DocId });

const docIdOf = (c: Context) => parse(Named, { doc_id: param(c, "doc_id") }).doc_id;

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
    const file = new Uint8Array(await readBytes(c, LIMITS.fileBytes, "An uploaded file"));
    const { convertOrKeep } = await import("../../formats/documents/keep.ts");
    const converted = await withParserLock(() => convertOrKeep(file, { charset, keep }));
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
    const { id, path, original, text } = await step("findFile", wanted);
    async function* parts() {
      if (text) yield text;
      for (let part = 0, sent = 0; original && sent < original.bytes; part++) {
        const data = await step("readFile", { id, version: original.version, part });
        if (!data) throw new Refusal("not_found", "The file was deleted during its download.");
        sent += data.byteLength;
        yield new Uint8Array(data);
      }
    }
    const name = path.slice(path.lastIndexOf("/") + 1);
    const mediaType = original?.media_type ?? "text/plain; charset=utf-8";
    return download(c, { name, mediaType, bytes: original?.bytes }, parts());
  },
};

export const fileRoutes = [upload, fetchFile];
