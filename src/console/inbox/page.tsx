import { Inbox as Tray } from "lucide-preact";
import type { Inbox, InboxKind } from "../../model/inbox.ts";
import { INBOX_KINDS } from "../../model/inbox-kinds.ts";
import type { Query } from "../data/query.ts";
import { Empty, Loaded } from "../ui/states.tsx";
import { sumOf } from "./count.ts";
import { Item } from "./item.tsx";
import { KINDS } from "./kinds.ts";
import { NotifyButton } from "./notify-button.tsx";
import { Unsent } from "./unsent.tsx";

function Section({ inbox, kind }: { inbox: Inbox; kind: InboxKind }) {
  const items = inbox.items.filter((item) => item.kind === kind);
  if (items.length === 0) return null;
  const { title } = KINDS[kind];
  const total = sumOf([inbox.counts[kind]]);
  return (
    <section class="stack" aria-label={title}>
      <h2>
        {title} <span class="faint">{total}</span>
      </h2>
      {items.map((item) => (
        // A review keeps its place when the work is submitted again, so that it can say that it changed.
        <Item key={kind === "mention" ? item.id : item.task.id} item={item} />
      ))}
      {inbox.counts[kind] > items.length && (
        <p class="faint">
          These are the first {items.length} of {total}. The rest appear as you settle them.
        </p>
      )}
    </section>
  );
}

export function InboxPage({ query }: { query: Query<Inbox> }) {
  return (
    <>
      <header class="bar">
        <h1>Inbox</h1>
        <NotifyButton />
      </header>
      <div class="scroll">
        <div class="page inbox stack">
          <Loaded query={query}>
            {(inbox) => (
              <>
                <Unsent items={inbox.items} />
                {INBOX_KINDS.map((kind) => (
                  <Section key={kind} inbox={inbox} kind={kind} />
                ))}
                {inbox.count === 0 && (
                  <Empty icon={Tray} title="Nothing waits for you">
                    Questions, reviews, mentions, and stalled or outdated work appear here.
                  </Empty>
                )}
              </>
            )}
          </Loaded>
        </div>
      </div>
    </>
  );
}
