import { isRefusal, type Outcome, Refusal, unwrap } from "../model/failure.ts";
import { SECOND } from "../model/limits.ts";
import type { Remote } from "../model/remote.ts";
import type { Context } from "./context.ts";
import { explainPlatformFault } from "./platform-faults.ts";
import { notingWorkspace } from "./workspace-ids.ts";

// Only the objects' types cross into this folder.
export type WorkspaceStub = Remote<import("../objects/workspace.ts").Workspace>;
type DirectoryStub = Remote<import("../objects/directory.ts").Directory>;
export type AccountStub = Remote<import("../objects/account.ts").Account>;
type MetricsStub = Remote<import("../objects/metrics.ts").Metrics>;
export type ThrottleStub = Remote<import("../objects/throttle.ts").Throttle>;
export type CopyPosition = import("../objects/takeover-plan.ts").Job["position"];
export type Origin = import("../objects/takeover-plan.ts").Origin;
export type TransferKind = import("../objects/transfers.ts").TransferKind;
export type StepName = import("../objects/transfers.ts").StepName;
export type StepInput<Name extends StepName> = import("../objects/transfers.ts").StepInput<Name>;
export type StepOutput<Name extends StepName> = import("../objects/transfers.ts").StepOutput<Name>;

type Send<Stub, Value> = (stub: Stub) => Promise<Outcome<Value>>;

interface Options {
  /** A reply can be lost after its commit, so only a call that is safe to repeat is tried again. */
  repeatable?: boolean;
  locationHint?: DurableObjectLocationHint | undefined;
}

const RPC_TIMEOUT_MS = 20 * SECOND;

/** How long a call waits for a workspace's new object to begin serving, and how often it asks. */
const SWITCH_WAIT_MS = 15 * SECOND;
const SWITCH_POLL_MS = 50;
const MOST_MOVES_REMEMBERED = 10_000;

function unavailable(repeatable: boolean, cause?: unknown): Refusal {
  const next = repeatable
    ? "Try again in a moment."
    : "Your write may or may not have been stored: check before you repeat it.";
  return new Refusal("unavailable", `The workspace is busy or restarting. ${next}`, {
    retry_after_seconds: 1,
    cause,
  });
}

function hasFlag(error: unknown, flag: "retryable" | "overloaded" | "durableObjectReset"): boolean {
  return error instanceof Error && Reflect.get(error, flag) === true;
}

function callObject<Stub, Value>(
  c: Context,
  namespace: DurableObjectNamespace,
  id: DurableObjectId,
  send: Send<Stub, Value>,
  { repeatable = true, locationHint }: Options = {},
): Promise<Value> {
  const sendWithRetry = async () => {
    for (let mayRetry = repeatable; ; mayRetry = false) {
      // A stub that has failed stays broken. wrangler.toml binds each namespace to its class.
      const stub = namespace.get(id, locationHint && { locationHint }) as Stub;
      try {
        return unwrap(await send(stub));
      } catch (error) {
        if (hasFlag(error, "overloaded")) throw unavailable(repeatable, error);
        if (!hasFlag(error, "retryable") && !hasFlag(error, "durableObjectReset")) throw error;
        if (!mayRetry) throw unavailable(repeatable, error);
      }
    }
  };
  const sending = sendWithRetry().catch((error) => explainPlatformFault(c, error));
  return c.docket.timeouts.within(c, RPC_TIMEOUT_MS, sending, () => unavailable(repeatable));
}

/** Calls one of a workspace's objects, whether or not it is the one that serves it. */
export function callObjectItself<Value>(
  c: Context,
  id: DurableObjectId,
  send: Send<WorkspaceStub, Value>,
  options?: Options,
) {
  return callObject(c, c.env.WORKSPACES, id, notingWorkspace(c, id, send), options);
}

/** The object that serves a workspace, as far as this isolate knows. */
export function servingObject({ docket, env }: Context, home: DurableObjectId): DurableObjectId {
  const moved = docket.moves.size > 0 && docket.moves.get(home.toString());
  return moved ? env.WORKSPACES.idFromString(moved) : home;
}

/**
 * Calls a workspace by its first object, `home`, which is where credentials lead. If it has been moved or restored
 * since, that object does nothing and names the next, so even a write is safe to send on.
 */
export async function callWorkspace<Value>(
  c: Context,
  home: DurableObjectId,
  send: Send<WorkspaceStub, Value>,
  options?: Options,
): Promise<Value> {
  const { moves } = c.docket;
  for (const until = Date.now() + SWITCH_WAIT_MS; ; ) {
    const object = servingObject(c, home);
    const sent = Date.now();
    try {
      return await callObjectItself(c, object, send, options);
    } catch (error) {
      // The remembered object may have been erased, and so know no credential. The next call starts at `home` again.
      if (isRefusal(error, "unauthorized")) moves.delete(home.toString());
      if (!isRefusal(error, "unavailable") || error.details?.reason !== "moving") throw error;
      const { moved, ...details } = error.details;
      if (Date.now() >= until) throw new Refusal("unavailable", error.message, details);
      if (moves.size >= MOST_MOVES_REMEMBERED) moves.clear();
      if (moved?.from === object.toString()) moves.set(home.toString(), moved.to);
      else await scheduler.wait(SWITCH_POLL_MS);
    } finally {
      c.workspaceTripMs = Date.now() - sent;
    }
  }
}

/** Every method of the directory is safe to repeat. */
export async function callDirectory<Value>(c: Context, send: Send<DirectoryStub, Value>) {
  const { DIRECTORY } = c.env;
  return callObject(c, DIRECTORY, DIRECTORY.idFromName("directory"), send);
}

/** The object that holds a copy of one workspace's entry in the directory. */
export async function callLocator<Value>(
  c: Context,
  workspace: string,
  send: Send<DirectoryStub, Value>,
  options?: Options,
) {
  const { DIRECTORY } = c.env;
  return callObject(c, DIRECTORY, DIRECTORY.idFromName(`locator ${workspace}`), send, options);
}

/** One of the objects that ask workspaces for their usage. */
export function callUsageCollector<Value>(
  c: Context,
  number: number,
  send: Send<DirectoryStub, Value>,
) {
  const { DIRECTORY } = c.env;
  return callObject(c, DIRECTORY, DIRECTORY.idFromName(`counter ${number}`), send);
}

export function callAccount<Value>(
  c: Context,
  id: DurableObjectId,
  send: Send<AccountStub, Value>,
) {
  return callObject(c, c.env.ACCOUNTS, id, send);
}

export function callMetrics<Value>(c: Context, send: Send<MetricsStub, Value>, name = "metrics") {
  const { METRICS } = c.env;
  return callObject(c, METRICS, METRICS.idFromName(name), send, { repeatable: false });
}

export function callThrottle<Value>(c: Context, shard: string, send: Send<ThrottleStub, Value>) {
  const { THROTTLES } = c.env;
  return callObject(c, THROTTLES, THROTTLES.idFromName(shard), send);
}
