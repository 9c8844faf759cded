import { X } from "lucide-preact";
import type { ComponentChildren } from "preact";
import type { ToolArguments } from "../../client/index.ts";
import type { Mention, TaskDetail } from "../../model/task-views.ts";
import { PRIORITIES, STATUS_ORDER, STATUSES, StatusMark } from "../board/marks.tsx";
import { moveTask } from "../board/move.ts";
import { submitted, useAction } from "../data/action.ts";
import { useBackend } from "../data/backend.ts";
import { linkPath, taskPath } from "../data/paths.ts";
import { Committed } from "../ui/committed.tsx";
import { Link } from "../ui/link.tsx";
import { Problem } from "../ui/states.tsx";
import { dayOf } from "../ui/time.tsx";

type Edit = Omit<ToolArguments<"update_task">, "task_id">;

function Mentioned({ id, among = [] }: { id: string; among?: Mention[] }) {
  const task = among.find((other) => other.id === id);
  return (
    <Link class="mention" href={taskPath(id)}>
      {task && <StatusMark status={task.status} />}
      <span class="id">{id}</span>
      <span>{task?.title}</span>
    </Link>
  );
}

function Row({ name, children }: { name: string; children: ComponentChildren }) {
  return (
    <>
      <dt>{name}</dt>
      <dd>{children || <span class="faint">None</span>}</dd>
    </>
  );
}

interface ItemsProps {
  noun: string;
  hint: string;
  items: string[];
  show(item: string): ComponentChildren;
  edit: { add?(item: string): Edit; remove(item: string): Edit };
  update: ((edit: Edit, then?: () => void) => void) | undefined;
}

function Items({ noun, hint, items, show, edit: { add, remove }, update }: ItemsProps) {
  return (
    <div class="items">
      {items.map((item) => (
        <span key={item} class="item">
          {show(item)}
          {update && (
            <button
              type="button"
              class="icon"
              aria-label={`Remove ${noun} ${item}`}
              onClick={() => update(remove(item))}
            >
              <X />
            </button>
          )}
        </span>
      ))}
      {update && add && (
        <form onSubmit={submitted((field, form) => update(add(field("item")), () => form.reset()))}>
          <input
            name="item"
            aria-label={`Add ${noun}`}
            placeholder={hint}
            required
            enterkeyhint="done"
          />
        </form>
      )}
      {!update && items.length === 0 && <span class="faint">None</span>}
    </div>
  );
}

export function Fields({ task }: { task: TaskDetail }) {
  const backend = useBackend();
  const { run, error } = useAction();
  const send = (edit: Edit, then?: () => void) =>
    run(() => backend.call("update_task", { task_id: task.id, ...edit }).then(then));
  const update = backend.can("update_task") ? send : undefined;

  const single = (name: "assignee" | "due", label: string, value = "") => (
    <Committed
      label={label}
      value={value}
      date={name === "due"}
      placeholder="Nobody"
      onCommit={(text) => send(text ? { [name]: text } : { clear: [name] })}
    />
  );
  const { parent, subtasks, blocks, due } = task;
  return (
    <>
      <dl class="fields">
        <Row name="Status">
          {update ? (
            <select
              aria-label="Status"
              value={task.status}
              onChange={({ currentTarget }) =>
                run(() =>
                  moveTask(backend, task, STATUS_ORDER[currentTarget.selectedIndex] ?? task.status),
                )
              }
            >
              {STATUS_ORDER.map((status) => (
                <option value={status}>{STATUSES[status].name}</option>
              ))}
            </select>
          ) : (
            STATUSES[task.status].name
          )}
        </Row>
        <Row name="Priority">
          {update ? (
            <select
              aria-label="Priority"
              value={task.priority}
              onChange={({ currentTarget }) => send({ priority: currentTarget.value })}
            >
              {PRIORITIES.map((name, at) => (
                <option value={at + 1}>{name}</option>
              ))}
            </select>
          ) : (
            PRIORITIES[task.priority - 1]
          )}
        </Row>
        <Row name="Assignee">
          {update ? single("assignee", "Assignee", task.assignee) : task.assignee}
        </Row>
        <Row name="Due">{update ? single("due", "Due", due?.slice(0, 10)) : due && dayOf(due)}</Row>
        {due && due.length > 10 && <Row name="Due at">{new Date(due).toLocaleString()}</Row>}
        <Row name="Labels">
          <Items
            noun="label"
            hint="Add a label"
            items={task.labels}
            update={update}
            show={(label) => (
              <span class="chip label">
                <span>{label}</span>
              </span>
            )}
            edit={{
              add: (label) => ({ add_labels: [label] }),
              remove: (label) => ({ remove_labels: [label] }),
            }}
          />
        </Row>
        <Row name="Parent">
          <Items
            noun="parent"
            hint="A task id, such as T-12"
            items={parent ? [parent.id] : []}
            update={update}
            show={(id) => <Mentioned id={id} among={parent && [parent]} />}
            edit={{
              add: parent ? undefined : (parent_id) => ({ parent_id }),
              remove: () => ({ clear: ["parent_id"] }),
            }}
          />
        </Row>
        <Row name="Blocked by">
          <Items
            noun="blocker"
            hint="Add a task id"
            items={task.blocked_by}
            update={update}
            show={(id) => <Mentioned id={id} among={task.blockers} />}
            edit={{
              add: (id) => ({ add_blocked_by: [id] }),
              remove: (id) => ({ remove_blocked_by: [id] }),
            }}
          />
        </Row>
        <Row name="Documents">
          <Items
            noun="document"
            hint="Add spec.md#Heading"
            items={task.docs}
            update={update}
            show={(link) => (
              <Link class="mention" href={linkPath(link)}>
                <span>{link}</span>
              </Link>
            )}
            edit={{
              add: (link) => ({ add_docs: [link] }),
              remove: (link) => ({ remove_docs: [link] }),
            }}
          />
        </Row>
        {blocks.length > 0 && (
          <Row name="Blocks">
            <div class="items">
              {blocks.map((id) => (
                <Mentioned id={id} />
              ))}
            </div>
          </Row>
        )}
        {subtasks.length > 0 && (
          <Row name="Subtasks">
            <div class="stack tight">
              {subtasks.map(({ id }) => (
                <Mentioned id={id} among={subtasks} />
              ))}
              <Link class="accent" href={`/graph?parent=${task.id}`}>
                See the whole plan
              </Link>
            </div>
          </Row>
        )}
      </dl>
      <Problem error={error} />
    </>
  );
}
