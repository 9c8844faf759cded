import { FileText, Plus, Upload } from "lucide-preact";
import { useState } from "preact/hooks";
import { useBackend } from "../data/backend.ts";
import { documentPath } from "../data/paths.ts";
import { useTool } from "../data/query.ts";
import { FileButton } from "../ui/file-button.tsx";
import { Empty } from "../ui/states.tsx";
import { Naming } from "./naming.tsx";
import { Reader } from "./reader.tsx";
import { Drafts, Tree } from "./tree.tsx";
import { useDrop, useUploads } from "./uploads.tsx";

export function DocumentsPage({ id, url }: { id: string | undefined; url: URL }) {
  const { write, can, open } = useBackend();
  const [naming, setNaming] = useState(false);
  const query = useTool("list_documents", { limit: 1 });
  const folder = id?.slice(0, id.lastIndexOf("/") + 1) ?? "";
  const { upload, progress } = useUploads(folder);
  const writes = can("write_document");
  const dropping = useDrop(writes ? upload : undefined);

  const create = (doc_id: string) => write("write_document", { doc_id, content: "" });
  return (
    <div class={`documents ${id ? "open" : ""}`}>
      <div class="shelf">
        <header class="bar">
          {id ? <h2>Documents</h2> : <h1>Documents</h1>}
          {writes && (
            <span class="end">
              <FileButton name="Upload files" class="icon" multiple onFiles={upload}>
                <Upload />
              </FileButton>
              <button
                type="button"
                class="icon"
                aria-label="New document"
                onClick={() => setNaming(true)}
              >
                <Plus />
              </button>
            </span>
          )}
        </header>
        <nav class="scroll" aria-label="Documents">
          <Drafts />
          <Tree current={id} />
        </nav>
      </div>
      <div class="sheet">
        {id ? (
          <Reader id={id} url={url} />
        ) : (
          <Empty
            icon={FileText}
            title={query.value?.total === 0 ? "No documents yet" : "Choose a document"}
          >
            {writes && (
              <p>
                Drop PDF, Word, Excel, PowerPoint or text files here, and agents can read, search
                and edit them. They can look at screenshots too.
              </p>
            )}
          </Empty>
        )}
      </div>
      {progress}
      {dropping && <p class="drop">Drop to upload{folder && ` to ${folder}`}</p>}
      {naming && (
        <Naming
          title="New document"
          verb="Create"
          initial={folder}
          onName={create}
          onNamed={({ doc_id }) => open(`${documentPath(doc_id)}?view=edit`)}
          onClose={() => setNaming(false)}
        />
      )}
    </div>
  );
}
