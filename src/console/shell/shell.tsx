import { Compass, KeyRound, Search as Lens } from "lucide-preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { Route, Switch } from "wouter-preact";
import type { SessionView } from "../../model/access.ts";
import type { Inbox } from "../../model/inbox.ts";
import { TasksPage } from "../board/page.tsx";
import { go, here, show, useAddress } from "../data/address.ts";
import { Backend } from "../data/backend.ts";
import { consoleEvents } from "../data/events.ts";
import { useInbox } from "../data/inbox.ts";
import { useLive } from "../data/live.ts";
import { decoded } from "../data/paths.ts";
import type { Query } from "../data/query.ts";
import { backendFor } from "../data/rest-backend.ts";
import { docket, signInState } from "../data/session.ts";
import { countOf } from "../inbox/count.ts";
import { Notifier } from "../inbox/notifier.ts";
import { notifies } from "../inbox/notify-setting.ts";
import { chosenProject } from "../projects/choice.ts";
import { ProjectList } from "../projects/list.tsx";
import { newTask } from "../task/creating.ts";
import { NewTask } from "../task/new-task.tsx";
import { lazy } from "../ui/lazy.tsx";
import { Link } from "../ui/link.tsx";
import { Questions } from "../ui/questions.tsx";
import { Empty, Staleness } from "../ui/states.tsx";
import { Toasts } from "../ui/toasts.tsx";
import { Connect } from "./connect.tsx";
import { Search } from "./search.tsx";
import { SectionLinks } from "./section-links.tsx";
import { sectionOf, TASK_PAGES } from "./sections.ts";
import { isOnlyWayIn } from "./sign-out.ts";
import { Switcher } from "./switcher.tsx";

const TaskPanel = lazy(async () => (await import("../task/panel.tsx")).TaskPanel);
const InboxPage = lazy(async () => (await import("../inbox/page.tsx")).InboxPage);
const DocumentsPage = lazy(async () => (await import("../documents/page.tsx")).DocumentsPage);
const OverviewPage = lazy(async () => (await import("../overview/page.tsx")).OverviewPage);
const TrashPage = lazy(async () => (await import("../trash/page.tsx")).TrashPage);
const ActivityPage = lazy(async () => (await import("../activity/page.tsx")).ActivityPage);
const SettingsPage = lazy(async () => (await import("../settings/page.tsx")).SettingsPage);

function Page({ page, session, inbox }: { page: URL; session: SessionView; inbox: Query<Inbox> }) {
  return (
    <Switch location={page.pathname}>
      <Route path={TASK_PAGES}>
        <TasksPage url={page} />
      </Route>
      <Route path="/inbox">
        <InboxPage query={inbox} />
      </Route>
      <Route path="/overview">
        <OverviewPage url={page} session={session} />
      </Route>
      <Route path={/^\/documents(\/.*)?$/}>
        <DocumentsPage id={documentIn(page)} url={page} />
      </Route>
      <Route path="/activity">
        <ActivityPage url={page} />
      </Route>
      <Route path="/trash">
        <TrashPage />
      </Route>
      <Route path="/settings">
        <SettingsPage session={session} />
      </Route>
      <Route path="/connect">
        <header class="bar">
          <h1>Connect</h1>
        </header>
        <Connect title="Connect an agent or an app" />
      </Route>
      <Route>
        <header class="bar">
          <h1>Not found</h1>
        </header>
        <Empty icon={Compass} title="There is no page at this address">
          <Link class="accent" href="/">
            Go to the tasks
          </Link>
        </Empty>
      </Route>
    </Switch>
  );
}

function documentIn({ pathname }: URL): string | undefined {
  return decoded(/^\/documents\/(.+)/.exec(pathname)?.[1] ?? "") || undefined;
}

export function Shell({ session }: { session: SessionView }) {
  const backend = useMemo(() => backendFor(docket, session, go), [session]);
  const online = useLive(consoleEvents);
  const inbox = useInbox();
  const inboxCount = countOf(inbox.value);
  const [isSearching, setSearching] = useState(false);
  const { page, task } = useAddress();
  const closeTask = () => show({ page: here().page, task: undefined });
  const { name: section, byProject } = sectionOf(page) ?? {};
  const project = chosenProject(page);
  const doc = documentIn(page);
  const hasOthers = (signInState.value?.workspaces?.length ?? 0) > 1;

  useEffect(() => {
    const title = `${task ?? doc ?? section ?? "Not found"} · ${session.workspace.name}`;
    document.title = inboxCount ? `(${inboxCount}) ${title}` : title;
    function onKey(event: KeyboardEvent) {
      if (document.querySelector("dialog[open]")) return;
      const { key, target } = event;
      const chord = event.ctrlKey || event.metaKey;
      const plain =
        !chord && !(target instanceof Element && target.matches("input, textarea, select"));
      if ((chord && key === "k") || (plain && key === "/")) setSearching(true);
      else if (plain && key === "c" && backend.can("create_task"))
        newTask.value = { kind: "task", parent: project };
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
          <Switcher session={session} />
          <button type="button" aria-keyshortcuts="/ Control+K" onClick={() => setSearching(true)}>
            <Lens />
            Search<kbd>/</kbd>
          </button>
          <SectionLinks page={page} inboxCount={inboxCount} />
          <ProjectList path={byProject ? page.pathname + page.search : "/"} chosen={project} />
          {isOnlyWayIn() && (
            <Link class="nudge" href="/settings">
              <KeyRound />
              Add a passkey
            </Link>
          )}
          <p class="who faint">
            <i class={online ? "dot" : "dot off"} />
            <span>{session.name}</span>
            {session.scope === "read" && <span class="chip">Read only</span>}
          </p>
        </nav>
        <main>
          <Staleness online={online} />
          <Page page={page} session={session} inbox={inbox} />
        </main>
        {(hasOthers || section === "Settings") && (
          <nav class="phone-switcher" aria-label="Workspace">
            <Switcher session={session} />
          </nav>
        )}
        {task && (
          <div class="drawer">
            <TaskPanel key={task} id={task} onClose={closeTask} />
          </div>
        )}
        {isSearching && <Search onClose={() => setSearching(false)} />}
        {newTask.value && (
          <NewTask
            {...newTask.value}
            onClose={() => {
              newTask.value = undefined;
            }}
          />
        )}
        {notifies.value && inbox.value && <Notifier inbox={inbox.value} session={session} />}
        <Questions />
        <Toasts />
      </div>
    </Backend.Provider>
  );
}
