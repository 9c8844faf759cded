import { Upload } from "lucide-preact";
import { useState } from "preact/hooks";
import type { ImportOptions, ImportResult } from "../../client/index.ts";
import { Undo } from "../activity/undo.tsx";
import { submitted, useAction } from "../data/action.ts";
import { useBackend } from "../data/backend.ts";
import { reporting } from "../data/session.ts";
import { site } from "../data/site.ts";
import { detailsOf } from "../ui/failure.ts";
import { FileButton } from "../ui/file-button.tsx";
import { Problem } from "../ui/states.tsx";
import { counted } from "../ui/words.ts";
import { Section } from "./section.tsx";

const QUESTIONS = { charset: "Its encoding, such as shift_jis", source: "A name for this backlog" };

/** A refusal names the option that would settle it. */
function Question({ error, onAnswer }: { error: unknown; onAnswer(options: ImportOptions): void }) {
  const option = detailsOf(error).needs_option;
  if (!option) return null;
  return (
    <form class="inline" onSubmit={submitted((field) => onAnswer({ [option]: field("answer") }))}>
      {option === "date_order" ? (
        <select name="answer" aria-label="Date order">
          <option value="dmy">The day comes first</option>
          <option value="mdy">The month comes first</option>
        </select>
      ) : (
        <input
          name="answer"
          aria-label={QUESTIONS[option]}
          placeholder={QUESTIONS[option]}
          required
        />
      )}
      <button type="submit">Preview again</button>
    </form>
  );
}

export function Import() {
  const { can } = useBackend();
  const { run, busy, error } = useAction();
  const [chosen, setChosen] = useState<{ file: File; options: ImportOptions }>();
  const [result, setResult] = useState<ImportResult>();
  const [share, setShare] = useState(0);
  const [undoing, setUndoing] = useState(false);

  function send(file: File, options: ImportOptions, dry_run: boolean) {
    setChosen({ file, options });
    setResult(undefined);
    run(async () => setResult(await reporting(setShare).import(file, { ...options, dry_run })));
  }
  return (
    <Section
      title="Import"
      about={`From Jira, Linear, GitHub, beads, Task Master, Todoist, a spreadsheet, or an export from ${site.name}. You see a preview first.`}
    >
      <div class="inline">
        <FileButton name="Choose a file" onFiles={([file]) => file && send(file, {}, true)}>
          <Upload />
          Choose a file
        </FileButton>
        <span class="faint">{chosen?.file.name}</span>
      </div>
      {busy && <progress aria-label="Importing" {...(share < 1 && { value: share })} />}
      <Problem error={error} />
      {chosen && (
        <Question
          error={error}
          onAnswer={(answer) => send(chosen.file, { ...chosen.options, ...answer }, true)}
        />
      )}
      {chosen && result && (
        <div class="notice stack" role="status">
          <b>
            {result.dry_run ? "This would create" : "Created"} {counted(result.created, "task")}
            {result.documents ? ` and ${counted(result.documents, "document")}` : ""};{" "}
            {result.updated} updated, {result.unchanged} unchanged.
          </b>
          {result.warning_count > 0 && (
            <details open={result.warning_count < 6}>
              <summary>{counted(result.warning_count, "warning")}</summary>
              <ul>
                {result.warnings.map(({ row, message }) => (
                  <li>
                    Row {row}: {message}
                  </li>
                ))}
              </ul>
            </details>
          )}
          <footer>
            {result.dry_run && (
              <button
                type="button"
                class="primary"
                onClick={() => send(chosen.file, chosen.options, false)}
              >
                Import
              </button>
            )}
            {result.change && can("undo") && (
              <button type="button" onClick={() => setUndoing(true)}>
                Undo the import
              </button>
            )}
          </footer>
        </div>
      )}
      {undoing && result?.change && (
        <Undo
          title="Undo the import"
          args={{ change_ids: [result.change] }}
          onClose={() => setUndoing(false)}
        />
      )}
    </Section>
  );
}
