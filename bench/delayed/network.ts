/** What each trip to an object or to KV is made to take. */
export const TRIP_MS = 50;

export interface Trips {
  /** The longest chain of trips in which each began after the one before had ended. */
  inTurn: number;
  /** The trips to an object that all tenants share. */
  global: number;
}

const NAMESPACES = ["WORKSPACES", "DIRECTORY", "METRICS", "THROTTLES", "ACCOUNTS"];

/** Stands between a Worker and its bindings. It delays each trip, and counts them. */
export class SlowNetwork {
  readonly trips: Trips = { inTurn: 0, global: 0 };

  /** `isAwaited` is false for a request that its client does not wait for, such as a stream of notifications. */
  around<Env extends object>(env: Env, isAwaited: boolean): Env {
    const delayed = NAMESPACES.map((name) => [
      name,
      this.#namespace(name, Reflect.get(env, name) as DurableObjectNamespace, isAwaited),
    ]);
    const OAUTH_KV = this.#delayed(Reflect.get(env, "OAUTH_KV") as object, isAwaited, false);
    return { ...env, ...Object.fromEntries(delayed), OAUTH_KV };
  }

  #namespace(name: string, namespace: DurableObjectNamespace, isAwaited: boolean) {
    const isGlobal = (id: DurableObjectId) => name === "THROTTLES" || id.name === "directory";
    return {
      newUniqueId: () => namespace.newUniqueId(),
      idFromName: (text: string) => namespace.idFromName(text),
      idFromString: (hex: string) => namespace.idFromString(hex),
      get: (id: DurableObjectId, options?: DurableObjectNamespaceGetDurableObjectOptions) =>
        // Counts go to the metrics object after a reply, so nobody waits for that.
        name === "METRICS"
          ? namespace.get(id, options)
          : this.#delayed(namespace.get(id, options), isAwaited, isGlobal(id)),
    };
  }

  /** Each method of a stub or of KV is one trip. */
  #delayed(remote: object, isAwaited: boolean, isGlobal: boolean): object {
    const travel = async (method: string | symbol, args: unknown[]) => {
      const turn = this.trips.inTurn + 1;
      if (isGlobal) this.trips.global++;
      await scheduler.wait(TRIP_MS);
      try {
        return await Reflect.apply(Reflect.get(remote, method), remote, args);
      } finally {
        if (isAwaited) this.trips.inTurn = Math.max(this.trips.inTurn, turn);
      }
    };
    const methodOf = (_: object, method: string | symbol) => {
      return (...args: unknown[]) => travel(method, args);
    };
    return new Proxy({}, { get: methodOf });
  }
}
