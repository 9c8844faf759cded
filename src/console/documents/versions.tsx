import { useMemo, useState } from "preact/hooks";
import { bylineOfChange } from "../../model/author.ts";
import type { ChangeRow } from "../../model/change.ts";
import { Undo } from "../activity/undo.tsx";
import { useBackend } from "../data/backend.ts";
import { usePages, useQuery } from "../data/query.ts";
import { docket } from "../data/session.ts";
import { Diff } from "../ui/diff.tsx";
import { Loaded, More } from "../ui/states.tsx";
import { Ago } from "../ui/time.tsx";
import { diffLines } from "./merge.ts";

function Difference({ id, row }: { id: string; row: ChangeRow }) {
  const { version, action } = row;
  // A version never changes, so it is fetched once.
  const lines = useMemo(async () => {
    const textAt = async (at: number) =>
      at > 0 ? (await docket.readDocument({ doc_id: id, version: at })).content : "";
    return diffLines(await textAt(version - 1), await textAt(version));
  }, [id, version]);
  const query = useQuery(() => lines, version);
  return (
    <Loaded query={query}>
      {(found) =>
        found.length > 0 ? (
          <Diff lines={found} />
        ) : (
          <p class="faint">It was {action}, and the text did not change.</p>
        )
      }
    </Loaded>
  );
}

export function Versions({ id }: { id: string }) {
  const { call, can } = useBackend();
  const [chosen, choose] = useState<number>();
  const [undoing, setUndoing] = useState<number>();
  const query = usePages(
    (cursor) => call("list_changes", { target: id, newest_first: true, cursor }),
    id,
  );
  return (
    <div class="scroll padded">
      <Loaded query={query}>
        {(pages) => {
          const rows = pages.flatMap(({ changes }) => changes);
          const shown = rows.find(({ version }) => version === chosen) ?? rows[0];
          if (!shown) return <p class="faint">It has not changed in the last 90 days.</p>;
          return (
            <div class="versions">
              <nav class="stack tight" aria-label="Versions">
                {rows.map((row) => (
                  <button
                    type="button"
                    class="quiet"
                    aria-current={row === shown}
                    onClick={() => choose(row.version)}
                  >
                    <b>v{row.version}</b>
                    <span>{bylineOfChange(row)}</span>
                    <Ago at={row.at} />
                  </button>
                ))}
                <More onClick={query.more} />
              </nav>
              <section class="stack" aria-label={`Version ${shown.version}`}>
                <header>
                  <h2>What version {shown.version} changed</h2>
                  {shown.undone_by ? (
                    <span class="chip">Undone</span>
                  ) : (
                    can("undo") && (
                      <button type="button" class="end" onClick={() => setUndoing(shown.id)}>
                        Undo this change
                      </button>
                    )
                  )}
                </header>
                <Difference id={id} row={shown} />
              </section>
            </div>
          );
        }}
      </Loaded>
      {undoing && (
        <Undo
          title={`Undo change ${undoing}`}
          args={{ change_ids: [undoing] }}
          onClose={() => setUndoing(undefined)}
        />
      )}
    </div>
  );
}
