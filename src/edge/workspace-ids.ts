import type { Outcome } from "../model/failure.ts";
import type { Context } from "./context.ts";

// A key or a token names only its workspace's object. For the log, the workspace puts its id in each
// reply. The isolate remembers it for the requests that get no reply, as from an overloaded workspace.

const MOST_REMEMBERED = 20_000;

/** Names the workspace in this request's log lines, and in those of later requests to its object. */
export function noteWorkspace(c: Context, objectId: string, id: string): void {
  c.trace.workspace ??= id;
  const known = c.docket.workspaceIds;
  if (known.has(objectId)) return;
  const [oldest] = known.keys();
  if (oldest && known.size >= MOST_REMEMBERED) known.delete(oldest);
  known.set(objectId, id);
}

/** Wraps a call to a workspace, so that the id in its reply is noted. */
export function notingWorkspace<Stub, Value>(
  c: Context,
  object: DurableObjectId,
  send: (stub: Stub) => Promise<Outcome<Value>>,
) {
  return async (stub: Stub): Promise<Outcome<Value>> => {
    const outcome = await send(stub);
    if (outcome.workspace && !c.trace.workspace) noteWorkspace(c, `${object}`, outcome.workspace);
    return outcome;
  };
}
