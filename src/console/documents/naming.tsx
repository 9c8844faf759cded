import { submitted, useAction } from "../data/action.ts";
import { Dialog } from "../ui/dialog.tsx";
import { Problem } from "../ui/states.tsx";

interface Props<Result> {
  title: string;
  verb: string;
  initial: string;
  onName(id: string): Promise<Result>;
  /** Called afterwards, unless the dialog was closed meanwhile. */
  onNamed?(result: Result): void;
  onClose(): void;
}

export function Naming<Result>({ title, verb, initial, onName, onNamed, onClose }: Props<Result>) {
  const finish = (result: Result) => {
    onClose();
    onNamed?.(result);
  };
  const { run, busy, error } = useAction();
  return (
    <Dialog title={title} onClose={onClose}>
      <form class="stack" onSubmit={submitted((field) => run(() => onName(field("id")), finish))}>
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
