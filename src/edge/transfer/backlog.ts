import type { Backlog } from "../../formats/backlogs/read.ts";
import { BATCH_ROWS, batchesOf } from "../../model/batches.ts";
import { Refusal } from "../../model/failure.ts";
import {
  type BacklogFormat,
  DEFAULT_SOURCE,
  familyOf,
  type ImportBatch,
  type ImportedTask,
  type ImportOptions,
  type ImportPlan,
  type ImportResult,
  type Retitling,
  titleKeyOf,
} from "../../model/import.ts";
import { type BatchPreview, PREVIEW_LIMITS } from "../../model/import-preview.ts";
import { LIMITS } from "../../model/limits.ts";
import { sha256 } from "../../model/sha256.ts";
import { quote } from "../../model/text.ts";
import { MB, type Share } from "../memory-budget.ts";
import { retryKeyOf } from "../retry-key.ts";
import type { Transfer } from "./steps.ts";

type Options = ImportOptions & { format?: BacklogFormat | undefined };

/** A batch, as objects and as JSON, here and in the workspace. */
const BATCH_WORK_BYTES = 10 * MB;

async function fingerprintOf(file: Uint8Array[], options: Options): Promise<string> {
  const hash = new crypto.DigestStream("SHA-256");
  const writer = hash.getWriter();
  for (const chunk of file) await writer.write(chunk);
  await writer.close();
  return sha256(new Uint8Array(await hash.digest).toHex() + JSON.stringify(options));
}

/** Reads and checks the whole file, then stores it a batch at a time. */
export async function importBacklog(
  transfer: Transfer,
  { chunks: file, share }: { chunks: Uint8Array[]; share: Share },
  options: Options,
  key: string | undefined,
): Promise<ImportResult> {
  const { step, timezone } = transfer;
  const { dry_run, source } = options;
  const fingerprint = await fingerprintOf(file, options);
  const request = dry_run ? undefined : await retryKeyOf(key, ["import", fingerprint]);
  const earlier = request && (await step("earlierImport", request));
  if (earlier) return earlier;

  const { readBacklog } = await import("../../formats/backlogs/read.ts");
  const backlog = await readBacklog(file, { ...options, timezone });
  share.endWork(backlog.heldBytes + BATCH_WORK_BYTES);
  const { format, count: total, absent, addsBlockers } = backlog;
  const plan: ImportPlan = {
    format,
    fingerprint,
    total,
    absent,
    addsBlockers,
    timezone,
    source: `${source ?? DEFAULT_SOURCE}:${familyOf(format)}`,
  };
  const { sources, isKnown } = await step("findSources", plan);
  if (source === undefined && isKnown) await refuseRetitling(transfer, backlog, plan, sources);
  const job = await step("beginImport", { plan, dryRun: dry_run || total === 0, request });

  const { rows, overwrites, ...result } = await storeAll(transfer, backlog, plan, job);
  if (dry_run) {
    const preview = {
      ...backlog.reading,
      source: source ?? DEFAULT_SOURCE,
      sources,
      rows,
      overwrites,
    };
    return { ...result, dry_run, preview };
  }
  if (request) await step("keepImport", { request, result: { ...result, dry_run } });
  return { ...result, dry_run };
}

/** Asks before one backlog overwrites another that happens to have the same ids. */
async function refuseRetitling(
  { step }: Transfer,
  backlog: Backlog,
  plan: ImportPlan,
  sources: string[],
) {
  const identities = Iterator.from(backlog.tasks())
    .filter(({ key }) => !titleKeyOf(key))
    .map(({ key, title, number, created_at }) => ({ key, title, number, created_at }));
  const total: Retitling = { matched: 0, retitled: 0 };
  for await (const rows of batchesOf(identities, ({ title }) => title.length, 4 * BATCH_ROWS)) {
    const { matched, retitled, example } = await step("countRetitling", { plan, rows });
    total.matched += matched;
    total.retitled += retitled;
    if (example) total.example ??= example;
  }
  const { matched, retitled, example } = total;
  if (!example || 2 * retitled <= matched) return;
  const message = `This file has the ids of an earlier import, and would retitle ${retitled} of the ${matched} that it matches: ${quote(example.to)} would replace ${example.id}, ${quote(example.from)}.`;
  throw new Refusal("ambiguous", message, {
    advice: `If it is another backlog, name it with source, such as source=mobile. If it is the same one, send source=${DEFAULT_SOURCE}.`,
    needs_option: "source",
    sources,
  });
}

function sizeOf({ title, description, notes, labels, blocked_by, loose }: ImportedTask): number {
  const links = 200 * (labels.length + blocked_by.length + (loose?.length ?? 0));
  return notes.reduce(
    (size, { text }) => size + 200 + text.length,
    title.length + description.length + links,
  );
}

async function storeAll({ step }: Transfer, backlog: Backlog, plan: ImportPlan, job?: number) {
  const { format, warnings, warningCount: warning_count } = backlog;
  const result: ImportResult & BatchPreview = {
    format,
    created: 0,
    updated: 0,
    unchanged: 0,
    warnings,
    warning_count,
    rows: [],
    overwrites: [],
  };
  const ids = new Map<string, number>();
  /** The ids of the rows so far whose titles repeat. */
  const byTitle = new Map<string | undefined, number[]>();
  let own: boolean | undefined;
  // Each commit rewrites index pages all over a large table, so a large import takes longer steps.
  const rows = Math.max(BATCH_ROWS, plan.total / 50);
  try {
    for await (const tasks of batchesOf(backlog.tasks(), sizeOf, rows)) {
      const linked = new Set(
        tasks.flatMap(({ parent, blocked_by }) => blocked_by.concat(parent ?? [])),
      );
      const known = [...linked].map((key): [string, number] => [key, ids.get(key) ?? 0]);
      const titles = new Set(
        tasks.filter(({ repeats }) => repeats).map(({ key }) => titleKeyOf(key)),
      );
      const namesakes = [...titles].flatMap((title) => byTitle.get(title) ?? []);
      const batch: ImportBatch = { plan, job, offset: ids.size, tasks, known, namesakes, own };
      const done = await step("importBatch", batch);
      own = done.own;
      for (const [index, { key, repeats }] of tasks.entries()) {
        const id = done.ids[index] ?? 0;
        ids.set(key, id);
        if (!repeats) continue;
        const list = byTitle.get(titleKeyOf(key)) ?? [];
        list.push(id);
        byTitle.set(titleKeyOf(key), list);
      }

      for (const count of ["created", "updated", "unchanged"] as const)
        result[count] += done[count];
      result.change = done.change;
      result.rows.push(...(done.preview?.rows ?? []));
      result.overwrites.push(...(done.preview?.overwrites ?? []));
      result.overwrites.splice(PREVIEW_LIMITS.overwrites);
      result.warning_count += done.warnings.length;
      result.warnings = [...result.warnings, ...done.warnings]
        .sort((a, b) => a.row - b.row)
        .slice(0, LIMITS.importWarnings);
    }
  } catch (error) {
    if (!(error instanceof Refusal) || result.change === undefined) throw error;
    const progress = `The import stopped after ${ids.size} of ${plan.total} tasks. Send the same file again to finish it, or undo change ${result.change}.`;
    throw error.reworded((text) => `${text} ${progress}`);
  }
  return result;
}
