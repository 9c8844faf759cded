const SLAB_BYTES = 256 * 1024;
const encoder = new TextEncoder();
const decoder = new TextDecoder();

/** A list of values held as UTF-8 JSON, which takes a fraction of the memory that objects do. */
export class PackedList<Value> {
  bytes = 0;
  readonly #slabs: Uint8Array[] = [];
  /** Three numbers for each value: its slab, and where it starts and ends there. */
  readonly #places: number[] = [];
  #slab = new Uint8Array(0);
  #used = 0;

  /** Returns the index of the value. */
  push(value: Value): number {
    const json = JSON.stringify(value);
    const { read, written } = encoder.encodeInto(json, this.#slab.subarray(this.#used));
    let size = written;
    if (read < json.length) {
      const encoded = encoder.encode(json);
      size = encoded.length;
      this.#startSlab(size);
      this.#slab.set(encoded);
    }
    this.#places.push(this.#slabs.length - 1, this.#used, this.#used + size);
    this.#used += size;
    this.bytes += size;
    return this.#places.length / 3 - 1;
  }

  #startSlab(leastBytes: number): void {
    // A large value can leave much of the last slab unused.
    if (this.#slab.length - this.#used > SLAB_BYTES / 32) {
      this.#slabs[this.#slabs.length - 1] = this.#slab.slice(0, this.#used);
    }
    this.#slab = new Uint8Array(Math.max(leastBytes, SLAB_BYTES));
    this.#slabs.push(this.#slab);
    this.#used = 0;
  }

  at(index: number): Value {
    const [slab = 0, start, end] = this.#places.slice(3 * index, 3 * index + 3);
    return JSON.parse(decoder.decode(this.#slabs[slab]?.subarray(start, end)));
  }

  /** Yields every value and frees them as it goes, after which the list is not to be used. */
  *drain(): Generator<Value> {
    for (let index = 0; index < this.#places.length / 3; index++) {
      const slab = this.#places[3 * index] ?? 0;
      if (slab > 0) delete this.#slabs[slab - 1];
      yield this.at(index);
    }
    this.#slabs.length = 0;
    this.#places.length = 0;
  }
}
