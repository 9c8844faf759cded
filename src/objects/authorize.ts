import {
  type Actor,
  type AdminCredential,
  type Credential,
  requireToolAllowed,
  type SignIn,
  unknownCredential,
} from "../model/access.ts";
import { withoutRoot } from "../model/document.ts";
import { attempt, beingUpdated, type Outcome, Refusal, reply } from "../model/failure.ts";
import { refOf } from "../model/item.ts";
import { MINUTE } from "../model/limits.ts";
import { taskId } from "../model/task.ts";
import type { Settings } from "../model/workspace.ts";
import { actorOf, type CredentialState, loadCredentialState } from "../store/access/actors.ts";
import type { Reading, ToolUse } from "../store/context.ts";
import { documentsNamed, findDocumentPart } from "../store/documents/document.ts";
import type { Sql } from "../store/sql.ts";
import { requireUnder } from "../store/tasks/under.ts";
import { isBuiltIn } from "../tools/catalogue.ts";
import { requireToolEnabled } from "../tools/run.ts";
import type { Tool } from "../tools/tool.ts";
import { requireKnown } from "./known-arguments.ts";
import { refuseIfNotServing } from "./not-serving.ts";
import type { WorkspaceState } from "./state.ts";

/** What a call needs, and how it is charged. */
export interface Policy {
  /** The tool call that this is, or stands for. The tool's scope, its switch and the vendor's rule all apply. */
  call?: ToolUse;
  /** False for a later step of a call that has been charged, and for signing in and out. */
  rateLimit?: boolean;
  /** What the call is counted as, unless it is refused. */
  usage?: "reads" | "writes" | undefined;
  /** A further check of the caller's right, which refuses by throwing. */
  check?: ((db: Reading) => void) | undefined;
}

/** A credential's time of last use is stored at most this often, so that reading stays free of writes. */
const USE_PRECISION_MS = 60 * MINUTE;

export const UNCHARGED: Policy = { rateLimit: false };

const OPERATOR: Actor = {
  id: "operator",
  kind: "operator",
  name: "operator",
  scope: "admin",
  until: null,
};

/** The context for what the operator does. No list of tools and no vendor's rule applies to it. */
export function operatorContext(sql: Sql, settings: Settings, now: number): Reading {
  return { sql, settings, actor: OPERATOR, now, checkCall: undefined };
}

/**
 * Decides whether a credential may do something, and returns the context to do it in. Do it without
 * yielding, so that a revocation cannot come in between.
 */
export function authorize(
  state: WorkspaceState,
  credential: AdminCredential | SignIn,
  policy: Policy = {},
): Reading {
  const { sql, settings } = state;
  const now = Date.now();
  if (!settings) refuseIfNotServing(state);
  if (credential === "operator") {
    if (!settings) throw new Refusal("not_found", "The workspace was erased.");
    return operatorContext(sql, settings, now);
  }

  if (!settings) throw unknownCredential(credential.kind);
  const stored = cachedCredentialState(state, credential, now);
  const { usage } = policy;
  try {
    const db = admit(state, settings, credential, stored, policy, now);
    if (usage) state.alarm.countCall(db.actor.id, usage, now);
    return db;
  } catch (error) {
    // A workspace that is unavailable has not turned the caller away.
    if (usage && error instanceof Refusal && error.code !== "unavailable")
      state.alarm.countCall(usageOwnerOf(stored), "refused", now);
    throw error;
  }
}

/** The id that a refused call is counted under. That of a vendor's user who was erased must not be stored again. */
function usageOwnerOf({ own, member }: CredentialState): string {
  return own.subject !== null && member?.erased_at ? member.id : own.id;
}

/** The checks of a credential that the workspace knows. */
function admit(
  state: WorkspaceState,
  settings: Settings,
  credential: Credential | SignIn,
  stored: CredentialState,
  { call, check, rateLimit = true }: Policy,
  now: number,
): Reading {
  const { sql } = state;
  const actor = actorOf(credential, stored, settings.name, now);
  if (settings.suspended) {
    const message =
      "This workspace is suspended. Its data is intact; ask the operator to resume it.";
    throw new Refusal("forbidden", message, { reason: "suspended" });
  }
  if (rateLimit) state.rateLimiter.charge(actor, settings, now);
  if (rateLimit && now - (stored.usedAt ?? 0) >= USE_PRECISION_MS) {
    stored.usedAt = now;
    state.alarm.noteUse(actor.id, now);
  }

  const db = { sql, settings, actor, now, checkCall: callRule(state, actor, settings.id) };
  if (call) authorizeCall(state, db, call);
  check?.(db);
  return db;
}

/** Authorizes a credential, does the work, and returns its result or its refusal as the reply to an RPC. */
export function authorized<Value>(
  state: WorkspaceState,
  credential: AdminCredential | SignIn,
  policy: Policy,
  work: (db: Reading) => Value,
) {
  return namedReply(state, () => work(authorize(state, credential, policy)));
}

/** As `reply`, with the workspace's id for the Worker's log. */
export function namedReply<Value>(state: WorkspaceState, work: () => Value): Outcome<Value> {
  const outcome = reply(work);
  outcome.workspace = state.settings?.id;
  return outcome;
}

export function authorizeCall(state: WorkspaceState, db: Reading, call: ToolUse): void {
  state.restoreLock.checkReadable();
  requireToolEnabled(db, toolNamed(state, call.tool));
  db.checkCall?.(call);
}

/** The Worker has checked a call, so only an object that still runs the previous release can lack its tool. */
export function toolNamed({ options }: WorkspaceState, name: string, args?: object): Tool {
  const tool = options.tools.get(name);
  if (!tool) throw beingUpdated();
  requireKnown(tool.input, args);
  return tool;
}

/** Call after any change to a credential, or to the workspace's settings. */
export function recheckAccess(state: WorkspaceState): void {
  state.credentials.clear();
  state.listeners.recheck((credential) =>
    attempt(() => authorize(state, credential, UNCHARGED).actor),
  );
}

function cachedCredentialState(
  { credentials, sql }: WorkspaceState,
  credential: Credential | SignIn,
  now: number,
) {
  const key = cacheKey(credential);
  const cached = credentials.get(key);
  if (cached) return cached;
  const loaded = loadCredentialState(sql, credential, now);
  credentials.set(key, loaded);
  return loaded;
}

function cacheKey(credential: Credential | SignIn): string {
  if (credential.kind === "grant") return credential.id;
  if (credential.kind === "member")
    return `${credential.visitor.account} ${credential.visitor.device}`;
  if (credential.kind === "jwt")
    return `${credential.scope}\n${credential.subject}\n${credential.name}`;
  return credential.kind + credential.secretHash;
}

/** The check of each tool call, or of an upload or an imported row: the key's list of tools, and then the vendor's rule. */
function callRule(state: WorkspaceState, actor: Actor, workspace: string): Reading["checkCall"] {
  const askVendor = vendorRule(state, actor, workspace);
  if (!actor.tools) return askVendor;
  return (call) => {
    // A tool that the key may call may itself call others.
    const caller =
      call.via !== undefined && state.options.tools.has(call.via) ? call.via : call.tool;
    requireToolAllowed(actor, caller);
    askVendor?.(call);
  };
}

function vendorRule({ options, sql }: WorkspaceState, actor: Actor, workspace: string) {
  const rule = options.authorize;
  if (!rule) return undefined;
  return ({ tool, args, via }: ToolUse) => {
    const answer = rule({
      actor,
      workspace,
      tool,
      via,
      args: isBuiltIn(tool) ? withCanonicalIds(sql, args) : args,
    });
    // Ignoring either would let through a call that the vendor meant to refuse.
    if (answer instanceof Promise || answer === false)
      throw new Error("authorize must be synchronous, and must refuse by throwing a Refusal");
  };
}

const TASK_ARGUMENT = /^(task_ids?|parent_id|(add_|remove_)?blocked_by)$/;

/** Spells ids as results do, so that a rule about "T-2" or "secret.md" also holds for 2 or "SECRET.md". */
function withCanonicalIds(sql: Sql, args: ToolUse["args"]): ToolUse["args"] {
  const canonical = (name: string, value: unknown): unknown => {
    if (Array.isArray(value)) return value.map((item) => canonical(name, item));
    if (typeof value === "number" && TASK_ARGUMENT.test(name)) return taskId(value);
    if (typeof value === "string" && name === "under") return canonicalUnder(sql, value);
    if (typeof value !== "string" || (name !== "doc_id" && name !== "id")) return value;
    const { kind, id } = refOf(withoutRoot(value));
    if (kind === "task") return id;
    return (findDocumentPart(sql, id)?.[0] ?? documentsNamed(sql, id)[0])?.path ?? value;
  };
  return Object.fromEntries(
    Object.entries(args).map(([name, value]) => [name, canonical(name, value)]),
  );
}

/** The tool itself refuses a name that leads nowhere, once the vendor has allowed the call. */
function canonicalUnder(sql: Sql, name: string): string {
  const top = attempt(() => requireUnder(sql, name));
  return top.ok ? taskId(top.value.id) : name;
}
