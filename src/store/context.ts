import type { Actor } from "../model/access.ts";
import { attempt, type Outcome } from "../model/failure.ts";
import type { Link } from "../model/task-fields.ts";
import type { Settings } from "../model/workspace.ts";
import type { Sql, Synchronous } from "./sql.ts";
import type { Tally } from "./tasks/progress.ts";

/** What every rule is given: the database, the workspace, who is calling, and when. */
export interface Reading {
  sql: Sql;
  settings: Settings;
  actor: Actor;
  now: number;
  /** Throws if the actor's list of tools, or the vendor's `authorize`, forbids a call. It is absent if there is neither. */
  checkCall: ((call: ToolUse) => void) | undefined;
}

/** A tool and its arguments. `via` is set if something else, such as an upload, stands for that call. */
export interface ToolUse {
  tool: string;
  args: Record<string, unknown>;
  via?: string | undefined;
}

export interface Writing extends Reading {
  change: Change;
  /** The claim whose token came with the write. */
  claim?: { id: number; task: number } | undefined;
  /** The name that the writer gave itself, with this write or with its claim. */
  agent?: string | null | undefined;
  /** The same text for a request and its retries, if it has an idempotency key. */
  request?: string | undefined;
  /** The log entry that this write reverses. */
  reverts?: number;
  /** Collects the tasks that a batch closes, whose dependents are freed at its end. See readiness.ts. */
  closed?: number[];
}

/** The one change that a write makes, and what listeners should hear of it. */
export interface Change {
  tool: string;
  /** Set once the change has an entry in the log. */
  id?: number | undefined;
  /** The keys of the items that read differently now. */
  touched: Set<string>;
  /** Items came, went or were renamed. */
  listChanged: boolean;
  /** Tasks that other tasks were holding up, and are ready now. */
  unblocked: Set<number>;
  /** A waiting `claim_task` should look again. */
  offersWork: boolean;
  /** What is still to be added to the progress of ancestors. See progress.ts. */
  tallies: Tally[];
  /** The tasks whose lent priority is still to be worked out again. See lending.ts. */
  borrowers: Set<number>;
  /** The links whose text it changed. */
  changedLinks: Link[];
  /** The claim that it resumed, whose holder is told its updates as if it had sent the token. */
  resumed?: Writing["claim"];
  /** Sentences for the result's `notice`. */
  notices: string[];
  /** Records what a refusal shows the holder. It is called once the refused write has been rolled back. */
  recordShown?: () => void;
}

export function newChange(tool: string): Change {
  return {
    tool,
    touched: new Set(),
    listChanged: false,
    unblocked: new Set(),
    offersWork: false,
    tallies: [],
    borrowers: new Set(),
    changedLinks: [],
    notices: [],
  };
}

/** Who is writing: an agent's chosen name with its credential's, or else only the credential's. */
export function authorOf({ agent, actor }: Writing): { name: string; credential: string | null } {
  return agent ? { name: agent, credential: actor.name } : { name: actor.name, credential: null };
}

/** Tries part of a write. If it is refused, none of it is stored, and the rest may go on. */
export function tentatively<T>({ sql, change }: Writing, work: Synchronous<T>): Outcome<T> {
  const { id, tallies, borrowers } = change;
  const talliesBefore = tallies.length;
  const linksBefore = change.changedLinks.length;
  const outcome = attempt(() => sql.atomically(work));
  if (outcome.ok) return outcome;
  change.id = id;
  change.changedLinks.length = linksBefore;
  // The work may have settled these, which replaces them, and that has been rolled back too.
  change.tallies = tallies.slice(0, talliesBefore);
  change.borrowers = borrowers;
  return outcome;
}
