import { useEffect, useState } from "preact/hooks";
import { useBackend } from "../data/backend.ts";

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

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

const isDate = (time: string) => time.length === 10;

/** A time as a clock in a zone shows it: `2031-02-03 17:00`. A date stays as it is. */
export function wallClock(time: string, timeZone: string): string {
  // One without an offset is in that zone already. Swedish writes dates in the ISO order.
  return time.length <= 16
    ? time.replace("T", " ")
    : new Date(time).toLocaleString("sv", { timeZone }).slice(0, 16);
}

/** A task that is due on a date is due until that day ends in the workspace's zone. */
export function isPast(due: string, timeZone: string): boolean {
  const now = new Date();
  return isDate(due)
    ? due < wallClock(now.toISOString(), timeZone).slice(0, 10)
    : Date.parse(due) < now.getTime();
}

export function dayOf(time: string, timeZone: string): string {
  const date = new Date(`${wallClock(time, timeZone).slice(0, 10)}T00:00`);
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  return date.toLocaleDateString(undefined, { day: "numeric", month: "short", year });
}

/** The day, and the time too unless that is midnight: `4 Mar` or `4 Mar, 17:00`. */
export function dayAndTimeOf(time: string, timeZone: string): string {
  const day = dayOf(time, timeZone);
  const clock = wallClock(time, timeZone).slice(11);
  return clock === "" || clock === "00:00" ? day : `${day}, ${clock}`;
}

/** Rewrites the UTC times in one of the server's sentences as a person would say them. */
export function withLocalTimes(sentence: string, timeZone: string): string {
  return sentence.replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, (time) => dayAndTimeOf(time, timeZone));
}

/** Checks a typed date. Other orders than this one mean different days to different people, so none is guessed at. */
export function readDate(text: string): string {
  const [, day = "", clock] =
    /^((?:19|2\d)\d\d-\d\d-\d\d)(?:[ T]([01]\d:[0-5]\d|2[0-3]:[0-5]\d))?$/.exec(text) ?? [];
  const isReal = !Number.isNaN(Date.parse(day)) && new Date(day).toISOString().startsWith(day);
  if (!isReal)
    throw new Error("Write the date as year-month-day, such as 2027-03-04 or 2027-03-04 17:00.");
  return clock ? `${day}T${clock}` : day;
}

export function Ago({ at }: { at: string }) {
  const { timeZone } = useBackend();
  const age = useNow(MINUTE) - Date.parse(at);
  const words =
    age < MINUTE ? "just now" : age < 7 * DAY ? `${duration(age)} ago` : dayOf(at, timeZone);
  return (
    <time dateTime={at} title={`${wallClock(at, timeZone)}, ${timeZone}`}>
      {words}
    </time>
  );
}
