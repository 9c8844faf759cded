import { useState } from "preact/hooks";
import type { ImportResult } from "../../client/index.ts";
import type { Overwrite, PreviewRow } from "../../model/import-preview.ts";
import { Edits } from "../activity/edits.tsx";
import { PRIORITIES, STATUSES } from "../board/marks.tsx";
import { useBackend } from "../data/backend.ts";
import { More } from "../ui/states.tsx";
import { dayAndTimeOf } from "../ui/time.tsx";
import { counted } from "../ui/words.ts";
import { Part } from "./part.tsx";

const FIRST_OVERWRITES = 20;
const MORE_OVERWRITES = 250;

const ACTIONS = {
  create: { name: "New", class: "chip good" },
  update: { name: "Overwrites", class: "chip warning" },
  unchanged: { name: "Leaves", class: "chip" },
};

function Row({ row }: { row: PreviewRow }) {
  const { timeZone } = useBackend();
  const action = ACTIONS[row.action];
  const fields = {
    Status: STATUSES[row.status].name,
    Priority: PRIORITIES[row.priority - 1],
    Kind: row.is_project && "Project",
    Assignee: row.assignee,
    Start: row.start && dayAndTimeOf(row.start, timeZone),
    Due: row.due && dayAndTimeOf(row.due, timeZone),
    Labels: row.labels.join(", "),
    Parent: row.parent,
    "Blocked by": row.blocked_by.join(", "),
    Checks: row.checks.join("; "),
    Links: row.links.join(" "),
    Notes: row.notes,
    Description: row.description,
  };
  return (
    <li>
      <header>
        <span class="id">Row {row.row}</span>
        <span>
          {row.source_id && <span class="faint">{row.source_id}</span>} <b>{row.title}</b>
        </span>
        <span class={`end ${action.class}`}>
          {action.name} {row.id}
        </span>
      </header>
      <dl>
        {Object.entries(fields)
          .filter(([, value]) => value)
          .map(([name, value]) => (
            <div>
              <dt>{name}</dt> <dd>{value}</dd>
            </div>
          ))}
      </dl>
    </li>
  );
}

function Overwrites({ overwrites, total }: { overwrites: Overwrite[]; total: number }) {
  const [shown, setShown] = useState(FIRST_OVERWRITES);
  const listed = overwrites.slice(0, shown);
  const hasMore = listed.length < overwrites.length;
  return (
    <Part title="Tasks that would be overwritten" note={total.toLocaleString()}>
      <ul class="box tasks">
        {listed.map(({ row, id, title, changes, new_notes }) => (
          <li class="step">
            <header>
              <span class="id">Row {row}</span>
              <span>
                <span class="faint">{id}</span> <b>{title}</b>
              </span>
            </header>
            <Edits fields={changes.map(({ field, from, to }) => ({ name: field, from, to }))} />
            {new_notes > 0 && <p class="faint">Gains {counted(new_notes, "note")}</p>}
          </li>
        ))}
      </ul>
      {listed.length < total && (
        <p class="inline faint">
          These are the first {listed.length.toLocaleString()} of {total.toLocaleString()}.
          <More onClick={hasMore ? () => setShown(shown + MORE_OVERWRITES) : undefined} />
        </p>
      )}
    </Part>
  );
}

export function Warnings({ result: { warnings, warning_count } }: { result: ImportResult }) {
  if (warning_count === 0) return null;
  const unlisted = warning_count - warnings.length;
  return (
    <Part title={counted(warning_count, "warning")} open={warning_count <= 10}>
      <ul class="notice warning stack tight">
        {warnings.map(({ row, message }) => (
          <li>
            Row {row}: {message}
          </li>
        ))}
        {unlisted > 0 && <li>and {unlisted.toLocaleString()} more</li>}
      </ul>
    </Part>
  );
}

/** What a dry run says would be stored. That of a workspace's export has only warnings. */
export function Preview({ result }: { result: ImportResult }) {
  const { rows = [], overwrites = [] } = result.preview ?? {};
  return (
    <>
      <Warnings result={result} />
      {rows.length > 0 && (
        <Part title="First rows" note="as they would be stored">
          <ul class="box tasks">
            {rows.map((row) => (
              <Row row={row} />
            ))}
          </ul>
        </Part>
      )}
      {overwrites.length > 0 && <Overwrites overwrites={overwrites} total={result.updated} />}
    </>
  );
}
