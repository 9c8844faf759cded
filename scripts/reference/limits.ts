import { readFileSync } from "node:fs";
import { DAY, formatBytes, LIMITS, MINUTE, SECOND } from "../../src/model/limits.ts";
import { table } from "./markdown.ts";

// The words come from the comments in the source, so that they add nothing to the Worker's bundle.
const FILE = "src/model/limits.ts";
const source = readFileSync(FILE, "utf8");

const UNITS = { day: DAY, hour: 60 * MINUTE, minute: MINUTE, second: SECOND };

function duration(ms: number): string {
  const [unit, size] = Object.entries(UNITS).find(([, size]) => ms % size === 0) ?? [];
  if (!size) return `${ms} ms`;
  return `${ms / size} ${unit}${ms === size ? "" : "s"}`;
}

/** The end of a limit's name gives its unit. */
function amount(name: string, value: number): string {
  if (name.endsWith("Bytes")) return formatBytes(value);
  if (name.endsWith("Ms")) return duration(value);
  if (name.endsWith("Seconds")) return duration(value * SECOND);
  const count = value.toLocaleString("en-US");
  return name.endsWith("Characters") ? `${count} characters` : count;
}

function describe([name, value]: [string, number]) {
  const before = source.slice(0, source.indexOf(`\n  ${name}:`));
  if (!before.endsWith("*/"))
    throw new Error(`LIMITS.${name} needs a /** comment */ above it in ${FILE}.`);
  const comment = before.slice(before.lastIndexOf("/**") + "/**".length, -"*/".length);
  const words = comment.replace(/\n\s*\*?/g, "").trim();
  const heading = before.match(/(?<=^ {2}\/\/ ).*/gm)?.at(-1);
  return { heading, row: [words, amount(name, value)] };
}

const groups = Map.groupBy(Object.entries(LIMITS).map(describe), ({ heading }) => heading);
const sections = [...groups].map(([heading, limits]) => {
  const rows = limits.map(({ row }) => row);
  return `## ${heading}\n\n${table(["What", "Limit"], rows)}\n`;
});

export const limitsPage = `# Limits

Generated from \`${FILE}\` by \`npm run reference\`. These are fixed.
The operator sets each workspace's [rate limits and storage quota](operators.md#rate-limits-and-quotas).

${sections.join("\n")}`;
