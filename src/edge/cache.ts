const MOST_ENTRIES = 5000;

/** Remembers values in this isolate for a short while. Failures are not remembered. */
export class TtlCache<Value> {
  readonly #entries = new Map<string, { value: Value; until: number }>();
  readonly #lifetime: number;

  constructor(lifetime: number) {
    this.#lifetime = lifetime;
  }

  forget(key: string): void {
    this.#entries.delete(key);
  }

  clear(): void {
    this.#entries.clear();
  }

  async get(key: string, load: () => Promise<Value>): Promise<Value> {
    const now = Date.now();
    const entry = this.#entries.get(key);
    if (entry && entry.until > now) return entry.value;

    const value = await load();
    this.set(key, value, now);
    return value;
  }

  /** Returns a value, and forgets it. */
  take(key: string): Value | undefined {
    const entry = this.#entries.get(key);
    this.#entries.delete(key);
    return entry && entry.until > Date.now() ? entry.value : undefined;
  }

  set(key: string, value: Value, now = Date.now()): void {
    this.#entries.delete(key);
    // Entries are in order of age, so the stale and the surplus come first.
    for (const [oldest, { until }] of this.#entries) {
      if (until > now && this.#entries.size < MOST_ENTRIES) break;
      this.#entries.delete(oldest);
    }
    this.#entries.set(key, { value, until: now + this.#lifetime });
  }
}
