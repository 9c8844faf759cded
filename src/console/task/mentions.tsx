import { useState } from "preact/hooks";
import type { Mention } from "../../model/task-views.ts";
import { StatusMark } from "../board/marks.tsx";
import { useBackend } from "../data/backend.ts";
import { taskPath } from "../data/paths.ts";
import { usePages, useQuery } from "../data/query.ts";
import { withProject } from "../projects/choice.ts";
import { Link } from "../ui/link.tsx";
import { Loaded, More } from "../ui/states.tsx";
import { totalOf } from "../ui/words.ts";

const PAGE = 25;

function Mentioned({ id, task }: { id: string; task: Mention | undefined }) {
  return (
    <Link class="mention" href={taskPath(id)}>
      {task && <StatusMark status={task.status} />}
      <span class="id">{id}</span>
      <span>{task?.title}</span>
    </Link>
  );
}

/** The first of some tasks, with their titles once those have come, and the means to show more. */
export function useMentions(ids: string[]) {
  const { call } = useBackend();
  const [count, setCount] = useState(PAGE);
  const shown = ids.slice(0, count);
  const query = useQuery(
    ["mentions", shown],
    async () => {
      const pages = [];
      for (let start = 0; start < shown.length; start += PAGE)
        pages.push(call("list_tasks", { task_ids: shown.slice(start, start + PAGE), limit: PAGE }));
      return (await Promise.all(pages)).flatMap(({ tasks }) => tasks);
    },
    { keepLast: true },
  );
  const rest = ids.length - shown.length;
  return {
    shown,
    mention: (id: string) => (
      <Mentioned key={id} id={id} task={query.value?.find((task) => task.id === id)} />
    ),
    more: rest > 0 && (
      <button type="button" class="quiet more" onClick={() => setCount(count + PAGE)}>
        Show more ({rest} left)
      </button>
    ),
  };
}

export function MentionList({ ids }: { ids: string[] }) {
  const { shown, mention, more } = useMentions(ids);
  return (
    <div class="stack tight related">
      {shown.map(mention)}
      {more}
    </div>
  );
}

export function Subtasks({ parent }: { parent: string }) {
  const query = usePages("list_tasks", { parent_id: parent });
  return (
    <Loaded query={query}>
      {(pages) => {
        const tasks = pages.flatMap((page) => page.tasks);
        return (
          <>
            {tasks.map((task) => (
              <Mentioned key={task.id} id={task.id} task={task} />
            ))}
            {query.more && pages[0] && (
              <p class="faint">
                {tasks.length} of {totalOf(pages[0])} <More onClick={query.more} />
              </p>
            )}
            <Link class="accent" href={withProject("/graph", parent)}>
              See the whole plan
            </Link>
          </>
        );
      }}
    </Loaded>
  );
}
