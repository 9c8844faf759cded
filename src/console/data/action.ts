import { useState } from "preact/hooks";
import { refresh } from "./query.ts";

/** Runs what a person asked for, keeping its failure to show, and then brings the screen up to date. */
export function useAction() {
  const [state, setState] = useState<{ busy?: boolean; error?: unknown }>({});
  async function run(work: () => Promise<unknown>): Promise<void> {
    setState({ busy: true });
    try {
      await work();
      await refresh();
      setState({});
    } catch (error) {
      setState({ error });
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

/** Ctrl-Enter submits the form from a text area. */
export function submitOnCtrlEnter(event: KeyboardEvent & { currentTarget: HTMLTextAreaElement }) {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) submit(event.currentTarget.form);
}
