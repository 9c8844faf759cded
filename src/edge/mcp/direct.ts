import { classifyInboundRequest, SERVER_INFO_META_KEY } from "@modelcontextprotocol/server";
import { isObject } from "../../model/parse.ts";
import type { Tool } from "../../tools/tool.ts";
import type { Context } from "../context.ts";
import type { Exchange } from "./exchange.ts";
import { toolCallResult } from "./results.ts";
import { REVISION_2026, REVISIONS_2025, serverInfo } from "./server.ts";
import { refuseEndedSession } from "./sessions.ts";

// Nearly every message is a plain call of a tool, and building an SDK server for one would take much
// of its time. Such a call is answered here. Whatever is in any way unusual goes to the SDK, which
// remains the definition of right: test/edge/direct.test.ts sends the same calls both ways.

export interface DirectCall {
  id: string | number;
  tool: Tool;
  args: unknown;
  era: "2025" | "2026";
}

const JSON_TYPES = ["application/json", "application/json; charset=utf-8"];
const PLAIN_PARAMS = ["name", "arguments", "_meta"];

/** The call that a message is, if it can be answered without the SDK. */
export function directCallIn(c: Context, message: unknown): DirectCall | undefined {
  if (!isObject(message) || Object.keys(message).length !== 4) return undefined;
  const { jsonrpc, id, method, params } = message;
  if (jsonrpc !== "2.0" || method !== "tools/call" || !isObject(params)) return undefined;
  if (typeof id !== "string" && !(typeof id === "number" && Number.isSafeInteger(id)))
    return undefined;
  if (!Object.keys(params).every((name) => PLAIN_PARAMS.includes(name))) return undefined;
  if (!JSON_TYPES.includes(c.req.header("content-type") ?? "")) return undefined;

  const tool = typeof params.name === "string" && c.docket.tools.get(params.name);
  const era = tool && eraOf(c, tool, params._meta);
  return tool && era ? { id, tool, args: params.arguments, era } : undefined;
}

/** Returns nothing unless the headers and the message agree on a revision that is served. */
function eraOf(c: Context, tool: Tool, meta: unknown) {
  const { req } = c;
  const version = req.header("mcp-protocol-version");
  if (version !== REVISION_2026) {
    if (version !== undefined && !REVISIONS_2025.includes(version)) return undefined;
    return meta === undefined || kindOf(c, version, meta) === "legacy" ? "2025" : undefined;
  }
  const headersAgree =
    req.header("mcp-method") === "tools/call" && req.header("mcp-name") === tool.name;
  return headersAgree && kindOf(c, version, meta) === "modern" ? "2026" : undefined;
}

const MOST_ENVELOPES = 500;
const LONGEST_ENVELOPE = 2000;

/** The SDK's own check of a call's `_meta`. It is slow, and a client sends the same with each call, so the answer is remembered. */
function kindOf({ docket }: Context, protocolVersionHeader: string | undefined, _meta: unknown) {
  const envelope = `${protocolVersionHeader} ${JSON.stringify(_meta)}`;
  const known = docket.envelopes.get(envelope);
  if (known) return known;

  const body = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { _meta } };
  const { kind } = classifyInboundRequest({ httpMethod: "POST", protocolVersionHeader, body });
  if (docket.envelopes.size >= MOST_ENVELOPES) docket.envelopes.clear();
  if (envelope.length <= LONGEST_ENVELOPE) docket.envelopes.set(envelope, kind);
  return kind;
}

export async function answerDirectly(
  exchange: Exchange,
  { id, tool, args, era }: DirectCall,
): Promise<Response> {
  const { c } = exchange;
  if (era === "2025") refuseEndedSession(c);
  const result = await toolCallResult(exchange, tool, args);
  if (era === "2026") {
    result.resultType = "complete";
    result._meta = { ...result._meta, [SERVER_INFO_META_KEY]: serverInfo(c.docket.site) };
  }
  return Response.json({ result, jsonrpc: "2.0", id });
}
