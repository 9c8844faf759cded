import { ChevronLeft, Download, TextCursorInput, Trash2 } from "lucide-preact";
import { useRef, useState } from "preact/hooks";
import { filePath } from "../../model/web.ts";
import { useBackend } from "../data/backend.ts";
import { moveDraft } from "../data/draft.ts";
import { documentPath, tasksOfDocumentPath } from "../data/paths.ts";
import { refresh, useQuery } from "../data/query.ts";
import { docket } from "../data/session.ts";
import { Link } from "../ui/link.tsx";
import { Outlined } from "../ui/markdown.tsx";
import { Loaded } from "../ui/states.tsx";
import { offerUndo, toastFailure } from "../ui/toasts.tsx";
import { counted } from "../ui/words.ts";
import { draftName, Editor, type Text } from "./editor.tsx";
import { Naming } from "./naming.tsx";
import { Versions } from "./versions.tsx";

/** Source code and data would be mangled by being read as Markdown. */
const PROSE = /(\.(md|markdown|pdf|docx|xlsx|html?)|^[^.]*|\/[^.]*)$/i;

export function Reader({ id, view }: { id: string; view: string | null }) {
  const backend = useBackend();
  const { call, can, open } = backend;
  const [renaming, setRenaming] = useState(false);

  // The text is fetched again only when its version has changed.
  const known = useRef<Text & { doc_id: string }>(undefined);
  const query = useQuery(async () => {
    const [row] = (await call("list_documents", { prefix: id, limit: 1 })).documents;
    if (
      !known.current ||
      row?.doc_id !== known.current.doc_id ||
      row.version !== known.current.version
    )
      known.current = await docket.readDocument({ doc_id: id });
    return { ...known.current, uploaded: row?.media_type !== undefined };
  }, id);

  async function remove() {
    const { change, affects_count } = await call("delete_document", { doc_id: id });
    open("/documents");
    const linked = affects_count ? `, and is in the spec of ${counted(affects_count, "task")}` : "";
    offerUndo(backend, `${id} is in the trash${linked}`, change);
    await refresh();
  }
  async function rename(new_doc_id: string) {
    const { doc_id } = await call("rename_document", { doc_id: id, new_doc_id });
    moveDraft(draftName(id), draftName(doc_id));
    open(documentPath(doc_id) + location.search);
  }
  const editing = view === "edit" && can("write_document");
  const tab = (name: string, value: string | null) => (
    <Link
      href={documentPath(id) + (value ? `?view=${value}` : "")}
      aria-current={view === value ? "page" : undefined}
    >
      {name}
    </Link>
  );
  const { value } = query;
  return (
    <>
      <header class="bar wraps">
        <Link class="button icon back" href="/documents" aria-label="All documents">
          <ChevronLeft />
        </Link>
        <h1>{value?.doc_id ?? id}</h1>
        <nav class="tabs end" aria-label="Views">
          {tab("Read", null)}
          {can("write_document") && tab("Edit", "edit")}
          {tab("Versions", "versions")}
          <Link href={tasksOfDocumentPath(id)}>Linked tasks</Link>
        </nav>
        {value && (
          <span>
            <a
              class="button icon"
              href={filePath(id)}
              download
              aria-label={value.uploaded ? "Download the original" : "Download"}
            >
              <Download />
            </a>
            {can("rename_document") && (
              <button
                type="button"
                class="icon"
                aria-label="Rename"
                onClick={() => setRenaming(true)}
              >
                <TextCursorInput />
              </button>
            )}
            {can("delete_document") && (
              <button
                type="button"
                class="icon"
                aria-label="Delete document"
                onClick={() => remove().catch(toastFailure)}
              >
                <Trash2 />
              </button>
            )}
          </span>
        )}
      </header>
      {editing && (
        <Editor
          id={id}
          latest={value}
          gone={Object(query.error).code === "not_found"}
          uploaded={value?.uploaded}
        />
      )}
      {view === "versions" && <Versions id={id} />}
      {(editing ? !value : view !== "versions") && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: text without links can be scrolled only so.
        <div class={editing ? "tally" : "scroll padded"} tabIndex={0}>
          <Loaded query={query}>
            {({ content, doc_id }) => {
              if (content === "") return <p class="faint">This document is empty.</p>;
              return PROSE.test(doc_id) ? (
                <Outlined text={content} from={doc_id} />
              ) : (
                <pre class="verbatim">{content}</pre>
              );
            }}
          </Loaded>
        </div>
      )}
      {renaming && (
        <Naming
          title="Rename"
          verb="Rename"
          initial={id}
          onName={rename}
          onClose={() => setRenaming(false)}
        />
      )}
    </>
  );
}
