import { useRef, useState } from "preact/hooks";
import type { ToolArguments } from "../../client/index.ts";
import type { Status } from "../../model/task.ts";
import type { ListedTask } from "../../model/task-views.ts";
import { useBackend } from "../data/backend.ts";
import { taskPath } from "../data/paths.ts";
import { usePages, useTool } from "../data/query.ts";
import { Choice } from "../ui/choice.tsx";
import { Link } from "../ui/link.tsx";
import { Loaded, More } from "../ui/states.tsx";
import { totalOf } from "../ui/words.ts";
import {
  Chips,
  isClosed,
  PriorityMark,
  Question,
  STATUS_ORDER,
  STATUSES,
  StatusMark,
  statusOptionsOf,
} from "./marks.tsx";
import { useMoves } from "./moves.ts";

export type Filters = ToolArguments<"list_tasks">;

const NOTHING: Record<Status, string> = {
  pending: "Nothing to do",
  in_progress: "Nobody is working",
  waiting: "Nothing needs you",
  completed: "Nothing is done yet",
  cancelled: "Nothing was cancelled",
};

/** What the columns share. */
type Hand = ReturnType<typeof useMoves> & {
  canMove: boolean;
  dragged: { current: ListedTask | undefined };
  /** The card that was moved last. It stays in sight, with the focus, even if its place is far down a column. */
  pinned: ListedTask[];
};

export function Board({ filters }: { filters: Filters }) {
  const { can } = useBackend();
  const moves = useMoves();
  const dragged = useRef<ListedTask | undefined>(undefined);
  const last = useTool(
    "list_tasks",
    { ...filters, task_ids: [moves.lastMoved ?? ""] },
    { enabled: moves.lastMoved !== undefined },
  );
  const hand = { ...moves, dragged, canMove: can("update_task"), pinned: last.value?.tasks ?? [] };
  return (
    <div class="board">
      {STATUS_ORDER.map((status) => (
        <Column key={status} status={status} filters={filters} hand={hand} />
      ))}
    </div>
  );
}

function Column({ status, filters, hand }: { status: Status; filters: Filters; hand: Hand }) {
  const [over, setOver] = useState(false);
  const args: Filters = {
    ...filters,
    status_filter: status,
    sort: isClosed(status) ? "updated" : undefined,
  };
  const query = usePages("list_tasks", args);
  const [first] = query.value ?? [];
  const loaded = query.value?.flatMap(({ tasks }) => tasks) ?? [];
  const isAmong = (tasks: ListedTask[], { id }: ListedTask) => tasks.some((task) => task.id === id);
  const pinned = hand.pinned.filter((task) => task.status === status && !isAmong(loaded, task));
  const cards = [
    ...hand.moving.filter((task) => task.status === status),
    ...[...pinned, ...loaded].filter((task) => !isAmong(hand.moving, task)),
  ];

  function offer(event: DragEvent) {
    const task = hand.dragged.current;
    if (!task || task.status === status) return;
    event.preventDefault();
    setOver(event.type === "dragover");
    if (event.type === "drop") hand.move(task, status);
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

function Card({ task, hand: { canMove, move, push, dragged } }: { task: ListedTask; hand: Hand }) {
  function onKeyDown(event: KeyboardEvent & { currentTarget: HTMLElement }) {
    const step = STEPS[event.key];
    if (!step || event.altKey || event.metaKey) return;
    event.preventDefault();
    const to = STATUS_ORDER[STATUS_ORDER.indexOf(task.status) + step[0]];
    if (!event.shiftKey) focusNeighbour(event.currentTarget, step);
    else if (canMove && to && to !== task.status) push(task, to);
  }
  const hold = (held?: ListedTask) => () => {
    dragged.current = held;
  };
  return (
    <article
      class={task.not_before || task.path_conflict ? "card later" : "card"}
      draggable={canMove}
      onDragStart={hold(canMove ? task : undefined)}
      onDragEnd={hold()}
    >
      <header>
        <span class="id">{task.id}</span>
        <PriorityMark priority={task.priority} />
        {canMove && (
          // For a finger, which cannot drag. The keyboard has Shift and the arrows.
          <Choice
            label={`Move ${task.id}`}
            tabIndex={-1}
            value={task.status}
            options={statusOptionsOf(task)}
            onChoose={(to) => move(task, to)}
          />
        )}
      </header>
      <Link
        id={`card-${task.id}`}
        href={taskPath(task.id)}
        draggable={false}
        onKeyDown={onKeyDown}
        aria-keyshortcuts={canMove ? "Shift+ArrowLeft Shift+ArrowRight" : undefined}
      >
        {task.title}
      </Link>
      <Question task={task} />
      <Chips task={task} />
    </article>
  );
}
