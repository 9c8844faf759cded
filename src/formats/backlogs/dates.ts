import { DAY } from "../../model/limits.ts";
import { LANGUAGES } from "./languages.ts";

export type DateOrder = "dmy" | "mdy";

const ENGLISH_MONTHS =
  "january february march april may june july august september october november december";

/** Each spelling of each month, with its number. */
const MONTHS = [ENGLISH_MONTHS, ...LANGUAGES.map(({ months }) => months)].flatMap((year) =>
  year
    .split(" ")
    .flatMap((names, index) => names.split("/").map((name) => ({ name, month: index + 1 }))),
);

const ISO =
  /^(\d{4})-(\d\d)-(\d\d)(?:T(?:[01]\d|2[0-3])(?::[0-5]\d){1,2}(?:\.\d{1,9})?(?:Z|[+-](?:[01]\d|2[0-3]):?[0-5]\d))?$/;
const TIME =
  /(?:t|,? (?:at )?)(\d\d?)(?::(\d\d)(?::(\d\d)([.,]\d{1,9})?)?|(?= ?[ap]\.?m)) ?(?:([ap])\.?m\.?)? ?(z|utc|gmt)? ?(?:([+-]\d\d)(?::?(\d\d))?)?(?: \(.*\))?$/;
const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? /;
/** The small words in "4 de agosto de 2026", "4 августа 2026 г." and "um 14:30 Uhr". */
const FILLER = / (?:de|um|à|às|alle|om|uhr|[гr]\.)(?=[ ,]|$)/g;
const SPREADSHEET_EPOCH = Date.UTC(1899, 11, 30);

/**
 * A date in any common spelling as ISO text, with a time and an offset if it has them. `order` is
 * heeded only where day and month are both numbers before the year.
 */
export function isoDate(text: string, order: DateOrder): string | undefined {
  if (text.length > 100) return undefined;
  const iso = ISO.exec(text);
  if (iso) return dayOf(iso[1], iso[2], iso[3]) && text;
  if (/^(\d{5}([.,]\d+)?|\d{10}|\d{13})$/.test(text))
    return counted(Number(text.replace(",", ".")));

  const spelled = text
    .normalize()
    .toLowerCase()
    .replace(/\s+/g, " ")
    .replace(WEEKDAY, "")
    .replace(/ (a\. m\.|vorm\.|дп)$/, " am")
    .replace(/ (p\. m\.|nachm\.|пп)$/, " pm")
    .replace(FILLER, "");
  const clock = TIME.exec(spelled);
  const day = dayIn(spelled.slice(0, clock?.index), order);
  if (!day || !clock) return day;
  const time = timeOf(clock);
  return time && `${day}T${time}`;
}

/** A spreadsheet counts days; a program counts seconds or milliseconds. */
function counted(count: number): string | undefined {
  if (count >= 1e9) return new Date(count < 1e10 ? count * 1000 : count).toISOString();
  if (count < 25_569 || count > 73_050) return undefined;
  const ms = Math.round((count * DAY) / 1000) * 1000;
  return new Date(SPREADSHEET_EPOCH + ms).toISOString().slice(0, ms % DAY === 0 ? 10 : 19);
}

function dayIn(text: string, order: DateOrder): string | undefined {
  const parts = text
    .replace(/^(\d{4})(\d\d)(\d\d)$/, "$1 $2 $3")
    .replace(/(?<=\d)(?:st|nd|rd|th|er)\b| of\b/g, "")
    .match(/\d+|[^\d\s,./年月日-]+/g);
  if (parts?.length !== 3) return undefined;
  const [first = "", second = "", third = ""] = parts;
  if (/^\d{4}$/.test(first)) return dayOf(first, second, third);
  const year = third.length === 2 ? `${Number(third) < 70 ? 20 : 19}${third}` : third;
  const monthFirst = /\D/.test(first) || (order === "mdy" && !/\D/.test(second));
  return monthFirst ? dayOf(year, first, second) : dayOf(year, second, first);
}

function dayOf(year = "", monthText = "", dayText = ""): string | undefined {
  const month = monthText.length > 2 ? monthNamed(monthText) : Number(monthText);
  const day = Number(dayText);
  if (!/^\d{4}$/.test(year) || !(month >= 1 && month <= 12 && day >= 1)) return undefined;
  // Leap years repeat every 400 years, and Date.UTC misreads years below 100.
  const isReal = day <= 28 || day <= new Date(Date.UTC(Number(year) + 400, month, 0)).getUTCDate();
  return isReal ? `${year}-${twoDigits(month)}-${twoDigits(day)}` : undefined;
}

/** The month that a name or its start means, or 0 if it could be two, as the French "jui" could. */
function monthNamed(start: string): number {
  const [first, ...others] = MONTHS.filter(({ name }) => name.startsWith(start));
  return first && others.every(({ month }) => month === first.month) ? first.month : 0;
}

function timeOf(clock: RegExpExecArray): string | undefined {
  const [, hours, minute = "00", second = "00", fraction = "", half, utc, ahead, rest = "00"] =
    clock;
  const written = Number(hours);
  const hour = half && written <= 12 ? (written % 12) + (half === "p" ? 12 : 0) : written;
  if (hour > 23 || Math.abs(Number(ahead)) > 23) return undefined;
  if ([minute, second, rest].some((part) => Number(part) > 59)) return undefined;
  const offset = ahead ? `${ahead}:${rest}` : utc ? "Z" : "";
  return `${twoDigits(hour)}:${minute}:${second}${fraction.replace(",", ".")}${offset}`;
}

function twoDigits(value: number): string {
  return `${value}`.padStart(2, "0");
}
