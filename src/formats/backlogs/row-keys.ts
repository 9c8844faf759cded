import { type ImportedTask, titleKeyOf } from "../../model/import.ts";
import { storable } from "../../model/text.ts";
import type { Draft } from "./draft.ts";

const LONGEST_KEY = 200;
export const SEVERAL = -2;

/** Gives each task its key, and finds the task that a link names. */
export class RowKeys {
  readonly keys: string[] = [];
  readonly #tasks = new Map<string, number>();
  readonly #aliases = new Map<string, number>();
  readonly #titles = new Map<number, number>();
  readonly #repeats = new Map<string, number>();
  /** For each title of a row without an id, whether another such row has it too. */
  readonly #shared = new Map<number, boolean>();

  /** Returns the task that already has the draft's id, if there is one. */
  add({ id, alias, title, parent }: Draft, byTitle: boolean): number | undefined {
    const task = this.keys.length;
    const name = id ? copy(keyOf(id)) : this.#nameOf(title, parent);
    let key = name;
    while (this.#tasks.has(key)) {
      const occurrence = (this.#repeats.get(name) ?? 1) + 1;
      this.#repeats.set(name, occurrence);
      key = `${name}~${occurrence}`;
    }
    this.keys.push(key);
    this.#tasks.set(key, task);
    if (alias && !this.#aliases.has(alias)) this.#aliases.set(copy(keyOf(alias)), task);
    if (byTitle) {
      const print = digest(title.toLowerCase());
      this.#titles.set(print, this.#titles.has(print) ? SEVERAL : task);
    }
    return id && key !== name ? this.#tasks.get(name) : undefined;
  }

  #nameOf(title: string, parent: string): string {
    const print = digest(title.normalize());
    this.#shared.set(print, this.#shared.has(print));
    return copy(`~${print.toString(36)}/${parent && digest(parent.normalize()).toString(36)}`);
  }

  repeatsOf(key: string): ImportedTask["repeats"] {
    const title = titleKeyOf(key);
    if (!title || !this.#shared.get(Number.parseInt(title.slice(1), 36))) return undefined;
    return this.#repeats.has(key.replace(/~\d+$/, "")) ? "title and parent" : "title";
  }

  find(reference: string): number | undefined {
    const name = keyOf(reference);
    return (
      this.#tasks.get(name) ??
      this.#aliases.get(name) ??
      this.#tasks.get(name.toUpperCase()) ??
      this.#tasks.get(plainNumber(name)) ??
      this.#titles.get(digest(reference.toLowerCase()))
    );
  }
}

/** The keys that a link's task could have had in another file. */
export function keysFor(reference: string): string[] {
  if (reference === "") return [];
  const name = keyOf(reference);
  const asTitle = `~${digest(reference.normalize()).toString(36)}/`;
  return [...new Set([name, name.toUpperCase(), plainNumber(name), asTitle])];
}

function plainNumber(name: string): string {
  return name.replace(/^#|\.0+$/, "");
}

function keyOf(id: string): string {
  return id.length > LONGEST_KEY ? `~${digest(id).toString(36)}` : storable(id);
}

/** A slice of a string keeps the whole string in memory, and a copy does not. */
function copy(text: string): string {
  return JSON.parse(JSON.stringify(text));
}

/** 53 bits of hash. Keys made from it are stored, so it must never change. */
function digest(text: string): number {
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
