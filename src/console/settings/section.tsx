import type { ComponentChildren } from "preact";
import type { Scope } from "../../model/access.ts";
import { Copyable } from "../ui/copy.tsx";
import { Ago } from "../ui/time.tsx";

export function Section(props: { title: string; about: string; children: ComponentChildren }) {
  return (
    <section class="stack" aria-label={props.title}>
      <div>
        <h2>{props.title}</h2>
        <p class="faint">{props.about}</p>
      </div>
      {props.children}
    </section>
  );
}

export function Secret({
  text,
  name,
  note = "It is not shown again.",
}: {
  text: string;
  name: string;
  note?: string;
}) {
  return (
    <div class="notice stack" role="status">
      <b>Copy it now. {note}</b>
      <Copyable text={text} name={name} />
    </div>
  );
}

const SCOPE_NAMES: [Scope, string][] = [
  ["write", "Read and write"],
  ["read", "Read only"],
  ["admin", "Administer"],
];

/** The options of a `<select>`, up to the widest that the person may give. */
export function ScopeOptions({ most }: { most: Scope }) {
  const allowed = SCOPE_NAMES.filter(
    ([scope]) => most === "admin" || scope === "read" || scope === most,
  );
  return (
    <>
      {allowed.map(([scope, name]) => (
        <option key={scope} value={scope}>
          {name}
        </option>
      ))}
    </>
  );
}

export function LastUsed({ at }: { at: string | undefined }) {
  return (
    <span class="faint end">
      {at ? (
        <>
          Used <Ago at={at} />
        </>
      ) : (
        "Not used yet"
      )}
    </span>
  );
}
