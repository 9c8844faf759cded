import type { ComponentType } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Loading, Problem } from "./states.tsx";

/** A component whose code is fetched when it is first shown. */
export function lazy<Props extends object>(load: () => Promise<ComponentType<Props>>) {
  let Real: ComponentType<Props> | undefined;
  return (props: Props) => {
    const [outcome, setOutcome] = useState<"loaded" | "failed">();
    useEffect(() => {
      load().then(
        (component) => {
          Real = component;
          setOutcome("loaded");
        },
        () => {
          setOutcome("failed");
          addEventListener("online", () => location.reload(), { once: true });
        },
      );
    }, []);
    if (Real) return <Real {...props} />;
    if (outcome !== "failed") return <Loading />;
    // An update of the server renames the files, and a browser never fetches a failed one again.
    return (
      <Problem
        error="This part of the console could not be loaded."
        retry={() => location.reload()}
      />
    );
  };
}
