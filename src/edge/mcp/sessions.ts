import { Refusal } from "../../model/failure.ts";
import { askWorkspace } from "../rpc.ts";
import { type Exchange, sessionOf } from "./exchange.ts";

/**
 * Who ended each session. Storing this would cost every call a look-up, so only the isolate that
 * took the DELETE knows. Elsewhere the id still works, as a session without subscriptions.
 */
const ended = new Map<string, string>();
const REMEMBERED = 1000;

const callerOf = ({ principal }: Exchange) =>
  `${principal.workspace} ${JSON.stringify(principal.proof)}`;

export async function endSession(exchange: Exchange): Promise<void> {
  const { c, principal } = exchange;
  const session = sessionOf(c);
  await askWorkspace(c.env, principal.workspace, (stub) =>
    stub.unsubscribe(principal.proof, session ?? ""),
  );
  if (!session) return;
  const [oldest] = ended.keys();
  if (oldest && ended.size >= REMEMBERED) ended.delete(oldest);
  ended.set(session, callerOf(exchange));
}

export function refuseEndedSession(exchange: Exchange): void {
  const endedBy = ended.get(sessionOf(exchange.c) ?? "");
  if (endedBy && exchange.method !== "initialize" && endedBy === callerOf(exchange))
    throw new Refusal("not_found", "This session was ended. Send initialize to begin another.");
}
