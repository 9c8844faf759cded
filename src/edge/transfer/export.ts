import { z } from "zod";
import { ArchiveWriter } from "../../formats/archive.ts";
import { CSV_HEADER, csvRow } from "../../formats/backlogs/export.ts";
import { Refusal } from "../../model/failure.ts";
import { strict } from "../../model/parse.ts";
import { locate, type Target } from "../api/target.ts";
import type { Context } from "../context.ts";
import { toFailure } from "../failure.ts";
import { type Route, readQuery } from "../route.ts";
import type { StepOutput } from "../rpc.ts";
import { download } from "./download.ts";
import { openTransferFor, type Transfer } from "./steps.ts";

const Query = strict({ format: z.enum(["jsonl", "csv"]).optional() });

type Start = StepOutput<"beginExport">;

async function* archive(c: Context, { step }: Transfer, { header, position }: Start) {
  const writer = new ArchiveWriter();
  yield await writer.write([JSON.stringify(header)]);
  try {
    for (let next: typeof position | undefined = position; next; ) {
      const page: StepOutput<"exportPage"> = await step("exportPage", next);
      if (page.lines.length > 0) yield await writer.write(page.lines);
      next = page.next;
    }
  } catch (error) {
    const { code, message } = toFailure(c, error);
    // The file says why it has no end, to whoever tries to restore it.
    yield `${JSON.stringify({ type: "failed", message })}\n`;
    throw new Refusal(code, message);
  }
  yield await writer.end();
}

async function* sheet({ step }: Transfer) {
  yield CSV_HEADER;
  for (let after = 0; ; ) {
    const { tasks, last } = await step("sheetPage", after);
    if (tasks.length === 0) return;
    yield tasks.map(csvRow).join("");
    after = last;
  }
}

async function serve(c: Context, target: Target): Promise<Response> {
  const transfer = await openTransferFor(c, target, "read");
  const { format = "jsonl" } = readQuery(c, Query);
  const start = await transfer.step("beginExport", null);
  const name = `${start.header.workspace}-${start.header.exported_at.slice(0, 10)}.${format}`;
  return format === "csv"
    ? download(c, { name, mediaType: "text/csv; charset=utf-8" }, sheet(transfer))
    : download(c, { name, mediaType: "application/x-ndjson" }, archive(c, transfer, start));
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
