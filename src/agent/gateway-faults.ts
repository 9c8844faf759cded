import { isDeepStrictEqual } from "node:util";

// "OpenAI-compatible" servers differ in what they accept, and in how they word a refusal.

/** The body of a chat-completions request. */
export type RequestBody = Record<string, unknown>;

const CONTEXT_OVERFLOW = [
  // OpenAI, vLLM, SGLang, llama.cpp, LM Studio, Ollama and most others
  /context.(length|window|size|limit)|maximum context/i,
  // Anthropic and Bedrock
  /(prompt|input) (is )?too long/i,
  // xAI and vLLM
  /maximum (prompt|model) length/i,
  // Gemini and GitHub Copilot
  /(input|prompt) token count.* exceeds/i,
  // Groq
  /reduce the length of the messages/i,
  // Text Generation Inference
  /`inputs` (tokens \+|must have less than)/i,
  // Moonshot and Qwen
  /exceeded model token limit|range of input length/i,
];

/** Whether a gateway's error says that the conversation does not fit in the model's context. */
export function isContextOverflow(error: string): boolean {
  return CONTEXT_OVERFLOW.some((wording) => wording.test(error));
}

/** A change to requests that keeps their meaning, for a gateway that refuses the usual form. */
export interface Workaround {
  /** Matches the gateway's error. */
  complaint: RegExp;
  /** What the user is told. */
  reason: string;
  apply(body: RequestBody): RequestBody;
}

const WORKAROUNDS: Workaround[] = [
  {
    complaint: /max_completion_tokens/,
    reason: "it wants max_completion_tokens in place of max_tokens",
    apply: ({ max_tokens, ...body }) => ({ max_completion_tokens: max_tokens, ...body }),
  },
  {
    // Some gateways name this field because they need it, and leaving it out would not help.
    complaint: /^(?!.*(missing|passed back)).*reasoning_content/is,
    reason: "it refuses reasoning_content, which is now left out",
    apply: (body) => ({
      ...body,
      messages: [body.messages]
        .flat()
        .map((message) => ({ ...Object(message), reasoning_content: undefined })),
    }),
  },
  {
    complaint: /response_format/,
    reason: "it refuses JSON mode, so JSON is now asked for in words only",
    apply: (body) => ({ ...body, response_format: undefined }),
  },
  {
    complaint: /stream_options/,
    reason: "it refuses stream_options, so tokens may now be estimated",
    apply: (body) => ({ ...body, stream_options: undefined }),
  },
];

/** The workaround that a gateway's error calls for, if one would change the request that it refused. */
export function workaroundFor(error: string, refused: RequestBody): Workaround | undefined {
  return WORKAROUNDS.find(
    ({ complaint, apply }) =>
      complaint.test(error) && !isDeepStrictEqual(asSent(apply(refused)), asSent(refused)),
  );
}

function asSent(body: RequestBody): unknown {
  return JSON.parse(JSON.stringify(body));
}
