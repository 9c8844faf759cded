import { isRepeatWord, nextCronTime, nextInSeries } from "../../model/repeat.ts";
import { isDate, resolveMoment, zoned } from "../../model/time.ts";
import type { Reading } from "../context.ts";
import type { Task } from "./task.ts";

type Dates = Pick<Task, "start" | "due" | "repeat_origin">;
type ClockTime = Temporal.PlainDateTime;

interface Series {
  /** The first of its times after a given one. */
  following(time: ClockTime): ClockTime | undefined;
  /** Cron has none, as it names its times outright. */
  origin?: ClockTime;
}

/**
 * The dates of the occurrence that follows one. It starts at the series' first time that is after both now
 * and this occurrence, so missed dates do not pile up. Its due date keeps its distance from the start.
 */
export function nextDates(db: Reading, repeat: string, task: Dates): Dates | undefined {
  const zone = db.settings.timezone;
  // A task without a start counts from the day on which it is due, or else from today.
  const scheduled = resolveMoment(task.start ?? task.due ?? "now", db.now, zone);
  const hasTime = task.start !== null && !isDate(task.start);
  const own = hasTime ? clockAt(scheduled, zone) : clockAt(scheduled, zone).withPlainTime();
  const { following, origin } = seriesOf(repeat, task, own, zone);

  const after = Math.max(db.now, scheduled);
  let next = following(clockAt(after, zone));
  // In the hour that comes twice, a later clock time may be an earlier instant.
  while (next && instantOf(next, zone) <= after) next = following(next);
  if (!next) return undefined;

  const days = own.toPlainDate().until(next.toPlainDate());
  // Cron may name several times in a day.
  const shift = hasTime && !origin && !isDate(task.due ?? "") ? own.until(next) : days;
  const due = task.due && clockAt(resolveMoment(task.due, db.now, zone), zone).add(shift);
  return {
    start: written(next, zone, origin !== undefined && !hasTime),
    due: due ? written(due, zone, isDate(task.due ?? "")) : null,
    repeat_origin: origin?.toString() ?? null,
  };
}

/** The series goes on from its origin while this occurrence is on it. Moving the start begins it anew. */
function seriesOf(repeat: string, { repeat_origin }: Dates, own: ClockTime, zone: string): Series {
  if (!isRepeatWord(repeat)) return { following: (time) => nextCronTime(repeat, time) };
  const first = Temporal.PlainDateTime.from(repeat_origin ?? own);
  const dayBefore = own.withPlainTime().subtract({ seconds: 1 });
  const isOnSeries =
    instantOf(nextInSeries(repeat, first, dayBefore), zone) === instantOf(own, zone);
  const origin = isOnSeries ? first : own;
  return { origin, following: (time) => nextInSeries(repeat, origin, time) };
}

function clockAt(instant: number, zone: string): ClockTime {
  return zoned(instant, zone).toPlainDateTime();
}

function instantOf(time: ClockTime, zone: string): number {
  return time.toZonedDateTime(zone).epochMilliseconds;
}

function written(time: ClockTime, zone: string, asDate: boolean): string {
  if (asDate) return time.toPlainDate().toString();
  return time.toZonedDateTime(zone).toString({ timeZoneName: "never" });
}
