import { useLayoutEffect, useRef } from "preact/hooks";
import type { SessionView } from "../../model/access.ts";
import { bylineOfChange } from "../../model/author.ts";
import type { Inbox, InboxItem } from "../../model/inbox.ts";
import { go } from "../data/address.ts";
import { parseLink } from "../data/paths.ts";
import { docket } from "../data/session.ts";
import { sumOf } from "./count.ts";
import { KINDS } from "./kinds.ts";
import { type News, takeNews } from "./news.ts";
import { isAnyTabFocused, offerToListen, reportFocus } from "./tab-locks.ts";

/** Who last changed each of the documents that made a task outdated. */
async function editorsOf(task_id: string): Promise<string[]> {
  const { task } = await docket.call("get_task", { task_id });
  const pages = task.doc_changes.map(({ doc }) =>
    docket.call("list_changes", { target: parseLink(doc).id, newest_first: true, limit: 1 }),
  );
  return (await Promise.all(pages)).flatMap(({ changes }) => changes.map(bylineOfChange));
}

async function isCausedBy(name: string, { kind, task, note }: InboxItem): Promise<boolean> {
  if (kind === "question" || kind === "mention") return note?.by === name;
  if (kind !== "outdated") return false;
  // When in doubt, the person is told.
  const editors = await editorsOf(task.id).catch(() => []);
  return editors.length > 0 && editors.every((editor) => editor === name);
}

function notify(title: string, options: NotificationOptions): void {
  const notification = new Notification(title, options);
  notification.addEventListener("click", () => {
    window.focus();
    go("/inbox");
    notification.close();
  });
}

async function announce({ items, grown }: News, inbox: Inbox, { name, workspace }: SessionView) {
  for (const item of items) {
    if (await isCausedBy(name, item)) continue;
    const { id, kind, task, note } = item;
    notify(`${KINDS[kind].name}: ${task.id} ${task.title}`, {
      body: note ? `${note.by}: ${note.text}` : workspace.name,
      tag: `${workspace.id} ${id}`,
    });
  }
  for (const kind of grown) {
    notify(`${KINDS[kind].title}: ${sumOf([inbox.counts[kind]])} are waiting`, {
      body: workspace.name,
      tag: `${workspace.id} ${kind}`,
    });
  }
}

/** While it is mounted, shows a notification for what reaches the inbox when the person is looking elsewhere. */
export function Notifier({ inbox, session }: { inbox: Inbox; session: SessionView }) {
  const { workspace, member_id, id } = session;
  const owner = JSON.stringify([workspace.id, workspace.created_at, member_id ?? id]);
  const hasLoaded = useRef(false);

  useLayoutEffect(() => {
    const stop = new AbortController();
    offerToListen(owner, stop.signal);
    reportFocus(owner, stop.signal);
    return () => stop.abort();
  }, [owner]);

  async function look() {
    const isFirstLook = !hasLoaded.current;
    hasLoaded.current = true;
    const news = await takeNews(owner, inbox);
    if (!isFirstLook && !(await isAnyTabFocused(owner))) await announce(news, inbox, session);
  }
  // A hidden tab draws no frames, which an ordinary effect would wait for.
  useLayoutEffect(() => void look(), [inbox]);
  return null;
}
