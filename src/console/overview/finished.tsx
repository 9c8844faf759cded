import type { ListedTask } from "../../model/task-views.ts";
import { setParameter } from "../data/address.ts";
import { usePages } from "../data/query.ts";
import { Author } from "../ui/author.tsx";
import { Choice } from "../ui/choice.tsx";
import { Reference } from "../ui/reference.tsx";
import { Loaded, More } from "../ui/states.tsx";
import { Ago } from "../ui/time.tsx";
import { counted, totalOf } from "../ui/words.ts";
import { TaskLink } from "./sections.tsx";

const PERIODS = new Map([
  ["today", "Today"],
  ["yesterday", "Since yesterday"],
  ["this_week", "This week"],
  ["last_week", "This week and last"],
]);

function Entry({ task }: { task: ListedTask }) {
  return (
    <li>
      <TaskLink task={task} />
      {task.completed_by && (
        <span class="faint">
          <Author name={task.completed_by} credential={task.completed_by_credential} />
        </span>
      )}
      {task.completed_at && <Ago at={task.completed_at} />}
      {task.closing_note && <p class="verbatim faint">{task.closing_note}</p>}
      {task.links && (
        <p class="inline">
          {task.links.map((link) => (
            <Reference key={link} link={link} />
          ))}
        </p>
      )}
    </li>
  );
}

/** The weekly report. It asks `list_tasks`, as `overview` would shorten each note and keep two links. */
export function Finished({ under, since = "this_week" }: { under?: string; since?: string }) {
  const query = usePages("list_tasks", { under, completed_since: since, sort: "updated" });
  // An address may name any date.
  const periods = new Map(PERIODS).set(since, PERIODS.get(since) ?? `Since ${since}`);
  return (
    <section class="stack" aria-label="Finished">
      <header>
        <h2>Finished</h2>
        <Choice
          label="Period"
          class="end"
          value={since}
          options={[...periods]}
          onChoose={(period) => setParameter("since", period)}
        />
      </header>
      <Loaded query={query}>
        {(pages) => {
          const [first] = pages;
          const tasks = pages.flatMap((page) => page.tasks);
          if (!first?.total) return <p class="faint">Nothing was finished in this period.</p>;
          return (
            <>
              <ul class="box">
                {tasks.map((task) => (
                  <Entry key={task.id} task={task} />
                ))}
              </ul>
              <p class="faint">
                {query.more
                  ? `${tasks.length} of ${totalOf(first)}`
                  : counted(tasks.length, "task")}{" "}
                <More onClick={query.more} />
              </p>
            </>
          );
        }}
      </Loaded>
    </section>
  );
}
