import type { Command } from "commander";
import { DocketError } from "../client/errors.ts";
import { print, progress } from "./terminal.ts";

// What the commands share: reading their input, and showing their results.

/** Prints a result as JSON if that was asked for, and otherwise for a person. */
export function show<Result>(
  command: Command,
  result: Result,
  forPerson: (result: Result) => void,
): void {
  progress("");
  if (command.optsWithGlobals().json) print(JSON.stringify(result, null, 2));
  else forPerson(result);
}

export function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  ${line}`).join("\n")}`;
}

/** For an option that can be given several times. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** For an option such as `--metadata team=web`, which can be given several times. */
export function keyAndValue(
  pair: string,
  earlier: Record<string, string> = {},
): Record<string, string> {
  const at = pair.indexOf("=");
  if (at < 1) throw new DocketError("invalid_argument", `"${pair}" is not of the form key=value.`);
  return { ...earlier, [pair.slice(0, at)]: pair.slice(at + 1) };
}

/** The first items, with a count shown while they arrive. */
export async function gather<Item>(items: AsyncIterable<Item>, limit = Infinity): Promise<Item[]> {
  const gathered: Item[] = [];
  for await (const item of items) {
    if (gathered.push(item) >= limit) break;
    if (gathered.length % 200 === 0) progress(`${gathered.length} so far…`);
  }
  return gathered;
}

export function wholeNumber(value: string): number {
  if (/^\d+$/.test(value)) return Number(value);
  throw new DocketError("invalid_argument", `"${value}" is not a whole number.`);
}
