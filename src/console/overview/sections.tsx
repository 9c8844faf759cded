import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Overview } from "../../model/overview.ts";
import { List } from "../board/list.tsx";
import { Progress } from "../board/marks.tsx";
import { useBackend } from "../data/backend.ts";
import { taskPath } from "../data/paths.ts";
import { withProject } from "../projects/choice.ts";
import { Link } from "../ui/link.tsx";
import { dayOf, withLocalTimes } from "../ui/time.tsx";
import { type Cut, CutNotice, cutOf } from "./cut.tsx";

interface Named {
  id: string;
  title: string;
}

export function TaskLink({ task, href = taskPath(task.id) }: { task: Named; href?: string }) {
  return (
    <Link class="mention" href={href}>
      <span class="id">{task.id}</span>
      <span>{task.title}</span>
    </Link>
  );
}

export function HeldUp({ by }: { by: string }) {
  const { timeZone } = useBackend();
  return <>Held up: {withLocalTimes(by, timeZone)}</>;
}

interface SectionProps<Item> {
  title: string;
  items: Item[] | undefined;
  cut: Cut | undefined;
  /** Where an item leads, if not to its panel. */
  pathOf?(item: Item): string;
  /** What is said of an item after its title. */
  details?(item: Item): ComponentChildren;
}

function Section<Item extends Named>({ title, items, cut, pathOf, details }: SectionProps<Item>) {
  const [showsAll, setShowsAll] = useState(false);
  if (!items && !cut) return null;
  return (
    <section class="stack" aria-label={title}>
      <h2>{title}</h2>
      {cut && showsAll ? (
        <div class="box">
          <List filters={cut.filters} />
        </div>
      ) : (
        <>
          {items && (
            <ul class="box">
              {items.map((item) => (
                <li key={item.id}>
                  <TaskLink task={item} href={pathOf?.(item)} />
                  {details?.(item)}
                </li>
              ))}
            </ul>
          )}
          {cut && <CutNotice cut={cut} onShow={() => setShowsAll(true)} />}
        </>
      )}
    </section>
  );
}

/** The overview's lists of tasks. One that is empty is left out. */
export function TaskSections({ overview }: { overview: Overview }) {
  const { timeZone } = useBackend();
  const list = <Name extends keyof Overview>(name: Name) => ({
    items: overview[name],
    cut: cutOf(overview, name),
  });
  return (
    <>
      <Section
        title="Open projects"
        {...list("projects")}
        pathOf={({ id }) => withProject("/overview", id)}
        details={({ due, progress, held_up_by }) => (
          <>
            {due && <span class="faint">Due {dayOf(due, timeZone)}</span>}
            {progress && <Progress {...progress} />}
            {held_up_by && (
              <p class="faint">
                <HeldUp by={held_up_by} />
              </p>
            )}
          </>
        )}
      />
      <Section
        title="Questions"
        {...list("questions")}
        details={({ by, ask, question }) => (
          <>
            {by && <span class="faint">{by}</span>}
            {ask && <span class="chip">Asks {ask}</span>}
            {question && <p class="question">{question}</p>}
          </>
        )}
      />
      <Section
        title="In review"
        {...list("reviews")}
        details={({ by, review, reviewer }) => (
          <>
            {by && <span class="faint">{by}</span>}
            {review === "person" && <span class="chip warning">A person must review it</span>}
            {reviewer && <span class="chip held">{reviewer} is reviewing it</span>}
          </>
        )}
      />
      <Section
        title="Held by you"
        {...list("holding")}
        details={({ by, expired }) => (
          <>
            {by && <span class="faint">{by}</span>}
            {expired && <span class="chip danger">Lease ended</span>}
          </>
        )}
      />
      <Section
        title="Overdue"
        {...list("overdue")}
        details={({ assignee, due }) => (
          <>
            {assignee && <span class="faint">{assignee}</span>}
            {due && <span class="chip danger">Was due {dayOf(due, timeZone)}</span>}
          </>
        )}
      />
      <Section title="Stalled" {...list("stalled")} />
      <Section title="Outdated" {...list("outdated")} />
    </>
  );
}
