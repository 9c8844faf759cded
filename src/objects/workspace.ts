import { DurableObject } from "cloudflare:workers";
import type {
  Access,
  AdminCredential,
  Credential,
  CredentialKind,
  NewCredential,
  NewSecret,
  RetryKey,
  SignIn,
} from "../model/access.ts";
import { LogLevel } from "../model/config.ts";
import { attempt, type Outcome, reply } from "../model/failure.ts";
import { KINDS, type Kind, type Ref, refOf } from "../model/item.ts";
import { LISTENER_HEADER, type Listener } from "../model/live.ts";
import { DEFAULT_SETTINGS, type Listing, type SettingsPatch } from "../model/workspace.ts";
import { listCredentials, revokeCredential } from "../store/access/credentials.ts";
import * as grants from "../store/access/grants.ts";
import * as keys from "../store/access/keys.ts";
import type { Reading } from "../store/context.ts";
import { ITEM_KINDS } from "../store/kinds.ts";
import { earlierReply, keepReply } from "../store/replies.ts";
import * as resources from "../store/resources.ts";
import { saveSettings } from "../store/settings.ts";
import { sessionKey, subscribe, unsubscribe } from "../store/subscriptions.ts";
import { usageBetween } from "../store/usage.ts";
import * as webhooks from "../store/webhooks.ts";
import { type Call, runWrite } from "../tools/run.ts";
import type { Result } from "../tools/tool.ts";
import { authorize, authorizeCall, type Policy, recheckAccess, toolNamed } from "./authorize.ts";
import { type WorkspaceOptions, WorkspaceState } from "./state.ts";
import { transact } from "./transact.ts";
import {
  openTransfer,
  type StepInput,
  type StepName,
  type TransferKind,
  takeStep,
} from "./transfers.ts";

const UNCHARGED: Policy = { rateLimit: false };

/** One tenant. Its methods are the RPC surface: only add to it, as old code outlives a deploy. */
export class Workspace extends DurableObject<unknown> {
  readonly #state: WorkspaceState;

  constructor(ctx: DurableObjectState, env: { LOG_LEVEL?: unknown }, options: WorkspaceOptions) {
    super(ctx, env);
    // The Worker refuses every request while the setting is bad.
    const LOG_LEVEL = LogLevel.catch("info").parse(env.LOG_LEVEL);
    this.#state = new WorkspaceState(ctx, { LOG_LEVEL }, options);
  }

  /** Runs a tool. It takes a `[Credential, Call]` and returns an `Outcome`, as JSON: strings cross RPC at half the cost. */
  call(json: string): string | Promise<string> {
    const [credential, call]: [Credential, Call] = JSON.parse(json);
    const run = () => JSON.stringify(reply(() => this.#runTool(credential, call)));
    const writes = this.#state.options.tools.get(call.tool)?.kind === "write";
    return writes ? this.#state.restoreLock.after(run) : run();
  }

  #runTool(credential: Credential, call: Call): Result {
    const state = this.#state;
    const tool = toolNamed(state, call.tool);
    const usage = tool.annotations.readOnlyHint ? "reads" : "writes";
    const db = authorize(
      state,
      credential,
      call.again ? { call, rateLimit: false } : { call, usage },
    );
    const { args, origin: baseUrl, idempotency: retryKey } = call;
    const { tools } = state.options;

    if (tool.kind === "read") return tool.run({ ...db, baseUrl, tools }, args);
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
    return this.#authorized(credential, UNCHARGED, (db) =>
      keepReply(db, retryKey, JSON.parse(json)),
    );
  }

  access(credential: Credential): Outcome<Access> {
    return this.#authorized(credential, {}, ({ actor, settings }) => ({
      scope: actor.scope,
      disabledTools: settings.disabled_tools,
    }));
  }

  // Files

  openTransfer(credential: Credential, kind: TransferKind) {
    return reply(() => openTransfer(this.#state, credential, kind));
  }

  /** Input that holds no bytes comes as JSON, which crosses RPC faster than many small objects. */
  transfer<Name extends StepName>(
    credential: Credential,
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
    return this.#authorized(credential, { usage: "reads" }, (db) => {
      const kinds = KINDS.filter((kind) => this.#mayList(db, kind));
      return resources.listResources(db, kinds, cursor);
    });
  }

  /** `id` is a task's number or a document's path. */
  readResource(credential: Credential, id: number | string) {
    const ref = refOf(`${id}`);
    return this.#authorized(credential, readingResource(ref), (db) =>
      resources.readResource(db, ref),
    );
  }

  completeId(credential: Credential, kind: Kind, typed: string) {
    return this.#authorized(credential, { usage: "reads" }, (db) =>
      this.#mayList(db, kind)
        ? ITEM_KINDS[kind].complete(db, typed)
        : { values: [], hasMore: false },
    );
  }

  subscribe(credential: Credential, session: string, resource: string, uri: string) {
    return this.#authorized(credential, readingResource(refOf(resource)), (db) => {
      const listening = this.#state.listeners.sessions();
      subscribe(db, sessionKey(db.actor.id, session), resource, uri, listening);
    });
  }

  /** Without a resource, ends the whole session. */
  unsubscribe(credential: Credential, session: string, resource?: string) {
    return this.#authorized(credential, {}, (db) => {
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
    const outcome = this.#authorized(
      listener.proof,
      { rateLimit: listener.hears !== "work" },
      (db) => {
        if (listener.hears === "changes")
          db.askVendor?.({ tool: "list_changes", args: {}, via: "events" });
        return this.#state.listeners.accept(db.actor, listener);
      },
    );
    return outcome.ok
      ? new Response(null, { status: 101, webSocket: outcome.value })
      : Response.json(outcome);
  }

  override webSocketClose(): void {
    // The runtime answers the close, and a socket has no state to clear.
  }

  override async alarm(): Promise<void> {
    const { settings, restoreLock, alarm, listeners } = this.#state;
    if (!settings) return;
    // Half a history must be neither delivered nor pruned.
    if (restoreLock.isHeld()) alarm.postpone();
    else await alarm.run(settings.id, listeners.sessions());
  }

  // The workspace itself

  provision({ id, name, created_at }: Listing, patch: SettingsPatch) {
    const state = this.#state;
    state.settings ??= state.sql.atomically(() => {
      state.migrate();
      return saveSettings(state.sql, { ...DEFAULT_SETTINGS, id, name, created_at }, patch);
    });
    return this.show();
  }

  show() {
    return this.#authorized("operator", {}, (db) => db.settings);
  }

  configure(patch: SettingsPatch) {
    const state = this.#state;
    return this.#authorized("operator", {}, (db) => {
      const settings = saveSettings(db.sql, db.settings, patch);
      state.settings = settings;
      if (patch.limits) state.rateLimiter.refill();
      if (`${settings.disabled_tools}` !== `${db.settings.disabled_tools}`)
        state.listeners.announceToolChange();
      recheckAccess(state);
      return settings;
    });
  }

  usage(credential: AdminCredential, from?: string, to?: string) {
    return this.#authorized(
      credential,
      { scope: { needed: "admin", action: "Seeing usage" } },
      (db) => {
        this.#state.alarm.storeUsage();
        return { ...usageBetween(db.sql, from, to), limits: db.settings.limits };
      },
    );
  }

  async erase(): Promise<Outcome<void>> {
    this.#state.settings = undefined;
    recheckAccess(this.#state);
    this.#state.alarm.reset();
    await this.ctx.storage.deleteAll();
    return { ok: true, value: undefined };
  }

  // Keys, invitations, grants and sessions

  listCredentials(credential: AdminCredential, kind: CredentialKind) {
    return this.#authorized(credential, managing(kind), (db) => listCredentials(db, kind));
  }

  createCredential(
    credential: AdminCredential,
    kind: "key" | "invitation",
    wanted: NewCredential,
    secret: NewSecret,
  ) {
    return this.#changeAccess(credential, managing(kind), (db) =>
      keys.createCredential(db, kind, wanted, secret),
    );
  }

  rotateKey(credential: AdminCredential, id: string, graceSeconds: number, secret: NewSecret) {
    return this.#changeAccess(credential, managing("key"), (db) =>
      keys.rotateKey(db, id, graceSeconds, secret),
    );
  }

  revokeCredential(credential: AdminCredential, kind: CredentialKind, id: string) {
    return this.#changeAccess(credential, managing(kind), (db) => revokeCredential(db, kind, id));
  }

  revokeSubject(credential: AdminCredential, subject: string) {
    return this.#changeAccess(credential, managing("grant"), (db) =>
      grants.revokeSubject(db, subject),
    );
  }

  /** What a consent page shows of the person and the workspace. */
  signIn(signIn: SignIn) {
    return this.#authorized(signIn, UNCHARGED, ({ actor, settings }) => ({
      workspace: settings.name,
      name: actor.name,
      scope: actor.scope,
    }));
  }

  createGrant(signIn: SignIn, grant: grants.NewGrant) {
    return this.#changeAccess(signIn, UNCHARGED, (db) => grants.createGrant(db, signIn, grant));
  }

  createSession(signIn: SignIn, secretHash: string, lifetime: number) {
    return this.#changeAccess(signIn, UNCHARGED, (db) =>
      grants.createSession(db, signIn, secretHash, lifetime),
    );
  }

  showSession(credential: Credential) {
    return this.#authorized(credential, {}, grants.showSession);
  }

  endSession(credential: Credential) {
    return this.#changeAccess(credential, UNCHARGED, (db) =>
      revokeCredential(db, "grant", db.actor.id),
    );
  }

  createSignInLink(credential: Credential, secretHash: string) {
    return this.#changeAccess(credential, {}, (db) => keys.createSignInLink(db, secretHash));
  }

  extendGrant(credential: Credential) {
    return this.#changeAccess(credential, UNCHARGED, grants.extendGrant);
  }

  // Webhooks

  listWebhooks() {
    return this.#authorized("operator", {}, webhooks.listWebhooks);
  }

  createWebhook(url: string, request?: RetryKey) {
    this.#state.alarm.expectWebhooks();
    return this.#authorized("operator", {}, (db) =>
      db.sql.atomically(() => webhooks.createWebhook(db, url, request)),
    );
  }

  rotateWebhook(id: string, graceSeconds: number, request?: RetryKey) {
    return this.#authorized("operator", {}, (db) =>
      db.sql.atomically(() => webhooks.rotateWebhook(db, id, graceSeconds, request)),
    );
  }

  replayWebhook(id: string, fromChange?: number) {
    return this.#authorized("operator", {}, (db) => {
      const webhook = webhooks.replayWebhook(db, id, fromChange);
      this.#state.alarm.planDeliveries(db.now);
      return webhook;
    });
  }

  deleteWebhook(id: string) {
    return this.#authorized("operator", {}, (db) => webhooks.deleteWebhook(db, id));
  }

  /** Authorizes a credential, does the work, and returns its result or its refusal. */
  #authorized<Value>(
    credential: AdminCredential | SignIn,
    policy: Policy,
    work: (db: Reading) => Value,
  ) {
    return reply(() => work(authorize(this.#state, credential, policy)));
  }

  /** As `#authorized`, for work that changes credentials. Streams that it leaves without a right are ended. */
  #changeAccess<Value>(
    credential: AdminCredential | SignIn,
    policy: Policy,
    work: (db: Reading) => Value,
  ) {
    return this.#authorized(credential, policy, (db) => {
      const { value } = db.sql.atomically(() => ({ value: work(db) }));
      recheckAccess(this.#state);
      return value;
    });
  }
}

function readingResource({ kind, id }: Ref): Policy {
  return { usage: "reads", call: { ...ITEM_KINDS[kind].readCall(id), via: "resource" } };
}

function managing(kind: CredentialKind): Policy {
  // Without `onlyKeys`, a token that lasts an hour could leave behind access that lasts for ever.
  return { scope: { needed: "admin", action: `Managing ${kind}s` }, onlyKeys: kind !== "grant" };
}
