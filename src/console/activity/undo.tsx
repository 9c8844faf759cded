import { useState } from "preact/hooks";
import type { ToolArguments, ToolResult } from "../../client/index.ts";
import { useAction } from "../data/action.ts";
import { useBackend } from "../data/backend.ts";
import { useTool } from "../data/query.ts";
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
  const [credential, setCredential] = useState<string>();
  const selection = { ...args, credential };
  // A rehearsal costs as much as the undo, so it is not repeated with each refresh.
  const preview = useTool("undo", { ...selection, dry_run: true }, { once: true });
  const { credentials } = detailsOf(preview.error);

  async function undo() {
    const result = await backend
      .write("undo", { ...selection, preview: preview.value?.preview })
      .catch(async (failure) => {
        if (detailsOf(failure).reason === "stale_preview") await preview.retry();
        throw failure;
      });
    offerUndo(backend, `Undid ${counted(result.undone_count, "step")}`, { change: result.change });
    if (result.remaining) await preview.retry();
    return result;
  }
  return (
    <Dialog title={title} onClose={onClose}>
      <div class="stack">
        {credentials ? (
          <div class="stack">
            <p>Several credentials have used this name. Whose work is to be undone?</p>
            {credentials.map(({ id, name }) => (
              <button type="button" onClick={() => setCredential(id)}>
                {name} <span class="id">{id}</span>
              </button>
            ))}
          </div>
        ) : (
          <Loaded query={preview}>{(result) => <Preview {...result} />}</Loaded>
        )}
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
            onClick={() => run(undo, ({ remaining }) => remaining || onClose())}
          >
            Undo
          </button>
        </footer>
      </div>
    </Dialog>
  );
}
