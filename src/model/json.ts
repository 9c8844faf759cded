import { Refusal } from "./failure.ts";
import { LIMITS } from "./limits.ts";

// Parsed, the three characters `{},` take twenty times as many bytes. So the values in JSON from outside
// are counted before it is parsed.

/** How many values a JSON text holds, with an empty list or object as two. It stops once past the limit. */
export function countValues(json: string): number {
  let count = 1;
  let isInString = false;
  for (let at = 0; at < json.length && count <= LIMITS.jsonValues; at++) {
    const character = json[at];
    if (character === '"') isInString = !isInString;
    else if (character === "\\") at++;
    else if (isInString) continue;
    else if (character === "," || character === "[" || character === "{") count++;
  }
  return count;
}

export function hasTooManyValues(json: string): boolean {
  return json.length >= LIMITS.jsonValues && countValues(json) > LIMITS.jsonValues;
}

export function tooManyValues(what: string, remedy = "Send less at a time."): Refusal {
  const message = `${what} may hold at most ${LIMITS.jsonValues} JSON values. ${remedy}`;
  return new Refusal("limit_exceeded", message);
}
