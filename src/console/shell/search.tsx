import { FileText, Search as Lens } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import type { ToolResult } from "../../client/index.ts";
import { SourceId, StatusMark } from "../board/marks.tsx";
import { useBackend } from "../data/backend.ts";
import { documentPath, taskPath } from "../data/paths.ts";
import { useTool } from "../data/query.ts";
import { Dialog } from "../ui/dialog.tsx";
import { Problem } from "../ui/states.tsx";
import { useSettled } from "../ui/suggestions.tsx";

type Found = ToolResult<"search">["results"][number];

function pathOf({ id, status, section }: Found): string {
  return status
    ? taskPath(id)
    : documentPath(id) + (section ? `#${encodeURIComponent(section)}` : "");
}

export function Search({ onClose }: { onClose(): void }) {
  const { open } = useBackend();
  const [query, setQuery] = useState("");
  const settled = useSettled(query);
  const enabled = /[\p{L}\p{N}]/u.test(settled);
  const { value, error } = useTool("search", { query: settled, limit: 8 }, { enabled, once: true });
  // Only the answer to what is in the field now is shown, or opened.
  const answered = settled === query ? value : undefined;
  const results = answered?.results ?? [];
  const [at, setAt] = useState(0);
  /** Enter was pressed before the answer came. */
  const [isEager, setEager] = useState(false);

  function visit(path: string) {
    onClose();
    open(path);
  }
  useEffect(() => {
    if (isEager && results[0] && !answered?.partial) visit(pathOf(results[0]));
    if (answered) setEager(false);
  });
  function onInput(text: string) {
    setQuery(text);
    setAt(0);
    setEager(false);
  }
  function onKeyDown(event: KeyboardEvent) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const id = /^(?:t-|#)(\d+)$/i.exec(query.trim())?.[1];
    const chosen = results[at];
    if (step) setAt((at + step + results.length) % (results.length || 1));
    else if (event.key !== "Enter" || event.isComposing) return;
    else if (id) visit(taskPath(`T-${id}`));
    else if (chosen) visit(pathOf(chosen));
    else setEager(true);
    event.preventDefault();
  }
  return (
    <Dialog title="Search" bare onClose={onClose}>
      <label class="query">
        <Lens />
        <input
          role="combobox"
          aria-label="Search"
          aria-controls="results"
          aria-expanded={results.length > 0}
          aria-activedescendant={results[at] && `result-${at}`}
          placeholder="Search tasks, notes and documents"
          value={query}
          onInput={({ currentTarget }) => onInput(currentTarget.value)}
          onKeyDown={onKeyDown}
        />
        <button type="button" class="quiet" onClick={onClose}>
          Close
        </button>
      </label>
      {answered?.partial && results.length > 0 && (
        <p class="faint tally" role="status">
          Nothing has all these words. These have some of them.
        </p>
      )}
      <div
        id="results"
        class="results"
        role="listbox"
        aria-label="Results"
        hidden={results.length === 0}
      >
        {results.map((found, index) => (
          // biome-ignore lint/a11y/useKeyWithClickEvents: the focus stays in the field, which has the keys.
          <div
            id={`result-${index}`}
            role="option"
            tabIndex={-1}
            aria-selected={index === at}
            onClick={() => visit(pathOf(found))}
            onPointerMove={() => setAt(index)}
          >
            {found.status ? <StatusMark status={found.status} /> : <FileText />}
            <p>
              {found.status && <span class="id">{found.id}</span>} <SourceId id={found.source_id} />{" "}
              {found.title}
              {found.section && <span class="faint"> › {found.section}</span>}
            </p>
            {found.snippet !== found.title && <p class="faint">{found.snippet}</p>}
          </div>
        ))}
      </div>
      <Problem error={error} />
      {answered && !error && results.length === 0 && (
        <p class="faint tally" role="status">
          Nothing has these words.
        </p>
      )}
    </Dialog>
  );
}
