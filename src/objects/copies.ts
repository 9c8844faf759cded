import { type Outcome, Refusal, reply, replyLater, unwrap } from "../model/failure.ts";
import { type Position, readPage } from "../store/copy/read.ts";
import { lastIdsUnlessDamaged } from "../store/copy/restored.ts";
import { forgetPast } from "../store/copy/template.ts";
import { READER_LEASE_MS, releaseReader } from "../store/copy/tracking.ts";
import { hasTables } from "../store/sql.ts";
import { Admissions } from "./admissions.ts";
import { authorize, authorized } from "./authorize.ts";
import { type CopyReply, type CopyRequest, peer } from "./peers.ts";
import { receivePage } from "./receive-page.ts";
import type { WorkspaceState } from "./state.ts";
import { transact } from "./transact.ts";

/** The part of a workspace's RPC surface that copies it: backups, templates, and the pages that another object reads. */
export class Copies extends Admissions {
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

  /** Stores one more part of the backup of what a restore replaces. Returns whether that backup is complete. */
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
      const lastIds = handOver && hasTables(sql) ? lastIdsUnlessDamaged(sql) : undefined;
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
      state.forwardTo(reader);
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
}
