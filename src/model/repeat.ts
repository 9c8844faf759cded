import { Cron } from "croner";
import { z } from "zod";

// When a repeating task comes round. All of this is in clock time, so summer time shifts nothing.

const PERIODS = { daily: "days", weekdays: "days", weekly: "weeks", monthly: "months" } as const;
type Word = keyof typeof PERIODS;

export function isRepeatWord(repeat: string): repeat is Word {
  return Object.hasOwn(PERIODS, repeat);
}

/** The first time after `after` that five cron fields name, if there is one. */
export function nextCronTime(cron: string, after: Temporal.PlainDateTime) {
  const schedule = new Cron(cron, { mode: "5-part", utcOffset: 0 });
  const next = schedule.nextRun(new Date(after.toZonedDateTime("UTC").epochMilliseconds));
  return next ? Temporal.PlainDateTime.from(next.toISOString().slice(0, -1)) : undefined;
}

function isCron(repeat: string): boolean {
  // Croner would take text with a colon for a single date.
  if (!/^[^ :]+( [^ :]+){4}$/.test(repeat)) return false;
  try {
    return nextCronTime(repeat, Temporal.PlainDateTime.from("2026-01-01")) !== undefined;
  } catch {
    return false;
  }
}

export const Repeat = z
  .string()
  .trim()
  .max(200)
  .overwrite((repeat) => repeat.replace(/\s+/g, " "))
  .overwrite((repeat) => (repeat.includes(" ") ? repeat : repeat.toLowerCase()))
  .refine(
    (repeat) => isRepeatWord(repeat) || isCron(repeat),
    'must be daily, weekdays, weekly, monthly, or five cron fields that name a real date, such as "0 9 * * 1" for Mondays at 9',
  );

/**
 * The first time after `after` in the series that begins at `origin`. Each is counted from the origin,
 * so a series that begins on a 31st is on the 28th in February and on the 31st again in March.
 */
export function nextInSeries(
  repeat: Word,
  origin: Temporal.PlainDateTime,
  after: Temporal.PlainDateTime,
): Temporal.PlainDateTime {
  const unit = PERIODS[repeat];
  const passed = origin.until(after, { largestUnit: unit })[unit];
  for (let count = Math.max(passed, 0); ; count++) {
    const time = origin.add({ [unit]: count });
    const isWeekend = repeat === "weekdays" && time.dayOfWeek > 5;
    if (!isWeekend && Temporal.PlainDateTime.compare(time, after) > 0) return time;
  }
}
