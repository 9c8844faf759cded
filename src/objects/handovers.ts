import { Refusal, reply, replyLater, unwrap } from "../model/failure.ts";
import { DAY } from "../model/limits.ts";
import { badArgument } from "../model/parse.ts";
import { areReadable, emptyTables, isCorruption } from "../store/copy/tables.ts";
import { stopTracking } from "../store/copy/tracking.ts";
import { appendToUpload, openUpload, uploadedBytes } from "../store/copy/upload.ts";
import { clearIndex } from "../store/search/index.ts";
import { isEmpty } from "../store/transfer/restore.ts";
import { authorize, authorized, recheckAccess } from "./authorize.ts";
import { Copies } from "./copies.ts";
import { refuseIfNotServing } from "./not-serving.ts";
import { type Peer, peer } from "./peers.ts";
import { withoutForeignKeys } from "./receive-page.ts";
import type { WorkspaceState } from "./state.ts";
import type { Damage, Plan } from "./takeover-plan.ts";

/** An upload that gets no part for this long is removed. */
const UPLOAD_LIFETIME_MS = DAY;

/** The part of a workspace's RPC surface by which it passes from one object to another, and is erased from them all. */
export class Handovers extends Copies implements Peer {
  readonly #state: WorkspaceState;

  constructor(ctx: DurableObjectState, env: unknown, state: WorkspaceState) {
    super(ctx, env, state);
    this.#state = state;
  }

  // The object that holds the workspace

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
        (previous !== undefined &&
          previous.id !== successor &&
          !unwrap(await peer(state.env, previous.id).discardIfUnused()));
      checkServing();
      if (isBusy || state.successor.value !== previous) {
        const operation = state.takeover.isRunning ? source : state.successor.value?.id;
        const message = `This workspace is being moved or restored. Wait for the operation ${operation}.`;
        throw new Refusal("conflict", message, { operation });
      }

      state.successor.value = { id: successor, request };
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

  /** Stops serving. Returns false if this object was forwarding to that successor already. */
  forwardTo(successor: string) {
    return reply(() => {
      const isChanged = this.#state.forwardedTo.value !== successor;
      this.#state.forwardTo(successor);
      return isChanged;
    });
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
      this.#state.forwardTo(successor);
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
      const { job } = this.#state.takeover;
      if (job?.workspace === workspace && job.origin.from === "upload") return;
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

  /** Removes an upload that was never used, or what is left of a takeover that failed. Returns false if this is neither. */
  discardIfUnused() {
    return replyLater(async () => {
      const { job } = this.#state.takeover;
      if (job && job.status !== "failed") return false;
      await this.#wipe();
      return true;
    });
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
