import { X } from "lucide-preact";
import { useState } from "preact/hooks";
import { submitted } from "../data/action.ts";
import { setParameter } from "../data/address.ts";
import { useBackend } from "../data/backend.ts";
import { useTool } from "../data/query.ts";
import { ProjectBar } from "../projects/bar.tsx";
import { chosenProject } from "../projects/choice.ts";
import { Choice } from "../ui/choice.tsx";
import { Field } from "../ui/field.tsx";

import { Changes } from "./changes.tsx";
import { Undo, type Undoing } from "./undo.tsx";

const ACTIONS = ["created", "updated", "claimed", "renamed", "deleted", "restored"] as const;
const HOURS = { "the last hour": 1, "the last day": 24, "the last week": 168, "all 90 days": 2160 };

export function ActivityPage({ url }: { url: URL }) {
  const backend = useBackend();
  const { can } = backend;
  const given = (name: string) => url.searchParams.get(name) ?? undefined;
  const under = chosenProject(url);
  const actor = given("actor");
  const action = ACTIONS.find((known) => known === given("action"));
  const change_id = Number(given("change")) || undefined;
  const suggest = async (query: string) =>
    query.trim()
      ? (await backend.call("search", { query, limit: 8 })).results.map(({ id, title }) => ({
          value: id,
          detail: title === id ? undefined : title,
        }))
      : [];
  const [undoing, setUndoing] = useState<Undoing>();
  const recent = useTool("list_changes", {
    under,
    newest_first: true,
    rows_per_change: 1,
    limit: 100,
  });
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
      <ProjectBar url={url} />
      <search class="filters" aria-label="Filters">
        <Field
          label="Item"
          name="filter item"
          placeholder="Task or document"
          class={given("item") ? "set wide" : "wide"}
          value={given("item") ?? ""}
          suggest={suggest}
          onCommit={(item) => setParameter("item", item)}
        />
        <Choice
          label="Action"
          class={action ? "set" : ""}
          value={action ?? ""}
          options={[["", "Any action"], ...ACTIONS.map((name) => [name, name] as const)]}
          onChoose={(name) => setParameter("action", name)}
        />
        {change_id && (
          <button type="button" class="set" onClick={() => setParameter("change", "")}>
            Change {change_id}
            <X />
          </button>
        )}
      </search>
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
                Take back what <b>{actor}</b> did{under && ", in any project or none,"} in
              </span>
              <select name="period" aria-label="Period">
                {Object.keys(HOURS).map((name, at) => (
                  <option value={at}>{name}</option>
                ))}
              </select>
              <button type="submit">Preview</button>
            </form>
          )}
          <Changes
            under={under}
            actor={actor}
            target={given("item")}
            action={action}
            change_id={change_id}
          />
        </div>
      </div>
      {undoing && <Undo {...undoing} onClose={() => setUndoing(undefined)} />}
    </>
  );
}
