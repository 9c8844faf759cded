import { Plus } from "lucide-preact";
import type { TaskDetail } from "../../model/task-views.ts";
import { STATUS_OPTIONS, STATUSES } from "../board/marks.tsx";
import { moveTask } from "../board/move.ts";
import { useBackend } from "../data/backend.ts";
import { refresh } from "../data/query.ts";
import { Choice } from "../ui/choice.tsx";
import { toast } from "../ui/toasts.tsx";
import { newTask } from "./creating.ts";
import type { Edit } from "./edit.ts";
import { FieldRows } from "./field-rows.tsx";
import { MentionList, Subtasks } from "./mentions.tsx";
import { Row } from "./row-kinds.tsx";

/** A stored task's status, its fields, and the tasks that refer to it. */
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
      {task.next_occurrence && (
        <Row name="Repeated as">
          <MentionList ids={[task.next_occurrence]} />
        </Row>
      )}
      {task.blocks.length > 0 && (
        <Row name="Blocks">
          <MentionList ids={task.blocks} />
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
                  newTask.value = { kind: "subtask", parent: task.id };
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
