import { z } from "zod";
import { Refusal } from "./failure.ts";
import { formatBytes, LIMITS } from "./limits.ts";
import { byteLength, clip, didYouMean, quote } from "./text.ts";

// A schema's own messages are predicates, such as "must be a date". `parse` adds the rest.

const MOST_VALUES_CHECKED_IN_FULL = 10_000;

/** Parses input from outside, or refuses it with every fault and its remedy. */
export function parse<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const values = checkText(input, []);
  // An issue for each of very many values would fill the memory. Zod's own `validate` sets this option.
  const abortEarly = values > MOST_VALUES_CHECKED_IN_FULL;
  const options = { error: predicate, reportInput: true, abortEarly };
  const result = schema.safeParse(input, options);
  if (result.success) return result.data;
  const { issues } = result.error;
  const code = issues.every(isPastLimit) ? "limit_exceeded" : "invalid_argument";
  const shown = issues.slice(0, 5);
  const faults = shown.flatMap(faultsOf);
  throw new Refusal(code, shown.map(sentence).join(" "), {
    argument: faults[0]?.argument,
    faults,
    cause: result.error,
  });
}

/** Refuses an argument by a rule that its schema cannot hold. `problem` follows its name. */
export function badArgument(argument: string, problem: string, advice?: string): Refusal {
  const faults = [{ argument, problem }];
  return new Refusal("invalid_argument", `${argument} ${problem}`, { argument, faults, advice });
}

/** What other task and file tools call our arguments, where spelling alone would not lead there. */
const SYNONYMS = new Map([
  ["name", ["title", "doc_id"]],
  ["tags", ["labels", "add_labels"]],
  ["path", ["doc_id"]],
  ["body", ["description", "content"]],
  ["comment", ["note"]],
  ["deadline", ["due"]],
  ["depends_on", ["blocked_by", "add_blocked_by"]],
  ["dependencies", ["blocked_by", "add_blocked_by"]],
  ["subtasks", ["parent_id"]],
  ["token", ["claim"]],
]);

/** An object that refuses an unknown key by naming the nearest real one. */
export function strict<Shape extends z.ZodRawShape>(shape: Shape) {
  const names = Object.keys(shape);
  return z.strictObject(shape, {
    error: (issue) => {
      if (issue.code !== "unrecognized_keys") return undefined;
      const unknown = issue.keys
        .slice(0, 3)
        .map(
          (key) =>
            `Unknown argument ${quote(key)}.${didYouMean(SYNONYMS.get(key)?.find((name) => names.includes(name)) ?? key, names)}`,
        );
      return `${unknown.join(" ")} The arguments are: ${names.join(", ") || "none"}.`;
    },
  });
}

/** Free text, kept exactly as sent. */
export function text(maxBytes: number = LIMITS.textBytes) {
  return z.string().check(atMost(maxBytes, formatBytes(maxBytes), "bytes", byteLength));
}

/** Text of some lines, whose limit is in characters. */
export function shortText(maxCharacters: number, base = z.string()) {
  const characters = (value: string) =>
    value.length - (value.match(/[\udc00-\udfff]/g)?.length ?? 0);
  return base.check(atMost(maxCharacters, `${maxCharacters} characters`, "characters", characters));
}

/** A title or a name: one trimmed line that is not blank. */
export function line(maxCharacters: number = LIMITS.nameCharacters) {
  return shortText(maxCharacters, z.string().trim())
    .refine((value) => value !== "", { error: "must not be blank", abort: true })
    .refine((value) => !/[\r\n]/.test(value), { error: "must be a single line", abort: true });
}

function atMost(most: number, limit: string, unit: string, measure: (value: string) => number) {
  return (context: z.core.ParsePayload<string>) => {
    const size = measure(context.value);
    if (size <= most) return;
    const message = `must be at most ${limit}; got ${size} ${unit}. Shorten or split it.`;
    context.issues.push({ code: "custom", input: size, message, params: { pastLimit: true } });
  };
}

type Path = readonly PropertyKey[];

/** SQLite garbles a lone surrogate and stops counting at NUL, so neither is let in. Returns the number of values. */
function checkText(value: unknown, path: Path): number {
  let values = 1;
  if (typeof value === "object" && value !== null) {
    for (const [key, inner] of Object.entries(value)) {
      values += checkText(inner, [...path, Array.isArray(value) ? Number(key) : key]);
    }
  } else if (typeof value === "string" && (value.includes("\0") || !value.isWellFormed())) {
    const found = value.includes("\0") ? "a NUL character" : "half of a surrogate pair";
    throw badArgument(nameOf(path), `must be valid Unicode text; it holds ${found}. Remove it.`);
  }
  return values;
}

const TYPE_NAMES: Record<string, string> = {
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "an object",
};

export function predicate(issue: z.core.$ZodRawIssue): string {
  switch (issue.code) {
    case "invalid_type":
      return `must be ${TYPE_NAMES[issue.expected] ?? `a ${issue.expected}`}`;
    case "invalid_value":
      return `must be one of ${issue.values.join(", ")}`;
    case "too_big":
      if (issue.origin === "string") return `must be at most ${issue.maximum} characters`;
      if (issue.origin === "array") return `must hold at most ${issue.maximum}`;
      return `must be ${issue.inclusive === false ? "less than" : "at most"} ${issue.maximum}`;
    case "too_small":
      if (issue.origin === "number")
        return `must be ${issue.inclusive === false ? "more than" : "at least"} ${issue.minimum}`;
      if (issue.minimum === 1) return "must not be empty";
      return `must hold at least ${issue.minimum}${issue.origin === "string" ? " characters" : ""}`;
    case "invalid_format":
      return issue.format === "regex"
        ? `must match ${issue.pattern}`
        : `must be a valid ${issue.format}`;
    default:
      return "is not valid";
  }
}

function isPastLimit(issue: z.core.$ZodIssue): boolean {
  if (issue.code === "custom") return issue.params?.pastLimit === true;
  return issue.code === "too_big" && issue.origin === "array";
}

function sentence(issue: z.core.$ZodIssue): string {
  const { path, message } = issue;
  if (issue.code !== "unrecognized_keys") return `${nameOf(path)} ${problemOf(issue)}`;
  return path.length > 0 ? `In ${nameOf(path)}: ${message}` : message;
}

/** What is wrong with an argument, in words that follow its name. */
function problemOf(issue: z.core.$ZodIssue): string {
  const { message, input } = issue;
  if (input === undefined) return `is required, and ${message}.`;
  if (!isPastLimit(issue)) return `${message}; got ${quote(input)}.`;
  return Array.isArray(input) ? `${message}; got ${input.length}.` : message;
}

function faultsOf(issue: z.core.$ZodIssue) {
  if (issue.code !== "unrecognized_keys")
    return [{ argument: nameOf(issue.path), problem: problemOf(issue) }];
  return issue.keys.slice(0, 3).map((key) => ({
    argument: nameOf([...issue.path, clip(key, 120)]),
    problem: "is not known.",
  }));
}

function nameOf(path: Path): string {
  return z.core.toDotPath(path) || "The input";
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function isTooDeep(value: unknown, levels: number = LIMITS.requestDepth): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => isTooDeep(inner, levels - 1));
}
