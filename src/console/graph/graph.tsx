import { SearchX } from "lucide-preact";
import { useMemo, useState } from "preact/hooks";
import type { ListedTask } from "../../model/task-views.ts";
import type { Filters } from "../board/board.tsx";
import { isFreeToClaim } from "../board/marks.tsx";
import { useBackend } from "../data/backend.ts";
import { useQuery } from "../data/query.ts";
import { Empty, Loaded } from "../ui/states.tsx";
import { counted, totalOf } from "../ui/words.ts";
import { Drawing } from "./drawing.tsx";
import { layOut } from "./layout.ts";
import { loadPlan, type Plan } from "./load.ts";
import { Viewport } from "./viewport.tsx";

/** So many tasks are drawn at first, and so many more each time that is asked for. All are loaded again on each change. */
const TASKS_AT_A_TIME = 500;
const NAMED_MISSING = 5;

function LeftOut({ plan, onMore }: { plan: Plan; onMore(): void }) {
  const { selected, cut, missing } = plan;
  if (!cut && missing.length === 0) return null;
  const named = missing.slice(0, NAMED_MISSING).join(", ");
  return (
    <p class="notice warning left-out" role="status">
      <span>
        {cut &&
          `Only ${selected.length.toLocaleString()} of ${totalOf(cut)} tasks are drawn: open ones first, then the most urgent. Choose a project or a filter, or draw more. `}
        {missing.length > 0 &&
          `Of their blockers and parents, ${counted(missing.length, "task")} had no room: ${named}${missing.length > NAMED_MISSING ? " and others" : ""}.`}
      </span>
      <button type="button" onClick={onMore}>
        Draw more
      </button>
    </p>
  );
}

function Legend({ selected, outside }: { selected: ListedTask[]; outside: Set<string> }) {
  const ready = selected.filter(isFreeToClaim).length;
  return (
    <p class="legend faint">
      <b>
        {counted(selected.length, "task")}, {ready} ready
      </b>
      <span>
        <i class="line" />
        blocks
      </span>
      <span>
        <i class="line met" />
        no longer blocks
      </span>
      <span>
        <i class="frame" />
        holds subtasks
      </span>
      {outside.size > 0 && (
        <span>
          <i class="frame outside" />
          {outside.size} outside the selection
        </span>
      )}
    </p>
  );
}

/** Shorter ids first, so that T-9 comes before T-10. */
const byId = (a: ListedTask, b: ListedTask) =>
  a.id.length - b.id.length || a.id.localeCompare(b.id);

function Picture({ plan, under }: { plan: Plan; under: string | undefined }) {
  // In the order of their ids, the cards stay where they are when a status or a priority changes.
  const tasks = [...plan.selected, ...plan.outside].sort(byId);
  // A project is not among the tasks under it, but nobody would call it outside them.
  const outside = new Set(plan.outside.map(({ id }) => id).filter((id) => id !== under));
  const outlines = tasks.map(({ id, parent_id, blocked_by }) => ({ id, parent_id, blocked_by }));
  const layout = useMemo(() => layOut(outlines), [JSON.stringify(outlines)]);
  return (
    <>
      <Legend selected={plan.selected} outside={outside} />
      <Viewport size={layout}>
        <Drawing
          layout={layout}
          tasks={new Map(tasks.map((task) => [task.id, task]))}
          outside={outside}
        />
      </Viewport>
    </>
  );
}

function Selection({ filters }: { filters: Filters }) {
  const backend = useBackend();
  const [most, setMost] = useState(TASKS_AT_A_TIME);
  const query = useQuery(["plan", filters, most], () => loadPlan(backend, filters, most), {
    keepLast: true,
  });
  return (
    <Loaded query={query}>
      {(plan) =>
        plan.selected.length === 0 ? (
          <Empty icon={SearchX} title="No task matches" />
        ) : (
          <>
            <LeftOut plan={plan} onMore={() => setMost(most + TASKS_AT_A_TIME)} />
            <Picture plan={plan} under={filters.under} />
          </>
        )
      }
    </Loaded>
  );
}

export function Graph({ filters }: { filters: Filters }) {
  // Here a parent means its whole plan, and not only its own subtasks.
  const { parent_id, ...others } = filters;
  const selection = parent_id ? { ...others, under: `${parent_id}` } : others;
  return <Selection key={JSON.stringify(selection)} filters={selection} />;
}
