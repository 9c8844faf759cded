import { Plus } from "lucide-preact";
import { useBackend } from "../data/backend.ts";
import { useQuery } from "../data/query.ts";
import { Connect } from "../shell/connect.tsx";
import { lazy } from "../ui/lazy.tsx";
import { Link } from "../ui/link.tsx";
import { Board } from "./board.tsx";
import { FilterBar, filtersIn } from "./filters.tsx";
import { List } from "./list.tsx";

const Graph = lazy(async () => (await import("./graph.tsx")).Graph);

const VIEWS = [
  { path: "/", name: "Board", View: Board },
  { path: "/list", name: "List", View: List },
  { path: "/graph", name: "Graph", View: Graph },
];

export function TasksPage({ url, onNew }: { url: URL; onNew(): void }) {
  const { call, can } = useBackend();
  const { View = Board } = VIEWS.find(({ path }) => path === url.pathname) ?? {};
  const isEmpty = useQuery(() => call("list_tasks", { limit: 1 }), "any").value?.total === 0;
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
          <button type="button" class="primary end" aria-keyshortcuts="c" onClick={onNew}>
            <Plus />
            New task
          </button>
        )}
      </header>
      {isEmpty ? (
        <Connect title="No tasks yet. Connect an agent to begin." />
      ) : (
        <>
          <FilterBar url={url} />
          <View filters={filtersIn(url)} />
        </>
      )}
    </>
  );
}
