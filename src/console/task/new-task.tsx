import { randomKey } from "../../client/transport.ts";
import type { ReviewRule } from "../../model/task.ts";
import type { TaskView } from "../../model/task-views.ts";
import { submitOnCtrlEnter, submitted, useAction } from "../data/action.ts";
import { useBackend } from "../data/backend.ts";
import { draftOf } from "../data/drafts.ts";
import { taskPath } from "../data/paths.ts";
import { useTool } from "../data/query.ts";
import { withProject } from "../projects/choice.ts";
import { Dialog } from "../ui/dialog.tsx";
import { detailsOf } from "../ui/failure.ts";
import { askToDiscard } from "../ui/questions.tsx";
import { Problem } from "../ui/states.tsx";
import { toast } from "../ui/toasts.tsx";
import type { Creation } from "./creating.ts";
import { edited, type Values } from "./edit.ts";
import { FieldRows } from "./field-rows.tsx";

interface Unsent extends Values {
  title: string;
  description: string;
  review?: ReviewRule;
  /** Kept with the text, so that sending it again after a lost answer makes no second task. */
  key: string;
}

/** The dialog's title, and the name of its draft. */
function namesOf({ kind, parent }: Creation) {
  if (kind === "subtask")
    return { title: `New subtask of ${parent}`, name: `new subtask of ${parent}` };
  return { title: `New ${kind}`, name: parent ? `new ${kind} in ${parent}` : `new ${kind}` };
}

export function NewTask({ kind, parent, onClose }: Creation & { onClose(): void }) {
  const { write, open } = useBackend();
  const { run, busy, error } = useAction();
  const { title, name } = namesOf({ kind, parent });
  const draft = draftOf<Unsent>(name);
  const current = (): Unsent =>
    draft.value ?? {
      title: "",
      description: "",
      priority: 3,
      parent_id: parent,
      is_project: kind === "project",
      labels: [],
      blocked_by: [],
      docs: [],
      key: randomKey(),
    };
  const task = current();
  const parents = useTool(
    "list_tasks",
    { task_ids: [task.parent_id ?? ""] },
    { enabled: task.parent_id !== undefined },
  );
  const [above] = parents.value?.tasks ?? [];
  const typed = (field: "title" | "description") => ({
    value: task[field],
    readOnly: busy,
    onInput: (event: { currentTarget: { value: string } }) =>
      draft.keep({ ...current(), [field]: event.currentTarget.value }),
  });

  async function create() {
    const { key, ...fields } = current();
    const {
      task,
      notice,
      possible_duplicates: [twin] = [],
    } = await write("create_task", fields, key).catch((failure) => {
      // The person has been told of the first. If they send this again, they mean a second.
      if (detailsOf(failure).reason === "key_reused")
        draft.keep({ ...current(), key: randomKey() });
      throw failure;
    });
    draft.keep(undefined);
    const warning = twin ? `. ${twin.id} is open and has the same title` : "";
    toast(`Created ${task.id}${warning}${notice ? `. ${notice}` : ""}`, {
      label: "Open",
      run: async () => open(taskPath(task.id)),
    });
    return task;
  }
  function finish(created: TaskView) {
    onClose();
    if (kind === "project" && created.is_project) open(withProject("/", created.id));
  }
  async function discard() {
    if (!(await askToDiscard(`this new ${kind}`))) return;
    draft.keep(undefined);
    onClose();
  }
  return (
    <Dialog title={title} onClose={onClose}>
      <form
        class="stack new-task"
        onKeyDown={submitOnCtrlEnter}
        onSubmit={submitted(() => run(create, finish))}
      >
        <input aria-label="Title" placeholder="Title" required {...typed("title")} />
        <textarea
          aria-label="Description"
          placeholder="What should be done, and how an agent will know that it is"
          {...typed("description")}
        />
        <dl class="fields">
          <FieldRows
            owner={name}
            values={task}
            inheritedReview={above?.inherited_review ?? above?.review}
            update={(edit) => draft.keep(edited(current(), edit))}
          />
        </dl>
        <Problem error={error} />
        <footer>
          {draft.value && (
            <button type="button" class="quiet" onClick={discard}>
              Discard
            </button>
          )}
          <button type="submit" class="primary end" disabled={busy}>
            Create
          </button>
        </footer>
      </form>
    </Dialog>
  );
}
