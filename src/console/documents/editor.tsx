import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { ToolResult } from "../../client/client.ts";
import { submitOnCtrlEnter, submitted, useAction } from "../data/action.ts";
import { type Backend, useBackend } from "../data/backend.ts";
import { draftOf } from "../data/drafts.ts";
import { documentPath, tasksOfDocumentPath } from "../data/paths.ts";
import { detailsOf } from "../ui/failure.ts";
import { Markdown } from "../ui/markdown.tsx";
import { ask, askToDiscard } from "../ui/questions.tsx";
import { Problem } from "../ui/states.tsx";
import { useSettled } from "../ui/suggestions.tsx";
import { toast } from "../ui/toasts.tsx";
import { counted } from "../ui/words.ts";
import { loadDocument, type OpenDocument, type Text } from "./load.ts";
import { firstMark, hasStrayRule, merge, withLineEnds, withoutCr } from "./merge.ts";
import { Naming } from "./naming.tsx";

export const DOCUMENT_DRAFT = "document ";

export interface DocumentDraft {
  /** The document's name when it was last seen. */
  id: string;
  /** What was there when typing began. */
  base: Text;
  text: string;
  /** Set once a merge has put marks in the text. */
  clashes?: number;
}

interface Props {
  id: string;
  uid: string;
  /** Null once the document is gone. */
  latest: OpenDocument | null;
}

/** Puts the caret at an offset, and scrolls there, which a text area does not do by itself. */
function reveal(area: HTMLTextAreaElement, offset: number): void {
  const { value } = area;
  area.value = value.slice(0, offset);
  const above =
    area.scrollHeight > area.clientHeight ? area.scrollHeight - area.clientHeight / 3 : 0;
  area.value = value;
  area.focus();
  area.setSelectionRange(offset, offset);
  area.scrollTop = above;
}

export function Editor({ id, uid, latest }: Props) {
  const { write, open } = useBackend();
  const { run, busy, error } = useAction();
  const kept = draftOf<DocumentDraft>(DOCUMENT_DRAFT + uid);
  // The text does not follow later versions, which would move the caret.
  const [opened] = useState<DocumentDraft | null>(
    latest && {
      id,
      base: { version: latest.version, content: latest.content },
      text: withoutCr(latest.content),
    },
  );
  const draft = kept.value ?? opened;
  const [isPreviewing, setPreviewing] = useState(false);
  const [isNaming, setNaming] = useState(false);

  const area = useRef<HTMLTextAreaElement>(null);
  const mark = draft?.clashes ? firstMark(draft.text) : -1;
  const showMark = () => area.current && reveal(area.current, Math.max(mark, 0));
  const latestShow = useRef(showMark);
  latestShow.current = showMark;
  useLayoutEffect(() => void latestShow.current(), [draft?.base.version]);
  useEffect(() => {
    if (kept.value && kept.value.id !== id) kept.keep({ ...kept.value, id });
  });
  if (!draft) return <p class="notice">This document is gone.</p>;

  /** Saves against the version that was read. If there is a newer one, it merges and tries again. Resolves with the name that it was saved under. */
  async function save(mine: DocumentDraft, isMerged = false): Promise<string | undefined> {
    const { base, text } = mine;
    try {
      const content = withLineEnds(text, base.content);
      const result = await write("write_document", {
        doc_id: mine.id,
        mode: "replace",
        content,
        expected_version: base.version,
      });
      kept.keep(undefined);
      announceSave(result, isMerged, open);
      return result.doc_id;
    } catch (refusal) {
      if (!["conflict", "not_found"].includes(Object(refusal).code)) throw refusal;
      const theirs = await loadDocument({ id, uid });
      if (!theirs) throw new Error("The document has been deleted, so this was not saved.");
      const { version, content } = theirs;
      const next = {
        id: theirs.doc_id,
        base: { version, content },
        ...merge(withoutCr(base.content), text, withoutCr(content)),
      };
      kept.keep(next);
      const isOwn = content === base.content || withoutCr(content) === text;
      return next.clashes ? undefined : save(next, isMerged || !isOwn);
    }
  }
  async function saveChecked(mine: DocumentDraft) {
    const body = "A line of ======= is still in the text, from where the two versions were parted.";
    const isSuspect = mine.clashes && hasStrayRule(mine.text, withoutCr(mine.base.content));
    if (
      isSuspect &&
      !(await ask({ title: "Save with a leftover mark?", body, yes: "Save anyway" }))
    )
      return undefined;
    return save({ ...mine, id });
  }
  async function saveAsNew(doc_id: string, { text }: DocumentDraft) {
    const result = await write("write_document", { doc_id, content: text });
    kept.keep(undefined);
    return result.doc_id;
  }
  const saveAgain = (mine: DocumentDraft) =>
    saveAsNew(id, mine).catch((refusal) => {
      if (detailsOf(refusal).reason !== "name_taken") throw refusal;
      setNaming(true);
      return undefined;
    });
  const leave = (name: string | undefined) => name && open(documentPath(name));
  async function discard() {
    if (kept.value && !(await askToDiscard(id))) return;
    kept.keep(undefined);
    leave(id);
  }

  const isOvertaken =
    latest &&
    !busy &&
    latest.version > draft.base.version &&
    latest.content !== draft.base.content &&
    withoutCr(latest.content) !== draft.text;
  return (
    <>
      <form
        class="editor stack"
        onSubmit={submitted(
          () => mark < 0 && run(() => (latest ? saveChecked : saveAgain)(draft), leave),
        )}
      >
        {mark >= 0 && (
          <p class="notice warning" role="alert">
            <span>
              Someone changed the same lines, in {counted(draft.clashes ?? 0, "place")}, so nothing
              was saved. Both versions are in the text below. Keep what you want, and remove the
              marks.
            </span>
            <button type="button" onClick={showMark}>
              Go to the next mark
            </button>
          </p>
        )}
        {isOvertaken && (
          <p class="notice" role="status">
            Someone has changed this document since you began. Saving keeps their changes too.
          </p>
        )}
        {!latest && (
          <p class="notice warning" role="status">
            This document has been deleted. Your text is still here.
          </p>
        )}
        <Problem error={error} />
        <div class={isPreviewing ? "panes split" : "panes"}>
          <textarea
            ref={area}
            aria-label="Text"
            spellcheck={false}
            readOnly={busy}
            value={draft.text}
            onKeyDown={submitOnCtrlEnter}
            onInput={({ currentTarget }) => kept.keep({ ...draft, id, text: currentTarget.value })}
          />
          {isPreviewing && <Preview text={draft.text} id={id} />}
        </div>
        <footer>
          <button
            type="submit"
            class="primary"
            disabled={busy || mark >= 0 || (!kept.value && latest !== null)}
          >
            {latest ? "Save" : "Save it under this name again"}
          </button>
          <button type="button" class="quiet" onClick={discard}>
            Discard
          </button>
          {latest?.media_type && (
            <span class="faint">Edits change the text, not the uploaded file.</span>
          )}
          <button
            type="button"
            class="quiet end"
            aria-pressed={isPreviewing}
            onClick={() => setPreviewing(!isPreviewing)}
          >
            Preview
          </button>
        </footer>
      </form>
      {isNaming && (
        <Naming
          title={`Another document is now named ${id}`}
          verb="Save"
          initial={id}
          onName={(name) => saveAsNew(name, draft)}
          onNamed={leave}
          onClose={() => setNaming(false)}
        />
      )}
    </>
  );
}

function Preview({ text, id }: { text: string; id: string }) {
  const settled = useSettled(text);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: text without links can be scrolled only so.
    <section class="scroll" aria-label="Preview" tabIndex={0}>
      <Markdown text={settled} from={id} />
    </section>
  );
}

function announceSave(
  result: ToolResult<"write_document">,
  isMerged: boolean,
  open: Backend["open"],
): void {
  const { doc_id, affects = [], affects_count = 0, broken_links = [] } = result;
  const saved = isMerged ? "Saved, together with the changes made meanwhile" : "Saved";
  const ids =
    affects
      .slice(0, 3)
      .map((task) => task.id)
      .join(", ") + (affects_count > 3 ? "…" : ".");
  const broken =
    broken_links.length > 0
      ? ` Tasks still link to ${broken_links.join(", ")}, which is gone.`
      : "";
  const show = { label: "Show", run: async () => open(tasksOfDocumentPath(doc_id)) };
  if (affects_count === 0) toast(saved);
  else
    toast(
      `${saved}. It changes the spec of ${counted(affects_count, "task")}: ${ids}${broken}`,
      show,
    );
}
