import { Plus, X } from "lucide-preact";
import type { ComponentChildren } from "preact";
import type { ToolArguments } from "../../client/client.ts";
import type { TaskDetail } from "../../model/task-views.ts";
import { PRIORITIES, PRIORITY_OPTIONS, STATUS_OPTIONS, STATUSES } from "../board/marks.tsx";
import { moveTask } from "../board/move.ts";
import { useAction } from "../data/action.ts";
import { useBackend } from "../data/backend.ts";
import { suggestMembers } from "../data/members.ts";
import { linkPath } from "../data/paths.ts";
import { refresh } from "../data/query.ts";
import { Choice } from "../ui/choice.tsx";
import { Field } from "../ui/field.tsx";
import { Link } from "../ui/link.tsx";
import { Problem } from "../ui/states.tsx";
import { readDate, wallClock } from "../ui/time.tsx";
import { toast } from "../ui/toasts.tsx";
import { newTask } from "./creating.ts";
import { Blocks, Subtasks, useMentions } from "./mentions.tsx";
import { documentPicker, type Picker, taskPicker } from "./pickers.ts";

/** The fields that a new task and a stored one are both edited with. */
export type Values = Pick<
  TaskDetail,
  "priority" | "assignee" | "due" | "labels" | "parent_id" | "blocked_by" | "docs"
>;
export type Edit = Omit<ToolArguments<"update_task">, "task_id">;

function Row({ name, children }: { name: string; children: ComponentChildren }) {
  return (
    <>
      <dt>{name}</dt>
      <dd>
        <div class="items">{children || <span class="faint">None</span>}</div>
      </dd>
    </>
  );
}

interface Props {
  /** The task's id, or another name for the fields' drafts. */
  owner: string;
  values: Values;
  /** Absent for a reader. */
  update: ((edit: Edit) => unknown) | undefined;
}

export function FieldRows({ owner, values, update }: Props) {
  const backend = useBackend();
  const { run, error } = useAction();
  const { assignee = "", parent_id, labels, docs } = values;
  const due = values.due ? wallClock(values.due, backend.timeZone) : "";
  const parent = useMentions(parent_id ? [parent_id] : []);
  const blockers = useMentions(values.blocked_by);
  const tasks = taskPicker(backend, owner);

  const items = (
    noun: string,
    all: string[],
    show: (item: string) => ComponentChildren,
    removal: (item: string) => Edit,
  ) => [
    ...all.map((item) => (
      <span key={item} class="item">
        {show(item)}
        {update && (
          <button
            type="button"
            class="icon"
            aria-label={`Remove ${noun} ${item}`}
            onClick={() => run(async () => update(removal(item)))}
          >
            <X />
          </button>
        )}
      </span>
    )),
    !update && all.length === 0 && <span class="faint">None</span>,
  ];
  const adder = (noun: string, hint: string, addition: (item: string) => Edit, picker?: Picker) =>
    update && (
      <Field
        label={`Add ${noun}`}
        name={`${owner} ${noun}`}
        placeholder={hint}
        {...picker}
        onCommit={(item) => update(addition(item))}
      />
    );

  return (
    <>
      <Row name="Priority">
        {update ? (
          <Choice
            label="Priority"
            value={values.priority}
            options={PRIORITY_OPTIONS}
            onChoose={(priority) => run(async () => update({ priority }))}
          />
        ) : (
          PRIORITIES[values.priority - 1]
        )}
      </Row>
      <Row name="Assignee">
        {update ? (
          <Field
            label="Assignee"
            name={`${owner} assignee`}
            value={assignee}
            placeholder="Nobody"
            suggest={suggestMembers}
            onCommit={(name) => update(name ? { assignee: name } : { clear: ["assignee"] })}
          />
        ) : (
          assignee
        )}
      </Row>
      <Row name="Due">
        {update ? (
          <Field
            label="Due"
            name={`${owner} due`}
            value={due}
            placeholder="YYYY-MM-DD"
            isDate
            read={readDate}
            onCommit={(time) => update(time ? { due: time } : { clear: ["due"] })}
          />
        ) : (
          due
        )}
        {due.length > 10 && <span class="faint">{backend.timeZone}</span>}
      </Row>
      <Row name="Labels">
        {items(
          "label",
          labels,
          (label) => (
            <span class="chip label">
              <span>{label}</span>
            </span>
          ),
          (label) => ({ remove_labels: [label] }),
        )}
        {adder("label", "Add a label", (label) => ({ add_labels: [label] }))}
      </Row>
      <Row name="Parent">
        {items("parent", parent.shown, parent.mention, () => ({ clear: ["parent_id"] }))}
        {!parent_id && adder("parent", "Find a task", (id) => ({ parent_id: id }), tasks)}
      </Row>
      <Row name="Blocked by">
        {items("blocker", blockers.shown, blockers.mention, (id) => ({ remove_blocked_by: [id] }))}
        {blockers.more}
        {adder("blocker", "Find a task", (id) => ({ add_blocked_by: [id] }), tasks)}
      </Row>
      <Row name="Documents">
        {items(
          "document",
          docs,
          (link) => (
            <Link class="mention" href={linkPath(link)}>
              <span>{link}</span>
            </Link>
          ),
          (link) => ({ remove_docs: [link] }),
        )}
        {adder(
          "document",
          "Find a document",
          (link) => ({ add_docs: [link] }),
          documentPicker(backend),
        )}
        <Problem error={error} />
      </Row>
    </>
  );
}

export function Fields({ task }: { task: TaskDetail }) {
  const backend = useBackend();
  const canUpdate = backend.can("update_task");
  async function update(edit: Edit) {
    const { notice } = await backend.write("update_task", { task_id: task.id, ...edit });
    if (notice) toast(notice);
    await refresh();
  }
  return (
    <dl class="fields">
      <Row name="Status">
        {canUpdate ? (
          <Choice
            label="Status"
            value={task.status}
            options={STATUS_OPTIONS}
            onChoose={(status) => moveTask(backend, task, status)}
          />
        ) : (
          STATUSES[task.status].name
        )}
      </Row>
      <FieldRows owner={task.id} values={task} update={canUpdate ? update : undefined} />
      {task.blocks.length > 0 && (
        <Row name="Blocks">
          <Blocks ids={task.blocks} />
        </Row>
      )}
      {(task.subtasks.length > 0 || backend.can("create_task")) && (
        <Row name="Subtasks">
          <div class="stack tight related">
            {task.subtasks.length > 0 && <Subtasks parent={task.id} />}
            {backend.can("create_task") && (
              <button
                type="button"
                class="quiet"
                onClick={() => {
                  newTask.value = { parent: task.id };
                }}
              >
                <Plus />
                Add subtask
              </button>
            )}
          </div>
        </Row>
      )}
    </dl>
  );
}
