import { useEffect, useState } from "preact/hooks";

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];

export function useNow(everyMs: number): number {
  const [, setTick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTick(Date.now()), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return Date.now();
}

export function duration(ms: number): string {
  if (ms < MINUTE) return `${Math.ceil(ms / 1000)}s`;
  if (ms < HOUR) return `${Math.floor(ms / MINUTE)}m`;
  return ms < DAY ? `${Math.floor(ms / HOUR)}h` : `${Math.floor(ms / DAY)}d`;
}

/** A date without a time is that day wherever the reader is. */
export function dayOf(time: string): string {
  const date = new Date(time.length === 10 ? `${time}T00:00` : time);
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  return date.toLocaleDateString(undefined, { day: "numeric", month: "short", year });
}

export function Ago({ at }: { at: string }) {
  const age = useNow(MINUTE) - Date.parse(at);
  const words = age < MINUTE ? "just now" : age < 7 * DAY ? `${duration(age)} ago` : dayOf(at);
  return (
    <time dateTime={at} title={new Date(at).toLocaleString()}>
      {words}
    </time>
  );
}
