import { CircleAlert, type LucideIcon } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { type Query, refresh } from "../data/query.ts";
import { messageOf } from "./failure.ts";

export function Loading() {
  return (
    <div class="loading" role="status" aria-label="Loading">
      <i />
      <i />
      <i />
    </div>
  );
}

export function Problem({ error, retry }: { error: unknown; retry?: () => unknown }) {
  if (!error) return null;
  return (
    <p class="notice danger" role="alert">
      <CircleAlert />
      <span>{messageOf(error)}</span>
      {retry && (
        <button type="button" onClick={retry}>
          Try again
        </button>
      )}
    </p>
  );
}

export function Empty(props: { icon: LucideIcon; title: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <props.icon />
      <h2>{props.title}</h2>
      {props.children}
    </div>
  );
}

/** What a query has found, or why there is nothing to show yet. */
export function Loaded<Value>(props: {
  query: Query<Value>;
  children(value: Value): ComponentChildren;
}) {
  const { value, error } = props.query;
  if (value !== undefined) return <>{props.children(value)}</>;
  return error ? <Problem error={error} retry={refresh} /> : <Loading />;
}

export function More({ onClick }: { onClick: (() => void) | undefined }) {
  return onClick ? (
    <button type="button" class="quiet more" onClick={onClick}>
      Show more
    </button>
  ) : null;
}
