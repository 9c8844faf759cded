import { countValues, tooManyValues } from "../model/json.ts";
import { LIMITS } from "../model/limits.ts";
import { isObject, isTooDeep } from "../model/parse.ts";
import type { JsonSchema } from "./json-schema.ts";

// Reads arguments as models really send them. What cannot be read is passed on for `parse` to refuse.

/** How many values have been found in strings that hold JSON. The limit is for all of them together. */
interface Tally {
  values: number;
}

export function lenient(schema: JsonSchema, value: unknown, tally: Tally = { values: 0 }): unknown {
  switch (schema.type) {
    case "object":
      return lenientObject(schema, fromJson(value, tally), tally);
    case "array":
      return lenientList(schema.items ?? {}, value, tally);
    case "string":
      if (typeof value === "number") return String(value);
      return (typeof value === "string" && schema.enum?.find(spelledLike(value))) || value;
    case "boolean":
      return typeof value === "string" && /^\s*(true|false)\s*$/i.test(value)
        ? /t/i.test(value)
        : value;
    case "integer":
    case "number":
      return typeof value === "string" && /^\s*-?\d+(\.\d+)?\s*$/.test(value)
        ? Number(value)
        : value;
    default:
      return value;
  }
}

function fromJson(value: unknown, tally: Tally): unknown {
  if (typeof value !== "string" || !/^\s*[[{]/.test(value)) return value;
  tally.values += countValues(value);
  if (tally.values > LIMITS.jsonValues) throw tooManyValues("A request");
  try {
    const parsed: unknown = JSON.parse(value);
    return isTooDeep(parsed) ? value : parsed;
  } catch {
    return value;
  }
}

function spelledLike(value: string) {
  const bare = (word: string) => word.toLowerCase().replace(/[\s_-]/g, "");
  return (option: string) => bare(option) === bare(value);
}

function lenientList(items: JsonSchema, value: unknown, tally: Tally): unknown[] {
  const parsed = fromJson(value, tally);
  const lone = items.type === "object" ? parsed : value;
  const list: unknown[] = Array.isArray(parsed) ? parsed : [lone];
  return list
    .filter((item) => item !== null && item !== "")
    .map((item) => lenient(items, item, tally));
}

function lenientObject(
  { properties = {}, required = [] }: JsonSchema,
  value: unknown,
  tally: Tally,
): unknown {
  if (!isObject(value)) return value;
  const entries = Object.entries(value).flatMap(([name, sent]) => {
    const schema = Object.hasOwn(properties, name) ? properties[name] : undefined;
    if (!schema) return [[name, sent]];
    if (sent === null || sent === undefined) return [];
    const read = lenient(schema, name === "evidence" ? withPlacesKept(sent, tally) : sent, tally);
    return !required.includes(name) && meansAbsent(schema, sent, read) ? [] : [[name, read]];
  });
  return Object.fromEntries(entries);
}

/** Blank items are dropped from a list, but in this one each text goes with the check in the same place. */
function withPlacesKept(sent: unknown, tally: Tally): unknown {
  const list = fromJson(sent, tally);
  return Array.isArray(list) && list.some(Boolean)
    ? list.map((item) => (item === null || item === "" ? " " : item))
    : sent;
}

function meansAbsent(schema: JsonSchema, sent: unknown, read: unknown): boolean {
  if (read === "" || sent === "" || (Array.isArray(read) && read.length === 0)) return true;
  return schema.type === "string" ? sent === 0 : read === 0 && (schema.minimum ?? 0) > 0;
}
