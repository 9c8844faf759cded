import { useEffect, useRef, useState } from "preact/hooks";
import type { ImportResult, JobView } from "../../client/index.ts";
import { Undo } from "../activity/undo.tsx";
import { useBackend } from "../data/backend.ts";
import { useQuery } from "../data/query.ts";
import { Link } from "../ui/link.tsx";
import { counted } from "../ui/words.ts";
import { Warnings } from "./preview.tsx";

/** How many of a change's steps are looked at, from each end, to tell whether it has been undone. */
const STEPS_READ = 20;

export function summaryOf({ dry_run, created, updated, unchanged, documents }: ImportResult) {
  const verb = dry_run ? "This would create" : "Created";
  const also = documents ? ` and ${counted(documents, "document")}` : "";
  const others = `${updated.toLocaleString()} updated, ${unchanged.toLocaleString()} unchanged`;
  return `${verb} ${counted(created, "task")}${also}; ${others}.`;
}

/**
 * How much of a change has been undone. It is read from the history, so it follows an undo that was made
 * anywhere. A large undo works back from the last step a part at a time, so both ends are read.
 */
function useUndone(change_id: number | undefined): "all" | "part" | undefined {
  const { call } = useBackend();
  async function load() {
    const ends = [true, false].map((newest_first) =>
      call("list_changes", { change_id, newest_first, limit: STEPS_READ }),
    );
    return (await Promise.all(ends)).flatMap(({ changes }) => changes);
  }
  const steps = useQuery(["undone", change_id], load, { enabled: Boolean(change_id) }).value ?? [];
  const undone = steps.filter(({ undone_by }) => undone_by);
  if (undone.length === 0) return undefined;
  return undone.length === steps.length ? "all" : "part";
}

/** The dialog outlives the button, which goes once there is nothing left to undo. */
function UndoButton({ change, isOffered }: { change: number; isOffered: boolean }) {
  const { can } = useBackend();
  const [isOpen, setOpen] = useState(false);
  const title = "Undo the import";
  return (
    <>
      {isOffered && can("undo") && (
        <button type="button" onClick={() => setOpen(true)}>
          {title}
        </button>
      )}
      {isOpen && (
        <Undo title={title} args={{ change_ids: [change] }} onClose={() => setOpen(false)} />
      )}
    </>
  );
}

const UNDONE = {
  all: "The import was undone. Later changes by others were kept.",
  part: "Part of the import was undone.",
};

/** What an import stored, for as long as that stands. */
export function Outcome({ result }: { result: ImportResult }) {
  const { change } = result;
  const undone = useUndone(change);
  // It takes the place of the Import button, which had the focus.
  const status = useRef<HTMLElement>(null);
  useEffect(() => status.current?.focus(), []);
  return (
    <div class="import notice stack">
      <b ref={status} role="status" tabIndex={-1}>
        {undone ? UNDONE[undone] : summaryOf(result)}
      </b>
      {undone !== "all" && <Warnings result={result} />}
      {change && (
        <div class="inline">
          <UndoButton change={change} isOffered={undone !== "all"} />
          <Link class="accent" href={`/activity?change=${change}`}>
            See it in Activity
          </Link>
        </div>
      )}
    </div>
  );
}

/** The workspace's latest import, while it is under way or after it was interrupted. */
export function Unfinished({ job, isMine }: { job: JobView; isMine: boolean }) {
  const { done, total, change, state } = job;
  const undone = useUndone(isMine ? undefined : change);
  if (total === undefined || !change || undone === "all") return null;
  const progress = `${done.toLocaleString()} of ${counted(total, "task")}`;
  if (isMine) return <p class="notice">Stored {progress} so far.</p>;
  return (
    <div class="notice warning">
      <span>
        {state === "interrupted"
          ? `An import stopped after ${progress}. To finish it, import the same file again.`
          : `An import has stored ${progress}. If it goes no further, import the same file again.`}
      </span>
      <UndoButton change={change} isOffered={state === "interrupted"} />
    </div>
  );
}
