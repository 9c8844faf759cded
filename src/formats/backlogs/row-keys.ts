import { type ImportedTask, titleKeyOf } from "../../model/import.ts";
import { storable } from "../../model/text.ts";
import type { Draft } from "./draft.ts";

// A row's key is its id. A row without one has `~title/parent`, both hashed. If a key is taken, the
// later rows get `~2`, `~3` and so on after it. Keys are stored, so these forms must never change.

const LONGEST_KEY = 200;

/** What `find` gives for a title that several tasks have. */
export const SEVERAL = -2;

/** Gives each task its key, and finds the task that a link names. Tasks are numbered in file order. */
export class RowKeys {
  readonly #keys: string[] = [];
  readonly #byKey = new Map<string, number>();
  readonly #byAlias = new Map<string, number>();
  readonly #byTitleHash = new Map<number, number>();
  /** For each key that several rows would have had, how many. */
  readonly #repeatCounts = new Map<string, number>();
  /** For the title of each row without an id, whether another such row has it too. */
  readonly #isTitleShared = new Map<number, boolean>();

  /** Returns the task that already has the draft's id, if there is one. */
  add({ id, alias, title, parent }: Draft, linksByTitle: boolean): number | undefined {
    const task = this.#keys.length;
    const wanted = copy(id ? keyOfId(id) : this.#keyOfTitle(title, parent));
    const holder = this.#byKey.get(wanted);
    let key = wanted;
    while (this.#byKey.has(key)) {
      const count = (this.#repeatCounts.get(wanted) ?? 1) + 1;
      this.#repeatCounts.set(wanted, count);
      key = `${wanted}~${count}`;
    }
    this.#keys.push(key);
    this.#byKey.set(key, task);
    if (alias && !this.#byAlias.has(alias)) this.#byAlias.set(copy(keyOfId(alias)), task);
    if (linksByTitle) {
      const titleHash = hash(title.toLowerCase());
      this.#byTitleHash.set(titleHash, this.#byTitleHash.has(titleHash) ? SEVERAL : task);
    }
    return id ? holder : undefined;
  }

  #keyOfTitle(title: string, parent: string): string {
    const titleHash = hash(title.normalize());
    this.#isTitleShared.set(titleHash, this.#isTitleShared.has(titleHash));
    return `~${titleHash.toString(36)}/${parent && hash(parent.normalize()).toString(36)}`;
  }

  keyOf(task: number): string {
    return this.#keys[task] ?? "";
  }

  /** What a row without an id has in common with other such rows. */
  repeatsOf(task: number): ImportedTask["repeats"] {
    const key = this.keyOf(task);
    const titleKey = titleKeyOf(key);
    if (!titleKey) return undefined;
    const titleHash = Number.parseInt(titleKey.slice(1), 36);
    if (!this.#isTitleShared.get(titleHash)) return undefined;
    return this.#repeatCounts.has(key.replace(/~\d+$/, "")) ? "title and parent" : "title";
  }

  find(reference: string): number | undefined {
    const key = keyOfId(reference);
    return (
      this.#byKey.get(key) ??
      this.#byAlias.get(key) ??
      this.#byKey.get(key.toUpperCase()) ??
      this.#byKey.get(plainNumber(key)) ??
      this.#byTitleHash.get(hash(reference.toLowerCase()))
    );
  }
}

/** The keys that a link's task could have had in another file. */
export function keysFor(reference: string): string[] {
  if (reference === "") return [];
  const key = keyOfId(reference);
  const asTitle = `~${hash(reference.normalize()).toString(36)}/`;
  return [...new Set([key, key.toUpperCase(), plainNumber(key), asTitle])];
}

/** People write `#7`, and spreadsheets `7.0`, for the id 7. */
function plainNumber(name: string): string {
  return name.replace(/^#|\.0+$/, "");
}

function keyOfId(id: string): string {
  return id.length > LONGEST_KEY ? `~${hash(id).toString(36)}` : storable(id);
}

/** A slice of a string keeps the whole string in memory, and a copy does not. */
function copy(text: string): string {
  return JSON.parse(JSON.stringify(text));
}

/** 53 bits of hash. Keys made from it are stored, so it must never change. */
function hash(text: string): number {
  let low = 0x811c9dc5;
  let high = 0x9e3779b9;
  for (let at = 0; at < text.length; at++) {
    const unit = text.charCodeAt(at);
    low = Math.imul(low ^ unit, 0x01000193);
    high = Math.imul(high ^ unit, 0x85ebca6b);
    high ^= high >>> 15;
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}
