import { Plus } from "lucide-preact";
import { byline } from "../../model/author.ts";
import type { TaskDetail } from "../../model/task-views.ts";
import { lookOf, statusOptionsOf } from "../board/marks.tsx";
import { moveTask } from "../board/move.ts";
import { useBackend } from "../data/backend.ts";
import { refresh } from "../data/query.ts";
import { Choice } from "../ui/choice.tsx";
import { toast } from "../ui/toasts.tsx";
import { newTask } from "./creating.ts";
import type { Edit } from "./edit.ts";
import { FieldRows } from "./field-rows.tsx";
import { MentionList, Subtasks } from "./mentions.tsx";
import { Row, TextRow } from "./row-kinds.tsx";

/** A stored task's status, its fields, and the tasks that refer to it. */
export function Fields({ task }: { task: TaskDetail }) {
  const backend = useBackend();
  const canUpdate = backend.can("update_task");
  async function update(edit: Edit) {
    const { notice } = await backend.write("update_task", { task_id: task.id, ...edit });
    if (notice) toast(notice);
    await refresh();
  }
  const form = {
    owner: task.id,
    values: task,
    inheritedReview: task.inherited_review,
    update: canUpdate ? update : undefined,
  };
  return (
    <dl class="fields">
      <Row name="Status">
        {canUpdate ? (
          <Choice
            label="Status"
            value={task.status}
            options={statusOptionsOf(task)}
            onChoose={(status) => moveTask(backend, task, status)}
          />
        ) : (
          lookOf(task).name
        )}
      </Row>
      {task.status === "waiting" && (
        <TextRow
          form={form}
          name="Ask"
          field="ask"
          placeholder="Anyone"
          suggest={backend.suggestMembers}
          blank={{ ask: "anyone" }}
        />
      )}
      {task.rejections && <Row name="Rejections">{task.rejections}</Row>}
      {task.approved_by && (
        <>
          <Row name="Submitted by">
            {byline(task.completed_by ?? "", task.completed_by_credential)}
          </Row>
          <Row name="Approved by">{task.approved_by}</Row>
        </>
      )}
      <FieldRows {...form} />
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
