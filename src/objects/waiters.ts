import { attempt } from "../model/failure.ts";
import { SECOND } from "../model/limits.ts";
import type { Listener } from "../model/live.ts";
import { taskId } from "../model/task.ts";
import { agentKey } from "../store/claims/give-backs.ts";
import { nextWake, type Offer, offersFor } from "../store/claims/queue.ts";
import type { Reading } from "../store/context.ts";
import type { Reviewer } from "../store/review/authors.ts";
import type { Sql } from "../store/sql.ts";
import { type Caller, claimableKeys } from "../store/tasks/assignees.ts";
import { requireUnder } from "../store/tasks/under.ts";
import { type Listeners, send } from "./listeners.ts";

/** A caller who waits in `claim_task`. It is kept with its socket, and so lasts while the object sleeps. */
interface StoredWaiter {
  /** Its place in line. */
  arrived: number;
  credential: string;
  caller: Caller;
  /** The name that it gave as `agent`. */
  name: string | undefined;
  with_label: string | undefined;
  /** The id of the task that it takes work under. */
  under?: string | undefined;
  /** Its `agentKey`. */
  agent?: string;
  /** Set if it waits for work to review. */
  reviewer?: Reviewer | undefined;
  request: string | undefined;
}

interface Waiter extends StoredWaiter {
  /** Whose tasks it may take. Any number of members may share its name, so these would not fit with the socket. */
  assignees: string[];
}

/** A waiter that has not answered an offer in this time is passed over, until it does. */
const OFFER_MS = 2 * SECOND;

/**
 * Offers each ready task to one waiter: the one that it has come back for, or else the first in line that may have it. That waiter claims a task and
 * leaves, or reports that it found none. Either way, what is still ready is offered again.
 */
export class Waiters {
  readonly #sql: Sql;
  readonly #listeners: Listeners;
  readonly #attachments = new WeakMap<WebSocket, Waiter>();
  /** The offers that are unanswered. If they are lost in sleep, the tasks are only offered again. */
  readonly #offers = new WeakMap<WebSocket, { task: number; until: number }>();
  readonly #reportsAt = new WeakMap<WebSocket, number>();
  #lastArrival = 0;
  #timer: number | null = null;

  constructor(sql: Sql, listeners: Listeners) {
    this.#sql = sql;
    this.#listeners = listeners;
  }

  /** Returns the Worker's end of a new waiter's socket. */
  accept(db: Reading, listener: Listener): WebSocket {
    const { actor, now } = db;
    const { with_label, under, agent, review, request } = listener.wait ?? {};
    // Several may arrive in one millisecond.
    this.#lastArrival = Math.max(now, this.#lastArrival + 0.001);
    const { id, kind, name, member, subject, isPerson = false } = actor;
    const waiter: StoredWaiter = {
      arrived: this.#lastArrival,
      credential: actor.id,
      caller: { name, member, isPerson },
      name: agent,
      with_label,
      under: under && taskId(requireUnder(db.sql, under).id),
      agent: agentKey(actor.id, agent),
      reviewer: review ? { id, kind, member, subject, isPerson } : undefined,
      request,
    };
    return this.#listeners.accept(actor, listener, waiter);
  }

  /** Call when a waiter reports that it has no task. */
  reported(socket: WebSocket): void {
    this.#offers.delete(socket);
    this.#reportsAt.delete(socket);
    this.offerWork();
  }

  cancel(credential: string, request: string): void {
    for (const { socket, waiter } of this.#line()) {
      if (waiter.credential === credential && waiter.request === request)
        send(socket, { cancelled: true });
    }
  }

  /** Call when a task may have become ready, or a lease has begun, or a waiter has left. */
  offerWork(): void {
    clearTimeout(this.#timer);
    const line = this.#line();
    if (line.length === 0) return;
    const db = { sql: this.#sql, now: Date.now() };
    const liveOffers = () =>
      line
        .flatMap(({ socket }) => this.#offers.get(socket) ?? [])
        .filter(({ until }) => until > db.now);
    const offered = new Set(liveOffers().map(({ task }) => task));

    const unserved = line.filter(({ socket }) => !this.#offers.has(socket));
    const waitersByWish = Map.groupBy(
      unserved.map(({ waiter }) => waiter),
      wishOf,
    );
    const offersByWish = new Map(
      [...waitersByWish].map(([wish, waiters]) => [wish, readyFor(db, waiters, line.length)]),
    );
    for (const mayHave of [isReturnedTo, isOpenTo]) {
      for (const { socket, waiter } of line) {
        if (this.#offers.has(socket)) continue;
        const ready = offersByWish.get(wishOf(waiter)) ?? [];
        const task = ready.find((offer) => !offered.has(offer.id) && mayHave(waiter, offer));
        if (!task) continue;
        offered.add(task.id);
        this.#offers.set(socket, { task: task.id, until: db.now + OFFER_MS });
        send(socket, { work: true });
      }
    }

    const soonest = Math.min(...liveOffers().map(({ until }) => until));
    if (soonest < Infinity) this.#timer = setTimeout(() => this.offerWork(), soonest - db.now);
    const first = line.find(({ socket }) => !this.#offers.has(socket));
    if (first) this.#askForReport(first.socket, nextWake(db.sql, db.now));
  }

  /** Nothing is written when a lease runs out or a start comes, so one waiter keeps the time for all. */
  #askForReport(socket: WebSocket, reportAt: number | undefined): void {
    if (reportAt === undefined || reportAt === this.#reportsAt.get(socket)) return;
    this.#reportsAt.set(socket, reportAt);
    send(socket, { reportAt });
  }

  #line(): { socket: WebSocket; waiter: Waiter }[] {
    const line = this.#listeners.waiting().flatMap((socket) => {
      const waiter = this.#attachments.get(socket) ?? this.#load(socket);
      if (waiter) this.#attachments.set(socket, waiter);
      return waiter ? { socket, waiter } : [];
    });
    return line.sort((a, b) => a.waiter.arrived - b.waiter.arrived);
  }

  #load(socket: WebSocket): Waiter | undefined {
    const stored: StoredWaiter | undefined = socket.deserializeAttachment().wait;
    if (!stored) return undefined;
    const assignees = claimableKeys({ sql: this.#sql, actor: stored.caller }, stored.name);
    return { ...stored, assignees };
  }
}

function wishOf({ with_label, under, reviewer }: Waiter): string {
  return JSON.stringify([with_label, under, reviewer?.id]);
}

/**
 * Finds work for waiters who have one wish. If all that is found is for some of them, the others' is found when those answer.
 * The task that they named may have been deleted since. They are told so when their time is up.
 */
function readyFor(db: Pick<Reading, "sql" | "now">, waiters: Waiter[], most: number): Offer[] {
  const { with_label, under, reviewer } = waiters[0] ?? {};
  const assignees = waiters.flatMap((waiter) => waiter.assignees);
  const agents = waiters.flatMap(({ agent }) => agent ?? []);
  const ready = attempt(() =>
    offersFor(db, { with_label, under }, reviewer, { assignees, agents, most }),
  );
  // A waiter is offered its own tasks first, which leaves the others to those who have none.
  return ready.ok
    ? ready.value.sort((a, b) => Number(!a.assignee_key) - Number(!b.assignee_key))
    : [];
}

function isOpenTo({ reviewer, assignees }: Waiter, { assignee_key }: Offer): boolean {
  return reviewer !== undefined || assignee_key === null || assignees.includes(assignee_key);
}

function isReturnedTo(waiter: Waiter, offer: Offer): boolean {
  return !waiter.reviewer && offer.first_for === waiter.agent && isOpenTo(waiter, offer);
}
