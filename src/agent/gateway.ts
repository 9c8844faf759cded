import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import {
  APICallError,
  type AssistantContent,
  jsonSchema,
  type ModelMessage,
  streamText,
  type ToolCallPart,
} from "ai";
import { DocketError, withoutKey } from "../client/errors.ts";
import { isRetryable, type RetryOptions, withRetries } from "../client/retry.ts";
import { isContextOverflow, type Workaround, workaroundFor } from "./gateway-faults.ts";
import { KEY_ARGUMENT } from "./server.ts";
import type { AgentOptions, Emit, ServedTool } from "./types.ts";

export interface Prompt {
  instructions: string;
  messages: ModelMessage[];
  tools?: ServedTool[];
  json?: boolean;
  /** Whether its text is shown as it arrives. */
  aloud?: boolean;
}

export interface Reply {
  text: string;
  /** `input` is a string where it was not JSON. */
  calls: ToolCallPart[];
  /** All of it, as it goes back into the conversation. */
  content: Exclude<AssistantContent, string>;
  cutOff: boolean;
  cost: number;
}

/** Why a model gave no reply, and so what might help. */
export class GatewayError extends Error {
  readonly kind: "down" | "too_long" | "refused";

  constructor(kind: GatewayError["kind"], message: string) {
    super(message);
    this.kind = kind;
  }
}

const PLACEHOLDER = /^(sk-)?([<{$]|your|x{4}|\.{3}|…|placeholder|change.?me|undefined$)/i;
const LOCAL_HOST =
  /^(localhost|127\.|\[::1\]|10\.|192\.168\.|172\.(1[6-9]|2\d|3[01])\.|[^.]+$|.*\.(local|internal)$)/;
const ERROR_CHARACTERS = 1000;
const GATEWAY_RETRY = { alsoRetry: [409], totalTimeoutMs: 600_000 };
/** A model may think for long before its first word, but not for ever between two. */
const SILENCE = 120_000;

/** Names what is missing before any request is made. */
export function checkGateway({
  baseUrl,
  apiKey,
  models,
}: Pick<AgentOptions, "baseUrl" | "apiKey" | "models">): void {
  const url = /^https?:\/\//.test(baseUrl) ? URL.parse(baseUrl) : null;
  if (!url)
    throw new DocketError(
      "invalid_argument",
      "Set OPENAI_BASE_URL or --base-url to an OpenAI-compatible API, such as http://localhost:11434/v1.",
    );
  if (models.length === 0)
    throw new DocketError(
      "invalid_argument",
      "Name a model with --model, or several as first,second.",
    );
  if (LOCAL_HOST.test(url.hostname)) return;
  if (!apiKey)
    throw new DocketError(
      "unauthorized",
      `OPENAI_API_KEY is not set, and ${url.host} will need it.`,
    );
  if (PLACEHOLDER.test(apiKey))
    throw new DocketError(
      "unauthorized",
      "OPENAI_API_KEY is a placeholder. Set it to the real key.",
    );
}

/** The idempotency key is the loop's to supply, so the model is not shown it. */
export function schemaOf({ inputSchema }: ServedTool) {
  const { [KEY_ARGUMENT]: _, ...properties } = inputSchema.properties ?? {};
  return {
    ...inputSchema,
    properties,
    required: inputSchema.required?.filter((name) => name !== KEY_ARGUMENT) ?? [],
  };
}

export function estimateTokens(value: unknown): number {
  return Math.ceil(new TextEncoder().encode(JSON.stringify(value)).length / 4);
}

/** One request's outcome: a reply, or what the gateway said in its place. */
interface Attempt {
  status: number;
  headers: Headers;
  reply?: Reply;
  said?: string;
}

/** What to show of an error. A body that is not in OpenAI's form is shown as it came. */
function messageOf(error: unknown): string {
  if (APICallError.isInstance(error) && !error.data && error.responseBody)
    return error.responseBody;
  return String(Object(error).message ?? error);
}

/** All that a gateway said in an error, whether it came with a status or inside the stream. */
function wordingOf(error: unknown): string {
  const body = APICallError.isInstance(error) ? error.responseBody : JSON.stringify(error);
  return `${Object(error).message} ${body}`;
}

export type AskModel = (model: string, prompt: Prompt, retry: RetryOptions) => Promise<Reply>;

/** Asks one model, under the one retry policy: the `ai` package's own retries are off. */
export function gateway(options: AgentOptions, emit: Emit): AskModel {
  const { baseUrl: baseURL, apiKey } = options;
  /** What each model has turned out to need. It is kept, so that a request is refused only once. */
  const workarounds = new Map<string, Workaround[]>();
  const workaroundsOf = (model: string) => workarounds.get(model) ?? [];
  const provider = createOpenAICompatible({
    name: "gateway",
    baseURL,
    apiKey,
    includeUsage: true,
    transformRequestBody: (body) =>
      workaroundsOf(body.model).reduce((changed, { apply }) => apply(changed), body),
  });
  // Some gateways repeat a key that they refuse.
  const redact = (text: string) => withoutKey(text, apiKey);

  async function stream(model: string, prompt: Prompt, abortSignal: AbortSignal): Promise<Reply> {
    const started = Date.now();
    const tools = prompt.tools?.map((tool) => [
      tool.name,
      { description: tool.description, inputSchema: jsonSchema(Object(schemaOf(tool))) },
    ]);
    const result = streamText({
      model: provider.chatModel(model),
      instructions: prompt.instructions,
      messages: prompt.messages,
      tools: tools && Object.fromEntries(tools),
      temperature: options.temperature,
      maxOutputTokens: options.maxTokens,
      providerOptions: prompt.json
        ? { gateway: { response_format: { type: "json_object" } } }
        : undefined,
      maxRetries: 0,
      timeout: { chunkMs: SILENCE },
      abortSignal,
      onError: () => {},
    });

    let text = "";
    let reasoning = "";
    const calls: ToolCallPart[] = [];
    for await (const part of result.stream) {
      if (part.type === "error") throw part.error;
      if (part.type === "reasoning-delta") reasoning += part.text;
      if (part.type === "text-delta") text += part.text;
      if (part.type === "text-delta" && prompt.aloud) emit({ type: "text", text: part.text });
      if (part.type === "tool-call") {
        const { toolCallId, toolName, input, providerMetadata: providerOptions } = part;
        calls.push({ type: "tool-call", toolCallId, toolName, input, providerOptions });
      }
      if (part.type !== "finish") continue;

      const { inputTokens = estimateTokens(prompt), outputTokens = estimateTokens([text, calls]) } =
        part.totalUsage;
      const price = options.prices?.[model] ?? { input: 0, output: 0 };
      const cost = (inputTokens * price.input + outputTokens * price.output) / 1e6;
      emit({ type: "reply", model, inputTokens, outputTokens, cost, ms: Date.now() - started });
      const cutOff = part.finishReason === "length";
      if (!text.trim() && calls.length === 0 && !cutOff) throw new Error("The reply was empty");
      const said = [
        { type: "reasoning" as const, text: reasoning },
        { type: "text" as const, text },
      ].filter((words) => words.text);
      return { text, calls, content: [...said, ...calls], cutOff, cost };
    }
    throw new Error("The reply broke off");
  }

  /** Returns whether the error named something that later requests to this model now avoid. */
  function learnWorkaround(model: string, error: APICallError): boolean {
    if (error.statusCode !== 400 && error.statusCode !== 422) return false;
    const found = workaroundFor(wordingOf(error), Object(error.requestBodyValues));
    if (!found || workaroundsOf(model).includes(found)) return false;
    workarounds.set(model, [...workaroundsOf(model), found]);
    emit({ type: "retry", of: model, reason: found.reason, pauseMs: 0 });
    return true;
  }

  return async (model, prompt, retry) => {
    const attempt = async (signal: AbortSignal): Promise<Attempt> => {
      try {
        const reply = await stream(model, prompt, signal);
        return { status: 200, headers: new Headers(), reply };
      } catch (error) {
        const refusal = APICallError.isInstance(error) ? error : undefined;
        const status = refusal?.statusCode ?? 0;
        const said = redact(messageOf(error)).slice(0, ERROR_CHARACTERS);
        if (status !== 429 && isContextOverflow(wordingOf(error)))
          return { status: 413, headers: new Headers(), said };
        if (refusal && learnWorkaround(model, refusal)) return attempt(signal);
        if (status < 400) throw new DocketError("network", said);
        return { status, headers: new Headers(refusal?.responseHeaders), said };
      }
    };
    const policy = { ...GATEWAY_RETRY, ...retry };
    const { status, reply, said } = await withRetries(attempt, policy).catch((error) => {
      throw error instanceof DocketError
        ? new GatewayError("down", `${model} gave no answer: ${error.message}`)
        : error;
    });
    if (reply) return reply;
    const kind =
      status === 413
        ? "too_long"
        : isRetryable(status, policy) || status === 404
          ? "down"
          : "refused";
    throw new GatewayError(kind, `${model} answered HTTP ${status}: ${said}`);
  };
}
