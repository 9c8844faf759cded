import { z } from "zod";
import { ArchiveWriter } from "../../formats/archive.ts";
import { CSV_HEADER, csvRow } from "../../formats/backlogs/export.ts";
import { Refusal } from "../../model/failure.ts";
import { strict } from "../../model/parse.ts";
import type { Context } from "../context.ts";
import { toFailure } from "../failure.ts";
import { type Route, readQuery } from "../route.ts";
import type { StepOutput } from "../rpc.ts";
import { download } from "./download.ts";
import { openTransfer, type Transfer } from "./steps.ts";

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

export const exportRoute: Route = {
  method: "GET",
  path: "/v1/export",
  summary: "The whole workspace as JSON Lines, or its tasks as CSV",
  credential: "workspace",
  checkedByItsCall: true,
  input: Query,
  produces: "application/x-ndjson",
  async serve(c) {
    const transfer = await openTransfer(c, "read");
    const { format = "jsonl" } = readQuery(c, Query);
    const start = await transfer.step("beginExport", null);
    const name = `${start.header.workspace}-${start.header.exported_at.slice(0, 10)}.${format}`;
    return format === "csv"
      ? download(c, { name, mediaType: "text/csv; charset=utf-8" }, sheet(transfer))
      : download(c, { name, mediaType: "application/x-ndjson" }, archive(c, transfer, start));
  },
};
