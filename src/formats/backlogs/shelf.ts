const SLAB_BYTES = 256 * 1024;
const encoder = new TextEncoder();
const decoder = new TextDecoder();

/** A list of values held as UTF-8 JSON, which takes a fraction of the memory that objects do. */
export class Shelf<Value> {
  bytes = 0;
  readonly #slabs: Uint8Array[] = [];
  /** Where each value ends, as if the slabs were one array. */
  readonly #ends: number[] = [];

  push(value: Value): void {
    const encoded = encoder.encode(JSON.stringify(value));
    for (let done = 0; done < encoded.length; ) {
      const offset = this.bytes % SLAB_BYTES;
      if (offset === 0) this.#slabs.push(new Uint8Array(SLAB_BYTES));
      const part = encoded.subarray(done, done + SLAB_BYTES - offset);
      this.#slabs.at(-1)?.set(part, offset);
      done += part.length;
      this.bytes += part.length;
    }
    this.#ends.push(this.bytes);
  }

  at(index: number): Value {
    const end = this.#ends[index] ?? 0;
    let json = "";
    for (let at = this.#ends[index - 1] ?? 0; at < end; ) {
      const offset = at % SLAB_BYTES;
      const length = Math.min(end - at, SLAB_BYTES - offset);
      const part = this.#slabs[Math.floor(at / SLAB_BYTES)]?.subarray(offset, offset + length);
      at += length;
      json += decoder.decode(part, { stream: at < end });
    }
    return JSON.parse(json);
  }

  /** Yields every value, then frees them. */
  *drain(): Generator<Value> {
    for (const index of this.#ends.keys()) yield this.at(index);
    this.#slabs.length = 0;
    this.#ends.length = 0;
    this.bytes = 0;
  }
}
