import { CalendarDays, X } from "lucide-preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { useIsShown } from "../data/action.ts";
import { draftOf } from "../data/drafts.ts";
import { messageOf } from "./failure.ts";
import { Problem } from "./states.tsx";
import { type Suggest, useSuggestions } from "./suggestions.tsx";
import { toastFailure } from "./toasts.tsx";

// The one kind of single-line field. What is typed is a draft from the first key. It is sent on Enter, on
// leaving the field, and when the field goes off screen; Escape takes it back. It is forgotten only once it is stored.

interface Props {
  label: string;
  /** Names its draft. */
  name: string;
  /** Without it, the field adds to a list, and is empty again at once for the next item. */
  value?: string;
  placeholder?: string;
  class?: string;
  /** It has a calendar beside it. */
  isDate?: boolean;
  suggest?: Suggest;
  /** Checks the text, and returns what is to be sent. It throws to refuse it. */
  read?(text: string): string;
  onCommit(value: string): unknown;
}

/** The texts that are on their way, by the name of their field, which may have been drawn anew since. */
const sending = new Set<string>();

export function Field({
  label,
  name,
  value,
  placeholder,
  isDate,
  suggest,
  read,
  onCommit,
  ...rest
}: Props) {
  const typed = draftOf<string>(name);
  /** The items that were entered, and are not stored yet. */
  const entered = draftOf<string[]>(`${name}, entered`);
  const [error, setError] = useState<unknown>();
  const [hasFocus, setHasFocus] = useState(false);
  /** The suggestions were asked for before anything was typed. */
  const [isBrowsing, setBrowsing] = useState(false);
  const [, redraw] = useState({});
  const isShown = useIsShown();
  const input = useRef<HTMLInputElement>(null);
  const isSending = (text: string) => sending.has(`${name} ${text}`);

  async function send(text: string, checked: string, forget: () => void) {
    sending.add(`${name} ${text}`);
    setError(undefined);
    try {
      await onCommit(checked);
      forget();
    } catch (failure) {
      setError(failure);
      if (!isShown()) toastFailure(failure, `"${text}" was not saved, and is still in its field.`);
    }
    sending.delete(`${name} ${text}`);
    redraw({});
  }
  function forgetItem(item: string) {
    const others = entered.value?.filter((other) => other !== item);
    entered.keep(others?.length ? others : undefined);
  }
  const sendItem = (item: string) => send(item, item, () => forgetItem(item));

  function commit(text = typed.value) {
    setBrowsing(false);
    if (text === undefined || isSending(text)) return;
    const trimmed = text.trim();
    if (trimmed === (value ?? "")) return typed.keep(undefined);
    let checked: string;
    try {
      checked = trimmed && read ? read(trimmed) : trimmed;
    } catch (refusal) {
      if (!isShown()) toastFailure(refusal, `"${text}" was not saved, and is still in its field.`);
      return setError(refusal);
    }
    if (value !== undefined) {
      typed.keep(text);
      return void send(text, checked, () => typed.value === text && typed.keep(undefined));
    }
    typed.keep(undefined);
    entered.keep([...new Set([...(entered.value ?? []), checked])]);
    sendItem(checked);
  }

  // A field that is removed while it has the focus gets no blur event.
  const leave = useRef(() => {});
  leave.current = () => hasFocus && commit();
  useEffect(() => () => leave.current(), []);
  // This keeps a form around it from being sent without the text.
  useLayoutEffect(() =>
    input.current?.setCustomValidity(error && typed.value ? messageOf(error) : ""),
  );

  const suggestions = useSuggestions(
    suggest,
    typed.value ?? "",
    hasFocus && (isBrowsing || typed.value !== undefined),
    commit,
  );
  function onKeyDown(event: KeyboardEvent) {
    if (event.isComposing) return;
    if (suggestions.onKey(event)) event.preventDefault();
    else if (event.key === "ArrowDown") setBrowsing(suggest !== undefined);
    else if (event.key === "Enter" && typed.value !== undefined) {
      event.preventDefault();
      commit();
    } else if (event.key === "Escape" && (isBrowsing || typed.value !== undefined)) {
      setBrowsing(false);
      event.preventDefault();
      event.stopPropagation();
      typed.keep(undefined);
      setError(undefined);
    }
  }
  function onBlur() {
    // Going to another window is not leaving the field.
    if (document.activeElement === input.current) return;
    setHasFocus(false);
    leave.current = () => {};
    commit();
  }

  const isUnsaved = typed.value !== undefined && !hasFocus && !isSending(typed.value);
  return (
    <>
      {entered.value?.map((item) => (
        <span key={item} class={isSending(item) ? "item faint" : "item unsaved"}>
          <span>{item}</span>
          {!isSending(item) && (
            <>
              <button type="button" class="quiet" onClick={() => sendItem(item)}>
                Not saved. Try again
              </button>
              <button
                type="button"
                class="icon"
                aria-label={`Discard ${item}`}
                onClick={() => {
                  forgetItem(item);
                  setError(undefined);
                }}
              >
                <X />
              </button>
            </>
          )}
        </span>
      ))}
      <span class="field">
        <input
          ref={input}
          {...rest}
          {...suggestions.attributes}
          aria-label={label}
          aria-invalid={Boolean(error && typed.value) || undefined}
          placeholder={placeholder}
          autocomplete="off"
          enterkeyhint="done"
          value={typed.value ?? value ?? ""}
          onInput={({ currentTarget }) => {
            typed.keep(currentTarget.value);
            setHasFocus(true);
            if (!entered.value) setError(undefined);
          }}
          onFocus={() => setHasFocus(true)}
          onClick={() => setBrowsing(suggest !== undefined)}
          onBlur={onBlur}
          onKeyDown={onKeyDown}
        />
        {isDate && (
          <Calendar
            label={label}
            date={value?.slice(0, 10) ?? ""}
            onPick={(date) => commit(date && date + (value?.slice(10) ?? ""))}
          />
        )}
        {isUnsaved && (
          <button type="button" class="quiet" onClick={() => commit()}>
            Not saved. Save
          </button>
        )}
        {suggestions.list}
      </span>
      <Problem error={error} />
    </>
  );
}

/** Opens the browser's own calendar. Dates are never typed into that, as it takes 27 for a year. */
function Calendar({
  label,
  date,
  onPick,
}: {
  label: string;
  date: string;
  onPick(date: string): void;
}) {
  const picker = useRef<HTMLInputElement>(null);
  return (
    <span class="calendar">
      <button
        type="button"
        class="icon"
        aria-label={`Pick the ${label.toLowerCase()} date`}
        onClick={() => picker.current?.showPicker()}
      >
        <CalendarDays />
      </button>
      <input
        ref={picker}
        type="date"
        tabIndex={-1}
        aria-hidden="true"
        value={date}
        onChange={({ currentTarget }) => onPick(currentTarget.value)}
      />
    </span>
  );
}
