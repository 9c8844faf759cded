import {
  Activity,
  FileText,
  Search as Lens,
  Plug,
  Settings,
  SquareKanban,
  WifiOff,
} from "lucide-preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { SessionView } from "../../model/access.ts";
import { TasksPage } from "../board/page.tsx";
import { Backend } from "../data/backend.ts";
import { useLive } from "../data/live.ts";
import { decoded } from "../data/paths.ts";
import { go, place } from "../data/place.ts";
import { docket } from "../data/session.ts";
import { NewTask } from "../task/new-task.tsx";
import { lazy } from "../ui/lazy.tsx";
import { Link } from "../ui/link.tsx";
import { Logo } from "../ui/logo.tsx";
import { Toasts } from "../ui/toasts.tsx";
import { Connect } from "./connect.tsx";
import { Search } from "./search.tsx";

const TaskPanel = lazy(async () => (await import("../task/panel.tsx")).TaskPanel);
const DocumentsPage = lazy(async () => (await import("../documents/page.tsx")).DocumentsPage);
const ActivityPage = lazy(async () => (await import("../activity/page.tsx")).ActivityPage);
const SettingsPage = lazy(async () => (await import("../settings/page.tsx")).SettingsPage);

const SECTIONS = [
  { name: "Tasks", path: "/", icon: SquareKanban },
  { name: "Documents", path: "/documents", icon: FileText },
  { name: "Activity", path: "/activity", icon: Activity },
  { name: "Connect", path: "/connect", icon: Plug },
  { name: "Settings", path: "/settings", icon: Settings },
];

function backendFor({ scope, disabled_tools }: SessionView): Backend {
  return {
    call: (name, args) => docket.call(name, args),
    can: (tool) => scope !== "read" && !disabled_tools.includes(tool),
    open: go,
  };
}

const idAfter = (prefix: string, { pathname }: URL) =>
  (pathname.startsWith(prefix) && decoded(pathname.slice(prefix.length))) || undefined;

export function Shell({ session }: { session: SessionView }) {
  const backend = useMemo(() => backendFor(session), [session]);
  const online = useLive();
  const [dialog, setDialog] = useState<"search" | "new task">();

  // A task opens over the page that it was reached from.
  const here = place.useValue();
  const task = idAfter("/tasks/", here);
  const behind = useRef(new URL("/", here));
  if (!task) behind.current = here;
  const url = behind.current;
  const closeTask = () => go(url.href);
  const section = SECTIONS.findLast(({ path }) => url.pathname.startsWith(path))?.name;
  const doc = idAfter("/documents/", url);

  useEffect(() => {
    document.title = `${task ?? doc ?? section} · ${session.workspace.name}`;
    function onKey(event: KeyboardEvent) {
      if (document.querySelector("dialog[open]")) return;
      const { key, target } = event;
      const chord = event.ctrlKey || event.metaKey;
      const plain =
        !chord && !(target instanceof Element && target.matches("input, textarea, select"));
      if ((chord && key === "k") || (plain && key === "/")) setDialog("search");
      else if (plain && key === "c" && backend.can("create_task")) setDialog("new task");
      else if (key === "Escape" && task) closeTask();
      else return;
      event.preventDefault();
    }
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  });

  return (
    <Backend.Provider value={backend}>
      <div class={task ? "shell with-panel" : "shell"}>
        <nav class="side" aria-label="Main">
          <p class="workspace">
            <Logo />
            <b>{session.workspace.name}</b>
          </p>
          <button type="button" aria-keyshortcuts="/ Control+K" onClick={() => setDialog("search")}>
            <Lens />
            Search<kbd>/</kbd>
          </button>
          {SECTIONS.map(({ name, path, icon: Icon }) => (
            <Link href={path} aria-current={name === section ? "page" : undefined}>
              <Icon />
              {name}
            </Link>
          ))}
          <p class="who faint">
            <i class={online ? "dot" : "dot off"} />
            <span>{session.name}</span>
            {session.scope === "read" && <span class="chip">Read only</span>}
          </p>
        </nav>
        <main>
          {!online && (
            <p class="notice warning offline" role="status">
              <WifiOff />
              Offline. This may be out of date, and will catch up when the server is back.
            </p>
          )}
          {section === "Tasks" && <TasksPage url={url} onNew={() => setDialog("new task")} />}
          {section === "Documents" && <DocumentsPage id={doc} url={url} />}
          {section === "Activity" && <ActivityPage url={url} />}
          {section === "Settings" && <SettingsPage session={session} />}
          {section === "Connect" && (
            <>
              <header class="bar">
                <h1>Connect</h1>
              </header>
              <Connect title="Connect an agent or an app" />
            </>
          )}
        </main>
        {task && (
          <div class="drawer">
            <TaskPanel key={task} id={task} onClose={closeTask} />
          </div>
        )}
        {dialog === "search" && <Search onClose={() => setDialog(undefined)} />}
        {dialog === "new task" && <NewTask onClose={() => setDialog(undefined)} />}
        <Toasts />
      </div>
    </Backend.Provider>
  );
}
