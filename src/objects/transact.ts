import { type RetryKey, requestIdentity } from "../model/access.ts";
import { Refusal } from "../model/failure.ts";
import { type Change, newChange, type Reading, type Writing } from "../store/context.ts";
import { earlierReply, keepReply } from "../store/replies.ts";
import { settleChange } from "../store/tasks/settle.ts";
import type { WorkspaceState } from "./state.ts";

export interface Write<Value> {
  /** What history shows as the change's tool. */
  name: string;
  /** A repeat of a request that has this key gets the first result, and does nothing. */
  retryKey?: RetryKey | undefined;
  /** Whether a result only says that there was nothing to do. Such a result is not kept for a repeat. */
  isIdle?: ((result: Value) => boolean) | undefined;
  /** The write runs even at the storage quota, as a delete must. */
  freesSpace?: boolean | undefined;
  /** It is a step of the restore that holds the lock. */
  restoring?: boolean;
}

/**
 * The one way in which tasks and documents are written, whether by a tool, an upload, an import or a
 * restore. The work is one transaction, so a refusal leaves nothing behind. Listeners hear of it afterwards.
 */
export function transact<Value>(
  state: WorkspaceState,
  db: Reading,
  write: Write<Value>,
  work: (tx: Writing) => Value,
): Value {
  const { retryKey } = write;
  if (!write.restoring) state.restoreLock.checkFree();
  const earlier = retryKey && earlierReply<Value>(db, retryKey);
  if (earlier) return earlier;
  if (!write.freesSpace) requireRoom(db);

  const change = newChange(write.name);
  const request = requestIdentity(retryKey);
  let result: Value;
  try {
    ({ result } = db.sql.atomically(() => {
      const tx = { ...db, change, request };
      const result = work(tx);
      settleChange(tx);
      if (retryKey && !write.isIdle?.(result)) keepReply(db, retryKey, result);
      // The wrapper shows the types that this is no promise. See `Synchronous`.
      return { result };
    }));
  } catch (error) {
    if (showsHolderSomething(error)) recordShown(state, change);
    throw error;
  }

  state.listeners.announce(db.sql, change);
  if (change.offersWork) state.waiters.offerWork();
  state.backups.noteChange(db.now);
  if (change.id !== undefined) state.alarm.planDeliveries(db.now);
  return result;
}

function showsHolderSomething(error: unknown): boolean {
  return (
    error instanceof Refusal && Boolean(error.details?.doc_changes ?? error.details?.interrupts)
  );
}

/** A refusal stores one thing: that it has shown a task's holder a changed spec or an interrupting note. */
function recordShown(state: WorkspaceState, change: Change): void {
  change.touched.clear();
  change.listChanged = false;
  change.recordShown?.();
  state.listeners.announce(state.sql, change);
}

function requireRoom({ sql, settings }: Reading): void {
  const { bytes } = sql;
  if (bytes < settings.limits.storage_bytes) return;
  const problem = `The workspace is full: it holds ${bytes} of its ${settings.limits.storage_bytes} bytes.`;
  throw new Refusal("limit_exceeded", problem, {
    advice:
      "Reads, export and deletes still work. An admin can make room with permanent deletes, or the operator can raise storage_bytes.",
    reason: "workspace_full",
  });
}
