import { useLayoutEffect, useState } from "preact/hooks";

/** A value that lives outside any component, and redraws the ones that use it. */
export function cell<Value>(value: Value) {
  const watchers = new Set<(value: Value) => void>();
  return {
    get: () => value,
    set(next: Value): void {
      value = next;
      for (const watcher of watchers) watcher(next);
    },
    useValue(): Value {
      const [, redraw] = useState(value);
      useLayoutEffect(() => {
        watchers.add(redraw);
        redraw(value);
        return () => void watchers.delete(redraw);
      }, []);
      return value;
    },
  };
}
