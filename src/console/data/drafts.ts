import { type Signal, signal } from "@preact/signals";
import * as storage from "idb-keyval";
import { randomKey } from "../../client/transport.ts";
import type { SessionView } from "../../model/access.ts";

// Typed text is kept in the browser until it is saved or discarded, or its writer signs out. It outlasts a
// reload, a closed tab and an ended session. Each tab stores its own, so that none overwrites another's, and
// starts from another tab's draft only where it has none itself.

/** A window keeps its name through a reload. */
window.name ||= randomKey();

interface Stored {
  name: string;
  value: unknown;
  /** New with each write. */
  stamp: string;
}

/** The other tabs' drafts that this one started from, by name. */
const adopted = new Map<string, { key: string; stamp: string }>();
const keyOf = (name: string) => `${owner}${window.name} ${name}`;

const drafts = new Map<string, Signal<unknown>>();
/** The names of the drafts that hold something. */
export const draftNames = signal<string[]>([]);

let owner = "";
/** The drafts that storage has not got yet, or has refused. */
const unstored = new Map<string, unknown>();

let isStorageUsed = true;

/** For a page that must leave nothing in the browser. Its drafts last as long as it does. */
export function keepDraftsInMemory(): void {
  isStorageUsed = false;
}

addEventListener("beforeunload", (event) => unstored.size > 0 && event.preventDefault());

/** Call before anything of a session is shown. Another person's drafts, or another workspace's, stay out of sight. */
export async function loadDrafts({ workspace, name, member_id }: SessionView): Promise<void> {
  const prefix = `${JSON.stringify([workspace.id, workspace.created_at, member_id ?? name])} `;
  if (prefix === owner) return;
  // Where the browser allows no storage, drafts last as long as the page.
  const stored = await storage.entries<string, Stored>().catch(() => []);
  owner = prefix;
  drafts.clear();
  unstored.clear();
  adopted.clear();
  for (const [key, { name, value, stamp }] of stored) {
    const isOwn = key === keyOf(name);
    if (!key.startsWith(owner) || (drafts.has(name) && !isOwn)) continue;
    drafts.set(name, signal(value));
    if (isOwn) adopted.delete(name);
    else adopted.set(name, { key, stamp });
  }
  draftNames.value = [...drafts.keys()];
}

export async function clearDrafts(workspaces: string[]): Promise<void> {
  const isTheirs = (key: string) =>
    workspaces.some((id) => key.startsWith(`[${JSON.stringify(id)},`));
  const keys = await storage.keys<string>().catch(() => []);
  await storage.delMany(keys.filter(isTheirs)).catch(() => {});
  unstored.clear();
  owner = "";
}

export interface Draft<Value> {
  /** Reading it in a component redraws that with each change. */
  readonly value: Value | undefined;
  keep(next: Value | undefined): void;
}

export function draftOf<Value>(name: string): Draft<Value> {
  const current = drafts.get(name) ?? signal<unknown>(undefined);
  drafts.set(name, current);
  return {
    get value() {
      // Each name is used with one type.
      return current.value as Value | undefined;
    },
    keep(next) {
      const isListed = draftNames.peek().includes(name);
      current.value = next;
      if (isListed !== (next !== undefined))
        draftNames.value = isListed
          ? draftNames.peek().filter((other) => other !== name)
          : [...draftNames.peek(), name];
      if (isStorageUsed) store(name, next);
      else if (next === undefined) unstored.delete(name);
      else unstored.set(name, next);
    },
  };
}

/** One write of a draft is under way at a time, and is followed by one of whatever was typed meanwhile. */
const storing = new Set<string>();

async function store(name: string, value: unknown): Promise<void> {
  unstored.set(name, value);
  if (storing.has(name)) return;
  storing.add(name);
  try {
    while (unstored.has(name)) {
      const latest = unstored.get(name);
      const stored: Stored = { name, value: latest, stamp: randomKey() };
      await (latest === undefined ? storage.del(keyOf(name)) : storage.set(keyOf(name), stored));
      await dropAdopted(name);
      if (unstored.get(name) === latest) unstored.delete(name);
    }
  } catch {
    // It stays unstored, so leaving the page asks first.
    if (unstored.get(name) === undefined) unstored.delete(name);
  }
  storing.delete(name);
}

/** This tab has taken the draft further, so the copy that it started from goes, unless its own tab has added to it. */
async function dropAdopted(name: string): Promise<void> {
  const source = adopted.get(name);
  adopted.delete(name);
  if (source && (await storage.get<Stored>(source.key))?.stamp === source.stamp)
    await storage.del(source.key);
}
