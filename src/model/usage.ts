import { z } from "zod";
import { Quotas } from "./workspace.ts";

const Calls = z.object({
  reads: z.int(),
  writes: z.int(),
  refused: z.int().describe("Calls that were turned away. They are neither reads nor writes"),
});
export type Calls = z.infer<typeof Calls>;

/** What a call is counted as. */
export type CallKind = keyof Calls;

const PeakBytes = z.int().describe("The largest that the database was seen to be");

export const UsageDay = z.object({
  day: z.string(),
  ...Calls.shape,
  refused: z.int().optional().describe("Absent if no call was refused"),
  bytes: PeakBytes,
});
export type UsageDay = z.infer<typeof UsageDay>;

const CredentialUsage = z.object({
  id: z.string().describe("A key's or a grant's id, or user_ and a vendor's subject"),
  name: z.string().optional(),
  ...Calls.shape,
});
export type CredentialUsage = z.infer<typeof CredentialUsage>;

/** A workspace's usage over some days. */
const UsageTotals = z.object({
  ...Calls.shape,
  bytes: PeakBytes,
  storage_bytes: z.int().describe("The size of the database now"),
  credentials: z.array(CredentialUsage).describe("The busiest, in order"),
  other_credentials: Calls.optional().describe("The calls that credentials does not account for"),
});
export type UsageTotals = z.infer<typeof UsageTotals>;

export const Usage = z.object({ ...UsageTotals.shape, days: z.array(UsageDay), limits: Quotas });
export type Usage = z.infer<typeof Usage>;

export const WorkspaceUsage = z.object({
  id: z.string(),
  name: z.string().optional(),
  created_at: z.string(),
  erased: z.literal(true).optional().describe("Only its totals are left"),
  ...UsageTotals.shape,
});
export type WorkspaceUsage = z.infer<typeof WorkspaceUsage>;

export const UsagePage = z.object({
  workspaces: z.array(WorkspaceUsage),
  unreadable: z
    .array(z.object({ id: z.string(), code: z.string() }))
    .optional()
    .describe("The workspaces of this page that did not answer, and so are not in workspaces"),
  still_to_rank: z.int().optional().describe("The page is empty, as so many are yet to be asked"),
  next_cursor: z.string().optional(),
});
export type UsagePage = z.infer<typeof UsagePage>;

/** UTC days as YYYY-MM-DD. Both ends are included, and either may be left open. */
export interface DayRange {
  from?: string | undefined;
  to?: string | undefined;
}

/** A workspace's place in a report of usage. */
export interface Rank {
  id: string;
  object_id: string;
  /** What the report is ordered by. */
  calls: number;
}

export interface RankedWorkspace extends Rank {
  name: string | null;
  created_at: string;
}

export function noCalls(): Calls {
  return { reads: 0, writes: 0, refused: 0 };
}

export function addCalls(sum: Calls, more: Calls): void {
  sum.reads += more.reads;
  sum.writes += more.writes;
  sum.refused += more.refused;
}

/** How busy something was: refused calls are load too. */
export function callCount({ reads, writes, refused }: Calls): number {
  return reads + writes + refused;
}

export function busiestFirst(a: Calls, b: Calls): number {
  return callCount(b) - callCount(a);
}

/** The totals of some days, with the calls that the given credentials leave unexplained. */
export function totalsOf(days: UsageDay[], credentials: CredentialUsage[] = []) {
  const calls = noCalls();
  let bytes = 0;
  for (const day of days) {
    addCalls(calls, { ...day, refused: day.refused ?? 0 });
    bytes = Math.max(bytes, day.bytes);
  }
  const listed = noCalls();
  for (const credential of credentials) addCalls(listed, credential);
  const others = {
    reads: calls.reads - listed.reads,
    writes: calls.writes - listed.writes,
    refused: calls.refused - listed.refused,
  };
  const other_credentials = callCount(others) > 0 ? others : undefined;
  return { ...calls, bytes, credentials, other_credentials };
}
