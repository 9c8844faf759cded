import { z } from "zod";
import { ARCHIVE_MARK_BYTES, isArchive } from "../../formats/archive.ts";
import { attempt, Refusal, unwrap } from "../../model/failure.ts";
import { ImportOptions, ImportResult, JobView } from "../../model/import.ts";
import { LIMITS } from "../../model/limits.ts";
import { chunksOf, gather, refuseForm, tooLarge } from "../body.ts";
import { type Route, readQuery } from "../route.ts";
import { importBacklog } from "./backlog.ts";
import { restore } from "./restore.ts";
import { openTransfer } from "./steps.ts";

/** The first bytes of a body, and the whole of it still to be read. */
async function peek(source: AsyncGenerator<Uint8Array>, bytes: number) {
  const first: Uint8Array[] = [];
  for (let size = 0; size < bytes; ) {
    const { done, value } = await source.next();
    if (done) break;
    size += value.length;
    first.push(value);
  }
  const start = await new Blob(first).slice(0, bytes).bytes();
  async function* whole() {
    yield* first.splice(0);
    yield* source;
  }
  return { start, chunks: whole() };
}

const start: Route = {
  method: "POST",
  path: "/v1/import",
  summary: "Import a backlog from another tool or a spreadsheet, or restore a Docket export",
  credential: "workspace",
  checkedByItsCall: true,
  takesFile: true,
  input: ImportOptions,
  produces: ImportResult,
  async serve(c) {
    // A bad credential is reported before a bad option.
    const query = attempt(() => readQuery(c, ImportOptions));
    const storesNothing = !query.ok || query.value.dry_run;
    const transfer = await openTransfer(c, "import", storesNothing);
    refuseForm(c.req.raw);
    const { format, ...options } = unwrap(query);
    const { start, chunks } = await peek(chunksOf(c), ARCHIVE_MARK_BYTES);
    if (isArchive(start)) {
      const restoring = restore(transfer, chunks, options.dry_run);
      // A sender who vanishes ends the request, and what was stored must still be taken back.
      c.executionCtx.waitUntil(restoring.catch(() => {}));
      return Response.json(await restoring);
    }
    if (format === "docket") {
      const message =
        "This file does not begin as the export of a workspace does. Leave format out.";
      throw new Refusal("invalid_argument", message);
    }

    const what = "An imported file";
    if (Number(c.req.header("content-length")) > LIMITS.importBytes)
      throw tooLarge(LIMITS.importBytes, what);
    const file = await gather(chunks, LIMITS.importBytes, what);
    const key = c.req.header("idempotency-key");
    return Response.json(await importBacklog(transfer, file, { format, ...options }, key));
  },
};

const progress: Route = {
  method: "GET",
  path: "/v1/import",
  summary: "How far the latest import has come",
  credential: "workspace",
  checkedByItsCall: true,
  produces: z.object({ job: JobView.optional() }),
  async serve(c) {
    const { step } = await openTransfer(c, "read");
    return Response.json(await step("showJob", null), { headers: { "cache-control": "no-store" } });
  },
};

export const importRoutes = [start, progress];
