import { attempt } from "../model/failure.ts";
import { SECOND } from "../model/limits.ts";
import type { Listener } from "../model/live.ts";
import { taskId } from "../model/task.ts";
import { nextWake, readyByAssignee } from "../store/claims/queue.ts";
import type { Reading } from "../store/context.ts";
import type { Sql } from "../store/sql.ts";
import { claimableKeys } from "../store/tasks/assignees.ts";
import { requireUnder } from "../store/tasks/under.ts";
import { type Listeners, send } from "./listeners.ts";

/** A caller who waits in `claim_task`. It is kept with its socket, and so lasts while the object sleeps. */
interface Waiter {
  /** Its place in line. */
  arrived: number;
  credential: string;
  assignees: string[];
  with_label: string | undefined;
  /** The id of the task that it takes work under. */
  under?: string | undefined;
  request: string | undefined;
}

/** A waiter that has not answered an offer in this time is passed over, until it does. */
const OFFER_MS = 2 * SECOND;

/**
 * Offers each ready task to one waiter: the first in line that may have it. That waiter claims a task and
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
    const { with_label, under, agent, request } = listener.wait ?? {};
    // Several may arrive in one millisecond.
    this.#lastArrival = Math.max(now, this.#lastArrival + 0.001);
    const assignees = claimableKeys(db, agent);
    const waiter: Waiter = {
      arrived: this.#lastArrival,
      credential: actor.id,
      assignees,
      with_label,
      under: under && taskId(requireUnder(db.sql, under).id),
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

    const readyByWish = new Map<string, Map<string | null, number[]>>();
    for (const { socket, waiter } of line) {
      if (this.#offers.has(socket)) continue;
      const wish = JSON.stringify([waiter.with_label, waiter.under]);
      const ready = readyByWish.get(wish) ?? readyFor(db, waiter);
      readyByWish.set(wish, ready);
      const task = [...waiter.assignees, null]
        .map((assignee) => ready.get(assignee)?.find((id) => !offered.has(id)))
        .find((id) => id !== undefined);
      if (task === undefined) continue;
      offered.add(task);
      this.#offers.set(socket, { task, until: db.now + OFFER_MS });
      send(socket, { work: true });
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
      const waiter: Waiter | undefined =
        this.#attachments.get(socket) ?? socket.deserializeAttachment().waiter;
      if (waiter) this.#attachments.set(socket, waiter);
      return waiter ? { socket, waiter } : [];
    });
    return line.sort((a, b) => a.waiter.arrived - b.waiter.arrived);
  }
}

/** The task that a waiter named may have been deleted since. It is told so when its time is up. */
function readyFor(db: Pick<Reading, "sql" | "now">, waiter: Waiter) {
  const ready = attempt(() => readyByAssignee(db, waiter));
  return ready.ok ? ready.value : new Map<string | null, number[]>();
}
