import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";

type Props<Value> = Pick<JSX.IntrinsicElements["select"], "tabIndex" | "class"> & {
  label: string;
  value: Value;
  options: (readonly [value: Value, name: string])[];
  onChoose(value: Value): unknown;
};

/** A select. The arrow keys only browse it, and Enter or leaving chooses, so that no value on the way is stored. */
export function Choice<Value>({ label, value, options, onChoose, ...rest }: Props<Value>) {
  const [browsed, setBrowsed] = useState<{ index: number; isChosen?: boolean }>();
  const isKeying = useRef(false);

  async function choose(index: number) {
    const chosen = { index, isChosen: true };
    const option = options[index];
    setBrowsed(chosen);
    if (option && option[0] !== value) await onChoose(option[0]);
    setBrowsed((latest) => (latest === chosen ? undefined : latest));
  }
  const settle = () => browsed && !browsed.isChosen && choose(browsed.index);
  function onKeyDown(event: KeyboardEvent) {
    // A key changes a closed select before the next task runs. One in the open list is a choice already.
    isKeying.current = event.key !== "Enter";
    setTimeout(() => {
      isKeying.current = false;
    });
    if (!browsed || browsed.isChosen || (event.key !== "Enter" && event.key !== "Escape")) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.key === "Enter") settle();
    else setBrowsed(undefined);
  }
  return (
    <select
      {...rest}
      aria-label={label}
      value={`${options[browsed?.index ?? -1]?.[0] ?? value}`}
      onKeyDown={onKeyDown}
      onBlur={settle}
      onChange={({ currentTarget: { selectedIndex: index } }) =>
        isKeying.current ? setBrowsed({ index }) : choose(index)
      }
    >
      {options.map(([option, name]) => (
        <option value={`${option}`}>{name}</option>
      ))}
    </select>
  );
}
