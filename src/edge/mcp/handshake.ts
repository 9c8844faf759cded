import type { Access } from "../../model/access.ts";
import { callerKey, freshAccessOf } from "../auth/identify.ts";
import type { CallerContext } from "../context.ts";
import { sessionOf } from "./sessions.ts";

// A client connects with two or three messages in a row, and the workspace would give each the same
// answer. It is asked for the first, and that answer serves the rest, up to the first list of tools.
// Every later list is fresh, as a client that is told of a change asks for the list at once.

function handshakeKey(c: CallerContext, session: string | undefined): string {
  return `${session} ${callerKey(c.caller)}`;
}

/** For `initialize`, with the session that it begins, and for `server/discover`. */
export async function beginHandshake(c: CallerContext, session?: string): Promise<Access> {
  const access = await freshAccessOf(c);
  c.docket.handshakes.set(handshakeKey(c, session), access);
  // A session's next message is `notifications/initialized`, which only has its credential checked.
  if (session) c.docket.access.set(callerKey(c.caller), access);
  return access;
}

/** For `tools/list`. Returns the answer that the caller has just connected with, once. */
export function finishHandshake(c: CallerContext): Access | undefined {
  return c.docket.handshakes.take(handshakeKey(c, sessionOf(c)));
}
