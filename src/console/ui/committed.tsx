import { useState } from "preact/hooks";

interface Props {
  label: string;
  value: string;
  date?: boolean;
  placeholder?: string;
  class?: string;
  onCommit(value: string): unknown;
}

/** A field that keeps what is typed to itself until Enter, or until it is left. Escape takes it back. */
export function Committed({ label, value, date, onCommit, ...rest }: Props) {
  const [typed, setTyped] = useState<string>();

  async function commit({ currentTarget }: { currentTarget: HTMLInputElement }) {
    if (typed === undefined || currentTarget.validity.badInput) return;
    if (typed !== value) await onCommit(typed.trim());
    setTyped((latest) => (latest === typed ? undefined : latest));
  }
  function onKeyDown(event: KeyboardEvent & { currentTarget: HTMLInputElement }) {
    if (event.key === "Enter") commit(event);
    if (event.key !== "Escape" || typed === undefined) return;
    event.stopPropagation();
    setTyped(undefined);
  }
  const onInput = ({ currentTarget }: { currentTarget: HTMLInputElement }) =>
    setTyped(currentTarget.value);
  const props = {
    ...rest,
    "aria-label": label,
    value: typed ?? value,
    onInput,
    onKeyDown,
    onBlur: commit,
  };
  return date ? <input type="date" {...props} /> : <input {...props} />;
}
