import { useMemo, useState } from "preact/hooks";
import type { ListedTask } from "../../model/task-views.ts";
import { isClosed } from "../board/marks.tsx";
import type { Block, Dependency } from "./block.ts";
import { ancestorsOf, awaitedBy, type TasksById } from "./blockers.ts";
import { Card, placed } from "./card.tsx";
import { curveThrough } from "./layout.ts";

/** A task's own arrows, and those that it inherits from its ancestors. */
function arrowsOf(task: ListedTask, tasks: TasksById, layout: Block): Dependency[] {
  const heldUp = new Set([task, ...ancestorsOf(task, tasks)].map(({ id }) => id));
  return [...layout.arrows.keys()].filter(({ from, to }) => from === task.id || heldUp.has(to));
}

function Arrowhead({ id }: { id: string }) {
  return (
    <marker
      id={id}
      viewBox="0 0 8 8"
      refX="8"
      refY="4"
      markerUnits="userSpaceOnUse"
      markerWidth="9"
      markerHeight="9"
      orient="0"
    >
      <path d="M0 0 8 4 0 8z" />
    </marker>
  );
}

interface Props {
  layout: Block;
  tasks: TasksById;
  /** The ids of the tasks that the filters do not select. */
  outside: Set<string>;
}

export function Drawing({ layout, tasks, outside }: Props) {
  const [pointed, setPointed] = useState<string>();
  const [focused, setFocused] = useState<string>();
  const active = tasks.get(pointed ?? focused ?? "");
  const litArrows = new Set(active ? arrowsOf(active, tasks, layout) : []);
  const litTasks = new Set([...litArrows].flatMap(({ from, to }) => [from, to]));
  const curves = useMemo(
    () => new Map([...layout.arrows].map(([arrow, path]) => [arrow, curveThrough(path)])),
    [layout],
  );

  function curve(arrow: Dependency, isLit: boolean) {
    const blocker = tasks.get(arrow.from);
    const isMet = blocker && isClosed(blocker.status);
    return (
      <path
        key={`${arrow.from} ${arrow.to}`}
        class={`arrow ${isMet ? "met" : ""} ${isLit ? "lit" : ""}`}
        data-from={arrow.from}
        data-to={arrow.to}
        d={curves.get(arrow)}
        marker-end={isLit ? "url(#lit-arrowhead)" : "url(#arrowhead)"}
      />
    );
  }
  // Arrows share lanes, so the lit ones are drawn last, over the others.
  const unlit = [...curves.keys()].filter((arrow) => !litArrows.has(arrow));
  return (
    <div class={litArrows.size > 0 ? "graph has-lit" : "graph"}>
      {[...layout.boxes].map(([id, box]) => (
        <div key={id} class={outside.has(id) ? "box outside" : "box"} style={placed(box)} />
      ))}
      <svg width={layout.width} height={layout.height} aria-hidden="true">
        <Arrowhead id="arrowhead" />
        <Arrowhead id="lit-arrowhead" />
        <g>{unlit.map((arrow) => curve(arrow, false))}</g>
        <g>{[...litArrows].map((arrow) => curve(arrow, true))}</g>
      </svg>
      {[...layout.cards].map(([id, place]) => {
        const task = tasks.get(id);
        return (
          task && (
            <Card
              key={id}
              task={task}
              place={place}
              awaited={awaitedBy(task, tasks)}
              isOutside={outside.has(id)}
              isParent={layout.boxes.has(id)}
              isLit={litTasks.has(id) || task === active}
              onPoint={setPointed}
              onFocus={setFocused}
            />
          )
        );
      })}
    </div>
  );
}
