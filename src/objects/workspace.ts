import type { Access, AdminCredential, Credential, RetryKey } from "../model/access.ts";
import { attempt, type Outcome, Refusal } from "../model/failure.ts";
import { KINDS, type Kind, type Ref, refOf } from "../model/item.ts";
import { LISTENER_HEADER, type Listener } from "../model/live.ts";
import { WORKSPACE_HEADER } from "../model/web.ts";
import type { Reading } from "../store/context.ts";
import { expireReaders } from "../store/copy/tracking.ts";
import { inboxOf } from "../store/inbox/inbox.ts";
import { dismissMention } from "../store/inbox/mentions.ts";
import { ITEM_KINDS } from "../store/kinds.ts";
import { earlierReply, keepReply } from "../store/replies.ts";
import * as resources from "../store/resources.ts";
import { sessionKey, subscribe, unsubscribe } from "../store/subscriptions.ts";
import { isBuiltIn } from "../tools/catalogue.ts";
import { type Call, runRead, runWrite } from "../tools/run.ts";
import type { Result } from "../tools/tool.ts";
import {
  authorize,
  authorizeCall,
  authorized,
  namedReply,
  type Policy,
  toolNamed,
  UNCHARGED,
} from "./authorize.ts";
import { Handovers } from "./handovers.ts";
import type { ObjectEnv } from "./peers.ts";
import { type WorkspaceOptions, WorkspaceState } from "./state.ts";
import { transact } from "./transact.ts";
import {
  openTransfer,
  type StepInput,
  type StepName,
  type TransferKind,
  takeStep,
} from "./transfers.ts";

const READING_INBOX: Policy = {
  usage: "reads",
  call: { tool: "list_tasks", args: {}, via: "inbox" },
};

/**
 * One tenant. Its methods are the RPC surface: only add to it, as old code outlives a deploy.
 *
 * RPC reaches only the methods of this one class, so its subjects are a chain of base classes, each in its
 * own file: `Handovers`, `Copies`, `Admissions` and `Administration`. They share only the `WorkspaceState`.
 */
export class Workspace extends Handovers {
  readonly #state: WorkspaceState;

  constructor(ctx: DurableObjectState, env: ObjectEnv, options: WorkspaceOptions) {
    const state = new WorkspaceState(ctx, env, options);
    super(ctx, env, state);
    this.#state = state;
  }

  /** Runs a tool. It takes a `[Credential, Call]` and returns an `Outcome`, as JSON: strings cross RPC at half the cost. */
  call(json: string): string | Promise<string> {
    const [credential, call]: [Credential, Call] = JSON.parse(json);
    const run = () =>
      JSON.stringify(namedReply(this.#state, () => this.#runTool(credential, call)));
    const writes = this.#state.options.tools.get(call.tool)?.kind === "write";
    const { restoreLock } = this.#state;
    return writes ? restoreLock.whenFree(run) : restoreLock.whenReadable(run);
  }

  #runTool(credential: Credential, call: Call): Result {
    const state = this.#state;
    const tool = toolNamed(state, call.tool, call.args);
    const isPreview = call.args.dry_run === true;
    const usage = tool.annotations.readOnlyHint || isPreview ? "reads" : "writes";
    const db = authorize(
      state,
      credential,
      call.again ? { call, rateLimit: false } : { call, usage },
    );
    const { args, origin: baseUrl, idempotency: retryKey } = call;
    const { tools } = state.options;
    if (state.vendorFault && !isBuiltIn(tool.name))
      throw new Refusal(
        "internal",
        `${tool.name} cannot run, as the server's ${state.vendorFault}`,
      );

    if (tool.kind === "read") return runRead({ ...db, baseUrl, tools }, tool, call);
    if (tool.kind === "write") {
      const write = { name: tool.name, retryKey, isIdle: tool.idle, freesSpace: tool.freesSpace };
      return transact(state, db, write, (tx) => runWrite({ ...tx, baseUrl, tools }, tool, args));
    }
    // The Worker runs an edge tool, now that it is allowed, unless this is a repeat.
    const earlier = retryKey && earlierReply<Result>(db, retryKey);
    return { actor: db.actor, workspace: db.settings.id, earlier };
  }

  /** Keeps an edge tool's result for a repeat of its call. */
  keepResult(credential: Credential, retryKey: RetryKey, json: string) {
    return authorized(this.#state, credential, UNCHARGED, (db) =>
      keepReply(db, retryKey, JSON.parse(json)),
    );
  }

  access(credential: Credential): Outcome<Access> {
    return authorized(this.#state, credential, {}, ({ actor, settings }) => ({
      scope: actor.scope,
      disabledTools: settings.disabled_tools,
      onlyTools: actor.tools,
      instructions: settings.instructions,
    }));
  }

  // The inbox

  inbox(credential: Credential) {
    return authorized(this.#state, credential, READING_INBOX, inboxOf);
  }

  dismissMention(credential: Credential, note: number) {
    return authorized(this.#state, credential, READING_INBOX, (db) => {
      transact(this.#state, db, { name: "inbox", freesSpace: true }, (tx) =>
        dismissMention(tx, note),
      );
      return {};
    });
  }

  // Files

  openTransfer(credential: AdminCredential, kind: TransferKind, isPreview = false) {
    return namedReply(this.#state, () => openTransfer(this.#state, credential, kind, isPreview));
  }

  /** Input that holds no bytes comes as JSON, which crosses RPC faster than many small objects. */
  transfer<Name extends StepName>(
    credential: AdminCredential,
    step: Name,
    input: string | StepInput<Name>,
  ) {
    return takeStep(
      this.#state,
      credential,
      step,
      typeof input === "string" ? JSON.parse(input) : input,
    );
  }

  // MCP resources

  listResources(credential: Credential, cursor: string | undefined) {
    return authorized(this.#state, credential, { usage: "reads" }, (db) => {
      const kinds = KINDS.filter((kind) => this.#mayList(db, kind));
      return resources.listResources(db, kinds, cursor);
    });
  }

  /** `id` is a task's number or a document's path. */
  readResource(credential: Credential, id: number | string) {
    const ref = refOf(`${id}`);
    return authorized(this.#state, credential, readingResource(ref), (db) =>
      resources.readResource(db, ref),
    );
  }

  completeId(credential: Credential, kind: Kind, typed: string) {
    return authorized(this.#state, credential, { usage: "reads" }, (db) =>
      this.#mayList(db, kind)
        ? ITEM_KINDS[kind].complete(db, typed)
        : { values: [], hasMore: false },
    );
  }

  subscribe(credential: Credential, session: string, resource: string, uri: string) {
    return authorized(this.#state, credential, readingResource(refOf(resource)), (db) => {
      const listening = this.#state.listeners.sessions();
      subscribe(db, sessionKey(db.actor.id, session), resource, uri, listening);
    });
  }

  /** Without a resource, ends the whole session. */
  unsubscribe(credential: Credential, session: string, resource?: string) {
    return authorized(this.#state, credential, {}, (db) => {
      const key = sessionKey(db.actor.id, session);
      unsubscribe(db.sql, key, resource);
      if (resource === undefined) this.#state.listeners.endSession(key);
    });
  }

  #mayList(db: Reading, kind: Kind): boolean {
    const call = { tool: ITEM_KINDS[kind].listTool, args: {}, via: "resource" };
    return attempt(() => authorizeCall(this.#state, db, call)).ok;
  }

  // Listeners and the alarm

  /** Opens a socket for a `Listener`. Only `fetch` can return one. */
  override fetch(request: Request): Response {
    const listener: Listener = JSON.parse(
      decodeURIComponent(request.headers.get(LISTENER_HEADER) ?? ""),
    );
    // A wait was charged with its call.
    const outcome = authorized(
      this.#state,
      listener.proof,
      { rateLimit: listener.hears !== "work" },
      (db) => {
        if (listener.hears === "work") return this.#state.waiters.accept(db, listener);
        if (listener.hears === "changes")
          db.checkCall?.({ tool: "list_changes", args: {}, via: "events" });
        return this.#state.listeners.accept(db.actor, listener);
      },
    );
    if (!outcome.ok) return Response.json(outcome);
    const headers = { [WORKSPACE_HEADER]: outcome.workspace ?? "" };
    return new Response(null, { status: 101, webSocket: outcome.value, headers });
  }

  /** Only a waiter sends a message, and only to report that it has no task. */
  override webSocketMessage(socket: WebSocket): void {
    this.#state.waiters.reported(socket);
  }

  /** The runtime answers the close. A waiter may have left a task that it was offered. */
  override webSocketClose(): void {
    this.#state.waiters.offerWork();
  }

  cancelWait(credential: Credential, request: string) {
    return authorized(this.#state, credential, UNCHARGED, ({ actor }) =>
      this.#state.waiters.cancel(actor.id, request),
    );
  }

  override async alarm(): Promise<void> {
    const state = this.#state;
    const { restoreLock, alarm, listeners } = state;
    alarm.hasRung();
    if (state.isDamaged) return;
    const upload = state.takeover.job ? undefined : state.upload.value;
    if (upload && upload.until <= Date.now()) await state.wipe();
    else alarm.wakeAt(upload?.until);
    alarm.wakeAt(await state.takeover.onAlarm());

    if (!state.settings) return;
    // During a restore the log is incomplete, so it must be neither sent to webhooks nor pruned.
    if (restoreLock.isHeld()) return alarm.postpone();
    await alarm.run(state.settings.id, listeners.sessions());
    alarm.wakeAt(await state.backups.onAlarm());
    if (state.settings) alarm.wakeAt(expireReaders(state.sql, Date.now()));
  }
}

function readingResource({ kind, id }: Ref): Policy {
  return { usage: "reads", call: { ...ITEM_KINDS[kind].readCall(id), via: "resource" } };
}
