import { z } from "zod";
import { ignoring, Refusal } from "../model/failure.ts";
import { SECOND } from "../model/limits.ts";
import { describeError, log } from "../model/log.ts";
import { mapInParallel } from "../model/parallel.ts";
import { checksum, quote } from "../model/text.ts";
import {
  busiestFirst,
  callCount,
  type DayRange,
  type Rank,
  type RankedWorkspace,
  totalsOf,
  type UsagePage,
  type WorkspaceUsage,
} from "../model/usage.ts";
import type { Context } from "./context.ts";
import { toFailure } from "./failure.ts";
import { callDirectory, callUsageCollector, callWorkspace } from "./rpc.ts";

// The usage of all workspaces. Only a workspace knows its own, so a report first asks each for its
// number of calls, and has the directory keep that order. Each page then reads its own workspaces'
// figures afresh. Nothing is spent on any of this until a report is asked for.

// An invocation may make 1,000 requests to objects on the free plan, and await six at once. Each
// counter is an invocation of its own, so together they reach more workspaces than the Worker could.
const COUNTERS = 6;
const MOST_PER_COUNTER = 800;
const AT_ONCE = 6;
/** The workspaces that one request asks itself, after a counter had no answer. One that has moved takes two trips. */
const MOST_ASKED_AGAIN = 100;
/** Well inside the ten seconds that the client library waits for an answer. */
const COUNTING_MS = 4 * SECOND;
/** A workspace that hangs is given up on sooner than usual, as the rest of the page waits for it. */
const ANSWER_MS = 5 * SECOND;

const CREDENTIALS_SHOWN = 20;
/** The rank of a workspace that does not answer, which puts it last. */
const UNKNOWN_CALLS = -1;

export async function usagePage(
  c: Context,
  days: DayRange,
  limit: number,
  cursor: string | undefined,
): Promise<UsagePage> {
  const { report, after } = cursor
    ? readCursor(cursor, days)
    : { report: await callDirectory(c, (directory) => directory.beginReport(days)) };
  const still_to_rank = after ? 0 : await rankMore(c, report, days);
  if (still_to_rank > 0)
    return { workspaces: [], still_to_rank, next_cursor: writeCursor({ report }, days) };

  const found = await callDirectory(c, (directory) =>
    directory.rankedAfter(report, after, limit + 1),
  );
  const ranked = found.slice(0, limit);
  const page = await readAll(c, ranked, days);
  const last = ranked.at(-1);
  if (!last || found.length <= limit) return page;
  const rank = { id: last.id, object_id: last.object_id, calls: last.calls };
  return { ...page, next_cursor: writeCursor({ report, after: rank }, days) };
}

/** Ranks as many workspaces as one request has room for, and returns how many are left. */
async function rankMore(c: Context, report: string, days: DayRange): Promise<number> {
  const objectIds = await callDirectory(c, (directory) =>
    directory.unranked(report, COUNTERS * MOST_PER_COUNTER),
  );
  const shares = Map.groupBy(objectIds, (_, index) => index % COUNTERS);
  const answers = await Promise.all(
    Array.from(shares, ([number, share]) =>
      callUsageCollector(c, number, (counter) => counter.countCalls(share, days, COUNTING_MS)),
    ),
  );

  const counts: Record<string, number> = {};
  const unanswered: string[] = [];
  for (const [objectId, count] of answers.flatMap((answer) => Object.entries(answer))) {
    if (count === null) unanswered.push(objectId);
    else counts[objectId] = count;
  }
  await mapInParallel(unanswered.slice(0, MOST_ASKED_AGAIN), AT_ONCE, async (objectId) => {
    counts[objectId] = await usageOf(apart(c), objectId, days).then(callCount, () => UNKNOWN_CALLS);
  });
  return callDirectory(c, (directory) => directory.rank(report, counts));
}

/** One workspace that fails must neither stop the others' bills nor pass for one that was not used. */
async function readAll(c: Context, ranked: RankedWorkspace[], days: DayRange): Promise<UsagePage> {
  const unreadable: UsagePage["unreadable"] = [];
  const read = async ({ id, name, created_at, object_id }: RankedWorkspace) => {
    const own = apart(c, id);
    try {
      return [
        { id, name: name ?? undefined, created_at, ...(await usageOf(own, object_id, days)) },
      ];
    } catch (error) {
      unreadable.push({ id, code: toFailure(own, error).code });
      return [];
    }
  };
  const workspaces: WorkspaceUsage[] = (await mapInParallel(ranked, AT_ONCE, read)).flat();
  workspaces.sort(busiestFirst);
  return unreadable.length > 0 ? { workspaces, unreadable } : { workspaces };
}

/** The request with a trace of its own, so that what one workspace does is not logged as the whole report's. */
function apart(c: Context, workspace?: string): Context {
  return { ...c, trace: { ...c.trace, workspace } };
}

function askWorkspace(c: Context, objectId: string, { from, to }: DayRange, credentials: number) {
  const object = c.env.WORKSPACES.idFromString(objectId);
  return callWorkspace(c, object, (stub) => stub.usage("operator", from, to, credentials)).catch(
    ignoring("not_found"),
  );
}

async function usageOf(c: Context, objectId: string, days: DayRange) {
  const asking = askWorkspace(c, objectId, days, CREDENTIALS_SHOWN);
  const late = () => new Refusal("unavailable", "The workspace did not answer in time.");
  const usage = await c.docket.timeouts.within(c, ANSWER_MS, asking, late);
  // For some minutes after a deploy, an object may run a release that gives days and no totals.
  if (usage)
    return { ...totalsOf(usage.days, usage.credentials), storage_bytes: usage.storage_bytes };
  const kept = await callDirectory(c, (directory) => directory.erasedUsage(objectId, days));
  return { erased: true as const, ...kept, storage_bytes: 0 };
}

/** Call just before a workspace is erased. One that cannot be read must still be erasable, so that is only logged. */
export async function keepFinalUsage(c: Context, id: string, objectId: string): Promise<void> {
  const usage = await askWorkspace(c, objectId, {}, 0).catch((error): undefined => {
    log(c.config, "error", "usage_lost", { ...c.trace, workspace: id, ...describeError(error) });
  });
  if (usage)
    await callDirectory(c, (directory) => directory.keepErasedUsage(id, objectId, usage.days));
}

const Position = z.object({
  report: z.string(),
  after: z.object({ id: z.string(), object_id: z.string(), calls: z.int() }).optional(),
});

interface Position {
  report: string;
  after?: Rank | undefined;
}

const BASE64URL = { alphabet: "base64url", omitPadding: true } as const;

function sealOf(position: unknown, { from, to }: DayRange): number {
  return checksum(JSON.stringify([position, from, to]));
}

function writeCursor(position: Position, days: DayRange): string {
  const json = JSON.stringify([sealOf(position, days), position]);
  return new TextEncoder().encode(json).toBase64(BASE64URL);
}

function readCursor(cursor: string, days: DayRange): Position {
  try {
    const json = new TextDecoder().decode(Uint8Array.fromBase64(cursor, BASE64URL));
    const [seal, position] = JSON.parse(json);
    if (seal === sealOf(position, days)) return Position.parse(position);
  } catch {
    // Refused below, like a cursor for other days.
  }
  const message = `cursor must be a next_cursor, sent with the same from and to; got ${quote(cursor)}. Leave it out to start over.`;
  throw new Refusal("invalid_argument", message, { argument: "cursor" });
}
