import { z } from "zod";
import { ArchiveWriter } from "../../formats/archive.ts";
import { CSV_HEADER, csvRow } from "../../formats/backlogs/export.ts";
import { Refusal } from "../../model/failure.ts";
import { strict } from "../../model/parse.ts";
import { locate, type Target } from "../api/target.ts";
import type { Context } from "../context.ts";
import { toFailure } from "../failure.ts";
import { MB } from "../memory-budget.ts";
import { type Route, readQuery } from "../route.ts";
import type { StepOutput } from "../rpc.ts";
import { download } from "./download.ts";
import { openTransferFor, type Transfer } from "./steps.ts";

const Query = strict({ format: z.enum(["jsonl", "csv"]).optional() });

type Start = StepOutput<"beginExport">;

/** A page of about 2 MB may end with the longest document, and is copied on its way. */
const ARCHIVE_WORK_BYTES = 48 * MB;
const SHEET_WORK_BYTES = 16 * MB;

const encoder = new TextEncoder();

// A generator that waits for a slow client keeps its variables, so a page is made in a function of its own.

async function* archive(c: Context, { step }: Transfer, { header, position }: Start) {
  const writer = new ArchiveWriter();
  let next: typeof position | undefined = position;
  const pageAt = async (at: typeof position) => {
    const page = await step("exportPage", at);
    next = page.next;
    return writer.write(page.lines);
  };
  yield await writer.write([JSON.stringify(header)]);
  try {
    while (next) yield await pageAt(next);
  } catch (error) {
    const { code, message } = toFailure(c, error);
    // The file says why it has no end, to whoever tries to restore it.
    yield encoder.encode(`${JSON.stringify({ type: "failed", message })}\n`);
    throw new Refusal(code, message);
  }
  yield encoder.encode(await writer.end());
}

async function* sheet({ step }: Transfer) {
  let next: number | undefined = 0;
  const pageAfter = async (after: number) => {
    const { tasks, last } = await step("sheetPage", after);
    next = tasks.length > 0 ? last : undefined;
    return encoder.encode(tasks.map(csvRow).join(""));
  };
  yield encoder.encode(CSV_HEADER);
  while (next !== undefined) yield await pageAfter(next);
}

async function serve(c: Context, target: Target): Promise<Response> {
  const transfer = await openTransferFor(c, target, "read");
  const { format = "jsonl" } = readQuery(c, Query);
  const start = await transfer.step("beginExport", null);
  const name = `${start.header.workspace}-${start.header.exported_at.slice(0, 10)}.${format}`;
  if (format === "csv") {
    const attachment = { name, mediaType: "text/csv; charset=utf-8" };
    return download(c, attachment, sheet(transfer), SHEET_WORK_BYTES);
  }
  const attachment = { name, mediaType: "application/x-ndjson" };
  return download(c, attachment, archive(c, transfer, start), ARCHIVE_WORK_BYTES);
}

const DESCRIBED = {
  method: "GET",
  summary: "The whole workspace as JSON Lines, or its tasks as CSV",
  input: Query,
  produces: "application/x-ndjson",
} as const;

export const exportRoutes: Route[] = [
  {
    ...DESCRIBED,
    path: "/v1/export",
    credential: "workspace",
    checkedByItsCall: true,
    serve: (c) => serve(c, c.caller),
  },
  {
    ...DESCRIBED,
    path: "/admin/v1/workspaces/:id/export",
    credential: "operator",
    serve: async (c) => serve(c, await locate(c)),
  },
];
