import { randomKey } from "../../client/transport.ts";
import { submitOnCtrlEnter, submitted, useAction } from "../data/action.ts";
import { useBackend } from "../data/backend.ts";
import { draftOf } from "../data/drafts.ts";
import { taskPath } from "../data/paths.ts";
import { Dialog } from "../ui/dialog.tsx";
import { detailsOf } from "../ui/failure.ts";
import { askToDiscard } from "../ui/questions.tsx";
import { Problem } from "../ui/states.tsx";
import { toast } from "../ui/toasts.tsx";
import { type Edit, FieldRows, type Values } from "./fields.tsx";

interface Unsent extends Values {
  title: string;
  description: string;
  /** Kept with the text, so that sending it again after a lost answer makes no second task. */
  key: string;
}

/** Applies an edit as the server would to a stored task. */
function edited(task: Unsent, edit: Edit): Unsent {
  const list = (items: string[], added: string[] = [], removed: string[] = []) =>
    [...new Set([...items, ...added])].filter((item) => !removed.includes(item));
  const single = (name: "assignee" | "due" | "parent_id") =>
    edit.clear?.includes(name) ? undefined : (edit[name] ?? task[name]);
  return {
    ...task,
    priority: Number(edit.priority ?? task.priority),
    assignee: single("assignee"),
    due: single("due"),
    parent_id: single("parent_id"),
    labels: list(task.labels, edit.add_labels, edit.remove_labels),
    blocked_by: list(task.blocked_by, edit.add_blocked_by, edit.remove_blocked_by),
    docs: list(task.docs, edit.add_docs, edit.remove_docs),
  };
}

export function NewTask({ parent, onClose }: { parent?: string; onClose(): void }) {
  const { write, open } = useBackend();
  const { run, busy, error } = useAction();
  const name = parent ? `new subtask of ${parent}` : "new task";
  const draft = draftOf<Unsent>(name);
  const current = (): Unsent =>
    draft.value ?? {
      title: "",
      description: "",
      priority: 3,
      parent_id: parent,
      labels: [],
      blocked_by: [],
      docs: [],
      key: randomKey(),
    };
  const task = current();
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
  }
  async function discard() {
    if (!(await askToDiscard("this new task"))) return;
    draft.keep(undefined);
    onClose();
  }
  return (
    <Dialog title={parent ? `New subtask of ${parent}` : "New task"} onClose={onClose}>
      <form
        class="stack"
        onKeyDown={submitOnCtrlEnter}
        onSubmit={submitted(() => run(create, onClose))}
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
