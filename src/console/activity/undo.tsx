import { useState } from "preact/hooks";
import type { ToolArguments, ToolResult } from "../../client/index.ts";
import { useAction } from "../data/action.ts";
import { useBackend } from "../data/backend.ts";
import { useQuery } from "../data/query.ts";
import { Dialog } from "../ui/dialog.tsx";
import { Loaded, Problem } from "../ui/states.tsx";
import { offerUndo } from "../ui/toasts.tsx";
import { counted } from "../ui/words.ts";

export interface Undoing {
  title: string;
  args: ToolArguments<"undo">;
}

const EFFECTS: Record<string, string> = {
  created: "Move to the trash",
  restored: "Move to the trash",
  deleted: "Restore",
  renamed: "Restore the name of",
  claimed: "Release",
  resumed: "Release",
};

function Preview({
  undone,
  undone_count,
  skipped,
  skipped_count,
  remaining = 0,
}: ToolResult<"undo">) {
  const unlisted = undone_count + remaining - undone.length;
  return (
    <>
      <ul class="preview">
        {undone.map(({ action, target }) => (
          <li>
            {EFFECTS[action] ?? "Revert an edit of"} <b>{target}</b>
          </li>
        ))}
        {unlisted > 0 && <li class="faint">and {unlisted.toLocaleString()} more</li>}
        {undone_count === 0 && <li class="faint">There is nothing to undo.</li>}
      </ul>
      {skipped_count > 0 && (
        <div class="notice warning stack">
          <b>{counted(skipped_count, "step")} will be left, in whole or in part</b>
          <ul>
            {skipped.map(({ target, reason }) => (
              <li>
                <b>{target}</b>: {reason}
              </li>
            ))}
          </ul>
        </div>
      )}
    </>
  );
}

export function Undo({ title, args, onClose }: Undoing & { onClose(): void }) {
  const backend = useBackend();
  const { run, busy, error } = useAction();
  // A rehearsal costs as much as the undo, so it is not repeated with each refresh.
  const [rehearsal] = useState(() => backend.call("undo", { ...args, dry_run: true }));
  const preview = useQuery(() => rehearsal, args);

  async function undo() {
    const results = [await backend.call("undo", args)];
    while (results.at(-1)?.remaining) results.push(await backend.call("undo", args));
    const count = results.reduce((sum, { undone_count }) => sum + undone_count, 0);
    onClose();
    offerUndo(
      backend,
      `Undid ${counted(count, "step")}`,
      results.length === 1 ? results[0]?.change : undefined,
    );
  }
  return (
    <Dialog title={title} onClose={onClose}>
      <div class="stack">
        <Loaded query={preview}>{(result) => <Preview {...result} />}</Loaded>
        <Problem error={error} />
        <footer>
          <span class="faint">Later changes by others are kept.</span>
          <button type="button" class="quiet end" data-first onClick={onClose}>
            Cancel
          </button>
          <button
            type="button"
            class="primary"
            disabled={busy || !preview.value?.undone_count}
            onClick={() => run(undo)}
          >
            Undo
          </button>
        </footer>
      </div>
    </Dialog>
  );
}
