import { graphlib, layout } from "@dagrejs/dagre";
import { Workflow } from "lucide-preact";
import { useEffect, useMemo } from "preact/hooks";
import { byline } from "../../model/author.ts";
import type { ListedTask } from "../../model/task-views.ts";
import { type Backend, useBackend } from "../data/backend.ts";
import { taskPath } from "../data/paths.ts";
import { useQuery } from "../data/query.ts";
import { Link } from "../ui/link.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import type { Filters } from "./board.tsx";
import { isClosed, StatusMark } from "./marks.tsx";

const MOST = 200;
const NODE = { width: 208, height: 60 };

/** The tasks that the filters select. With a parent, that is its whole plan. */
async function planOf({ call }: Backend, filters: Filters) {
  const tasks: ListedTask[] = filters.parent_id
    ? [(await call("get_task", { task_id: filters.parent_id })).task]
    : [];
  const asks = [filters];
  for (const args of asks) {
    if (tasks.length >= MOST) return { tasks, cut: true };
    const page = await call("list_tasks", { ...args, limit: MOST - tasks.length });
    tasks.push(...page.tasks);
    if (page.next_cursor) asks.push({ ...args, cursor: page.next_cursor });
    const parents = page.tasks.filter(({ id, waits_for }) => waits_for && id !== args.parent_id);
    if (filters.parent_id && asks.length < 20)
      asks.push(...parents.map(({ id }) => ({ parent_id: id })));
  }
  return { tasks, cut: false };
}

function arrange(tasks: ListedTask[]) {
  const ids = new Set(tasks.map(({ id }) => id));
  // A subtask that a sibling waits for reaches its parent through that one, and needs no line of its own.
  const awaited = new Set(
    tasks.flatMap((task) => task.blocked_by.map((id) => `${id} ${task.parent_id}`)),
  );
  const links = tasks
    .flatMap(({ id, blocked_by, parent_id }) => [
      ...blocked_by.map((from) => ({ from, to: id, kind: "blocks" })),
      { from: id, to: awaited.has(`${id} ${parent_id}`) ? "" : (parent_id ?? ""), kind: "part" },
    ])
    .filter(({ from, to }) => ids.has(from) && ids.has(to));
  const linked = new Set(links.flatMap(({ from, to }) => [from, to]));

  const graph = new graphlib.Graph().setGraph({
    rankdir: "LR",
    align: "UL",
    nodesep: 18,
    ranksep: 56,
    marginx: 24,
    marginy: 24,
  });
  for (const id of linked) graph.setNode(id, { ...NODE });
  for (const { from, to } of links) graph.setEdge(from, to, {});
  if (linked.size > 0) layout(graph);

  const { width, height } = graph.graph();
  const nodes = tasks
    .filter(({ id }) => linked.has(id))
    .map((task) => {
      const { x, y } = graph.node(task.id);
      return { task, left: x - NODE.width / 2, top: y - NODE.height / 2 };
    });
  const curves = links.map(({ from, to, kind }) => {
    const [start, end] = [graph.node(from), graph.node(to)];
    const points: { x: number; y: number }[] = [
      { x: start.x + NODE.width / 2, y: start.y },
      ...graph.edge(from, to).points.slice(2, -2),
      { x: end.x - NODE.width / 2 - 2, y: end.y },
    ];
    const steps = points.map(({ x, y }, at) => {
      const last = points[at - 1];
      return last
        ? `C${(last.x + x) / 2},${last.y} ${(last.x + x) / 2},${y} ${x},${y}`
        : `M${x},${y}`;
    });
    return { kind, path: steps.join(" ") };
  });
  return { width, height, nodes, curves };
}

function Plan({ tasks, cut }: { tasks: ListedTask[]; cut: boolean }) {
  const { width, height, nodes, curves } = useMemo(() => arrange(tasks), [tasks]);
  // A large plan opens where the work is.
  useEffect(() => {
    const first = document.querySelector(".node.ready") ?? document.querySelector(".node");
    first?.scrollIntoView({ block: "center", inline: "center" });
  }, []);
  if (nodes.length === 0) {
    return (
      <Empty icon={Workflow} title="No dependencies to show">
        <p>Tasks that have a blocker or a parent appear here.</p>
      </Empty>
    );
  }
  return (
    <>
      <p class="legend faint">
        <span>
          <i class="blocks" />
          blocks
        </span>
        <span>
          <i class="part" />
          is part of
        </span>
        {cut && <span>Drawn from the first {MOST} tasks. Filter to see others.</span>}
      </p>
      <div class="graph" style={{ width: `${width}px`, height: `${height}px` }}>
        <svg width={width} height={height} aria-hidden="true">
          <marker
            id="arrow"
            viewBox="0 0 8 8"
            refX="7"
            refY="4"
            markerWidth="6"
            markerHeight="6"
            orient="auto"
          >
            <path d="M0 0 8 4 0 8z" />
          </marker>
          {curves.map(({ kind, path }) => (
            <path class={kind} d={path} marker-end="url(#arrow)" />
          ))}
        </svg>
        {nodes.map(({ task, left, top }) => (
          <Link
            key={task.id}
            class={`node ${task.ready ? "ready" : ""} ${isClosed(task.status) ? "closed" : ""}`}
            href={taskPath(task.id)}
            title={
              task.waits_for ? `${task.title}. Waits for ${task.waits_for.join(", ")}` : task.title
            }
            style={{ left: `${left}px`, top: `${top}px` }}
          >
            <span>
              <StatusMark status={task.status} />
              <span class="id">{task.id}</span>
              {task.ready && <em>Ready</em>}
              {task.claimed_by && (
                <small>{byline(task.claimed_by, task.claimed_by_credential)}</small>
              )}
            </span>
            <b>{task.title}</b>
          </Link>
        ))}
      </div>
    </>
  );
}

export function Graph({ filters }: { filters: Filters }) {
  const backend = useBackend();
  const query = useQuery(["plan", filters], () => planOf(backend, filters));
  return (
    <div class="scroll">
      <Loaded query={query}>{(plan) => <Plan {...plan} />}</Loaded>
    </div>
  );
}
