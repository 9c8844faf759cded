import type { Actor, Credential } from "../model/access.ts";
import { type Outcome, Refusal } from "../model/failure.ts";
import { LIMITS } from "../model/limits.ts";
import type { Listener, News } from "../model/live.ts";
import { byteLength, takeBytes } from "../model/text.ts";
import type { Change } from "../store/context.ts";
import type { Sql } from "../store/sql.ts";
import { sessionKey, subscribersOf } from "../store/subscriptions.ts";

/** The runtime takes no longer tag. A vendor's id for a user can be longer, so the attachment has each tag whole. */
const TAG_BYTES = 256;
const CHARACTER_BYTES = 4;

/**
 * The sockets on which Workers hear of changes. All that is known of one is in its tags and its
 * attachment, so the object can hibernate while they are open.
 */
export class Listeners {
  readonly #ctx: DurableObjectState;

  constructor(ctx: DurableObjectState) {
    this.#ctx = ctx;
  }

  /** Returns the Worker's end of a new socket. */
  accept(actor: Actor, listener: Listener, wait?: object): WebSocket {
    const session = listener.session && sessionKey(actor.id, listener.session);
    // A client that opens a second stream for its session has given up on the first.
    if (session) this.endSession(session);

    const what = listener.hears === "work" ? "waits" : "streams";
    const most = LIMITS[what];
    const quota = `${what} ${actor.id}`;
    if (this.#open(quota).length >= most) {
      throw new Refusal(
        "rate_limited",
        `A credential may have ${most} ${what} open at once. End one, or use another credential.`,
        { retry_after_seconds: 15 },
      );
    }
    const { 0: theirs, 1: ours } = new WebSocketPair();
    const tags = [listener.hears, quota, ...(session ? [`session ${session}`] : [])];
    this.#ctx.acceptWebSocket(
      ours,
      tags.map((tag) => takeBytes(tag, TAG_BYTES)),
    );
    // An attachment holds 16 KiB, so nothing of unbounded size may go in it.
    ours.serializeAttachment({ proof: listener.proof, session, tags, wait });
    send(ours, { until: actor.until });
    return theirs;
  }

  /** The sockets of the callers who wait for work. */
  waiting(): WebSocket[] {
    return this.#open("work");
  }

  announce(sql: Sql, change: Change): void {
    if (change.touched.size === 0) return;

    const resourcesChanged = change.listChanged;
    const updated = [...change.touched];
    for (const socket of this.#open("changes")) send(socket, { updated, resourcesChanged });

    const sessions = this.#open("session");
    if (sessions.length === 0) return;
    const subscribers = subscribersOf(sql, updated);
    for (const socket of sessions) {
      const uris = subscribers.get(socket.deserializeAttachment().session)?.map(({ uri }) => uri);
      if (uris || resourcesChanged) send(socket, { updated: uris, resourcesChanged });
    }
  }

  /** Any item may read differently now. */
  announceWideChange(): void {
    for (const socket of this.#open()) send(socket, { work: true, resourcesChanged: true });
  }

  announceToolChange(): void {
    for (const socket of this.#open()) send(socket, { toolsChanged: true });
  }

  /** Ends the sockets whose credential no longer holds, and tells the rest how long theirs does. */
  recheck(identify: (credential: Credential) => Outcome<Actor>): void {
    for (const socket of this.#open()) {
      const outcome = identify(socket.deserializeAttachment().proof);
      if (outcome.ok) send(socket, { until: outcome.value.until });
      else socket.close(1000);
    }
  }

  sessions(): string[] {
    return this.#open("session").flatMap((socket) => socket.deserializeAttachment().session ?? []);
  }

  endSession(session: string): void {
    for (const socket of this.#open(`session ${session}`)) socket.close(1000);
  }

  #open(tag?: string): WebSocket[] {
    const sockets = this.#ctx
      .getWebSockets(tag && takeBytes(tag, TAG_BYTES))
      .filter((socket) => socket.readyState === WebSocket.OPEN);
    // A tag this long may be what is left of a longer one, which is someone else's.
    const isAmbiguous = tag !== undefined && byteLength(tag) > TAG_BYTES - CHARACTER_BYTES;
    if (!isAmbiguous) return sockets;
    return sockets.filter((socket) => socket.deserializeAttachment().tags?.includes(tag));
  }
}

export function send(socket: WebSocket, news: News): void {
  try {
    socket.send(JSON.stringify(news));
  } catch {
    // The listener has gone. That must not fail a write that is already stored.
  }
}
