/** Small, so that reading the values in any order stays quick. */
const SLAB_BYTES = 32 * 1024;
const encoder = new TextEncoder();
const decoder = new TextDecoder();

// A plain import would be moved to the top of the bundle, and slow the Worker's start-up.
const { zstdCompressSync, zstdDecompressSync } = await import("node:zlib");

/** A list of values held as compressed JSON, which takes a fraction of the memory that objects do. */
export class PackedList<Value> {
  /** The size of the values as JSON. */
  bytes = 0;
  compressedBytes = 0;
  /** The full slabs, compressed. */
  readonly #slabs: Uint8Array[] = [];
  /** Three numbers for each value: its slab, and where it starts and ends there. */
  readonly #places: number[] = [];
  /** The slab that is being filled. */
  #open = new Uint8Array(SLAB_BYTES);
  #used = 0;
  #lastRead: { slab: number; bytes: Uint8Array } | undefined;

  /** Returns the index of the value. */
  push(value: Value): number {
    const json = JSON.stringify(value);
    const { read, written } = encoder.encodeInto(json, this.#open.subarray(this.#used));
    let size = written;
    if (read < json.length) {
      const encoded = encoder.encode(json);
      size = encoded.length;
      this.#startSlab(size);
      this.#open.set(encoded);
    }
    this.#places.push(this.#slabs.length, this.#used, this.#used + size);
    this.#used += size;
    this.bytes += size;
    return this.#places.length / 3 - 1;
  }

  #startSlab(leastBytes: number): void {
    // The result may be a view of a larger buffer, so it is copied.
    const full = new Uint8Array(zstdCompressSync(this.#open.subarray(0, this.#used)));
    this.#slabs.push(full);
    this.compressedBytes += full.length;
    const size = Math.max(leastBytes, SLAB_BYTES);
    if (size !== this.#open.length) this.#open = new Uint8Array(size);
    this.#used = 0;
  }

  at(index: number): Value {
    const [slab = 0, start, end] = this.#places.slice(3 * index, 3 * index + 3);
    return JSON.parse(decoder.decode(this.#bytesOf(slab).subarray(start, end)));
  }

  #bytesOf(slab: number): Uint8Array {
    const compressed = this.#slabs[slab];
    if (!compressed) return this.#open;
    if (this.#lastRead?.slab !== slab)
      this.#lastRead = { slab, bytes: zstdDecompressSync(compressed) };
    return this.#lastRead.bytes;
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
