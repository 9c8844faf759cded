import { useEffect, useId, useState } from "preact/hooks";
import { useQuery } from "../data/query.ts";

export interface Suggestion {
  value: string;
  detail?: string;
}

export type Suggest = (typed: string) => Promise<Suggestion[]>;

const TYPING_MS = 120;

/** A value, once it has stayed the same for a moment. */
export function useSettled(value: string): string {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), TYPING_MS);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}

/** The list under a picker, with the attributes and the keys that its input needs. Only suggestions for the present text are shown. */
export function useSuggestions(
  suggest: Suggest | undefined,
  typed: string,
  isOpen: boolean,
  onPick: (value: string) => void,
) {
  const id = useId();
  const settled = useSettled(typed);
  const enabled = isOpen && suggest !== undefined;
  const query = useQuery(["suggestions", id, settled], async () => suggest?.(settled) ?? [], {
    enabled,
    once: true,
  });
  const options = enabled && settled === typed ? (query.value ?? []) : [];
  const [marked, mark] = useState<{ typed: string; index: number }>();
  const index = marked?.typed === typed ? marked.index : -1;

  /** Returns whether the key was the list's. */
  function onKey({ key }: KeyboardEvent): boolean {
    const step = { ArrowDown: 1, ArrowUp: -1 }[key];
    const option = options[index];
    if (step && options.length > 0)
      mark({
        typed,
        index: (Math.max(index, step < 0 ? 0 : -1) + step + options.length) % options.length,
      });
    else if (key === "Enter" && option) pick(option);
    else return false;
    return true;
  }
  function pick({ value }: Suggestion) {
    mark(undefined);
    onPick(value);
  }
  const attributes = suggest && {
    role: "combobox" as const,
    "aria-controls": id,
    "aria-expanded": options.length > 0,
    "aria-activedescendant": options[index] && `${id}-${index}`,
  };
  const list = suggest && (
    <div
      id={id}
      class="suggestions"
      role="listbox"
      aria-label="Suggestions"
      hidden={options.length === 0}
    >
      {options.map((option, at) => (
        // biome-ignore lint/a11y/useKeyWithClickEvents: the focus stays in the field, which has the keys.
        <div
          id={`${id}-${at}`}
          role="option"
          tabIndex={-1}
          aria-selected={at === index}
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => pick(option)}
        >
          <span class={option.detail ? "id" : ""}>{option.value}</span> {option.detail}
        </div>
      ))}
    </div>
  );
  return { attributes, list, onKey };
}
