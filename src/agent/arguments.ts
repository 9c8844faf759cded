import { isDeepStrictEqual } from "node:util";
import { CfWorkerJsonSchemaValidator } from "@modelcontextprotocol/client/validators/cf-worker";
import { jsonrepair } from "jsonrepair";
import { isObject } from "../model/parse.ts";
import { type Prompt, type Reply, schemaOf } from "./gateway.ts";
import type { Arguments, ServedTool } from "./types.ts";

export const CUT_OFF =
  "The arguments were cut off, so the call was not run. Send it again, whole; split long content over several calls.";
const validator = new CfWorkerJsonSchemaValidator();

/** Mending would close an unfinished string or bracket too, and half a value would be taken for all of it. */
function isWhole(json: string): boolean {
  const bare = json.replace(/"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'/gs, "");
  const count = (marks: RegExp) => bare.match(marks)?.length ?? 0;
  return !bare.includes('"') && count(/[{[]/g) === count(/[}\]]/g);
}

function unfenced(text: string): string {
  return text.trim().replace(/^```\w*\s*|\s*```$/g, "");
}

function mended(text: string): unknown {
  try {
    return JSON.parse(jsonrepair(unfenced(text)));
  } catch {
    return text;
  }
}

export function fitsSchema(tool: ServedTool, args: Arguments): boolean {
  try {
    return validator.getValidator(Object(schemaOf(tool)))(args).valid;
  } catch {
    // A schema that cannot be read here is left to its server.
    return true;
  }
}

/** Models send null for an argument that they mean to leave out. */
function withoutStrayNulls(tool: ServedTool, args: Arguments): Arguments {
  if (fitsSchema(tool, args)) return args;
  const rest = Object.fromEntries(Object.entries(args).filter(([, value]) => value !== null));
  return fitsSchema(tool, rest) ? rest : args;
}

/**
 * Reads a call's arguments, mending their JSON if that is allowed. Their values are not judged
 * here, because a server may accept more than its schema says.
 */
export function readArguments(
  tool: ServedTool,
  sent: unknown,
  { mend }: { mend: boolean },
): { args: Arguments } | { fault: string } {
  if (typeof sent === "string" && !isWhole(sent)) return { fault: CUT_OFF };
  const value = typeof sent === "string" && mend ? mended(sent) : sent;
  if (!isObject(value)) return { fault: "The arguments are not a JSON object." };
  return { args: withoutStrayNulls(tool, value) };
}

/** Asks the model to correct arguments that were refused. Returns nothing unless it gives new ones. */
export async function correctedArguments(
  tool: ServedTool,
  { rejected, error }: { rejected: Arguments; error: string },
  ask: (prompt: Prompt) => Promise<Reply>,
): Promise<Arguments | undefined> {
  const instructions =
    "These arguments of a tool call were rejected. Reply with only the corrected arguments, as one JSON object that fits the schema. Keep their meaning, and invent nothing.";
  const content = JSON.stringify({
    tool: tool.name,
    description: tool.description,
    schema: schemaOf(tool),
    rejected,
    error,
  });
  const reply = await ask({ instructions, messages: [{ role: "user", content }], json: true });
  const read = readArguments(tool, reply.text, { mend: true });
  if (reply.cutOff || "fault" in read || isDeepStrictEqual(read.args, rejected)) return undefined;
  return read.args;
}
