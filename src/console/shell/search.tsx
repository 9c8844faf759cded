import { FileText, Search as Lens } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import type { ToolResult } from "../../client/index.ts";
import { StatusMark } from "../board/marks.tsx";
import { useBackend } from "../data/backend.ts";
import { taskPath } from "../data/paths.ts";
import { Dialog } from "../ui/dialog.tsx";
import { Problem } from "../ui/states.tsx";

type Found = ToolResult<"search">["results"][number];

const TYPING_MS = 120;

export function Search({ onClose }: { onClose(): void }) {
  const { call, open } = useBackend();
  const [query, setQuery] = useState("");
  const [{ results = [], error, answered }, setFound] = useState<{
    results?: Found[];
    error?: unknown;
    answered?: string;
  }>({});
  const [at, setAt] = useState(0);

  useEffect(() => {
    if (!/[\p{L}\p{N}]/u.test(query)) return setFound({});
    let wanted = true;
    const timer = setTimeout(async () => {
      const found = await call("search", { query, limit: 8 }).catch((error) => ({ error }));
      if (!wanted) return;
      setFound({ ...found, answered: query });
      setAt(0);
    }, TYPING_MS);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [query, call]);

  function visit(path: string) {
    onClose();
    open(path);
  }
  const pathOf = ({ url, section }: Found) =>
    new URL(url).pathname + (section ? `#${encodeURIComponent(section)}` : "");
  function onKeyDown(event: KeyboardEvent) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const [id, chosen] = [/^(?:t-|#)(\d+)$/i.exec(query.trim())?.[1], results[at]];
    if (step) setAt((at + step + results.length) % (results.length || 1));
    else if (event.key !== "Enter" || event.isComposing) return;
    else if (id) visit(taskPath(`T-${id}`));
    else if (chosen) visit(pathOf(chosen));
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
          onInput={({ currentTarget }) => setQuery(currentTarget.value)}
          onKeyDown={onKeyDown}
        />
        <button type="button" class="quiet" onClick={onClose}>
          Close
        </button>
      </label>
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
              {found.status && <span class="id">{found.id}</span>} {found.title}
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
