import { useRef, useState } from "preact/hooks";
import type { ToolArguments } from "../../client/index.ts";
import type { Status } from "../../model/task.ts";
import type { ListedTask } from "../../model/task-views.ts";
import { useBackend } from "../data/backend.ts";
import { taskPath } from "../data/paths.ts";
import { usePages } from "../data/query.ts";
import { Link } from "../ui/link.tsx";
import { Loaded, More } from "../ui/states.tsx";
import { totalOf } from "../ui/words.ts";
import { Chips, isClosed, PriorityMark, STATUS_ORDER, STATUSES, StatusMark } from "./marks.tsx";
import { moveTask } from "./move.ts";

export type Filters = ToolArguments<"list_tasks">;

const NOTHING: Record<Status, string> = {
  pending: "Nothing to do",
  in_progress: "Nobody is working",
  waiting: "Nothing needs you",
  completed: "Nothing is done yet",
  cancelled: "Nothing was cancelled",
};

/** What the columns share. */
interface Hand {
  /** Cards that are shown where they are going, ahead of the server's word. */
  moving: ListedTask[];
  move: ((task: ListedTask, to: Status) => void) | undefined;
  dragged: { current: ListedTask | undefined };
}

export function Board({ filters }: { filters: Filters }) {
  const backend = useBackend();
  const [moving, setMoving] = useState<ListedTask[]>([]);
  const dragged = useRef<ListedTask | undefined>(undefined);
  // Moves are sent in turn, so that a card pushed twice ends where it is shown.
  const queue = useRef(Promise.resolve());

  function move(task: ListedTask, status: Status) {
    const moved = { ...task, status };
    setMoving((others) => [...others.filter(({ id }) => id !== task.id), moved]);
    queue.current = queue.current
      .then(() => moveTask(backend, task, status))
      .then(() => setMoving((all) => all.filter((other) => other !== moved)));
  }

  const hand = { moving, dragged, move: backend.can("update_task") ? move : undefined };
  return (
    <div class="board">
      {STATUS_ORDER.map((status) => (
        <Column key={status} status={status} filters={filters} hand={hand} />
      ))}
    </div>
  );
}

function Column({ status, filters, hand }: { status: Status; filters: Filters; hand: Hand }) {
  const { call } = useBackend();
  const [over, setOver] = useState(false);
  const args: Filters = {
    ...filters,
    status_filter: status,
    sort: isClosed(status) ? "updated" : undefined,
  };
  const query = usePages((cursor) => call("list_tasks", { ...args, cursor }), args);
  const [first] = query.value ?? [];
  const cards = [
    ...hand.moving.filter((task) => task.status === status),
    ...(query.value ?? [])
      .flatMap(({ tasks }) => tasks)
      .filter((task) => !hand.moving.some(({ id }) => id === task.id)),
  ];

  function offer(event: DragEvent) {
    const task = hand.dragged.current;
    if (!task || task.status === status) return;
    event.preventDefault();
    setOver(event.type === "dragover");
    if (event.type === "drop") hand.move?.(task, status);
  }
  const urgent = status === "waiting" && cards.length > 0;
  return (
    <section
      class={`column ${urgent ? "needs-person" : ""} ${over ? "over" : ""}`}
      aria-label={STATUSES[status].name}
      onDragOver={offer}
      onDrop={offer}
      onDragLeave={() => setOver(false)}
    >
      <h2>
        <StatusMark status={status} />
        {STATUSES[status].name}
        <span class="faint">{first && totalOf(first)}</span>
      </h2>
      <Loaded query={query}>
        {() => (
          <div class="cards">
            {cards.map((task) => (
              <Card key={task.id} task={task} hand={hand} />
            ))}
            {cards.length === 0 && (
              <p class="faint">
                {Object.values(filters).some(Boolean) ? "Nothing matches" : NOTHING[status]}
              </p>
            )}
            <More onClick={query.more} />
          </div>
        )}
      </Loaded>
    </section>
  );
}

const STEPS: Record<string, [across: number, down: number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

function focusNeighbour(card: HTMLElement, [across, down]: [number, number]): void {
  const columns = [...document.querySelectorAll(".cards:has(.card a)")].map((column) => [
    ...column.querySelectorAll<HTMLElement>(".card a"),
  ]);
  const at = columns.findIndex((cards) => cards.includes(card));
  const cards = columns[at + across] ?? [];
  cards[Math.min((columns[at]?.indexOf(card) ?? 0) + down, cards.length - 1)]?.focus();
}

function Card({ task, hand: { move, dragged } }: { task: ListedTask; hand: Hand }) {
  function onKeyDown(event: KeyboardEvent & { currentTarget: HTMLElement }) {
    const step = STEPS[event.key];
    if (!step || event.altKey || event.metaKey) return;
    event.preventDefault();
    const to = STATUS_ORDER[STATUS_ORDER.indexOf(task.status) + step[0]];
    if (!event.shiftKey) focusNeighbour(event.currentTarget, step);
    else if (to && to !== task.status) move?.(task, to);
  }
  const hold = (held?: ListedTask) => () => {
    dragged.current = held;
  };
  return (
    <article
      class="card"
      draggable={Boolean(move)}
      onDragStart={hold(move && task)}
      onDragEnd={hold()}
    >
      <header>
        <span class="id">{task.id}</span>
        <PriorityMark priority={task.priority} />
        {move && (
          // For a finger, which cannot drag. The keyboard has Shift and the arrows.
          <select
            aria-label={`Move ${task.id}`}
            tabIndex={-1}
            value={task.status}
            onChange={({ currentTarget }) =>
              move(task, STATUS_ORDER[currentTarget.selectedIndex] ?? task.status)
            }
          >
            {STATUS_ORDER.map((status) => (
              <option value={status}>{STATUSES[status].name}</option>
            ))}
          </select>
        )}
      </header>
      <Link
        id={`card-${task.id}`}
        href={taskPath(task.id)}
        draggable={false}
        onKeyDown={onKeyDown}
        aria-keyshortcuts={move && "Shift+ArrowLeft Shift+ArrowRight"}
      >
        {task.title}
      </Link>
      <Chips task={task} />
    </article>
  );
}
