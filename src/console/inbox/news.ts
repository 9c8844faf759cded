import * as storage from "idb-keyval";
import type { Inbox, InboxItem, InboxKind } from "../../model/inbox.ts";
import { INBOX_KINDS } from "../../model/inbox-kinds.ts";

// What is new in an inbox. A browser's tabs share one record of what they have seen, so only one of them finds each item new.

const MOST_REMEMBERED = 1000;

interface Seen {
  ids: string[];
  counts: Inbox["counts"];
  /** The kinds of which there were more than the inbox listed. */
  cut: InboxKind[];
}

export interface News {
  items: InboxItem[];
  /** The kinds that have grown, and are too many for the new ones to be told from the old. */
  grown: InboxKind[];
}

function cutKindsOf({ counts, items }: Inbox): InboxKind[] {
  return INBOX_KINDS.filter(
    (kind) => counts[kind] > items.filter((item) => item.kind === kind).length,
  );
}

function newsSince(seen: Seen, inbox: Inbox): News {
  // An old item comes into a list that was cut whenever another leaves it.
  const items = inbox.items.filter(
    ({ id, kind }) => !seen.ids.includes(id) && !seen.cut.includes(kind),
  );
  const grown = cutKindsOf(inbox).filter(
    (kind) => inbox.counts[kind] > seen.counts[kind] && !items.some((item) => item.kind === kind),
  );
  return { items, grown };
}

/** Records an inbox as seen, in one transaction, and returns what no tab had seen of it. */
export async function takeNews(owner: string, inbox: Inbox): Promise<News> {
  let news: News = { items: [], grown: [] };
  await storage.update<Seen>(`seen in ${owner}`, (seen) => {
    if (seen) news = newsSince(seen, inbox);
    const ids = new Set([...inbox.items.map(({ id }) => id), ...(seen?.ids ?? [])]);
    return {
      ids: [...ids].slice(0, MOST_REMEMBERED),
      counts: inbox.counts,
      cut: cutKindsOf(inbox),
    };
  });
  return news;
}
