import { useEffect, useRef, useState } from "preact/hooks";
import type { Status } from "../../model/task.ts";
import type { ListedTask } from "../../model/task-views.ts";
import { useBackend } from "../data/backend.ts";
import { moveTask } from "./move.ts";

/** A card that is pushed with the keys is stored this long after the last of them, so that no status on the way is. */
const PUSH_MS = 900;

interface Move {
  /** The task as it was seen. */
  task: ListedTask;
  to: Status;
}

/** The cards that are shown where they are going, ahead of the server's word. */
export function useMoves() {
  const backend = useBackend();
  const [moves, setMoves] = useState<Move[]>([]);
  const [lastMoved, setLastMoved] = useState<string>();
  const pushed = useRef<{ move: Move; timer?: number }>(undefined);

  function showMove(move: Move) {
    setMoves((others) => [...others.filter(({ task }) => task.id !== move.task.id), move]);
    setLastMoved(move.task.id);
  }
  async function store(move: Move) {
    if (move.to !== move.task.status) await moveTask(backend, move.task, move.to);
    setMoves((all) => all.filter((other) => other !== move));
  }
  function endPush(isKept = true) {
    const push = pushed.current;
    pushed.current = undefined;
    clearTimeout(push?.timer);
    if (push) store(isKept ? push.move : Object.assign(push.move, { to: push.move.task.status }));
  }

  const latestEnd = useRef(endPush);
  latestEnd.current = endPush;
  useEffect(() => {
    const stop = new AbortController();
    const wait = () => {
      clearTimeout(pushed.current?.timer);
      if (pushed.current) pushed.current.timer = setTimeout(() => latestEnd.current(), PUSH_MS);
    };
    // While Shift is held, the card is still on its way.
    addEventListener("keyup", ({ shiftKey }) => shiftKey || wait(), { signal: stop.signal });
    addEventListener("keydown", ({ key }) => key === "Escape" && latestEnd.current(false), {
      signal: stop.signal,
    });
    addEventListener("blur", () => latestEnd.current(), { signal: stop.signal });
    addEventListener("beforeunload", (event) => pushed.current && event.preventDefault(), {
      signal: stop.signal,
    });
    return () => {
      stop.abort();
      latestEnd.current();
    };
  }, []);

  return {
    moving: moves.map(({ task, to }) => ({ ...task, status: to })),
    lastMoved,
    move(task: ListedTask, to: Status) {
      endPush();
      const move = { task, to };
      showMove(move);
      store(move);
    },
    push(task: ListedTask, to: Status) {
      if (pushed.current?.move.task.id !== task.id) endPush();
      clearTimeout(pushed.current?.timer);
      const move = { task: pushed.current?.move.task ?? task, to };
      pushed.current = { move };
      showMove(move);
    },
  };
}
