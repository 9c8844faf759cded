import { useState } from "preact/hooks";
import type { ToolArguments, ToolResult } from "../../client/index.ts";
import { randomKey } from "../../client/transport.ts";
import { useAction } from "../data/action.ts";
import { useBackend } from "../data/backend.ts";
import { useQuery } from "../data/query.ts";
import { Dialog } from "../ui/dialog.tsx";
import { detailsOf } from "../ui/failure.ts";
import { Loaded, Problem } from "../ui/states.tsx";
import { offerUndo } from "../ui/toasts.tsx";
import { counted } from "../ui/words.ts";
import { Edits } from "./edits.tsx";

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

function Item({ target, title }: { target: string; title?: string | undefined }) {
  return (
    <>
      <b>{target}</b>
      {title && ` ${title}`}
    </>
  );
}

function Preview(result: ToolResult<"undo">) {
  const {
    undone,
    undone_count,
    skipped,
    skipped_count,
    not_selected = [],
    not_selected_count,
    remaining,
  } = result;
  const unlisted = undone_count - undone.length;
  return (
    <>
      <ul class="preview">
        {undone.map((step) => (
          <li class="step">
            <p>
              <span>
                {EFFECTS[step.action] ?? "Revert an edit of"} <Item {...step} />
              </span>
            </p>
            {!EFFECTS[step.action] && <Edits fields={step.fields ?? []} />}
            {step.note && <blockquote>{step.note}</blockquote>}
          </li>
        ))}
        {unlisted > 0 && <li class="faint">and {unlisted.toLocaleString()} more</li>}
        {undone_count === 0 && (
          <li class="faint">There is nothing to undo{remaining ? " in this part" : ""}.</li>
        )}
      </ul>
      {remaining && (
        <p class="notice">{counted(remaining, "earlier step")} will be previewed next.</p>
      )}
      {skipped_count > 0 && (
        <div class="notice warning stack">
          <b>{counted(skipped_count, "step")} will be left, in whole or in part</b>
          <ul>
            {skipped.map((step) => (
              <li>
                <Item {...step} />: {step.reason}
              </li>
            ))}
          </ul>
        </div>
      )}
      {not_selected_count && (
        <div class="notice warning stack">
          <b>
            The same credential took {counted(not_selected_count, "other step")} meanwhile, which
            this leaves
          </b>
          <ul>
            {not_selected.map((step) => (
              <li>
                {step.action} <Item {...step} />
                {step.agent && `, as ${step.agent}`}
              </li>
            ))}
          </ul>
        </div>
      )}
    </>
  );
}

/** Undoes exactly what it has shown. A large undo is shown and done a part at a time. */
export function Undo({ title, args, onClose }: Undoing & { onClose(): void }) {
  const backend = useBackend();
  const { run, busy, error } = useAction();
  // A rehearsal costs as much as the undo, so it is not repeated with each refresh.
  const rehearse = () => ({
    id: randomKey(),
    result: backend.call("undo", { ...args, dry_run: true }),
  });
  const [rehearsal, setRehearsal] = useState(rehearse);
  const preview = useQuery(() => rehearsal.result, rehearsal.id);

  async function undo() {
    const result = await backend
      .call("undo", { ...args, preview: preview.value?.preview })
      .catch((failure) => {
        if (detailsOf(failure).reason === "stale_preview") setRehearsal(rehearse());
        throw failure;
      });
    if (result.remaining) setRehearsal(rehearse());
    else onClose();
    offerUndo(backend, `Undid ${counted(result.undone_count, "step")}`, result.change);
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
            disabled={busy || !(preview.value?.undone_count || preview.value?.remaining)}
            onClick={() => run(undo)}
          >
            Undo
          </button>
        </footer>
      </div>
    </Dialog>
  );
}
