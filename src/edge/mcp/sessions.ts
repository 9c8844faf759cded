import { Refusal } from "../../model/failure.ts";
import { callerKey } from "../auth/identify.ts";
import type { CallerContext, Context } from "../context.ts";
import { callWorkspace } from "../rpc.ts";

// A session is only a name for a set of subscriptions, so any id that a client still has will do.
// Storing which have ended would cost every call a look-up, so only the isolate that took the DELETE
// knows. Elsewhere the id still works, as a session without subscriptions.

export const SESSION_HEADER = "mcp-session-id";
const MOST_REMEMBERED = 1000;

export function sessionOf(c: Context): string | undefined {
  return c.req.header(SESSION_HEADER)?.slice(0, 64) || undefined;
}

export async function endSession(c: CallerContext): Promise<void> {
  const { workspace, credential } = c.caller;
  const session = sessionOf(c);
  await callWorkspace(c, workspace, (stub) => stub.unsubscribe(credential, session ?? ""));
  if (!session) return;

  const ended = c.docket.endedSessions;
  const [oldest] = ended;
  if (oldest && ended.size >= MOST_REMEMBERED) ended.delete(oldest);
  ended.add(`${session} ${callerKey(c.caller)}`);
}

export function refuseEndedSession(c: CallerContext): void {
  const session = sessionOf(c);
  if (session && c.docket.endedSessions.has(`${session} ${callerKey(c.caller)}`))
    throw new Refusal("not_found", "This session was ended. Send initialize to begin another.");
}
