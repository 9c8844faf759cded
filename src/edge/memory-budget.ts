import { Refusal } from "../model/failure.ts";
import { LIMITS, SECOND } from "../model/limits.ts";
import type { Context } from "./context.ts";

// All the requests in an isolate share its 128 MB. Each large transfer therefore reserves a share of one
// budget before it starts, and waits its turn if there is no room. Small calls never come here.
//
// A request may not await another's promise, and one that the runtime cancels runs no `finally`. So those
// that wait poll, and each share has a heartbeat, without which it is dropped.

export const MB = 1_000_000;

/** What is left of the 128 MB is for the Worker's code, the parsers and the small calls. */
const BUDGET_BYTES = 84 * MB;

const POLL_MS = 20;
const HEARTBEAT_MS = SECOND / 2;
/** Heartbeats are counted, not timed, because a long parse holds up every timer. */
const MOST_MISSED_HEARTBEATS = 6;

/** What a transfer needs. bench/memory.ts measures the figures that the callers give. */
export interface Need {
  /** Kept all along, even while the peer is slow. */
  heldBytes: number;
  /** Needed as well from `beginWork` on, such as to parse a file. */
  workBytes: number;
  /** How long it may wait for room. */
  waitMs: number;
}

/** The shares that have been let in. */
const holders = new Set<Share>();
/** The shares that wait to be let in or to begin their work, in the order of their turns. */
const queue: Share[] = [];
/** The round of the share that was last let in. A workspace has one turn in each round. */
let currentRound = 0;
let lastSweepAt = 0;

function busy(): Refusal {
  const message =
    "The server is busy with other large transfers, and this one was not made. Try again in a moment.";
  return new Refusal("unavailable", message, { reason: "busy", retry_after_seconds: 2 });
}

function tooSlow(): Refusal {
  const message =
    "This transfer was broken off, as it was slow and others were waiting for its memory. Try again.";
  return new Refusal("unavailable", message, { reason: "busy", retry_after_seconds: 5 });
}

/** Waits for room. The share lasts until it is released, or else until the request has been answered. */
export async function reserve(c: Context, need: Need): Promise<Share> {
  const share = new Share(c, need);
  await share.enter();
  return share;
}

/** As `reserve`, for work that does not wait for a peer first. */
export async function reserveForWork(c: Context, workBytes: number, waitMs: number) {
  const share = await reserve(c, { heldBytes: 0, workBytes, waitMs });
  await share.beginWork();
  return share;
}

/** For memory that is already in use. Returns nothing if there is no room now, or others are waiting. */
export function tryReserve(c: Context, heldBytes: number): Share | undefined {
  const share = new Share(c, { heldBytes, workBytes: 0, waitMs: 0 });
  if (share.tryEnter()) return share;
  share.release();
  return undefined;
}

export class Share {
  readonly #c: Context;
  /** The workspace's object. The operator's requests have none. */
  readonly #owner: string | undefined;
  readonly #waitMs: number;
  readonly #heartbeat: number;
  #round: number;
  #heldBytes: number;
  #workBytes: number;
  #isWorking = false;
  #missedHeartbeats = 0;
  /** Set while it is the peer that the transfer waits for. */
  #breakOff: ((why: Refusal) => void) | undefined;
  /** How long the transfer has waited for its peer, less the time that the bytes moved have earned. */
  #lagMs = 0;
  #silenceMs = 0;

  constructor(c: Context, { heldBytes, workBytes, waitMs }: Need) {
    this.#c = c;
    this.#owner = c.trace.object;
    this.#waitMs = waitMs;
    this.#heldBytes = Math.min(heldBytes, BUDGET_BYTES);
    this.#workBytes = Math.min(workBytes, BUDGET_BYTES - this.#heldBytes);
    const own = [...holders, ...queue].filter((other) => other.#owner === this.#owner);
    this.#round = own.reduce((round, other) => Math.max(round, other.#round + 1), currentRound);
    this.#heartbeat = setInterval(() => this.#beat(), HEARTBEAT_MS);
    c.shares ??= new Set();
    c.shares.add(this);
  }

  async enter(): Promise<void> {
    const place = queue.findLastIndex((other) => holders.has(other) || other.#round <= this.#round);
    await this.#waitAt(place + 1, () => this.tryEnter());
  }

  /** Leaves room for the largest work of any holder, so that holders can never be stuck behind each other. */
  tryEnter(): boolean {
    if (queue.length > 0 && queue[0] !== this) return false;
    const all = [...holders, this];
    const held = all.reduce((sum, share) => sum + share.#heldBytes, 0);
    const largestWork = Math.max(...all.map((share) => share.#workBytes));
    const fits =
      Math.max(held + largestWork, Share.#bytesInUse() + this.#heldBytes) <= BUDGET_BYTES;
    if (!fits) return false;
    holders.add(this);
    currentRound = Math.max(currentRound, this.#round);
    return true;
  }

  /** Waits for the memory of the work, ahead of all who have yet to be let in. */
  async beginWork(): Promise<void> {
    this.#breakOff = undefined;
    const place = queue.findLastIndex((other) => holders.has(other));
    await this.#waitAt(place + 1, () => {
      this.#isWorking = Share.#bytesInUse() + this.#workBytes <= BUDGET_BYTES;
      return this.#isWorking;
    });
  }

  /** Gives back what was reserved beyond these, once it is known what the transfer needs. */
  reduceTo(heldBytes: number, workBytes: number): void {
    this.#heldBytes = Math.min(heldBytes, this.#heldBytes);
    this.#workBytes = Math.min(workBytes, this.#workBytes);
  }

  /** Gives back the memory of the work until `beginWork` is called again. */
  pauseWork(): void {
    this.#isWorking = false;
  }

  /** Ends the work, and keeps what it has made. */
  endWork(heldBytes: number): void {
    this.#heldBytes = Math.min(heldBytes, this.#heldBytes + this.#workBytes);
    this.#workBytes = 0;
    this.#isWorking = false;
  }

  /** From now on the transfer waits for its peer. If that keeps others waiting, `breakOff` must end it. */
  awaitPeer(breakOff: (why: Refusal) => void): void {
    this.#breakOff = breakOff;
  }

  /** The peer has sent or taken some bytes. */
  countProgress(bytes: number): void {
    this.#breakOff = undefined;
    this.#lagMs -= (bytes / LIMITS.leastBytesPerSecond) * SECOND;
    this.#silenceMs = 0;
  }

  release(): void {
    clearInterval(this.#heartbeat);
    this.#c.shares?.delete(this);
    this.#drop();
  }

  #drop(): void {
    holders.delete(this);
    this.#leaveQueue();
  }

  #leaveQueue(): void {
    const place = queue.indexOf(this);
    if (place !== -1) queue.splice(place, 1);
  }

  async #waitAt(place: number, tryToGo: () => boolean): Promise<void> {
    queue.splice(place, 0, this);
    const deadline = Date.now() + this.#waitMs;
    while (queue[0] !== this || !tryToGo()) {
      if (Date.now() >= deadline) {
        this.release();
        throw busy();
      }
      await scheduler.wait(POLL_MS);
      Share.#dropCancelled();
    }
    this.#leaveQueue();
  }

  #beat(): void {
    this.#missedHeartbeats = 0;
    if (!this.#breakOff) return;
    this.#lagMs += HEARTBEAT_MS;
    this.#silenceMs += HEARTBEAT_MS;
    if (!this.#mustGiveWay()) return;
    this.#breakOff(tooSlow());
    this.release();
  }

  /** A slow peer may take its time for as long as that holds up no other workspace. */
  #mustGiveWay(): boolean {
    const areOnlyPeersAwaited = [...holders].every(
      (share) => share.#breakOff || queue.includes(share),
    );
    if (queue.length === 0 || !areOnlyPeersAwaited) return false;
    if (this.#silenceMs > LIMITS.transferGraceMs) return true;
    return this.#lagMs > LIMITS.transferGraceMs && queue.some((it) => it.#owner !== this.#owner);
  }

  static #bytesInUse(): number {
    let bytes = 0;
    for (const share of holders)
      bytes += share.#heldBytes + (share.#isWorking ? share.#workBytes : 0);
    return bytes;
  }

  static #dropCancelled(): void {
    if (Math.abs(Date.now() - lastSweepAt) < HEARTBEAT_MS) return;
    lastSweepAt = Date.now();
    for (const share of new Set([...holders, ...queue])) {
      if (++share.#missedHeartbeats > MOST_MISSED_HEARTBEATS) share.#drop();
    }
  }
}
