import { z } from "zod";
import { ACTIONS } from "./change.ts";
import { DocId } from "./document.ts";
import { Original } from "./file.ts";
import { KINDS } from "./item.ts";
import { LIMITS } from "./limits.ts";
import { text } from "./parse.ts";
import { ReviewRule, Verdict } from "./task.ts";
import { STORED_FIELDS, StoredId, StoredLink, StoredName } from "./task-fields.ts";

// The lines of an export. docs/storage.md describes them. Every later version must read these.

export const ARCHIVE_VERSION = 1;

const Id = StoredId;
const Count = z.int().min(0);
const Time = z.int().min(-8e15).max(8e15);
const Name = StoredName;

export const ArchiveHeader = z.object({
  docket: z.literal("export"),
  version: z.int(),
  id: Name,
  workspace: Name,
  exported_at: Name,
  /** History up to this entry had expired. */
  pruned_through: Count,
  /** The vendor's own tables, which an export does not hold. */
  omitted_tables: z.array(z.string()).optional(),
});
export type ArchiveHeader = z.infer<typeof ArchiveHeader>;

export const ArchiveEnd = z.object({ type: z.literal("end"), lines: Count, sha256: z.string() });

const COMPLETION = {
  completed_at: Time.nullable(),
  completed_by: Name.nullable(),
  completed_by_id: Name.nullable(),
  completed_by_credential: Name.nullable().default(null),
};

const ITEM = {
  id: Id,
  version: Id,
  created_at: Time,
  updated_at: Time,
  deleted_at: Time.nullable(),
  purged_at: Time.nullable(),
  last_entry: Count,
};

const LOGGED = {
  ...STORED_FIELDS,
  text: z.string(),
  doc_id: z.string(),
  original: Original.nullable(),
  outdated: z.boolean(),
};
const beforeAndAfter = ([name, value]: [string, z.ZodType]) =>
  [name, z.tuple([value, value]).optional()] as const;

const Detail = z.object({
  fields: z.object(Object.fromEntries(Object.entries(LOGGED).map(beforeAndAfter))).optional(),
  note: Id.optional(),
  removed_note: Id.optional(),
  forced: z.literal(true).optional(),
  ended_claim: z.literal(true).optional(),
  restated: z.literal(true).optional(),
  asks: z.enum(["question", "review"]).optional(),
  mentions: z.literal(true).optional(),
  for_review: z.literal(true).optional(),
  verdict: Verdict.optional(),
  overrode_review: z.literal(true).optional(),
  was_completed: z.object(COMPLETION).optional(),
});

const Numbers = z.record(z.string(), z.int());

const record = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), ...shape });

export const ArchiveRecord = z.discriminatedUnion("type", [
  record("task", {
    ...ITEM,
    ...STORED_FIELDS,
    ...COMPLETION,
    source_id: Name.nullable().default(null),
    notes: Count,
    claim: Id.nullable(),
    holder: Name.nullable(),
    holder_credential: Name.nullable().default(null),
    lease_expires_at: Time.nullable(),
    lapses: Count,
    /** Only of a task in the trash, which has no ancestors to take it from. */
    review_rule: ReviewRule.nullable().default(null),
    authors: z.record(Name, Time).default({}),
    next_occurrence: Id.nullable().default(null),
    repeat_origin: z.iso.datetime({ local: true }).nullable().default(null),
  }),
  record("note", {
    id: Id,
    task: Id,
    at: Time,
    author: Name,
    removed: Count,
    text: text(),
    credential: Name.nullable().default(null),
    author_id: Name.nullable().default(null),
    interrupt: Count.default(0),
    told_at: Time.nullable().default(null),
  }),
  record("claim", {
    id: Id,
    task: Id,
    credential: Name,
    agent: Name.nullable(),
    lease_seconds: Id,
    seen: Numbers.nullable(),
    resumed_at: Time.nullable(),
    ended_at: Time.nullable(),
    ended_how: Name.nullable(),
    ended_note: Id.nullable(),
  }),
  record("drift", {
    id: Id,
    task: Id,
    part: z.string().max(4000),
    was: Name,
    claim: Id.nullable(),
    seq: Count,
  }),
  record("snapshot", { id: Id, digest: Name, part: Count, text: z.string().max(500_000) }),
  record("import", {
    task: Id,
    own: Count,
    key: z.string(),
    origin: z.string().nullable(),
    seen: Numbers,
    before: Numbers.nullable(),
    entry: Count,
  }),
  record("document", {
    ...ITEM,
    path: DocId.or(z.literal("")),
    oldest_version: Id,
    original: Original.nullable(),
    text: text(LIMITS.documentBytes),
  }),
  record("anchor", {
    id: Id,
    document: Id,
    key: z.string().max(4000),
    link: StoredLink,
    place: z.object({ name: z.string(), trail: z.array(z.string()), nth: Count }).nullable(),
    gone: Count,
    changed_at: Time,
  }),
  record("delta", { document: Id, version: Id, part: Count, json: z.string().max(500_000) }),
  record("original", { document: Id, version: Id, part: Count, data: z.base64().max(1_500_000) }),
  record("change", {
    seq: Id,
    change: Id,
    at: Time,
    actor_id: Name,
    actor_name: Name,
    agent: Name.nullable(),
    claim: Id.nullable(),
    tool: Name,
    kind: z.enum(KINDS),
    item: Id,
    previous: Id.nullable(),
    action: z.enum(ACTIONS),
    version: Id,
    reverts: Id.nullable(),
    undone_by: Id.nullable(),
    detail: Detail,
  }).refine(
    ({ seq, previous, reverts }) => (previous ?? 0) < seq && (reverts ?? 0) < seq,
    "must point only at earlier changes",
  ),
]);
export type ArchiveRecord = z.infer<typeof ArchiveRecord>;
/** The records of each type, without it. */
export type Archived = { [Line in ArchiveRecord as Line["type"]]: Omit<Line, "type"> };
