import { taskPath } from "../data/paths.ts";
import { usePages } from "../data/query.ts";
import { Link } from "../ui/link.tsx";
import { Loaded, More } from "../ui/states.tsx";
import { Ago } from "../ui/time.tsx";
import { sizeOf } from "../ui/words.ts";
import { Restore } from "./restore.tsx";
export function TrashPage() {
  const tasks = usePages("list_tasks", { trash: true });
  const documents = usePages("list_documents", { trash: true });
  return (
    <>
      <header class="bar">
        <h1>Trash</h1>
      </header>
      <div class="scroll">
        <div class="page stack roomy">
          <p class="faint">What is deleted stays here for 90 days.</p>
          <section class="stack" aria-label="Deleted tasks">
            <h2>Tasks</h2>
            <Loaded query={tasks}>
              {(pages) => (
                <ul class="trashed">
                  {pages
                    .flatMap((page) => page.tasks)
                    .map(({ id, title, deleted_at = "" }) => (
                      <li key={id}>
                        <Link href={taskPath(id)}>
                          <span class="id">{id}</span> {title}
                        </Link>
                        <Ago at={deleted_at} />
                        <Restore id={id} />
                      </li>
                    ))}
                  {pages[0]?.total === 0 && <li class="faint">None</li>}
                </ul>
              )}
            </Loaded>
            <More onClick={tasks.more} />
          </section>
          <section class="stack" aria-label="Deleted documents">
            <h2>Documents</h2>
            <Loaded query={documents}>
              {(pages) => {
                const rows = pages.flatMap((page) => page.documents);
                const isLatest = (row: (typeof rows)[number]) =>
                  rows.find(({ doc_id }) => doc_id.toLowerCase() === row.doc_id.toLowerCase()) ===
                  row;
                return (
                  <ul class="trashed">
                    {rows.map((row) => (
                      <li key={row.uid}>
                        <span>
                          {row.doc_id} <span class="faint">{sizeOf(row.bytes)}</span>
                        </span>
                        <Ago at={row.deleted_at ?? ""} />
                        <Restore
                          id={row.doc_id}
                          version={isLatest(row) ? undefined : row.version}
                        />
                      </li>
                    ))}
                    {rows.length === 0 && <li class="faint">None</li>}
                  </ul>
                );
              }}
            </Loaded>
            <More onClick={documents.more} />
          </section>
        </div>
      </div>
    </>
  );
}
