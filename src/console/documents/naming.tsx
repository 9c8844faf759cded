import { submitted, useAction } from "../data/action.ts";
import { Dialog } from "../ui/dialog.tsx";
import { Problem } from "../ui/states.tsx";

interface Props {
  title: string;
  verb: string;
  initial: string;
  onName(id: string): Promise<void>;
  onClose(): void;
}

export function Naming({ title, verb, initial, onName, onClose }: Props) {
  const { run, busy, error } = useAction();
  return (
    <Dialog title={title} onClose={onClose}>
      <form
        class="stack"
        onSubmit={submitted((field) => run(() => onName(field("id")).then(onClose)))}
      >
        <input
          name="id"
          aria-label="Name"
          placeholder="specs/auth.md"
          required
          defaultValue={initial}
        />
        <Problem error={error} />
        <footer>
          <span class="faint">A slash makes a folder.</span>
          <button type="submit" class="primary end" disabled={busy}>
            {verb}
          </button>
        </footer>
      </form>
    </Dialog>
  );
}
