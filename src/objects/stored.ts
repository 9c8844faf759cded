/**
 * One value in an object's key-value storage, beside its tables. It belongs to the object and not to
 * the workspace, so no copy carries it.
 */
export class Stored<Value> {
  readonly #kv: SyncKvStorage;
  readonly #key: string;
  #cached: { value: Value | undefined } | undefined;

  constructor(ctx: DurableObjectState, key: string) {
    this.#kv = ctx.storage.kv;
    this.#key = key;
  }

  get value(): Value | undefined {
    this.#cached ??= { value: this.#kv.get<Value>(this.#key) };
    return this.#cached.value;
  }

  set value(value: Value | undefined) {
    // The transaction around this may yet be rolled back, so the next read goes to storage.
    this.#cached = undefined;
    if (value === undefined) this.#kv.delete(this.#key);
    else this.#kv.put(this.#key, value);
  }

  /** Call when storage is wiped. */
  forget(): void {
    this.#cached = undefined;
  }
}
