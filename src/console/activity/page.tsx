import { useState } from "preact/hooks";
import { submitted } from "../data/action.ts";
import { useBackend } from "../data/backend.ts";
import { setParameter } from "../data/place.ts";
import { useQuery } from "../data/query.ts";
import { Changes } from "./changes.tsx";
import { Undo, type Undoing } from "./undo.tsx";

const HOURS = { "the last hour": 1, "the last day": 24, "the last week": 168, "all 90 days": 2160 };

export function ActivityPage({ url }: { url: URL }) {
  const { call, can } = useBackend();
  const actor = url.searchParams.get("actor") ?? undefined;
  const [undoing, setUndoing] = useState<Undoing>();
  const recent = useQuery(() => call("list_changes", { newest_first: true, limit: 100 }), "actors");
  const names = (recent.value?.changes ?? []).map((row) => row.agent ?? row.actor.name);
  const actors = [...new Set(names.concat(actor ?? []))].sort();

  const undoAll = submitted((field) => {
    const [period, hours = 1] = Object.entries(HOURS)[Number(field("period"))] ?? [];
    const since = new Date(Date.now() - hours * 3_600_000).toISOString();
    setUndoing({ title: `Undo ${period} of ${actor}`, args: { actor, since } });
  });
  return (
    <>
      <header class="bar">
        <h1>Activity</h1>
      </header>
      <nav class="filters" aria-label="Actors">
        {[undefined, ...actors].map((name) => (
          <button
            type="button"
            class={name === actor ? "set" : ""}
            aria-pressed={name === actor}
            onClick={() => setParameter("actor", name ?? "")}
          >
            <span>{name ?? "Everyone"}</span>
          </button>
        ))}
      </nav>
      <div class="scroll">
        <div class="page stack">
          {actor && can("undo") && (
            <form class="notice" onSubmit={undoAll}>
              <span>
                Take back what <b>{actor}</b> did in
              </span>
              <select name="period" aria-label="Period">
                {Object.keys(HOURS).map((name, at) => (
                  <option value={at}>{name}</option>
                ))}
              </select>
              <button type="submit">Preview</button>
            </form>
          )}
          <Changes actor={actor} />
        </div>
      </div>
      {undoing && <Undo {...undoing} onClose={() => setUndoing(undefined)} />}
    </>
  );
}
