import { describeError, type ErrorDescription, ObjectError } from "./log.ts";

/** Every code a caller can receive, with its HTTP status outside MCP. */
export const STATUS_OF = {
  invalid_argument: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  ambiguous: 409,
  claimed: 409,
  claim_ended: 409,
  limit_exceeded: 413,
  rate_limited: 429,
  internal: 500,
  unavailable: 503,
} as const;

export type FailureCode = keyof typeof STATUS_OF;

/** The particular case of a code, where a caller may want to act on it or word it in its own way. */
export type Reason =
  | "no_such_task"
  | "no_such_document"
  | "in_trash"
  | "stale_version"
  | "name_taken"
  | "would_lose_edits"
  | "text_not_found"
  | "text_repeated"
  | "held"
  | "bad_claim_token"
  | "not_claimable"
  | "blocked"
  | "cycle"
  | "needs_evidence"
  | "holders_checks"
  | "review_rule"
  | "own_work"
  | "needs_person"
  | "in_review"
  | "not_in_review"
  | "paths_held"
  | "spec_changed"
  | "interrupted"
  | "stale_preview"
  | "key_reused"
  | "bad_selection"
  | "workspace_full"
  | "disk_full"
  | "disk_failed"
  | "daily_limit"
  | "workspace_not_empty"
  | "tool_disabled"
  | "tool_not_allowed"
  | "ended"
  | "removed"
  | "suspended"
  | "other_workspace"
  | "long_lived"
  | "already_member"
  | "last_admin"
  | "last_way_in"
  | "no_backup_storage"
  | "damaged"
  | "busy"
  | "moving";

/** What a program can read of a failure. Messages may be reworded; these may only be added to. */
export interface FailureDetails {
  reason?: Reason | (string & {}) | undefined;
  /** What went wrong, for a person. It is given when the message also has advice for a model. */
  summary?: string | undefined;
  /** The first argument that is at fault, such as `tasks[2].priority`. */
  argument?: string | undefined;
  /** Each argument that is at fault, and the rest of a sentence about it: "must be at least 1; got 0." */
  faults?: { argument: string; problem: string }[] | undefined;
  /** The version to send as `expected_version`, once the caller has seen what is in it. */
  current_version?: number | undefined;
  /** The option that an import or an upload must be sent again with. */
  needs_option?: "date_order" | "charset" | "source" | "columns" | undefined;
  /** With `needs_option: "source"`, the names of earlier imports of this format. */
  sources?: string[] | undefined;
  /** With `needs_option: "columns"`, the columns of a sheet in which no title was found. */
  columns?: { name: string; use: string; example?: string | undefined }[] | undefined;
  /** No text could be read from an uploaded file, and `keep` would store it without. */
  can_keep?: true | undefined;
  task_id?: string | undefined;
  doc_id?: string | undefined;
  deleted_at?: string | undefined;
  holder?: string | undefined;
  /** Set if `holder` is a name that an agent chose. */
  holder_credential?: string | undefined;
  lease_expires_at?: string | undefined;
  doc_changes?: { doc: string; diff: string }[] | undefined;
  /** The notes that the holder had to be shown before completing. */
  interrupts?: { by: string; text: string }[] | undefined;
  /** The checks that have no evidence. */
  missing_checks?: string[] | undefined;
  /** The reserved path that is in the way. `task_id`, `holder` and `lease_expires_at` are of its claim. */
  path?: string | undefined;
  /** The credentials that a name could mean. */
  credentials?: { id: string; name: string }[] | undefined;
  tool?: string | undefined;
  needed_scope?: string | undefined;
  retry_after_seconds?: number | undefined;
  /** The rate limit that was reached. */
  quota?: { name: string; per_minute: number } | undefined;
  /** One object tells the Worker which other has the workspace now. */
  moved?: { from: string; to: string } | undefined;
  /** A vendor's refusal may carry any JSON of its own. */
  [more: string]: unknown;
}

export interface Failure {
  code: FailureCode;
  /** What was received, what was expected, and what to do next. */
  message: string;
  details?: FailureDetails | undefined;
}

export interface RefusalOptions extends FailureDetails {
  /** The end of the message: what a model should do next, in the terms of tools and arguments. */
  advice?: string | undefined;
  /** The error that led to this one. No caller is shown it. */
  cause?: unknown;
}

/**
 * An expected failure, which the caller is shown. Thrown inside a transaction, it rolls the
 * transaction back. Whatever is in the third argument, but for `advice` and `cause`, becomes the
 * failure's `details`.
 *
 * @example
 * throw new Refusal("forbidden", "The free plan holds 50 tickets.", {
 *   advice: "Close some with close_ticket.",
 *   reason: "plan_limit",
 * });
 */
export class Refusal extends Error implements Failure {
  override readonly name = "Refusal";
  readonly code: FailureCode;
  readonly details: FailureDetails | undefined;

  constructor(code: FailureCode, problem: string, options: RefusalOptions = {}) {
    const { advice, cause, ...details } = options;
    super(advice ? `${problem} ${advice}` : problem, cause === undefined ? {} : { cause });
    if (advice) details.summary ??= problem;
    this.code = code;
    this.details = Object.keys(details).length > 0 ? details : undefined;
  }

  /** The same refusal with more words around it, such as where in a batch it arose. */
  reworded(reword: (text: string) => string): Refusal {
    const { summary } = this.details ?? {};
    return new Refusal(this.code, reword(this.message), {
      ...this.details,
      ...(summary && { summary: reword(summary) }),
      cause: this,
    });
  }
}

/** An object that still runs the previous release was asked for something that only the new one has. */
export function beingUpdated(): Refusal {
  return new Refusal("unavailable", "The server is being updated.", { retry_after_seconds: 30 });
}

export function isRefusal(error: unknown, code: FailureCode): error is Refusal {
  return error instanceof Refusal && error.code === code;
}

/** For a `catch`: a refusal with one of these codes gives `undefined`, and any other error is thrown on. */
export function ignoring(...codes: FailureCode[]) {
  return (error: unknown): undefined => {
    if (!codes.some((code) => isRefusal(error, code))) throw error;
  };
}

/** Errors lose their class over RPC, so refusals cross it as values. */
export type Outcome<Value> = (
  | { ok: true; value: Value }
  | { ok: false; failure: Failure; unexpected?: ErrorDescription }
) & {
  /** The id of the workspace that replies, for the log. No caller is shown it. */
  workspace?: string | undefined;
};

/** Runs some work, and returns a refusal instead of throwing it. Any other error is thrown on. */
export function attempt<Value>(work: () => Value): Outcome<Value> {
  try {
    return { ok: true, value: work() };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const { code, message, details } = error;
    return { ok: false, failure: { code, message, details } };
  }
}

/** As `attempt`, for the reply to an RPC. Left uncaught, an error would be logged with the text that it quotes. */
export function reply<Value>(work: () => Value): Outcome<Value> {
  try {
    return attempt(work);
  } catch (error) {
    const failure: Failure = { code: "internal", message: "The workspace failed." };
    return { ok: false, failure, unexpected: describeError(error) };
  }
}

/** As `reply`, for work that awaits. */
export async function replyLater<Value>(work: () => Promise<Value>): Promise<Outcome<Value>> {
  try {
    return { ok: true, value: await work() };
  } catch (error) {
    return reply(() => {
      throw error;
    });
  }
}

export function unwrap<Value>(outcome: Outcome<Value>): Value {
  if (outcome.ok) return outcome.value;
  if (outcome.unexpected) throw new ObjectError(outcome.unexpected);
  const { code, message, details } = outcome.failure;
  throw new Refusal(code, message, details);
}
