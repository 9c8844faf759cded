import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import { text } from "node:stream/consumers";

// A stand-in for a model, which follows OpenAI's wire format and says what a script tells it to.

export interface Message {
  role: string;
  content: string | null;
  tool_calls?: { id: string; function: { name: string; arguments: string } }[];
  tool_call_id?: string;
}

export interface ChatRequest {
  model: string;
  messages: Message[];
  tools?: { function: { name: string; parameters: object } }[];
  response_format?: { type: string };
  headers: IncomingHttpHeaders;
}

export interface Turn {
  say?: string;
  reasoning?: string;
  /** Each is a tool's name and its arguments: an object, or the exact text to send. */
  calls?: [string, object | string][];
  finish?: string;
  status?: number;
  /** With no status, it is sent inside the stream. */
  error?: object | string;
  headers?: Record<string, string>;
  /** The connection breaks half way, or nothing is ever sent. */
  fault?: "break" | "hang";
}

export const TOO_LONG: Turn = {
  status: 400,
  error: { code: "context_length_exceeded", message: "Too many tokens" },
};

/** OpenAI refuses a conversation in which a call and its result have been parted. */
function isPaired(messages: Message[]): boolean {
  let awaited: string[] = [];
  for (const { role, tool_calls = [], tool_call_id } of messages) {
    if (role === "tool" ? awaited.shift() !== tool_call_id : awaited.length > 0) return false;
    if (role !== "tool") awaited = tool_calls.map(({ id }) => id);
  }
  return awaited.length === 0;
}

let lastCall = 0;

function answer(response: ServerResponse, { model }: ChatRequest, turn: Turn): void {
  if (turn.fault === "hang") return;
  if (turn.status) {
    const error = turn.error ?? { message: "A scripted fault" };
    response
      .writeHead(turn.status, { "content-type": "application/json", ...turn.headers })
      .end(JSON.stringify({ error }));
    return;
  }
  if (turn.error) {
    response
      .writeHead(200, { "content-type": "text/event-stream" })
      .end(`data: ${JSON.stringify({ error: turn.error })}\n\n`);
    return;
  }
  const event = (fields: object) =>
    `data: ${JSON.stringify({ id: "chatcmpl-1", object: "chat.completion.chunk", created: 1, model, ...fields })}\n\n`;
  const chunk = (delta: object, finish_reason: string | null = null) =>
    event({ choices: [{ index: 0, delta, finish_reason }] });
  const halves = (whole: string) =>
    [whole.slice(0, whole.length >> 1), whole.slice(whole.length >> 1)].filter(Boolean);

  const chunks = [
    chunk({ role: "assistant" }),
    ...halves(turn.reasoning ?? "").map((reasoning_content) => chunk({ reasoning_content })),
    ...halves(turn.say ?? "").map((content) => chunk({ content })),
  ];
  for (const [index, [name, args]] of (turn.calls ?? []).entries()) {
    chunks.push(
      chunk({
        tool_calls: [
          { index, id: `call_${++lastCall}`, type: "function", function: { name, arguments: "" } },
        ],
      }),
    );
    const parts = halves(typeof args === "string" ? args : JSON.stringify(args));
    chunks.push(
      ...parts.map((part) => chunk({ tool_calls: [{ index, function: { arguments: part } }] })),
    );
  }
  response.writeHead(200, { "content-type": "text/event-stream" });
  if (turn.fault === "break") {
    response.write(chunks.slice(0, -1).join(""), () => response.destroy());
    return;
  }
  const usage = { prompt_tokens: 1000, completion_tokens: 100, total_tokens: 1100 };
  const finish = chunk({}, turn.finish ?? (turn.calls ? "tool_calls" : "stop"));
  response.end(`${chunks.join("")}${finish}${event({ choices: [], usage })}data: [DONE]\n\n`);
}

export async function startGateway(script: (request: ChatRequest) => Turn | Promise<Turn>) {
  const server = createServer(async (incoming, response) => {
    const request: ChatRequest = { ...JSON.parse(await text(incoming)), headers: incoming.headers };
    const unpaired: Turn = {
      status: 400,
      error: { message: "Every tool call must be followed by its result" },
    };
    answer(response, request, isPaired(request.messages) ? await script(request) : unpaired);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    baseUrl: `http://127.0.0.1:${Object(server.address()).port}/v1`,
    stop: () => server.close().closeAllConnections(),
  };
}
