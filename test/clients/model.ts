import { json } from "node:stream/consumers";
import { listen } from "../support/server.ts";

// A scripted model that claims a task and completes it, in the wire format of each client's maker.

export const LAST_WORDS = "That is all.";

/** The next call, or nothing once the work is done or there are no tools to do it with. */
function nextCall(tools, results) {
  const call = (name, args) => {
    const tool = tools.find((offered) => offered.name.endsWith(name));
    return tool && { ...tool, id: `call_${results.length}`, args };
  };
  if (results.length === 0) return call("claim_task", {});
  if (results.length > 1) return undefined;
  const result = JSON.stringify(results[0]).replaceAll("\\", "");
  const field = (name) => new RegExp(`"${name}": ?"([^"]+)"`).exec(result)?.[1];
  return call("update_task", { task_id: field("id"), claim: field("claim"), status: "completed" });
}

const event = (data) =>
  `${data.type ? `event: ${data.type}\n` : ""}data: ${JSON.stringify(data)}\n\n`;

const anthropicMessages = {
  path: "/v1/messages",
  tools: ({ tools = [] }) => tools,
  results: ({ messages }) =>
    messages.flatMap(({ content }) => content).filter(({ type }) => type === "tool_result"),
  events(call) {
    const usage = { input_tokens: 1, output_tokens: 1 };
    const message = {
      id: `msg_${call?.id}`,
      role: "assistant",
      model: "scripted",
      content: [],
      usage,
    };
    const content_block = call
      ? { type: "tool_use", id: call.id, name: call.name, input: {} }
      : { type: "text", text: "" };
    const delta = call
      ? { type: "input_json_delta", partial_json: JSON.stringify(call.args) }
      : { type: "text_delta", text: LAST_WORDS };
    return [
      { type: "message_start", message },
      { type: "content_block_start", index: 0, content_block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
      { type: "message_stop" },
    ];
  },
};

const openAiResponses = {
  path: "/v1/responses",
  tools: ({ tools = [] }) =>
    tools.flatMap(({ name: namespace, tools: inside = [] }) =>
      inside.map(({ name }) => ({ name, namespace })),
    ),
  results: ({ input }) =>
    input.filter(({ type }) => type === "function_call_output").map(({ output }) => output),
  events(call) {
    const item = call
      ? {
          type: "function_call",
          call_id: call.id,
          name: call.name,
          namespace: call.namespace,
          arguments: JSON.stringify(call.args),
        }
      : {
          type: "message",
          role: "assistant",
          content: [{ type: "output_text", text: LAST_WORDS }],
        };
    return [
      { type: "response.output_item.done", item },
      { type: "response.completed", response: { id: "response" } },
    ];
  },
};

const openAiChat = {
  path: "/v1/chat/completions",
  tools: ({ tools = [] }) => tools.map((tool) => tool.function),
  results: ({ messages }) => messages.filter(({ role }) => role === "tool"),
  events(call) {
    const called = call && { name: call.name, arguments: JSON.stringify(call.args) };
    const delta = call
      ? { tool_calls: [{ index: 0, id: call.id, type: "function", function: called }] }
      : { content: LAST_WORDS };
    return [{ choices: [{ index: 0, delta, finish_reason: call ? "tool_calls" : "stop" }] }];
  },
};

const gemini = {
  path: ":streamGenerateContent",
  tools: ({ tools = [] }) => tools.flatMap(({ functionDeclarations = [] }) => functionDeclarations),
  results: ({ contents }) =>
    contents.flatMap(({ parts }) => parts).flatMap((part) => part.functionResponse?.response ?? []),
  events(call) {
    const part = call
      ? { functionCall: { name: call.name, args: call.args } }
      : { text: LAST_WORDS };
    return [{ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] }];
  },
};

const FORMATS = [anthropicMessages, openAiResponses, openAiChat, gemini];

/** Starts the model. `turns` has what it was sent each time that it was offered tools. */
export async function startModel() {
  const turns = [];
  const origin = await listen(async (request, response) => {
    const [path] = request.url.split("?");
    const format = FORMATS.find((known) => path.endsWith(known.path));
    if (!format || request.method !== "POST") return response.writeHead(404).end();

    const body = await json(request);
    const tools = format.tools(body);
    if (body.tools?.length > 0)
      turns.push({ tools: tools.map(({ name }) => name), text: JSON.stringify(body) });
    const events = format.events(nextCall(tools, format.results(body)));
    response
      .writeHead(200, { "content-type": "text/event-stream" })
      .end(events.map(event).join(""));
  });
  return { origin, turns };
}
