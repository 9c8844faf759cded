import { ChevronLeft, Download, FileDown, TextCursorInput, Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { filePath } from "../../model/web.ts";
import { useAction } from "../data/action.ts";
import { useBackend } from "../data/backend.ts";
import { draftNames } from "../data/drafts.ts";
import { documentPath, tasksOfDocumentPath } from "../data/paths.ts";
import { routeUrl } from "../data/workspace.ts";
import { LoadedItem } from "../trash/restore.tsx";
import { Link } from "../ui/link.tsx";
import { Problem } from "../ui/states.tsx";
import { offerUndo } from "../ui/toasts.tsx";
import { counted } from "../ui/words.ts";
import { DOCUMENT_DRAFT, Editor } from "./editor.tsx";
import { useDocument } from "./follow.ts";
import type { OpenDocument } from "./load.ts";
import { Naming } from "./naming.tsx";
import { DocumentContent, isConverted } from "./text.tsx";
import { Versions } from "./versions.tsx";

function saveFile(name: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type: "text/plain" }));
  Object.assign(document.createElement("a"), {
    href,
    download: name.slice(name.lastIndexOf("/") + 1),
  }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** The text of a converted or kept file is not of the type that its name says. */
function textFileName({ doc_id, file }: OpenDocument): string {
  return file || isConverted(doc_id) ? `${doc_id}.md` : doc_id;
}

export function Reader({ id, url }: { id: string; url: URL }) {
  const backend = useBackend();
  const { write, can, open } = backend;
  const [renaming, setRenaming] = useState(false);
  const { run, error } = useAction();
  const { query, uid } = useDocument(id, url);
  const { value } = query;
  const view = url.searchParams.get("view");

  async function remove() {
    const { change, affects_count } = await write("delete_document", { doc_id: id });
    const linked = affects_count ? `, and is in the spec of ${counted(affects_count, "task")}` : "";
    offerUndo(backend, `${id} is in the trash${linked}`, { change });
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
  const hasDraft = uid && draftNames.value.includes(DOCUMENT_DRAFT + uid);
  return (
    <>
      <header class="bar wraps">
        <Link class="button icon back" href="/documents" aria-label="All documents">
          <ChevronLeft />
        </Link>
        <h1>{id}</h1>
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
              href={routeUrl(filePath(id))}
              download
              aria-label={value.media_type ? "Download the original" : "Download"}
            >
              <Download />
            </a>
            {value.media_type && (value.content || !value.file) && (
              <button
                type="button"
                class="icon"
                aria-label="Download the current text"
                onClick={() => saveFile(textFileName(value), value.content)}
              >
                <FileDown />
              </button>
            )}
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
                onClick={() => run(remove, () => open("/documents"))}
              >
                <Trash2 />
              </button>
            )}
          </span>
        )}
      </header>
      <Problem error={error} />
      {hasDraft && !editing && (
        <p class="notice offline" role="status">
          <span>You have unsaved changes to this document.</span>
          <Link class="accent" href={`${documentPath(id)}?view=edit`}>
            Go on editing
          </Link>
        </p>
      )}
      {editing && uid && value !== undefined ? (
        <Editor key={uid} id={id} uid={uid} latest={value} />
      ) : (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: text without links can be scrolled only so.
        <div class="scroll padded" tabIndex={0}>
          <LoadedItem query={query}>
            {(found) => {
              if (!found) return <p class="faint">This document is gone.</p>;
              return view === "versions" ? (
                <Versions key={found.uid} document={found} />
              ) : (
                <DocumentContent {...found} />
              );
            }}
          </LoadedItem>
        </div>
      )}
      {renaming && (
        <Naming
          title="Rename"
          verb="Rename"
          initial={id}
          onName={(new_doc_id) => write("rename_document", { doc_id: id, new_doc_id })}
          onClose={() => setRenaming(false)}
        />
      )}
    </>
  );
}
