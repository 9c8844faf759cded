import { Client, ProtocolError, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { DocketError } from "../client/errors.ts";
import { type RetryOptions, withRetries } from "../client/retry.ts";
import { randomKey, readAnswer } from "../client/transport.ts";
import { VERSION } from "../model/version.ts";
import type { Arguments, Observation, ServedTool, ServerAddress } from "./types.ts";

export const KEY_ARGUMENT = "idempotency_key";
const TOOL_TIMEOUT = 120_000;
/** JSON-RPC's code for invalid parameters. */
const INVALID_PARAMS = -32602;
/** How the official SDKs begin a result for arguments that fail the schema. */
const SDK_REFUSAL = /^(MCP error -32602: )?Input validation error/;

export interface CallOutcome extends Observation {
  /** The server refused the arguments and did nothing, so the call can be sent again with others. */
  argumentsRefused?: boolean;
}

/** An HTTP failure with its headers, which the SDK's own error leaves out. */
class HttpFault extends Error {
  readonly response: Response;

  constructor(response: Response, text: string) {
    super(text);
    this.response = response;
  }
}

/** Runs an MCP request under the retry policy. An answer from the server, even an error, is final. */
async function request<Value>(
  send: (signal: AbortSignal) => Promise<Value>,
  retry: RetryOptions,
): Promise<Value> {
  type Attempt = { status: number; headers: Headers; settle(): Value };
  const attempt = async (signal: AbortSignal): Promise<Attempt> => {
    const answered = { status: 200, headers: new Headers() };
    try {
      const value = await send(signal);
      return { ...answered, settle: () => value };
    } catch (thrown) {
      const fault = [thrown, Object(thrown).cause, Object(thrown).data?.cause].find(
        (error) => error instanceof HttpFault,
      );
      if (fault) {
        const { status, headers } = fault.response;
        return { status, headers, settle: () => refuse(fault.response, fault.message) };
      }
      if (!(thrown instanceof ProtocolError)) throw thrown;
      return { ...answered, settle: () => raise(thrown) };
    }
  };
  return (await withRetries(attempt, { totalTimeoutMs: 2 * TOOL_TIMEOUT, ...retry })).settle();
}

function raise(error: unknown): never {
  throw error;
}

function refuse({ status, headers }: Response, text: string): never {
  if (headers.get("content-type") === "application/problem+json") readAnswer(status, text);
  throw new DocketError(
    status === 401 ? "unauthorized" : "unavailable",
    `The MCP server answered HTTP ${status}.`,
    { status },
  );
}

function transportTo(address: ServerAddress) {
  if ("command" in address) return new StdioClientTransport(address);
  const send = address.fetch ?? fetch;
  return new StreamableHTTPClientTransport(new URL(address.url), {
    requestInit: { headers: address.key ? { authorization: `Bearer ${address.key}` } : {} },
    async fetch(url, init) {
      const response = await send(url, init);
      // The SDK reads the other failures itself, as they are how protocol versions are negotiated.
      const ours = [401, 403, 408, 425, 429].includes(response.status) || response.status >= 500;
      if (ours && init?.method === "POST") throw new HttpFault(response, await response.text());
      return response;
    },
  });
}

/** The tools of one MCP server. */
export class ToolServer {
  readonly #client: Client;
  #tools: ServedTool[] | undefined;

  constructor() {
    const onChanged = () => this.forgetTools();
    this.#client = new Client(
      { name: "docket-agent", version: VERSION },
      {
        versionNegotiation: { mode: "auto" },
        listChanged: { tools: { autoRefresh: false, debounceMs: 0, onChanged } },
      },
    );
  }

  static connect(address: ServerAddress, retry: RetryOptions): Promise<ToolServer> {
    const attempt = async (signal: AbortSignal) => {
      const server = new ToolServer();
      await server.#client.connect(transportTo(address), { signal });
      return server;
    };
    return request(attempt, "command" in address ? { ...retry, attempts: 1 } : retry);
  }

  get instructions(): string | undefined {
    return this.#client.getInstructions();
  }

  async tools(retry: RetryOptions): Promise<ServedTool[]> {
    this.#tools ??= (
      await request(
        (signal) => this.#client.listTools(undefined, { signal, cacheMode: "refresh" }),
        retry,
      )
    ).tools;
    return this.#tools;
  }

  forgetTools(): void {
    this.#tools = undefined;
  }

  /** A write is repeated only if that is known to be harmless, by its annotation or by a key of ours. */
  async call(tool: ServedTool, sent: Arguments, retry: RetryOptions): Promise<CallOutcome> {
    const { readOnlyHint, idempotentHint } = tool.annotations ?? {};
    const takesKey =
      this.#client.getServerVersion()?.name === "docket" ||
      KEY_ARGUMENT in (tool.inputSchema.properties ?? {});
    const args = takesKey ? { ...sent, [KEY_ARGUMENT]: randomKey() } : sent;
    const repeatable = readOnlyHint || idempotentHint || takesKey;
    try {
      const { content, structuredContent, isError, _meta } = await request(
        (signal) =>
          this.#client.callTool(
            { name: tool.name, arguments: args },
            { signal, timeout: TOOL_TIMEOUT },
          ),
        repeatable ? retry : { ...retry, attempts: 1 },
      );
      const text = content
        .map((block) => (block.type === "text" ? block.text : `[${block.type} content left out]`))
        .join("\n");
      return {
        ok: !isError,
        text: text || JSON.stringify(structuredContent ?? {}),
        argumentsRefused:
          isError === true && (_meta?.code === "invalid_argument" || SDK_REFUSAL.test(text)),
      };
    } catch (error) {
      // With no way in, there is nothing for the model to mend.
      if (retry.signal?.aborted || (error instanceof DocketError && error.code === "unauthorized"))
        throw error;
      const unsure = !readOnlyHint && !(error instanceof ProtocolError);
      const advice = unsure
        ? " It may or may not have taken effect: check before you repeat it."
        : "";
      return {
        ok: false,
        text: `${error instanceof Error ? error.message : error}${advice}`,
        argumentsRefused: error instanceof ProtocolError && error.code === INVALID_PARAMS,
      };
    }
  }

  close(): Promise<void> {
    return this.#client.close();
  }
}
