import { ChevronRight, FileText } from "lucide-preact";
import { useState } from "preact/hooks";
import { draftNames, draftOf } from "../data/drafts.ts";
import { documentPath } from "../data/paths.ts";
import { usePages } from "../data/query.ts";
import { Link } from "../ui/link.tsx";
import { Loaded, More } from "../ui/states.tsx";
import { DOCUMENT_DRAFT, type DocumentDraft } from "./editor.tsx";

interface Props {
  current: string | undefined;
  /** The folder, with its slash. */
  under?: string;
}

/** With no more than so many folders, the top ones start open. */
const FEW_FOLDERS = 5;

/** Each folder is a list of its own, so that a large one hides nothing beside it. */
export function Tree({ current, under = "" }: Props) {
  const query = usePages("list_documents", {
    prefix: under,
    shallow: true,
    limit: under ? 25 : 200,
  });
  return (
    <Loaded query={query}>
      {(pages) => {
        const folders = pages.flatMap((page) => page.folders ?? []);
        const files = pages.flatMap((page) => page.documents);
        if (folders.length + files.length === 0) return <p class="faint tally">None yet</p>;
        return (
          <ul class="tree">
            {folders.map((path) => (
              <Folder
                key={path}
                path={path}
                current={current}
                startsOpen={!under && folders.length <= FEW_FOLDERS}
              />
            ))}
            {files.map(({ doc_id }) => (
              <li key={doc_id}>
                <Link
                  href={documentPath(doc_id)}
                  aria-current={doc_id === current ? "page" : undefined}
                >
                  <FileText />
                  <span>{doc_id.slice(doc_id.lastIndexOf("/") + 1)}</span>
                </Link>
              </li>
            ))}
            {query.more && (
              <li>
                <More onClick={query.more} />
              </li>
            )}
          </ul>
        );
      }}
    </Loaded>
  );
}

function Folder({
  path,
  current,
  startsOpen,
}: {
  path: string;
  current: string | undefined;
  startsOpen: boolean;
}) {
  const [chosen, setOpen] = useState<boolean>();
  const isOpen = chosen ?? (startsOpen || Boolean(current?.startsWith(path)));
  return (
    <li>
      <details open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
        <summary>
          <ChevronRight />
          <span>{path.split("/").at(-2)}</span>
        </summary>
        {isOpen && <Tree current={current} under={path} />}
      </details>
    </li>
  );
}

/** Every document that has unsaved text, so that none is out of reach, even if it has been deleted. */
export function Drafts() {
  const names = draftNames.value.filter((name) => name.startsWith(DOCUMENT_DRAFT));
  if (names.length === 0) return null;
  return (
    <ul class="tree drafts" aria-label="Drafts">
      {names.map((name) => {
        const id = draftOf<DocumentDraft>(name).value?.id ?? "";
        const query = new URLSearchParams({ view: "edit", uid: name.slice(DOCUMENT_DRAFT.length) });
        return (
          <li key={name}>
            <Link href={`${documentPath(id)}?${query}`}>
              <span class="chip warning">Draft</span>
              <span>{id}</span>
            </Link>
          </li>
        );
      })}
    </ul>
  );
}
