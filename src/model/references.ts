import { z } from "zod";
import { LIMITS } from "./limits.ts";
import { isObject, line, shortText } from "./parse.ts";

// What a task may hold of the world outside: its `links` and its `metadata`.

/** Whether a link is meant as a URL. Any other is a document's id. */
export function isUrl(link: string): boolean {
  return /^[a-z][a-z\d+.-]*:\/\//i.test(link);
}

function isSafeUrl(link: string): boolean {
  const url = URL.parse(link);
  return url !== null && !["javascript:", "data:", "vbscript:"].includes(url.protocol);
}

export const LinkName = line(LIMITS.urlCharacters).refine(
  (link) => !isUrl(link) || isSafeUrl(link),
  "must be a URL such as https://example.com/pull/7, or a document's id",
);

const KEY_RULE = `must have keys of 1 to ${LIMITS.nameCharacters} characters on one line, other than __proto__`;

function isKey(key: string): boolean {
  const isPrintable = key.isWellFormed() && !/\p{Cc}/u.test(key);
  return isPrintable && key !== "" && key.length <= LIMITS.nameCharacters && key !== "__proto__";
}

/** Models send numbers and booleans for text, and null for a key that is to go. */
function asText(value: unknown): unknown {
  if (value === null) return "";
  return typeof value === "number" || typeof value === "boolean" ? String(value) : value;
}

export const Metadata = z.preprocess(
  (sent: Record<string, string>, context) => {
    if (!isObject(sent)) return sent;
    const badKey = Object.keys(sent).find((key) => !isKey(key));
    if (badKey !== undefined)
      context.issues.push({ code: "custom", input: badKey, message: KEY_RULE });
    return Object.fromEntries(Object.entries(sent).map(([key, value]) => [key, asText(value)]));
  },
  z.record(
    z.string(),
    shortText(
      LIMITS.metadataValueCharacters,
      z.string("must be text; send an object or a list as a string of JSON"),
    ),
  ),
);

/** How a key and its value are found in the table `task_metadata`. */
export function metadataEntries(metadata: Record<string, string>): string[] {
  return Object.entries(metadata).map((entry) => JSON.stringify(entry));
}
