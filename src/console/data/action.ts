import { useEffect, useRef, useState } from "preact/hooks";
import { toastFailure } from "../ui/toasts.tsx";
import { refresh } from "./query.ts";

/** Whether the component is still on screen, for work that ends later. */
export function useIsShown(): () => boolean {
  const isShown = useRef(true);
  useEffect(
    () => () => {
      isShown.current = false;
    },
    [],
  );
  return () => isShown.current;
}

/**
 * Runs what a person asked for, and brings the screen up to date. `then` is for what would disturb a newer
 * screen, such as closing or going elsewhere, and is left out if the person has moved on. A failure is shown
 * in place, or as a toast if that place is gone.
 */
export function useAction() {
  const [state, setState] = useState<{ busy?: boolean; error?: unknown }>({});
  const isShown = useIsShown();
  async function run<Result>(
    work: () => Promise<Result>,
    then?: (result: Result) => void,
  ): Promise<void> {
    setState({ busy: true });
    try {
      const result = await work();
      if (isShown()) then?.(result);
      await refresh();
      setState({});
    } catch (error) {
      setState({ error });
      if (!isShown()) toastFailure(error);
    }
  }
  return { ...state, run };
}

/** A submit handler that is given the form's fields. */
export function submitted(
  handle: (field: (name: string) => string, form: HTMLFormElement) => unknown,
) {
  return (event: Event & { currentTarget: HTMLFormElement }) => {
    event.preventDefault();
    const data = new FormData(event.currentTarget);
    handle((name) => `${data.get(name) ?? ""}`, event.currentTarget);
  };
}

/** Presses the form's button, so that nothing is sent twice while that is disabled. */
export function submit(form: HTMLFormElement | null): void {
  form?.querySelector<HTMLElement>('[type="submit"]')?.click();
}

/** Ctrl-Enter submits the form, from the form's own handler or a text area's. */
export function submitOnCtrlEnter(event: KeyboardEvent & { currentTarget: HTMLElement }) {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  submit(event.currentTarget.closest("form"));
}
