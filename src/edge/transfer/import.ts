import { z } from "zod";
import { ARCHIVE_MARK_BYTES, isArchive } from "../../formats/archive.ts";
import { attempt, Refusal, unwrap } from "../../model/failure.ts";
import { ImportOptions, ImportResult, JobView } from "../../model/import.ts";
import { LIMITS } from "../../model/limits.ts";
import { type BodyRule, openBody, receive, refuseForm } from "../body.ts";
import { MB } from "../memory-budget.ts";
import { type Route, readQuery } from "../route.ts";
import { importBacklog } from "./backlog.ts";
import { restore } from "./restore.ts";
import { openTransfer } from "./steps.ts";

/** The most that is held of the tasks of any file, with all that is needed to read it. */
const IMPORT_BYTES = 80 * MB;

const BACKLOG: BodyRule = {
  limit: LIMITS.importBytes,
  what: "An imported file",
  // A small file can unzip to many tasks, and a large one is freed as it is read.
  needOf: (length) => ({
    heldBytes: length,
    workBytes: IMPORT_BYTES - length,
    waitMs: LIMITS.fileQueueMs,
  }),
};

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
    const body = await openBody(c, ARCHIVE_MARK_BYTES);
    if (isArchive(body.start.subarray(0, ARCHIVE_MARK_BYTES))) {
      const restoring = restore(c, transfer, body.chunks, options.dry_run);
      // A sender who vanishes ends the request, and what was stored must still be taken back.
      c.executionCtx.waitUntil(restoring.catch(() => {}));
      return Response.json(await restoring);
    }
    if (format === "docket") {
      const message =
        "This file does not begin as the export of a workspace does. Leave format out.";
      throw new Refusal("invalid_argument", message);
    }

    const file = await receive(c, body, BACKLOG);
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
