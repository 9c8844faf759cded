import { type Outcome, Refusal, unwrap } from "../model/failure.ts";
import { SECOND } from "../model/limits.ts";
import type { Context } from "./context.ts";

/** An object as seen over RPC. The runtime's own mapping splits an `Outcome` past inference. */
type Remote<Local> = {
  [Name in keyof Local]: Local[Name] extends (...args: infer Args) => infer Reply
    ? (...args: Args) => Promise<Awaited<Reply>>
    : never;
};

// Only the objects' types cross into this folder.
export type WorkspaceStub = Remote<import("../objects/workspace.ts").Workspace>;
type DirectoryStub = Remote<import("../objects/directory.ts").Directory>;
export type AccountStub = Remote<import("../objects/account.ts").Account>;
type MetricsStub = Remote<import("../objects/metrics.ts").Metrics>;
export type ThrottleStub = Remote<import("../objects/throttle.ts").Throttle>;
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
  return c.docket.timeouts.within(c, RPC_TIMEOUT_MS, sendWithRetry(), () =>
    unavailable(repeatable),
  );
}

export function callWorkspace<Value>(
  c: Context,
  id: DurableObjectId,
  send: Send<WorkspaceStub, Value>,
  options?: Options,
) {
  return callObject(c, c.env.WORKSPACES, id, send, options);
}

/** Every method of the directory is safe to repeat. */
export async function callDirectory<Value>(c: Context, send: Send<DirectoryStub, Value>) {
  const { DIRECTORY } = c.env;
  return callObject(c, DIRECTORY, DIRECTORY.idFromName("directory"), send);
}

export function callAccount<Value>(
  c: Context,
  id: DurableObjectId,
  send: Send<AccountStub, Value>,
) {
  return callObject(c, c.env.ACCOUNTS, id, send);
}

export function callMetrics<Value>(c: Context, send: Send<MetricsStub, Value>) {
  const { METRICS } = c.env;
  return callObject(c, METRICS, METRICS.idFromName("metrics"), send, { repeatable: false });
}

export function callThrottle<Value>(c: Context, shard: string, send: Send<ThrottleStub, Value>) {
  const { THROTTLES } = c.env;
  return callObject(c, THROTTLES, THROTTLES.idFromName(shard), send);
}
