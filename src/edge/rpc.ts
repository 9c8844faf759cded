import { type Outcome, Refusal, unwrap } from "../model/failure.ts";
import { SECOND } from "../model/limits.ts";

/** An object as seen over RPC. The runtime's own mapping splits an `Outcome` past inference. */
type Remote<Local> = {
  [Name in keyof Local]: Local[Name] extends (...args: infer Args) => infer Reply
    ? (...args: Args) => Promise<Awaited<Reply>>
    : never;
};

export type WorkspaceStub = Remote<WorkspaceObject>;

interface Options {
  /** A reply can be lost after its commit, so only a call that is safe to repeat is tried again. */
  repeatable?: boolean;
  locationHint?: DurableObjectLocationHint | undefined;
}

const PATIENCE = 20 * SECOND;

function unavailable(repeatable: boolean): Refusal {
  const next = repeatable
    ? "Try again in a moment."
    : "Your write may or may not have been stored: check before you repeat it.";
  return new Refusal("unavailable", `The workspace is busy or restarting. ${next}`, {
    retry_after_seconds: 1,
  });
}

function flagged(error: unknown, flag: "retryable" | "overloaded" | "durableObjectReset"): boolean {
  return error instanceof Error && Reflect.get(error, flag) === true;
}

async function ask<Local, Value>(
  namespace: DurableObjectNamespace,
  id: DurableObjectId,
  send: (stub: Remote<Local>) => Promise<Outcome<Value>>,
  { repeatable = true, locationHint }: Options,
): Promise<Value> {
  const late = Promise.withResolvers<never>();
  const timer = setTimeout(() => late.reject(unavailable(repeatable)), PATIENCE);
  try {
    for (let tries = repeatable ? 2 : 1; tries > 0; tries--) {
      // A stub that has failed stays broken. wrangler.toml binds each namespace to its class.
      const stub = namespace.get(id, locationHint && { locationHint }) as unknown as Remote<Local>;
      try {
        return unwrap(await Promise.race([send(stub), late.promise]));
      } catch (error) {
        if (flagged(error, "overloaded")) break;
        if (!flagged(error, "retryable") && !flagged(error, "durableObjectReset")) throw error;
      }
    }
    throw unavailable(repeatable);
  } finally {
    clearTimeout(timer);
  }
}

export function askWorkspace<Value>(
  env: Env,
  id: DurableObjectId,
  send: (workspace: WorkspaceStub) => Promise<Outcome<Value>>,
  options: Options = {},
): Promise<Value> {
  return ask<WorkspaceObject, Value>(env.WORKSPACES, id, send, options);
}

/** Every method of the directory is safe to repeat. */
export async function askDirectory<Value>(
  env: Env,
  send: (directory: Remote<DirectoryObject>) => Promise<Outcome<Value>>,
): Promise<Value> {
  return ask<DirectoryObject, Value>(
    env.DIRECTORY,
    env.DIRECTORY.idFromName("directory"),
    send,
    {},
  );
}

export function askMetrics<Value>(
  env: Env,
  send: (metrics: Remote<MetricsObject>) => Promise<Outcome<Value>>,
) {
  return ask<MetricsObject, Value>(env.METRICS, env.METRICS.idFromName("metrics"), send, {
    repeatable: false,
  });
}

export function askThrottle<Value>(
  env: Env,
  shard: string,
  send: (throttle: Remote<ThrottleObject>) => Promise<Outcome<Value>>,
) {
  return ask<ThrottleObject, Value>(env.THROTTLES, env.THROTTLES.idFromName(shard), send, {});
}
