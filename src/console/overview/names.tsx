import { useState } from "preact/hooks";
import type { Overview } from "../../model/overview.ts";
import { useTool } from "../data/query.ts";
import { withProject } from "../projects/choice.ts";
import { Link } from "../ui/link.tsx";
import { Problem } from "../ui/states.tsx";
import { CutNotice, cutOf } from "./cut.tsx";

const TITLES = { labels: "Labels", people: "People" };

/** The labels or the people of the open tasks. A label leads to its tasks. */
export function Names({ overview, list }: { overview: Overview; list: keyof typeof TITLES }) {
  const [showsAll, setShowsAll] = useState(false);
  const cut = cutOf(overview, list);
  const rest = useTool("list_tasks", cut?.filters ?? {}, {
    enabled: showsAll && cut !== undefined,
  });
  if (!overview[list] && !cut) return null;

  // The group "none" holds the tasks that have no label or assignee.
  const others = rest.value?.groups?.map(({ value }) => value).filter((name) => name !== "none");
  const names = new Set([...(overview[list] ?? []), ...(others ?? [])]);
  const pathOf = (label: string) =>
    withProject(`/list?${new URLSearchParams({ label })}`, overview.under?.id);
  return (
    <section class="stack" aria-label={TITLES[list]}>
      <h2>{TITLES[list]}</h2>
      <p class="chips">
        {[...names].map((name) =>
          list === "labels" ? (
            <Link key={name} class="chip label" href={pathOf(name)}>
              <span>{name}</span>
            </Link>
          ) : (
            <span key={name} class="chip">
              <span>{name}</span>
            </span>
          ),
        )}
      </p>
      {cut && !showsAll && <CutNotice cut={cut} onShow={() => setShowsAll(true)} />}
      {rest.value?.notice && <p class="faint">{rest.value.notice}</p>}
      <Problem error={rest.error} retry={rest.retry} />
    </section>
  );
}
