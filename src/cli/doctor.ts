import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { DocketClient } from "../client/client.ts";
import { DocketError, withoutKey } from "../client/errors.ts";
import { readAnswer } from "../client/transport.ts";
import { VERSION } from "../model/version.ts";
import { findBotBlocking } from "./bot-blocking.ts";
import { type Connection, requireKey, requireUrl } from "./settings.ts";

/** No retries: a diagnosis should be quick, and should not hide a fault that comes and goes. */
const TIMEOUT = 4000;

/** A trip to the workspace that takes longer than this has most likely crossed an ocean. */
const FAR_MS = 75;
const TRIPS_TIMED = 5;

export interface Finding {
  step: string;
  ok: boolean;
  detail: string;
  fix?: string;
  /** It works, but not as well as it could. */
  warning?: true;
}

function causeOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  if (error.name === "TimeoutError") return `No answer within ${TIMEOUT / 1000} seconds.`;
  return error.cause instanceof Error
    ? causeOf(error.cause)
    : error.message || `${Object(error).code}`;
}

/** Each step is a name, the fix should it fail, and a check that says what it found. */
function* steps(
  connection: Connection,
  client: Client,
): Generator<[string, string, () => Promise<string>]> {
  const options = { timeout: TIMEOUT };
  let health = { status: 0, text: "" };
  yield [
    "reach",
    'Check the URL, and that the server is running: "docket serve" or "npm start".',
    async () => {
      const response = await fetch(`${requireUrl(connection)}/health`, {
        signal: AbortSignal.timeout(TIMEOUT),
      });
      health = { status: response.status, text: await response.text() };
      return `${connection.url} answers`;
    },
  ];
  yield [
    "health",
    "Check that the URL is a Docket server's, and read that server's log.",
    async () => {
      const { status, version } = readAnswer<{ status?: string; version?: string }>(
        health.status,
        health.text,
      );
      if (status === "ok" && version) return `Docket ${version}, and its storage answers`;
      throw new Error("Something answers at /health, but not as Docket does.");
    },
  ];
  yield [
    "key",
    'Get a key from the workspace\'s admin, then run "docket login" or set DOCKET_KEY.',
    async () => {
      const docket = new DocketClient({
        url: requireUrl(connection),
        key: requireKey(connection),
        totalTimeoutMs: TIMEOUT,
      });
      await docket.request("GET", "/v1/tools");
      return "accepted";
    },
  ];
  yield [
    "negotiation",
    "Check that any proxy passes POST /mcp on, with its Authorization and Mcp-* headers.",
    async () => {
      const requestInit = { headers: { authorization: `Bearer ${connection.key}` } };
      await client.connect(
        new StreamableHTTPClientTransport(new URL(`${connection.url}/mcp`), { requestInit }),
        options,
      );
      return `MCP ${client.getNegotiatedProtocolVersion()}`;
    },
  ];
  let harmless: string | undefined;
  yield [
    "discovery",
    "Ask the operator about the workspace's disabled_tools.",
    async () => {
      const { tools } = await client.listTools({}, options);
      harmless = tools.find(
        (tool) => tool.annotations?.readOnlyHint && !tool.inputSchema.required,
      )?.name;
      if (harmless) return `${tools.length} tools`;
      throw new Error(`None of the ${tools.length} tools can list anything.`);
    },
  ];
  yield [
    "call",
    "Give the operator this message; the server's log has the rest.",
    async () => {
      const { isError, content } = await client.callTool(
        { name: `${harmless}`, arguments: { limit: 1 } },
        options,
      );
      if (isError)
        throw new Error(content[0]?.type === "text" ? content[0].text : "The call failed.");
      return `${harmless} works`;
    },
  ];
}

/** How long the server says that one request's trip to the workspace took, if it says. */
async function timeTrip(connection: Connection): Promise<number | undefined> {
  const response = await fetch(`${connection.url}/v1/tools`, {
    headers: { authorization: `Bearer ${connection.key}` },
    signal: AbortSignal.timeout(TIMEOUT),
  });
  await response.arrayBuffer();
  const timing = response.headers.get("server-timing") ?? "";
  const ms = /(?:^|,)\s*workspace;dur=([\d.]+)/.exec(timing)?.[1];
  return ms === undefined ? undefined : Number(ms);
}

/**
 * Warns if the workspace is far from where this machine's requests arrive. Waking the workspace, or
 * waiting behind another call, slows only some trips. Distance slows them all, so the quickest counts.
 */
async function* checkDistance(connection: Connection): AsyncGenerator<Finding> {
  let quickest = Infinity;
  for (let trip = 0; trip < TRIPS_TIMED; trip++) {
    // The steps before this have shown that the server works, and a lost sample proves nothing.
    const ms = await timeTrip(connection).catch(() => undefined);
    if (ms === undefined || ms <= FAR_MS) return;
    quickest = Math.min(quickest, ms);
  }
  yield {
    step: "distance",
    ok: true,
    warning: true,
    detail: `The workspace is far from here: each call spends ${Math.round(quickest)} ms or more on the trip to it.`,
    fix: 'If most of its users are near here, the operator can run "docket workspaces move <id> --location-hint <hint>", with a hint such as weur, enam or apac.',
  };
}

/** Walks from the network to a tool call, and stops at the first step that fails. */
export async function* diagnose(connection: Connection): AsyncGenerator<Finding> {
  const client = new Client(
    { name: "docket-doctor", version: VERSION },
    { versionNegotiation: { mode: "auto" } },
  );
  try {
    for (const [step, fix, check] of steps(connection, client)) {
      try {
        yield { step, ok: true, detail: await check() };
      } catch (error) {
        const cause = error instanceof DocketError ? error.message : causeOf(error);
        // A proxy's error page may echo the request.
        const detail = withoutKey(cause, connection.key);
        yield { step, ok: false, detail, fix };
        return;
      }
    }
    yield* checkDistance(connection);
    yield* await findBotBlocking(requireUrl(connection));
  } finally {
    await client.close();
  }
}
