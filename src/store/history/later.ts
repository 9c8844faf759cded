import { byline } from "../../model/author.ts";
import type { ListField } from "../../model/field-kinds.ts";
import type { Kind } from "../../model/item.ts";
import { FIELDS, type FieldName, isFieldName } from "../../model/task-fields.ts";
import type { Version } from "../documents/versions.ts";
import { type Entry, entries, type Item } from "../log.ts";
import type { Sql } from "../sql.ts";
import { entriesOf, itemsOf } from "../tasks/edit.ts";
/** Who made an entry, and in which change. */
export type Later = Pick<Entry, "change" | "agent" | "actor_name">;

/** What has been done to an item since some entry, and still stands: it is not undone, and not an undo itself. */
export interface Since {
  /** The earliest such entry. */
  first?: Later;
  /** The earliest for each action, each field, and each `itemTopic` of a list or a map. */
  topics: Map<string, Later>;
  /** Everyone who has made one. */
  authors: Set<string>;
  /** The newest entry that has not been read. */
  next: number;
}

export function itemTopic(list: FieldName, key: string): string {
  return `${list} ${key}`;
}

/** Reads items' histories backwards. An undo goes from its newest entry back, so it reads each entry once. */
export class LaterChanges {
  /** How much has been read, in the units of an undo's budget. */
  cost = 0;
  readonly #sql: Sql;
  readonly #items = new Map<string, Since>();

  constructor(sql: Sql) {
    this.#sql = sql;
  }

  since(seq: number, kind: Kind, item: Pick<Item, "id" | "last_entry">): Since {
    const key = `${kind} ${item.id}`;
    const since = this.#items.get(key) ?? {
      topics: new Map(),
      authors: new Set(),
      next: item.last_entry,
    };
    this.#items.set(key, since);
    while (since.next > seq) {
      const [entry] = entries(this.#sql, "seq = ?", since.next).toArray();
      since.next = entry?.previous ?? 0;
      if (!entry) break;
      this.cost += 0.1 + sizeCost(entry);
      if (entry.undone_by === null && entry.reverts === null && entry.action !== "resumed")
        add(since, entry);
    }
    return since;
  }
}

/** An entry holds a description whole, before and after. */
export function sizeCost({ detail }: Entry): number {
  return Math.floor(`${detail.fields?.description ?? ""}`.length / 10_000);
}

function add(since: Since, entry: Entry): void {
  const { change, agent, actor_name } = entry;
  const later = { change, agent, actor_name };
  since.first = later;
  since.authors.add(authorOfEntry(later));
  since.topics.set(entry.action, later);
  for (const name of Object.keys(entry.detail.fields ?? {})) {
    since.topics.set(name, later);
    if (!isFieldName(name)) continue;
    const field = FIELDS[name];
    if (field.kind === "map")
      for (const { key } of mapChanges(entry, name)) since.topics.set(itemTopic(name, key), later);
    if (field.kind !== "list") continue;
    const { added, removed } = listChange(entry, name, field);
    for (const item of [...added, ...removed])
      since.topics.set(itemTopic(name, field.key(item)), later);
  }
}

export function listChange(entry: Entry, name: FieldName, { key }: ListField) {
  const [before = [], after = []] = entry.detail.fields?.[name]?.map(itemsOf) ?? [];
  const without = (items: unknown[], others: unknown[]) => {
    const keys = new Set(others.map(key));
    return items.filter((item) => !keys.has(key(item)));
  };
  return { before, added: without(after, before), removed: without(before, after) };
}

/** The keys of a map that an entry changed. A key that was not there has the value "". */
export function mapChanges(entry: Entry, name: FieldName) {
  const [before, after] = entry.detail.fields?.[name]?.map(entriesOf) ?? [];
  const keys = new Set([...(before?.keys() ?? []), ...(after?.keys() ?? [])]);
  return [...keys]
    .map((key) => ({ key, from: before?.get(key) ?? "", to: after?.get(key) ?? "" }))
    .filter(({ from, to }) => from !== to);
}

function authorOfEntry({ agent, actor_name }: Later): string {
  return agent ? byline(agent, actor_name) : actor_name;
}

export function changedSince(what: string, later: Later | undefined): string {
  const by = later ? ` by ${authorOfEntry(later)} (change ${later.change})` : "";
  return `${what} was changed afterwards${by}`;
}

/** What one call of undo remembers from entry to entry. */
export interface UndoMemory {
  later: LaterChanges;
  /** The last old text that was worked out. The next one needed is usually a step further back. */
  text?: Version & { document: number };
}

/** What reversing one entry came to. */
export interface Reversal {
  /** Why all or part of it was left as it is. */
  kept?: string | undefined;
  /** Nothing of it was reversed, and it still stands. */
  stands?: boolean;
}

export function skip(reason: string): Reversal {
  return { kept: reason, stands: true };
}
