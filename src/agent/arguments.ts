import { CfWorkerJsonSchemaValidator } from "@modelcontextprotocol/client/validators/cf-worker";
import { jsonrepair } from "jsonrepair";
import { type Prompt, type Reply, schemaOf } from "./gateway.ts";
import type { Arguments, Emit, ServedTool } from "./types.ts";

export const CUT_OFF =
  "The arguments were cut off, so the call was not run. Send it again, whole; split long content over several calls.";
const MODEL_REPAIRS = 2;
const validator = new CfWorkerJsonSchemaValidator();

type Read = { args: Arguments } | { fault: string };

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

function check(tool: ServedTool, value: unknown): Read {
  if (typeof value !== "object" || value === null || Array.isArray(value))
    return { fault: "The arguments are not a JSON object." };
  const faultIn = (args: object) => {
    try {
      return validator.getValidator(Object(schemaOf(tool)))(args).errorMessage;
    } catch {
      // A schema that cannot be read here is left to its server.
      return undefined;
    }
  };
  if (!faultIn(value)) return { args: { ...value } };
  // Models send null for an argument that they mean to leave out.
  const args = Object.fromEntries(Object.entries(value).filter(([, sent]) => sent !== null));
  const fault = faultIn(args);
  return fault ? { fault } : { args };
}

/** Reads a call's arguments: as sent, else mended here, else as the model corrects them. Without `ask`, only as sent. */
export async function readArguments(
  tool: ServedTool,
  sent: unknown,
  emit: Emit,
  ask?: (prompt: Prompt) => Promise<Reply>,
): Promise<Read> {
  if (typeof sent === "string" && !isWhole(sent)) return { fault: CUT_OFF };
  let read = check(tool, sent);
  if ("args" in read || !ask) return read;

  let rejected = typeof sent === "string" ? mended(sent) : sent;
  read = check(tool, rejected);
  if ("args" in read) emit({ type: "repair", tool: tool.name, by: "mending" });

  for (let tries = 0; tries < MODEL_REPAIRS && "fault" in read; tries++) {
    const content = JSON.stringify({
      tool: tool.name,
      description: tool.description,
      schema: schemaOf(tool),
      rejected,
      error: read.fault,
    });
    const instructions =
      "These arguments of a tool call were rejected. Reply with only the corrected arguments, as one JSON object that fits the schema. Keep their meaning, and invent nothing.";
    const reply = await ask({ instructions, messages: [{ role: "user", content }], json: true });
    if (reply.cutOff || !isWhole(reply.text)) return { fault: CUT_OFF };
    rejected = mended(reply.text);
    read = check(tool, rejected);
    if ("args" in read) emit({ type: "repair", tool: tool.name, by: "model" });
  }
  return read;
}
