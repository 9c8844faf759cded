import { SearchX } from "lucide-preact";
import { taskPath } from "../data/paths.ts";
import { usePages } from "../data/query.ts";
import { Link } from "../ui/link.tsx";
import { Empty, Loaded, More } from "../ui/states.tsx";
import { Ago } from "../ui/time.tsx";
import { totalOf } from "../ui/words.ts";
import type { Filters } from "./board.tsx";
import { Chips, PriorityMark, Question, StatusMark } from "./marks.tsx";

export function List({ filters }: { filters: Filters }) {
  const query = usePages("list_tasks", { ...filters, limit: 50 });
  return (
    <div class="scroll">
      <Loaded query={query}>
        {(pages) =>
          pages[0]?.total ? (
            <>
              <ul class="rows">
                {pages
                  .flatMap(({ tasks }) => tasks)
                  .map((task) => (
                    <li key={task.id} class={task.waiting_for === "answer" ? "needs-person" : ""}>
                      <PriorityMark priority={task.priority} />
                      <span class="id">{task.id}</span>
                      <StatusMark status={task.status} waiting_for={task.waiting_for} />
                      <Link href={taskPath(task.id)}>{task.title}</Link>
                      <Chips task={task} />
                      <Ago at={task.updated_at} />
                      <Question task={task} />
                    </li>
                  ))}
              </ul>
              <p class="tally faint">
                {totalOf(pages[0])} in all <More onClick={query.more} />
              </p>
            </>
          ) : (
            <Empty icon={SearchX} title="No task matches" />
          )
        }
      </Loaded>
    </div>
  );
}
