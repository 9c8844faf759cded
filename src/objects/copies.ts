import { type Outcome, Refusal, reply, replyLater, unwrap } from "../model/failure.ts";
import { DAY } from "../model/limits.ts";
import { badArgument } from "../model/parse.ts";
import { type Position, readPage } from "../store/copy/read.ts";
import { lastIdsOf } from "../store/copy/restored.ts";
import { areReadable, emptyTables, isCorruption } from "../store/copy/tables.ts";
import { forgetPast } from "../store/copy/template.ts";
import { READER_LEASE_MS, releaseReader, stopTracking } from "../store/copy/tracking.ts";
import { appendToUpload, openUpload, uploadedBytes } from "../store/copy/upload.ts";
import { clearIndex } from "../store/search/index.ts";
import { hasTables } from "../store/sql.ts";
import { isEmpty } from "../store/transfer/restore.ts";
import { Admissions } from "./admissions.ts";
import { authorize, authorized, recheckAccess } from "./authorize.ts";
import { refuseIfNotServing } from "./not-serving.ts";
import { type CopyReply, type CopyRequest, type Peer, peer } from "./peers.ts";
import { receivePage, withoutForeignKeys } from "./receive-page.ts";
import type { WorkspaceState } from "./state.ts";
import type { Damage, Plan } from "./takeover-plan.ts";
import { transact } from "./transact.ts";

/** An upload that gets no part for this long is removed. */
const UPLOAD_LIFETIME_MS = DAY;

/** The part of a workspace's RPC surface that copies it: backups, templates, moves and restores. */
export class Copies extends Admissions implements Peer {
  readonly #state: WorkspaceState;

  constructor(ctx: DurableObjectState, env: unknown, state: WorkspaceState) {
    super(ctx, env, state);
    this.#state = state;
  }

  // Backups

  backUp(id: string | undefined, jurisdiction: string | undefined) {
    return replyLater(() => {
      authorize(this.#state, "operator");
      return this.#state.backups.advance({ id, jurisdiction, reason: "requested" });
    });
  }

  /** Returns whether it is whole. */
  backUpReplaced(id: string, jurisdiction: string | undefined) {
    return replyLater(async () => {
      const { stored } = await this.#state.backups.advance({
        id,
        jurisdiction,
        reason: "replaced",
      });
      return stored?.id === id;
    });
  }

  // A template's copy

  /** Copies one more page of a template's object into this new workspace. Returns where to go on, unless that was the last. */
  copyTemplate(template: string, position: Position | undefined) {
    const state = this.#state;
    return replyLater(async () => {
      const source = peer(state.env, template);
      const reader = state.objectId;
      const { page, next } = unwrap(
        await source.copyPage({ reader, selection: "present", position, handOver: false }),
      );
      await receivePage(state, page, { index: true });
      const db = authorize(state, "operator");
      if (state.sql.bytes > db.settings.limits.storage_bytes)
        throw new Refusal("limit_exceeded", "The template is larger than limits.storage_bytes.");
      if (next) return next;
      if (position) unwrap(await source.endCopy(reader));
      transact(state, db, { name: "template", freesSpace: true }, forgetPast);
      return undefined;
    });
  }

  // The source of a copy

  /** The object that holds the workspace now, for a copy to read. */
  whereIsIt() {
    return authorized(this.#state, "operator", {}, () => this.#state.objectId);
  }

  copyPage(request: CopyRequest): Outcome<CopyReply> {
    const state = this.#state;
    const { sql } = state;
    const { reader, handOver } = request;
    return reply(() => {
      // This comes before any write, as meeting damage in a transaction ends the object.
      const lastIds = handOver && hasTables(sql) ? lastIdsOf(sql) : undefined;
      // The reader asks again for the last page if its answer was lost.
      if (state.forwardedTo.value !== reader) {
        authorize(state, "operator");
        if (handOver && state.successor.value?.id !== reader)
          throw new Refusal("conflict", "Another move or restore of this workspace has begun.");
        state.alarm.storeUsage();
      }
      const now = Date.now();
      const read = sql.atomically(() => readPage(sql, request, now));
      if (read.next) state.alarm.wakeAt(now + READER_LEASE_MS);
      if (read.next || !handOver) return read;
      this.#forward(reader);
      return { ...read, lastIds };
    });
  }

  /** If the workspace had passed to the reader, this object takes it back. */
  endCopy(reader: string) {
    const state = this.#state;
    return reply(() => {
      if (state.forwardedTo.value === reader) {
        state.forwardedTo.value = undefined;
        state.open();
        state.alarm.wakeAt(Date.now());
      }
      if (state.settings) releaseReader(state.sql, reader, Date.now());
    });
  }

  /**
   * Allows one new object to take this workspace over, unless another is doing so. `earlier` is the
   * object of the same request, if this is a repeat of it.
   */
  expectSuccessor(successor: string, request: string | undefined, damage?: Damage) {
    const state = this.#state;
    const checkServing = () => damage === "access" || authorize(state, "operator");
    return replyLater(async (): Promise<{ source: string; earlier?: string }> => {
      const source = state.objectId;
      checkServing();
      if (request && state.takeover.job?.request === request) return { source, earlier: source };

      const previous = state.successor.value;
      if (request && previous?.request === request) return { source, earlier: previous.id };
      const isBusy =
        state.takeover.isRunning ||
        (previous && unwrap(await peer(state.env, previous.id).isTakingOver()));
      checkServing();
      if (isBusy || state.successor.value !== previous)
        throw new Refusal("conflict", "This workspace is being moved or restored. Wait for that.");

      state.successor.value = { id: successor, request };
      // That is an upload that was never used, or a takeover that failed.
      if (previous && previous.id !== successor) await peer(state.env, previous.id).erase([source]);
      return { source };
    });
  }

  /** Reads the whole database, to find what a restore cannot count on. */
  findDamage() {
    const state = this.#state;
    const { sql, objectId: source } = state;
    return replyLater(async (): Promise<{ source: string; damage: Damage }> => {
      // Meeting damage in a transaction would end the object.
      await this.ctx.storage.sync();
      if (!state.isDamaged) refuseIfNotServing(state);
      // The directory lists this object, so if it has no tables it has lost its database.
      if (state.isDamaged || !areReadable(sql, "access")) return { source, damage: "access" };
      return { source, damage: areReadable(sql, "all but access") ? undefined : "content" };
    });
  }

  /** Whether a restore would replace nothing. */
  isEmpty() {
    return authorized(this.#state, "operator", {}, ({ sql }) => isEmpty(sql));
  }

  /** Returns whether that was news to this object. */
  forwardTo(successor: string) {
    return reply(() => {
      const isNews = this.#state.forwardedTo.value !== successor;
      this.#forward(successor);
      return isNews;
    });
  }

  #forward(successor: string): void {
    const state = this.#state;
    state.forwardedTo.value = successor;
    state.settings = undefined;
    state.listeners.announceWideChange();
    recheckAccess(state);
  }

  /**
   * Removes the data of a workspace that is served from another object now, and keeps only the way there.
   * Wiping frees more, but is not atomic with what follows it, so the object that credentials lead to is
   * emptied in place.
   */
  retire(successor: string, inPlace: boolean) {
    const state = this.#state;
    const { sql } = state;
    return replyLater(async () => {
      if (inPlace) {
        await state.backups.cancel();
        await withoutForeignKeys(state, () => {
          stopTracking(sql);
          emptyTables(sql, "all");
          clearIndex(sql);
        });
      } else {
        await this.#wipe();
      }
      this.#forward(successor);
    });
  }

  // Point-in-time recovery, which only Cloudflare has. These two are all that use it.

  checkRewind(time: number) {
    return replyLater(async () => {
      const { settings } = authorize(this.#state, "operator");
      await this.ctx.storage.getBookmarkForTime(time).catch((cause) => {
        const problem = /does not implement/.test(`${cause}`)
          ? "needs point-in-time recovery, which only Cloudflare's network has. Restore a backup instead."
          : "is not a moment that Cloudflare has kept. Restore a backup instead.";
        throw badArgument("at", problem);
      });
      if (time < (this.#state.takeover.job?.activeAt ?? Date.parse(settings.created_at))) {
        const problem = "is before the workspace was made, last moved or last restored.";
        throw badArgument("at", `${problem} Restore a backup instead.`);
      }
    });
  }

  rewind(time: number) {
    return replyLater(async () => {
      const { storage } = this.ctx;
      await storage.onNextSessionRestoreBookmark(await storage.getBookmarkForTime(time));
      this.ctx.abort("The object restarts from an earlier moment");
    });
  }

  // The object that takes over

  beginUpload(workspace: string) {
    return reply(() => {
      openUpload(this.#state.sql);
      this.#keepUpload(workspace);
    });
  }

  /** Returns how many bytes there are now. */
  addToUpload(workspace: string, offset: number, bytes: Uint8Array) {
    return reply(() => {
      this.#requireUpload(workspace);
      this.#keepUpload(workspace);
      return appendToUpload(this.#state.sql, offset, bytes);
    });
  }

  checkUpload(workspace: string) {
    return reply(() => {
      // A repeat of the request that began its restore finds it in use.
      if (this.#state.takeover.job?.workspace === workspace) return;
      this.#requireUpload(workspace);
      if (uploadedBytes(this.#state.sql) === 0) throw badArgument("upload", "has no bytes yet.");
    });
  }

  #requireUpload(workspace: string): void {
    if (this.#state.upload.value?.workspace === workspace) return;
    const message = "There is no such upload. It may have been used, replaced, or left for a day.";
    throw new Refusal("not_found", message);
  }

  #keepUpload(workspace: string): void {
    const until = Date.now() + UPLOAD_LIFETIME_MS;
    this.#state.upload.value = { workspace, until };
    this.#state.alarm.wakeAt(until);
  }

  takeOver(plan: Plan) {
    return reply(() => {
      this.#state.upload.value = undefined;
      this.#state.takeover.start(plan);
    });
  }

  showOperation(workspace: string) {
    return reply(() => this.#state.takeover.show(workspace));
  }

  isTakingOver() {
    return reply(() => this.#state.takeover.isRunning);
  }

  // Erasure

  /** Erases the other objects that this workspace is in first, so that an erasure which is cut off can be repeated. */
  erase(visited: string[] = []) {
    const state = this.#state;
    return replyLater(async () => {
      state.settings = undefined;
      recheckAccess(state);
      for (const other of this.#otherObjects()) {
        if (visited.includes(other)) continue;
        unwrap(await peer(state.env, other).erase([...visited, state.objectId]));
      }
      await this.#wipe();
    });
  }

  #otherObjects(): Set<string> {
    const { forwardedTo, successor, takeover } = this.#state;
    try {
      const replaced = takeover.isRunning ? takeover.job?.source : undefined;
      const others = [forwardedTo.value, successor.value?.id, replaced];
      return new Set(others.filter((id) => id !== undefined));
    } catch (error) {
      if (isCorruption(error)) return new Set();
      throw error;
    }
  }

  #wipe(): Promise<void> {
    const state = this.#state;
    return state.takeover.whileWiping(() => state.wipe());
  }
}
