import { Plus } from "lucide-preact";
import { useBackend } from "../data/backend.ts";
import { isBadFilter, useTool } from "../data/query.ts";
import { ProjectBar } from "../projects/bar.tsx";
import { Connect } from "../shell/connect.tsx";
import { newTask } from "../task/creating.ts";
import { lazy } from "../ui/lazy.tsx";
import { Link } from "../ui/link.tsx";
import { Problem } from "../ui/states.tsx";
import { Board } from "./board.tsx";
import { FilterBar, filtersIn } from "./filters.tsx";
import { List } from "./list.tsx";

const Graph = lazy(async () => (await import("../graph/graph.tsx")).Graph);

const VIEWS = [
  { path: "/", name: "Board", View: Board },
  { path: "/list", name: "List", View: List },
  { path: "/graph", name: "Graph", View: Graph },
];

export function TasksPage({ url }: { url: URL }) {
  const { can } = useBackend();
  const { View = Board } = VIEWS.find(({ path }) => path === url.pathname) ?? {};
  const filters = filtersIn(url);
  const { value, error } = useTool("list_tasks", { ...filters, sort: undefined, limit: 1 });
  const isEmpty = value?.total === 0 && !url.search;
  return (
    <>
      <header class="bar">
        <h1>Tasks</h1>
        <nav class="tabs" aria-label="Views">
          {VIEWS.map(({ path, name }) => (
            <Link
              href={path + url.search}
              aria-current={path === url.pathname ? "page" : undefined}
            >
              {name}
            </Link>
          ))}
        </nav>
        {can("create_task") && (
          <button
            type="button"
            class="primary end"
            aria-keyshortcuts="c"
            onClick={() => {
              newTask.value = { kind: "task", parent: filters.under };
            }}
          >
            <Plus />
            New task
          </button>
        )}
      </header>
      <ProjectBar url={url} />
      {isEmpty ? (
        <Connect title="No tasks yet. Connect an agent to begin." />
      ) : (
        <>
          <FilterBar url={url} />
          {isBadFilter(error) ? (
            <div class="padded">
              <Problem error={error} />
            </div>
          ) : (
            <View filters={filters} />
          )}
        </>
      )}
    </>
  );
}
