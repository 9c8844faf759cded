import { readArchive } from "../../formats/archive.ts";
import { batchesOf, letOtherRequestsIn } from "../../model/batches.ts";
import { Refusal } from "../../model/failure.ts";
import type { ImportResult } from "../../model/import.ts";
import { LIMITS } from "../../model/limits.ts";
import { paced } from "../body.ts";
import type { Context } from "../context.ts";
import { MB, type Need, reserve } from "../memory-budget.ts";
import type { Transfer } from "./steps.ts";

/** A batch of about 1 MB may end with the longest document. Each takes its own turn in the budget. */
const BATCH: Need = { heldBytes: 24 * MB, workBytes: 32 * MB, waitMs: LIMITS.fileQueueMs };

/** Stores an export as it arrives, so that its size does not matter, and takes it all back on a fault. */
export async function restore(
  c: Context,
  { step }: Transfer,
  chunks: AsyncIterator<Uint8Array>,
  dry_run: boolean | undefined,
): Promise<ImportResult> {
  let share = await reserve(c, BATCH);
  const takeNextTurn = async () => {
    share.release();
    share = await reserve(c, BATCH);
  };
  const { header, lines } = await readArchive(paced(chunks, () => share));
  const { restored, job } = await step("beginRestore", { header, dryRun: Boolean(dry_run) });
  const live = { task: new Set<number>(), document: new Set<number>() };
  try {
    let done = 0;
    for await (const batch of batchesOf(lines, ({ length }) => length)) {
      const records = batch.map(({ record }) => record);
      for (const record of records) {
        if (record.type === "task" || record.type === "document")
          live[record.type][record.deleted_at === null ? "add" : "delete"](record.id);
      }
      done += records.length;
      await share.beginWork();
      if (job) await step("restoreBatch", { job, records, done });
      const endsWithLongLine = (batch.at(-1)?.length ?? 0) > LIMITS.smallBodyBytes;
      // The variables of this loop would keep the records during a wait. The reader keeps its last line.
      batch.length = 0;
      records.length = 0;
      if (endsWithLongLine) share.pauseWork();
      else await takeNextTurn();
    }
    share.release();
    if (job) {
      while (await step("storeSpooledBatch", job)) await letOtherRequestsIn();
      await step("finishRestore", job);
    }
  } catch (error) {
    // If this fails too, the workspace clears the restore away by itself within a minute or so.
    if (job) await step("abandonRestore", job).catch(() => {});
    if (!(error instanceof Refusal)) throw error;
    throw error.reworded((text) => `${text} Nothing was restored.`);
  }
  return {
    format: "docket",
    dry_run,
    created: restored ? 0 : live.task.size,
    updated: 0,
    unchanged: restored ? live.task.size : 0,
    documents: live.document.size,
    warnings: [],
    warning_count: 0,
  };
}
