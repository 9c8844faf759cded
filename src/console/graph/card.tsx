import { byline } from "../../model/author.ts";
import type { ListedTask } from "../../model/task-views.ts";
import {
  IN_REVIEW,
  isClosed,
  isFreeToClaim,
  isInReview,
  NotBefore,
  Progress,
  Reservation,
  StatusMark,
} from "../board/marks.tsx";
import { taskPath } from "../data/paths.ts";
import { Link } from "../ui/link.tsx";
import type { Rectangle } from "./block.ts";

export function placed({ x, y, width, height }: Rectangle) {
  return { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` };
}

interface Props {
  task: ListedTask;
  place: Rectangle;
  /** What it waits for, in words. */
  awaited: string;
  /** The filters do not select it. */
  isOutside: boolean;
  /** It is the heading of a box. */
  isParent: boolean;
  /** It is the card that is pointed at, or is linked to that one. */
  isLit: boolean;
  onPoint(id: string | undefined): void;
  onFocus(id: string | undefined): void;
}

export function Card(props: Props) {
  const { task, awaited, isOutside } = props;
  const marks = {
    node: true,
    ready: isFreeToClaim(task),
    closed: isClosed(task.status),
    "needs-person": task.waiting_for === "answer",
    outside: isOutside,
    parent: props.isParent,
    lit: props.isLit,
  };
  const classes = Object.entries(marks).flatMap(([name, isSet]) => (isSet ? name : []));
  return (
    <Link
      id={`node-${task.id}`}
      class={classes.join(" ")}
      href={taskPath(task.id)}
      title={awaited ? `${task.title}\nWaits for ${awaited}` : task.title}
      style={placed(props.place)}
      draggable={false}
      onPointerEnter={() => props.onPoint(task.id)}
      onPointerLeave={() => props.onPoint(undefined)}
      onFocus={() => props.onFocus(task.id)}
      onBlur={() => props.onFocus(undefined)}
    >
      <span>
        <StatusMark status={task.status} waiting_for={task.waiting_for} />
        <span class="id">{task.id}</span>
        {task.progress && <Progress {...task.progress} />}
        {marks.ready && <em>Ready</em>}
        {isInReview(task) && <small>{IN_REVIEW.name}</small>}
        {task.claimed_by && (
          <small class="accent">{byline(task.claimed_by, task.claimed_by_credential)}</small>
        )}
        {isOutside && !props.isParent && <small>Not in selection</small>}
      </span>
      <b>{task.title}</b>
      {awaited && <small>Waits for {awaited}</small>}
      {task.path_conflict && (
        <small>
          <Reservation {...task.path_conflict} />
        </small>
      )}
      {!awaited && task.not_before && (
        <small>
          <NotBefore time={task.not_before} />
        </small>
      )}
    </Link>
  );
}
