import {
  Bot,
  Braces,
  CalendarClock,
  Circle,
  CircleCheck,
  CircleDot,
  CircleX,
  Eye,
  FileDiff,
  FileLock,
  FolderKanban,
  Hand,
  Hourglass,
  Import,
  Link2,
  ListTree,
  Lock,
  Repeat,
  User,
} from "lucide-preact";
import { useEffect, useRef } from "preact/hooks";
import type { Status } from "../../model/task.ts";
import type { ListedTask, PathConflict, TaskRow } from "../../model/task-views.ts";
import { useBackend } from "../data/backend.ts";
import { refresh, refreshAt } from "../data/query.ts";
import { Author } from "../ui/author.tsx";
import { dayAndTimeOf, dayOf, duration, isPast, useNow } from "../ui/time.tsx";
import { counted } from "../ui/words.ts";

// The small signs by which a task is recognised, wherever it is shown.

export const STATUSES = {
  pending: { name: "To do", icon: Circle },
  in_progress: { name: "In progress", icon: CircleDot },
  waiting: { name: "Needs a person", icon: Hand },
  completed: { name: "Done", icon: CircleCheck },
  cancelled: { name: "Cancelled", icon: CircleX },
} satisfies Record<Status, unknown>;

// Object.keys forgets that these are the statuses.
export const STATUS_ORDER = Object.keys(STATUSES) as Status[];
export const PRIORITIES = ["Lowest", "Low", "Medium", "High", "Urgent"];
export const PRIORITY_OPTIONS = PRIORITIES.map((name, at) => [at + 1, name] as const);

export const isClosed = (status: Status) => status === "completed" || status === "cancelled";

type State = Pick<TaskRow, "status" | "waiting_for">;

export const IN_REVIEW = { name: "In review", icon: Eye };

export function isInReview({ status, waiting_for }: State): boolean {
  return status === "waiting" && waiting_for === "review";
}

/** The name and the icon of a task's status. Submitted work is `waiting`, but asks no question. */
export function lookOf(task: State) {
  return isInReview(task) ? IN_REVIEW : STATUSES[task.status];
}

export function statusOptionsOf({ waiting_for }: State) {
  return STATUS_ORDER.map((status) => [status, lookOf({ status, waiting_for }).name] as const);
}

/** The queue hands it out now. The server's `ready` takes no account of reserved paths. */
export function isFreeToClaim(task: ListedTask): boolean {
  return task.ready && !task.path_conflict;
}

export function StatusMark(state: State) {
  const { name, icon: Icon } = lookOf(state);
  return (
    <span
      class={`status ${isInReview(state) ? "review" : state.status}`}
      role="img"
      aria-label={name}
      title={name}
    >
      <Icon />
    </span>
  );
}

export function PriorityMark({ priority }: { priority: number }) {
  const name = `${PRIORITIES[priority - 1]} priority`;
  return (
    <span class={`priority level-${priority}`} role="img" aria-label={name} title={name}>
      {priority === 5
        ? "!"
        : [2, 3, 4].map((level) => <i class={priority >= level ? "lit" : ""} />)}
    </span>
  );
}

export function Lease({ task }: { task: TaskRow }) {
  const left = Date.parse(task.lease_expires_at ?? "") - useNow(1000);
  // No event says that a lease was renewed, or has run out.
  const hasEnded = left <= 0;
  const wasRunning = useRef(!hasEnded);
  useEffect(() => {
    if (hasEnded && wasRunning.current) refresh();
    wasRunning.current = !hasEnded;
  }, [hasEnded]);
  return (
    <span class={left > 0 ? "chip held" : "chip danger"}>
      <Bot />
      <span>
        <Author name={task.claimed_by ?? ""} credential={task.claimed_by_credential} />
      </span>
      {left > 0 ? `${duration(left)} left` : "lease ended"}
    </span>
  );
}

function Due({ due, status }: { due: string; status: Status }) {
  const { timeZone } = useBackend();
  const late = !isClosed(status) && isPast(due, timeZone);
  return (
    <span class={late ? "chip danger" : "chip"}>
      <CalendarClock />
      {late && "Was due "}
      {dayOf(due, timeZone)}
    </span>
  );
}

/** How many of the tasks under one are done. */
export function Progress({ done, total }: { done: number; total: number }) {
  const name = `${done} of ${total} done`;
  return (
    <span class="progress" role="img" aria-label={name} title={name}>
      <i style={{ "--share": `${total > 0 ? (100 * done) / total : 0}%` }} />
      {done}/{total}
    </span>
  );
}

/** Says when a task starts, and brings the screen up to date then. */
export function NotBefore({ time }: { time: string }) {
  const { timeZone } = useBackend();
  useEffect(() => refreshAt(time), [time]);
  return <>Starts {dayAndTimeOf(time, timeZone)}</>;
}

/** Says whose claim keeps a task out of the queue, and brings the screen up to date when it ends. */
export function Reservation({ holder, path, task_id, until }: PathConflict) {
  const { timeZone } = useBackend();
  useEffect(() => refreshAt(until), [until]);
  return (
    <>
      {holder} holds <code>{path}</code> for {task_id} until {dayAndTimeOf(until, timeZone)}
    </>
  );
}

/** What a waiting task asks of a person. */
export function Question({ task }: { task: TaskRow }) {
  return task.question ? <p class="question">{task.question}</p> : null;
}

/** The id that an imported task had in the tool that it came from. */
export function SourceId({ id }: { id: string | undefined }) {
  if (!id) return null;
  return (
    <span class="chip source-id" title={`Imported from ${id}`}>
      <Import />
      <span>{id}</span>
    </span>
  );
}

export function Chips({ task }: { task: ListedTask }) {
  const { claimed_by, waits_for = [], labels, due, assignee, links, metadata } = task;
  return (
    <span class="chips">
      <SourceId id={task.source_id} />
      {task.is_project && (
        <span class="chip project">
          <FolderKanban />
          Project
        </span>
      )}
      {task.progress && <Progress {...task.progress} />}
      {isInReview(task) && (
        <span class="chip review">
          <IN_REVIEW.icon />
          {IN_REVIEW.name}
        </span>
      )}
      {task.rejections && <span class="chip warning">{counted(task.rejections, "rejection")}</span>}
      {task.ask && (
        <span class="chip">
          <Hand />
          <span>Asks {task.ask}</span>
        </span>
      )}
      {claimed_by && <Lease task={task} />}
      {task.path_conflict && (
        <span class="chip reserved">
          <FileLock />
          <span>
            <Reservation {...task.path_conflict} />
          </span>
        </span>
      )}
      {task.not_before && (
        <span class="chip later">
          <Hourglass />
          <NotBefore time={task.not_before} />
        </span>
      )}
      {task.stalled && <span class="chip danger">Stalled</span>}
      {(task.docs_changed || task.outdated) && (
        <span class="chip warning">
          <FileDiff />
          {task.outdated ? "Outdated" : "Spec changed"}
        </span>
      )}
      {waits_for.length > 0 && (
        <span class="chip">
          <Lock />
          <span>Waits for {waits_for.join(", ")}</span>
          {task.waits_for_more && "and more"}
        </span>
      )}
      {task.parent_id && (
        <span class="chip" title="Its parent">
          <ListTree />
          {task.parent_id}
        </span>
      )}
      {due && <Due due={due} status={task.status} />}
      {task.repeat && (
        <span class="chip">
          <Repeat />
          <span>Repeats {task.repeat}</span>
        </span>
      )}
      {links && (
        <span class="chip">
          <Link2 />
          {counted(links.length, "link")}
        </span>
      )}
      {metadata && (
        <span class="chip">
          <Braces />
          {counted(Object.keys(metadata).length, "field")}
        </span>
      )}
      {assignee && (
        <span class="chip">
          <User />
          <span>{assignee}</span>
        </span>
      )}
      {labels.slice(0, 3).map((label) => (
        <span class="chip label">
          <span>{label}</span>
        </span>
      ))}
      {labels.length > 3 && <span class="chip">+{labels.length - 3}</span>}
    </span>
  );
}
