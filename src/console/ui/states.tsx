import { CircleAlert, type LucideIcon, WifiOff } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { isStale, type Query, refresh } from "../data/query.ts";
import { messageOf } from "./failure.ts";
import { isUnfocusedFrame } from "./focus.ts";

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
  const box = useRef<HTMLParagraphElement>(null);
  const message = error ? messageOf(error) : "";
  useEffect(() => {
    if (message && !isUnfocusedFrame()) box.current?.scrollIntoView({ block: "nearest" });
  }, [message]);
  if (!error) return null;
  return (
    <p ref={box} class="notice danger" role="alert">
      <CircleAlert />
      <span>{message}</span>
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
  const { value, error, retry } = props.query;
  if (value !== undefined) return <>{props.children(value)}</>;
  return error ? <Problem error={error} retry={retry} /> : <Loading />;
}

export function More({ onClick }: { onClick: (() => void) | undefined }) {
  return onClick ? (
    <button type="button" class="quiet more" onClick={onClick}>
      Show more
    </button>
  ) : null;
}

/** Says so while the screen may be out of date. */
export function Staleness({ online = true }: { online?: boolean }) {
  if (online && !isStale.value) return null;
  return (
    <p class="notice warning offline" role="status">
      <WifiOff />
      <span>
        {online
          ? "This could not be refreshed, and may be out of date."
          : "Offline. This may be out of date, and will catch up when the server is back."}
      </span>
      {online && (
        <button type="button" onClick={refresh}>
          Refresh
        </button>
      )}
    </p>
  );
}
