import { Bot, User } from "lucide-preact";
import { useState } from "preact/hooks";
import type { ToolArguments } from "../../client/client.ts";
import type { ChangeRow } from "../../model/change.ts";
import { useBackend } from "../data/backend.ts";
import { documentPath, taskPath } from "../data/paths.ts";
import { usePages } from "../data/query.ts";
import { withProject } from "../projects/choice.ts";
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
        {row.verdict === "approve" && <span class="chip good">Approved</span>}
        {row.verdict === "reject" && <span class="chip danger">Rejected</span>}
        {row.overrode_review && <span class="chip warning">Overrode a review</span>}
      </p>
      {!quiet && <Edits fields={row.fields} />}
      {row.note && <blockquote>{row.note}</blockquote>}
    </div>
  );
}

interface ChangeProps {
  rows: ChangeRow[];
  named: boolean;
  /** The project that the list is narrowed to. */
  under: string | undefined;
  onUndo: ((undoing: Undoing) => void) | undefined;
}

function Change({ rows, named, under, onUndo }: ChangeProps) {
  const [first] = rows;
  if (!first) return null;
  const { id, agent, actor, claim_id, at, tool } = first;
  const more = rows.reduce((sum, { more_rows = 0 }) => sum + more_rows, 0);
  const isLowerBound = rows.some((row) => row.more_rows_is_lower_bound);
  const undone = rows.every(({ undone_by }) => undone_by);
  const who = agent ?? actor.name;
  return (
    <li class={undone ? "change undone" : "change"}>
      <span class={agent ? "avatar agent" : "avatar"}>{agent ? <Bot /> : <User />}</span>
      <div>
        <header>
          <Link href={withProject(`/activity?${new URLSearchParams({ actor: who })}`, under)}>
            {who}
          </Link>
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
        {rows.map((row) => (
          <Step row={row} named={named} />
        ))}
        {more > 0 && (
          <Link class="accent" href={withProject(`/activity?change=${id}`, under)}>
            and {isLowerBound && "at least "}
            {more.toLocaleString()} more
          </Link>
        )}
      </div>
    </li>
  );
}

type Filters = Pick<
  ToolArguments<"list_changes">,
  "under" | "target" | "actor" | "action" | "change_id"
>;

/** The latest changes that pass some filters. `inItem` is for an item's own page, which needs no names. */
export function Changes({ inItem, ...filters }: Filters & { inItem?: boolean }) {
  const { can } = useBackend();
  const [undoing, setUndoing] = useState<Undoing>();
  const rows_per_change = filters.change_id || inItem ? undefined : ROWS_OF_A_CHANGE;
  const query = usePages("list_changes", {
    ...filters,
    rows_per_change,
    newest_first: true,
    limit: inItem ? 10 : 60,
  });
  if (inItem && Object(query.error).code === "not_found") return <p class="faint">None</p>;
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
                  named={!inItem}
                  under={filters.under}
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
