import { z } from "zod";

const DATE = /^\d{4}-\d{2}-\d{2}$/;
const DATE_TIME = /^\d{4}-\d{2}-\d{2}[T ]\d{2}:\d{2}(:\d{2}(\.\d{1,9})?)?(Z|[+-]\d{2}:?\d{2})?$/i;
const HAS_OFFSET = /(Z|[+-]\d{2}:?\d{2})$/i;

/** Words that spare a model from having to know the date. Each names the start of that day. */
const DAYS: Record<string, (today: Temporal.PlainDate) => Temporal.PlainDate> = {
  today: (today) => today,
  tomorrow: (today) => today.add({ days: 1 }),
  yesterday: (today) => today.subtract({ days: 1 }),
  this_week: (today) => today.subtract({ days: today.dayOfWeek - 1 }),
  last_week: (today) => today.subtract({ days: today.dayOfWeek + 6 }),
  next_week: (today) => today.add({ days: 8 - today.dayOfWeek }),
};

export function isDate(value: string): boolean {
  return DATE.test(value);
}

function succeeds(work: () => unknown): boolean {
  try {
    work();
    return true;
  } catch {
    return false;
  }
}

function isIso(value: string): boolean {
  return (isDate(value) || DATE_TIME.test(value)) && succeeds(() => resolveMoment(value, 0, "UTC"));
}

const ISO_FORMS = "YYYY-MM-DD or an ISO date-time such as 2026-03-12T17:00:00Z";

export const IsoTime = z.string().trim().refine(isIso, `must be ${ISO_FORMS}`);

/** A point in time to filter by. */
export const Moment = z
  .string()
  .trim()
  .overwrite((value) => (/^\d/.test(value) ? value : value.toLowerCase().replace(/[ -]/g, "_")))
  .refine(
    (value) => value === "now" || Object.hasOwn(DAYS, value) || isIso(value),
    `must be ${ISO_FORMS}, or one of now, ${Object.keys(DAYS).join(", ")}`,
  );

export const TimeZone = z
  .string()
  .refine(
    (zone) => /^[\w/+-]+$/.test(zone) && succeeds(() => Temporal.Now.plainDateISO(zone)),
    "must be an IANA time zone such as Europe/Paris",
  );

export function zoned(ms: number, zone: string): Temporal.ZonedDateTime {
  return Temporal.Instant.fromEpochMilliseconds(ms).toZonedDateTimeISO(zone);
}

/** The time that a `Moment` names. One without an offset is read in `zone`. */
export function resolveMoment(moment: string, now: number, zone: string): number {
  if (moment === "now") return now;
  const day = DAYS[moment]?.(zoned(now, zone).toPlainDate());
  if (day) return day.toZonedDateTime(zone).epochMilliseconds;
  if (HAS_OFFSET.test(moment)) return Temporal.Instant.from(moment).epochMilliseconds;
  return Temporal.PlainDateTime.from(moment).toZonedDateTime(zone).epochMilliseconds;
}

/** Pins a local date-time to an offset, so that it keeps its meaning if the zone is changed. */
export function withOffset(time: string, zone: string): string {
  if (isDate(time) || HAS_OFFSET.test(time)) return time.toUpperCase().replace(" ", "T");
  return zoned(resolveMoment(time, 0, zone), zone).toString({ timeZoneName: "never" });
}

export function dateIn(ms: number, zone: string): string {
  return zoned(ms, zone).toPlainDate().toString();
}

export function iso(ms: number): string;
export function iso(ms: number | null | undefined): string | undefined;
export function iso(ms: number | null | undefined): string | undefined {
  return typeof ms === "number" ? new Date(ms).toISOString() : undefined;
}
