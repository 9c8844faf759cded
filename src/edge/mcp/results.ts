import type { CallToolResult } from "@modelcontextprotocol/server";
import type { Failure } from "../../model/failure.ts";
import type { Image } from "../../model/images.ts";
import { isObject } from "../../model/parse.ts";
import type { Result, Tool } from "../../tools/tool.ts";
import { callTool } from "../call.ts";
import type { Exchange } from "./exchange.ts";
import { failureIn } from "./exchange.ts";

/** Runs a tool. A refusal is a result too, for the model to read. */
export async function toolCallResult(
  exchange: Exchange,
  tool: Tool,
  args: unknown,
): Promise<CallToolResult> {
  try {
    const takesImage = tool.kind === "read" && tool.image !== undefined;
    const result = await callTool(exchange.c, tool, args ?? {}, { takesImage });
    return takesImage ? illustratedResult(tool, result) : toolResult(tool, result);
  } catch (error) {
    return toolFailure(failureIn(exchange, error));
  }
}

/** The picture is sent once, as a block. In the structure, a model would be shown it as text. */
function illustratedResult(tool: Tool, { image, ...result }: Result): CallToolResult {
  const answer = toolResult(tool, result);
  // The workspace put there what the tool's `image` returned.
  if (image) answer.content.push({ type: "image", ...(image as Image) });
  return answer;
}

/** Clients show the model either the text or the structure, so each holds the whole answer. */
function toolResult({ verbatim }: Tool, result: Result): CallToolResult {
  const texts = verbatim
    ? [String(result[verbatim]), compactJson({ ...result, [verbatim]: undefined })]
    : [compactJson(result)];
  // An empty text gives way to a notice that explains it.
  const shown = result.notice ? texts.filter(Boolean) : texts;
  return { content: shown.map((text) => ({ type: "text", text })), structuredContent: result };
}

/** It has no `structuredContent`, which SDK 1.x would check against the tool's output schema. */
function toolFailure({ code, message, details }: Failure): CallToolResult {
  const text = `${code}: ${message}`;
  return { content: [{ type: "text", text }], isError: true, _meta: { code, details } };
}

/** JSON without empty fields. An empty list at the top stays, since it is the answer. */
function compactJson(result: Result): string {
  const fields = Object.entries(result).filter(([, value]) => value !== "");
  return JSON.stringify(Object.fromEntries(fields.map(([name, value]) => [name, pruned(value)])));
}

function pruned(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(pruned);
  if (!isObject(value)) return value;
  const kept: Result = {};
  for (const name in value) {
    const field = value[name];
    const empty = field === "" || field === null || (Array.isArray(field) && field.length === 0);
    if (!empty) kept[name] = pruned(field);
  }
  return kept;
}
