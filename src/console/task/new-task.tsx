import { PRIORITIES } from "../board/marks.tsx";
import { submitOnCtrlEnter, submitted, useAction } from "../data/action.ts";
import { useBackend } from "../data/backend.ts";
import { useDraft } from "../data/draft.ts";
import { taskPath } from "../data/paths.ts";
import { Dialog } from "../ui/dialog.tsx";
import { Problem } from "../ui/states.tsx";
import { toast } from "../ui/toasts.tsx";

const BLANK = { title: "", description: "", priority: "3", labels: "" };

export function NewTask({ onClose }: { onClose(): void }) {
  const { call, open } = useBackend();
  const { run, busy, error } = useAction();
  const [draft = BLANK, keep] = useDraft<typeof BLANK>("new task");
  const typed = (name: keyof typeof draft) => ({
    value: draft[name],
    onInput: (event: { currentTarget: { value: string } }) =>
      keep({ ...draft, [name]: event.currentTarget.value }),
  });
  const create = submitted(() =>
    run(async () => {
      const labels = draft.labels.split(",").filter((label) => label.trim());
      const { task } = await call("create_task", { ...draft, labels });
      keep(undefined);
      onClose();
      toast(`Created ${task.id}`, { label: "Open", run: async () => open(taskPath(task.id)) });
    }),
  );
  return (
    <Dialog title="New task" onClose={onClose}>
      <form class="stack" onSubmit={create}>
        <input aria-label="Title" placeholder="Title" required {...typed("title")} />
        <textarea
          aria-label="Description"
          placeholder="What should be done, and how an agent will know that it is"
          onKeyDown={submitOnCtrlEnter}
          {...typed("description")}
        />
        <Problem error={error} />
        <footer>
          <select aria-label="Priority" {...typed("priority")}>
            {PRIORITIES.map((name, at) => (
              <option value={at + 1}>{name}</option>
            ))}
          </select>
          <input {...typed("labels")} aria-label="Labels" placeholder="Labels, with commas" />
          <button type="submit" class="primary end" disabled={busy}>
            Create
          </button>
        </footer>
      </form>
    </Dialog>
  );
}
