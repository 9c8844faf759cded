import { useEffect, useState } from "preact/hooks";
import type { ImportOptions, ImportPreview, ImportResult } from "../../client/index.ts";
import { reporting } from "../data/session.ts";
import { detailsOf } from "../ui/failure.ts";
import type { ChosenFile } from "./chooser.tsx";

/** What is known so far of how a file is read. It outlasts a refusal, so that the pickers stay. */
export type Reading = Partial<ImportPreview>;

interface Answer {
  /** What the server was asked with. */
  options?: ImportOptions;
  result?: ImportResult;
  error?: unknown;
  reading: Reading;
}

/** The source while the person has asked for a new name, and has not typed it yet. */
export const UNNAMED = "";

/** Runs a dry run whenever the options change. The last answer stays until the next one comes. */
export function useDryRun(file: ChosenFile, options: ImportOptions) {
  const [answer, setAnswer] = useState<Answer>({ reading: {} });
  const [sentShare, setSentShare] = useState(0);

  async function ask(signal?: AbortSignal): Promise<ImportResult> {
    const content = await file.content();
    return reporting(setSentShare).import(content, { ...options, dry_run: true, signal });
  }
  function show(result: ImportResult) {
    setAnswer({ options, result, reading: result.preview ?? {} });
  }
  function showFailure(error: unknown) {
    const { columns, sources } = detailsOf(error);
    setAnswer(({ reading }) => ({
      options,
      error,
      reading: { ...reading, ...(columns && { columns }), ...(sources && { sources }) },
    }));
  }

  useEffect(() => {
    if (options.source === UNNAMED) return;
    const stop = new AbortController();
    const { signal } = stop;
    ask(signal).then(
      (result) => signal.aborted || show(result),
      (error) => signal.aborted || showFailure(error),
    );
    return () => stop.abort();
  }, [options]);

  return {
    ...answer,
    sentShare,
    /** Whether the answer is for the options that the pickers show. */
    isCurrent: answer.options === options,
    /** Asks again, and tells whether the answer is the same. If it is not, the new one is shown. */
    async stillHolds(): Promise<boolean> {
      const result = await ask().catch((error) => {
        showFailure(error);
      });
      if (result) show(result);
      return JSON.stringify(result) === JSON.stringify(answer.result);
    },
  };
}
