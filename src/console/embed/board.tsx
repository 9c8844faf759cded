import { CircleAlert } from "lucide-preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import type { SessionView } from "../../model/access.ts";
import { Board } from "../board/board.tsx";
import { Backend } from "../data/backend.ts";
import { useLive } from "../data/live.ts";
import { taskIn } from "../data/paths.ts";
import { isBadFilter, useTool } from "../data/query.ts";
import { backendFor } from "../data/rest-backend.ts";
import { site } from "../data/site.ts";
import { pagesPath } from "../data/workspace.ts";
import { newTask } from "../task/creating.ts";
import { NewTask } from "../task/new-task.tsx";
import { messageOf } from "../ui/failure.ts";
import { lazy } from "../ui/lazy.tsx";
import { Logo } from "../ui/logo.tsx";
import { Questions } from "../ui/questions.tsx";
import { Empty, Staleness } from "../ui/states.tsx";
import { Toasts } from "../ui/toasts.tsx";
import { docket, embedEvents } from "./server.ts";
import { filters } from "./view.ts";

const TaskPanel = lazy(async () => (await import("../task/panel.tsx")).TaskPanel);

/** A filter that names nothing is reported once, and not by each column. */
function FilteredBoard() {
  const { error } = useTool("list_tasks", { ...filters.value, limit: 1 });
  if (!isBadFilter(error)) return <Board filters={filters.value} />;
  return (
    <Empty icon={CircleAlert} title="This board cannot be shown">
      <p role="alert">{messageOf(error)}</p>
    </Empty>
  );
}

export function EmbeddedBoard({ session }: { session: SessionView }) {
  const online = useLive(embedEvents);
  const [task, setTask] = useState<string>();
  const backend = useMemo(() => {
    // A task opens in the frame. Any other page is the console's, which cannot be framed.
    function open(path: string) {
      const id = taskIn(path);
      if (id) setTask(id);
      else window.open(pagesPath() + path, "_blank", "noopener");
    }
    return backendFor(docket, session, open);
  }, [session]);

  useEffect(() => {
    function onKey({ key }: KeyboardEvent) {
      if (key === "Escape" && !document.querySelector("dialog[open]")) setTask(undefined);
    }
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);

  return (
    <Backend.Provider value={backend}>
      <div class={task ? "embedded with-panel" : "embedded"}>
        <main>
          <header class="bar">
            <Logo />
            <h1>{site.name}</h1>
            <p class="faint">{session.workspace.name}</p>
            {session.scope === "read" && <span class="chip end">Read only</span>}
          </header>
          <Staleness online={online} />
          <FilteredBoard />
        </main>
        {task && (
          <div class="drawer">
            <TaskPanel key={task} id={task} onClose={() => setTask(undefined)} />
          </div>
        )}
        {newTask.value && (
          <NewTask
            {...newTask.value}
            onClose={() => {
              newTask.value = undefined;
            }}
          />
        )}
        <Questions />
        <Toasts />
      </div>
    </Backend.Provider>
  );
}
