import { useState } from "preact/hooks";
import { bylineOfChange } from "../../model/author.ts";
import type { ChangeRow } from "../../model/change.ts";
import { Undo } from "../activity/undo.tsx";
import { useAction } from "../data/action.ts";
import { useBackend } from "../data/backend.ts";
import { usePages, useQuery } from "../data/query.ts";
import { docket } from "../data/session.ts";
import { Choice } from "../ui/choice.tsx";
import { Diff } from "../ui/diff.tsx";
import { Loaded, More, Problem } from "../ui/states.tsx";
import { Ago } from "../ui/time.tsx";
import { offerUndo } from "../ui/toasts.tsx";
import type { OpenDocument } from "./load.ts";
import { diffLines } from "./merge.ts";
import { DocumentContent } from "./text.tsx";

/** What is shown of a version: the whole of it, or its difference from the one before or from another. */
type Against = "whole" | "previous" | number;

function Shown({
  document,
  row,
  against,
}: {
  document: OpenDocument;
  row: ChangeRow;
  against: Against;
}) {
  const { doc_id, uid } = document;
  const textAt = async (version: number) =>
    (await docket.readDocument({ doc_id, version })).content;
  // A version never changes, so it is fetched once.
  const query = useQuery(
    ["version", uid, row.version, against],
    async () => {
      const whole = await docket.readDocument({ doc_id, version: row.version });
      const text = whole.content;
      if (against === "whole") return { whole };
      const other = against === "previous" ? row.version - 1 : against;
      const otherText =
        against === "previous" && row.action === "created" ? "" : await textAt(other);
      return {
        whole,
        lines: other < row.version ? diffLines(otherText, text) : diffLines(text, otherText),
      };
    },
    { once: true },
  );
  return (
    <Loaded query={query}>
      {({ whole, lines }) => {
        if (lines?.length) return <Diff lines={lines} />;
        // Files have no lines to compare, so each version shows its own.
        if (!lines || whole.file) return <DocumentContent {...whole} doc_id={doc_id} />;
        return (
          <p class="faint">
            {against === "previous"
              ? `It was ${row.action}, and the text did not change.`
              : "The texts are the same."}
          </p>
        );
      }}
    </Loaded>
  );
}

export function Versions({ document }: { document: OpenDocument }) {
  const backend = useBackend();
  const { run, busy, error } = useAction();
  const [chosen, choose] = useState<number>();
  const [against, setAgainst] = useState<Against>("previous");
  const [undoing, setUndoing] = useState<number>();
  const query = usePages("list_changes", { target: document.doc_id, newest_first: true });

  async function restore(version: number) {
    const { change } = await backend.write("restore", {
      id: document.doc_id,
      version,
      expected_version: document.version,
    });
    offerUndo(
      backend,
      change ? `Version ${version} is the newest again` : "That is the present text already",
      { change },
    );
  }
  return (
    <>
      <Loaded query={query}>
        {(pages) => {
          const rows = pages.flatMap(({ changes }) => changes);
          const shown = rows.find(({ version }) => version === chosen) ?? rows[0];
          if (!shown) return <p class="faint">It has not changed in the last 90 days.</p>;
          const others = rows
            .filter((row) => row !== shown)
            .map(({ version }) => [version, `Compared with version ${version}`] as const);
          const view = against === shown.version ? "whole" : against;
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
                <header class="inline">
                  <h2>Version {shown.version}</h2>
                  <nav aria-label="Comparison">
                    <Choice<Against>
                      label="Show"
                      value={view}
                      options={[
                        ["previous", "What it changed"],
                        ["whole", "The whole text"],
                        ...others,
                      ]}
                      onChoose={setAgainst}
                    />
                  </nav>
                  <span class="end" />
                  {shown.undone_by && <span class="chip">Undone</span>}
                  {!shown.undone_by && backend.can("undo") && (
                    <button type="button" class="quiet" onClick={() => setUndoing(shown.id)}>
                      Undo this change
                    </button>
                  )}
                  {shown.version < document.version && backend.can("restore") && (
                    <button
                      type="button"
                      disabled={busy}
                      onClick={() =>
                        run(
                          () => restore(shown.version),
                          () => choose(undefined),
                        )
                      }
                    >
                      Restore this version
                    </button>
                  )}
                </header>
                <Problem error={error} />
                <Shown document={document} row={shown} against={view} />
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
    </>
  );
}
