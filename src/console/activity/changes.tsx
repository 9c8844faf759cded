import { Bot, User } from "lucide-preact";
import { useState } from "preact/hooks";
import type { ChangeRow } from "../../model/change.ts";
import { useBackend } from "../data/backend.ts";
import { documentPath, taskPath } from "../data/paths.ts";
import { usePages } from "../data/query.ts";
import { Link } from "../ui/link.tsx";
import { Loaded, More } from "../ui/states.tsx";
import { Ago } from "../ui/time.tsx";
import { Edits } from "./edits.tsx";
import { Undo, type Undoing } from "./undo.tsx";

const ROWS_OF_A_CHANGE = 4;

function Step({ row, named }: { row: ChangeRow; named: boolean }) {
  const path = row.kind === "task" ? taskPath(row.target) : documentPath(row.target);
  const quiet = row.action === "claimed" || row.action === "deleted";
  return (
    <div class="step">
      <p>
        <span class="faint">{row.action === "purged" ? "erased" : row.action}</span>
        {named && (
          <Link href={path}>
            {row.title ? (
              <>
                <span class="id">{row.target}</span> {row.title}
              </>
            ) : (
              row.target
            )}
          </Link>
        )}
        {row.forced && <span class="chip warning">Overrode a claim</span>}
      </p>
      {!quiet && <Edits fields={row.fields} />}
      {row.note && <blockquote>{row.note}</blockquote>}
    </div>
  );
}

interface ChangeProps {
  rows: ChangeRow[];
  named: boolean;
  onUndo: ((undoing: Undoing) => void) | undefined;
}

function Change({ rows, named, onUndo }: ChangeProps) {
  const [first] = rows;
  if (!first) return null;
  const { id, agent, actor, claim_id, at, tool } = first;
  const undone = rows.every(({ undone_by }) => undone_by);
  const who = agent ?? actor.name;
  return (
    <li class={undone ? "change undone" : "change"}>
      <span class={agent ? "avatar agent" : "avatar"}>{agent ? <Bot /> : <User />}</span>
      <div>
        <header>
          <Link href={`/activity?${new URLSearchParams({ actor: who })}`}>{who}</Link>
          {agent && <span class="via">via {actor.name}</span>}
          <Ago at={at} />
          {["undo", "import", "upload"].includes(tool) && <span class="chip">{tool}</span>}
          {undone && <span class="chip">Undone</span>}
          {onUndo && !undone && first.action !== "purged" && (
            <span class="end">
              {named && claim_id && (
                <button
                  type="button"
                  class="quiet"
                  onClick={() =>
                    onUndo({ title: `Undo this run of ${who}`, args: { of_claim: claim_id } })
                  }
                >
                  Undo run
                </button>
              )}
              <button
                type="button"
                class="quiet"
                aria-label={`Undo change ${id}`}
                onClick={() => onUndo({ title: `Undo change ${id}`, args: { change_ids: [id] } })}
              >
                Undo
              </button>
            </span>
          )}
        </header>
        {rows.slice(0, ROWS_OF_A_CHANGE).map((row) => (
          <Step row={row} named={named} />
        ))}
        {rows.length > ROWS_OF_A_CHANGE && <p class="faint">and more</p>}
      </div>
    </li>
  );
}

/** The history of one item, of one actor, or of everything. */
export function Changes({ target, actor }: { target?: string; actor?: string | undefined }) {
  const { call, can } = useBackend();
  const [undoing, setUndoing] = useState<Undoing>();
  const args = { target, actor, newest_first: true, limit: target ? 10 : 60 };
  const query = usePages((cursor) => call("list_changes", { ...args, cursor }), args);
  if (target && Object(query.error).code === "not_found") return <p class="faint">None</p>;
  return (
    <Loaded query={query}>
      {(pages) => {
        const changes = [
          ...Map.groupBy(
            pages.flatMap((page) => page.changes),
            ({ id }) => id,
          ),
        ];
        return (
          <>
            <ol class="changes">
              {changes.map(([id, rows]) => (
                <Change
                  key={id}
                  rows={rows}
                  named={!target}
                  onUndo={can("undo") ? setUndoing : undefined}
                />
              ))}
            </ol>
            {changes.length === 0 && <p class="faint">Nothing in the last 90 days</p>}
            <More onClick={query.more} />
            {undoing && <Undo {...undoing} onClose={() => setUndoing(undefined)} />}
          </>
        );
      }}
    </Loaded>
  );
}
