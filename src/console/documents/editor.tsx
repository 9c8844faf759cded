import { useRef } from "preact/hooks";
import type { ToolResult } from "../../client/client.ts";
import { submitOnCtrlEnter, submitted, useAction } from "../data/action.ts";
import { useBackend } from "../data/backend.ts";
import { useDraft } from "../data/draft.ts";
import { documentPath, tasksOfDocumentPath } from "../data/paths.ts";
import { docket } from "../data/session.ts";
import { Problem } from "../ui/states.tsx";
import { toast } from "../ui/toasts.tsx";
import { counted } from "../ui/words.ts";
import { hasMarks, merge, withLineEnds, withoutCr } from "./merge.ts";

export interface Text {
  version: number;
  content: string;
}

export const draftName = (id: string) => `document ${id}`;

interface Draft {
  /** What was there when typing began. */
  base: Text;
  text: string;
  clashes?: number;
}

/** `latest` is absent while it loads, and once the document is `gone`: deleted or renamed meanwhile. */
export function Editor({
  id,
  latest,
  gone,
  uploaded,
}: {
  id: string;
  latest: Text | undefined;
  gone: boolean;
  uploaded: boolean | undefined;
}) {
  const { call, open } = useBackend();
  const { run, busy, error } = useAction();
  const [kept, keep] = useDraft<Draft>(draftName(id));
  // The text does not follow later versions, which would move the caret.
  const opened = useRef<Draft>(undefined);
  opened.current ??= latest && { base: latest, text: withoutCr(latest.content) };
  const draft = kept ?? opened.current;
  if (!draft) return null;

  const leave = () => {
    keep(undefined);
    open(documentPath(id));
  };

  /** Saves against the version that was read. If there is a newer one, it merges and tries again. */
  async function save({ base, text }: Draft, merged = false): Promise<void> {
    let result: ToolResult<"write_document">;
    try {
      const content = withLineEnds(text, base.content);
      result = await call("write_document", {
        doc_id: id,
        mode: "replace",
        content,
        expected_version: base.version,
      });
    } catch (refusal) {
      if (Object(refusal).code !== "conflict") throw refusal;
      const theirs = await docket.readDocument({ doc_id: id });
      const next: Draft = {
        base: theirs,
        ...merge(withoutCr(base.content), text, withoutCr(theirs.content)),
      };
      keep(next);
      return next.clashes ? undefined : save(next, true);
    }
    const saved = merged ? "Saved, together with the changes made meanwhile" : "Saved";
    const { affects = [], affects_count = 0, broken_links = [] } = result;
    const ids = affects
      .slice(0, 3)
      .map((task) => task.id)
      .join(", ");
    const broken =
      broken_links.length > 0
        ? ` Tasks still link to ${broken_links.join(", ")}, which is gone.`
        : "";
    const show = async () => open(tasksOfDocumentPath(id));
    if (affects_count === 0) toast(saved);
    else
      toast(
        `${saved}. It changes the spec of ${counted(affects_count, "task")}: ${ids}${affects_count > 3 ? "…" : "."}${broken}`,
        { label: "Show", run: show },
      );
    leave();
  }

  async function saveAsNew({ text }: Draft): Promise<void> {
    await call("write_document", { doc_id: id, content: text });
    leave();
  }

  const unresolved = Boolean(kept?.clashes) && hasMarks(draft.text);
  return (
    <form
      class="editor stack"
      onSubmit={submitted(() => unresolved || run(() => (gone ? saveAsNew : save)(draft)))}
    >
      {unresolved && (
        <p class="notice warning" role="alert">
          Someone changed the same lines, in {counted(kept?.clashes ?? 0, "place")}, so nothing was
          saved. Both versions are in the text below. Keep what you want, and remove the marks.
        </p>
      )}
      {latest && latest.version > draft.base.version && (
        <p class="notice" role="status">
          Someone has changed this document since you began. Saving keeps their changes too.
        </p>
      )}
      <Problem error={error} />
      <textarea
        aria-label="Text"
        spellcheck={false}
        readOnly={busy}
        value={draft.text}
        onKeyDown={submitOnCtrlEnter}
        onInput={({ currentTarget }) => keep({ ...draft, text: currentTarget.value })}
      />
      <footer>
        <button type="submit" class="primary" disabled={busy || unresolved || !kept}>
          {gone ? "Save it under this name again" : "Save"}
        </button>
        <button type="button" class="quiet" onClick={leave}>
          Discard
        </button>
        {uploaded && <span class="faint end">Edits change the text, not the uploaded file.</span>}
      </footer>
    </form>
  );
}
