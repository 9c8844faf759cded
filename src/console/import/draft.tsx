import { useEffect, useState } from "preact/hooks";
import type { ImportOptions, ImportResult } from "../../client/index.ts";
import { randomKey } from "../../client/transport.ts";
import { useAction } from "../data/action.ts";
import { isTemporary } from "../data/query.ts";
import { reporting } from "../data/session.ts";
import { detailsOf } from "../ui/failure.ts";
import { Problem } from "../ui/states.tsx";
import type { ChosenFile } from "./chooser.tsx";
import { UNNAMED, useDryRun } from "./dry-run.ts";
import { Outcome, summaryOf } from "./outcome.tsx";
import { Pickers } from "./pickers.tsx";
import { Preview } from "./preview.tsx";

/** What has come of pressing Import, with one set of options. */
interface Attempt {
  options: ImportOptions;
  /** Set once the file is sent. With the same key, sending it again finishes that import, or gets its result. */
  idempotencyKey?: string;
  /** The workspace had changed since the preview, so nothing was sent. */
  wasOutdated?: boolean;
}

/** Has the browser ask before the tab is closed. */
function useStayOpen(isNeeded: boolean): void {
  useEffect(() => {
    if (!isNeeded) return;
    const ask = (event: Event) => event.preventDefault();
    addEventListener("beforeunload", ask);
    return () => removeEventListener("beforeunload", ask);
  }, [isNeeded]);
}

/** One file, from its first preview to its import. */
export function Draft(props: { file: ChosenFile; onImporting(isImporting: boolean): void }) {
  const { file, onImporting } = props;
  const [options, setOptions] = useState<ImportOptions>({});
  const dryRun = useDryRun(file, options);
  const { run, busy = false, error } = useAction();
  const [lastAttempt, setAttempt] = useState<Attempt>();
  const [sentShare, setSentShare] = useState(1);
  const [stored, setStored] = useState<ImportResult>();
  const attempt = lastAttempt?.options === options ? lastAttempt : undefined;
  useEffect(() => onImporting(busy), [busy]);
  useStayOpen(busy);

  async function store() {
    // After a first attempt, the workspace differs from the preview by what that attempt stored.
    const needsCheck = dryRun.result?.preview && !attempt?.idempotencyKey;
    if (needsCheck && !(await dryRun.stillHolds()))
      return setAttempt({ options, wasOutdated: true });
    const idempotencyKey = attempt?.idempotencyKey ?? randomKey();
    setAttempt({ options, idempotencyKey });
    const content = await file.content();
    setStored(await reporting(setSentShare).import(content, { ...options, idempotencyKey }));
  }

  function statusOf(): string {
    if (busy) return "Importing…";
    if (options.source === UNNAMED) return "Type the new name, and press Enter.";
    if (!dryRun.isCurrent) return "Reading the file…";
    if (!dryRun.result) return "Nothing has been imported.";
    const outdated = "Nothing was imported, as the workspace has changed since the preview. ";
    return (attempt?.wasOutdated ? outdated : "") + summaryOf(dryRun.result);
  }

  if (stored) return <Outcome result={stored} />;
  const isReading = !dryRun.isCurrent && options.source !== UNNAMED;
  const share = busy ? sentShare : dryRun.sentShare;
  return (
    <div class="import stack">
      <Problem error={dryRun.error} />
      <fieldset class="stack" aria-label="How the file is read" disabled={busy}>
        <Pickers
          reading={dryRun.reading}
          asked={detailsOf(dryRun.error).needs_option}
          options={options}
          onChange={setOptions}
        />
      </fieldset>
      {dryRun.result && (
        <div class="stack" aria-busy={!dryRun.isCurrent}>
          <Preview result={dryRun.result} />
        </div>
      )}
      <footer class="notice">
        {attempt && <Problem error={error} />}
        {attempt && isTemporary(error) && (
          <p>Some or all of it may be stored. Import again to finish: nothing is stored twice.</p>
        )}
        <span role="status">{statusOf()}</span>
        <button type="button" disabled={busy} onClick={() => setOptions({ ...options })}>
          Preview again
        </button>
        <button
          id="import"
          type="button"
          class="primary"
          disabled={busy || !dryRun.isCurrent || !dryRun.result}
          onClick={() => run(store)}
        >
          Import
        </button>
        {(busy || isReading) && (
          <progress aria-label="Sending the file" {...(share < 1 && { value: share })} />
        )}
      </footer>
    </div>
  );
}
