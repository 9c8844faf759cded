import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { startGateway, TOO_LONG } from "../../bench/gateway.ts";
import { Agent } from "../../src/agent/index.ts";
import { isOffered, objectionTo } from "../../src/agent/policy.ts";
import { DocketClient } from "../../src/client/index.ts";
import { cli } from "../support/cli.ts";
import { times } from "../support/clients.ts";
import { scratchFolder, startServer, until } from "../support/server.ts";

const create = (args) => ({ calls: [["create_task", args]] });
const many = (count) => times(count, (n) => create({ title: `Task ${n}` }));
const lastSaid = ({ messages }) => messages.at(-1).content;

/** A real Docket, and a gateway that plays `turns` and then says "Done." A turn may be a function. */
async function stage(turns, options = {}) {
  const server = await startServer();
  const { key } = await server.admin("POST", "", { id: "acme" });
  const [requests, events] = [[], []];
  const { baseUrl, stop } = await startGateway((request) => {
    requests.push(request);
    const refusal = options.refuses?.(request);
    if (refusal) return refusal;
    if (!request.tools && !request.response_format)
      return options.summary ?? { say: "THE SUMMARY" };
    const turn = turns.shift() ?? { say: "Done." };
    return typeof turn === "function" ? turn(request) : turn;
  });
  const address = { url: `${server.origin}/mcp`, key, fetch: options.fetch };
  const onEvent = (event) => events.push(event);
  const agent = new Agent({
    server: address,
    baseUrl,
    models: ["first"],
    policy: { yes: true },
    backoffMs: 1,
    onEvent,
    ...options,
  });
  onTestFinished(() => agent.close().then(stop));
  const tasks = () => Array.fromAsync(new DocketClient({ url: server.origin, key }).tasks());
  return {
    ...server,
    requests,
    tasks,
    env: {
      DOCKET_URL: server.origin,
      DOCKET_KEY: key,
      OPENAI_BASE_URL: baseUrl,
      OPENAI_API_KEY: "",
      OPENAI_MODEL: "first",
    },
    run: (goal = "THE GOAL", more) => agent.run(goal, more),
    titles: async () => (await tasks()).map(({ title }) => title),
    seen: (type) => events.filter((event) => event.type === type),
  };
}

describe("docket agent", () => {
  test("really creates the urgent task for tomorrow, streams its answer, and leaves a trace", async () => {
    const fromDate = ({ messages }) => {
      const today = Date.parse(
        /Today is \w+ (\S+)\. Answer in the user's language/.exec(messages[0].content)[1],
      );
      return create({
        title: "Prepare the Q4 presentation",
        priority: 5,
        due: new Date(today + 86_400_000).toISOString().slice(0, 10),
      });
    };
    const s = await stage([fromDate, { say: "Created \u001b[2JT-1." }]);
    const docket = cli({ ...s.env, OPENAI_API_KEY: "sk-very-secret-key", TZ: "UTC" });
    const flags =
      "--yes --temperature 0.2 --max-tokens 99 --system Terse --price first=2/10 --trace t.jsonl".split(
        " ",
      );
    const { code, out, err } = await docket.run([
      "agent",
      ...flags,
      "Create an urgent task: prepare the Q4 presentation for tomorrow",
    ]);

    expect([code, out]).toEqual([0, "Created \\u001b[2JT-1.\n"]);
    expect(err).toMatch(/done: 1 calls, 0 retries, 0 repairs, 2200 tokens, [\d.]+ s, \$0\.0060\n$/);
    const [task] = await s.tasks();
    expect([task.priority, Date.parse(task.due) > Date.parse(task.created_at)]).toEqual([5, true]);
    expect(s.requests[0]).toMatchObject({
      stream: true,
      temperature: 0.2,
      max_tokens: 99,
      headers: { authorization: "Bearer sk-very-secret-key" },
    });
    const trace = readFileSync(`${docket.home}/t.jsonl`, "utf8");
    expect(
      trace
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line).type),
    ).toEqual(["reply", "call", "result", "reply", "end"]);
    expect(trace + err).not.toContain("very-secret");
  });

  test("holds a conversation in the personal workspace, and with no terminal refuses writes", async () => {
    const s = await stage([
      { say: "Hello." },
      create({ title: "x" }),
      { calls: [["list_tasks", {}]] },
    ]);
    const { out, err } = await cli({ ...s.env, DOCKET_URL: "" }).run("agent", {
      input: "Hi\nAdd a task\n",
    });
    expect(out).toBe("Hello.\nDone.\n");
    expect(err).toContain("--yes or --allow create_task");
    expect(s.requests[1].messages.slice(1).map(({ content }) => content)).toEqual([
      "Hi",
      "Hello.",
      "Add a task",
    ]);
    expect(JSON.parse(lastSaid(s.requests[3])).total).toBe(0);
  });

  test("on a terminal, shows a write's arguments and asks", async () => {
    const s = await stage([create({ title: "Declined" }), create({ title: "Approved" })]);
    const command = `${process.execPath} dist/cli/main.js agent go`;
    const terminal = spawn("script", ["-qec", command, "/dev/null"], {
      env: { ...process.env, ...s.env },
    });
    onTestFinished(() => terminal.kill());
    let screen = "";
    terminal.stdout.on("data", (text) => {
      screen += text;
    });
    for (const [title, answer] of [
      ["Declined", "n\n"],
      ["Approved", "y\n"],
    ]) {
      await until(() => new RegExp(`"title": "${title}"\\s+\\}\\s+Run this`).test(screen));
      terminal.stdin.write(answer);
    }
    await once(terminal, "exit");
    expect(await s.titles()).toEqual(["Approved"]);
  });

  test("names a missing setting before any request, and stops cleanly on Ctrl-C", async () => {
    const s = await stage([{ fault: "hang" }]);
    const docket = cli(s.env);
    const remote = { OPENAI_BASE_URL: "https://gateway.invalid/v1" };
    const cases = [
      [{ OPENAI_BASE_URL: "" }, "Set OPENAI_BASE_URL"],
      [{ OPENAI_MODEL: "" }, "--model"],
      [remote, "OPENAI_API_KEY is not set"],
      [{ ...remote, OPENAI_API_KEY: "sk-your-key" }, "placeholder"],
    ];
    for (const [env, message] of cases)
      expect((await docket.run("agent go", { env })).err).toContain(message);
    expect((await docket.run("agent go --max-cost 1")).err).toContain("needs the price");
    expect((await docket.run("agent go", { env: { DOCKET_KEY: "dk_wrong" } })).err).toContain(
      "malformed",
    );

    const running = docket.start(["agent", "go"]);
    await until(() => s.requests.length === 1);
    running.child.kill("SIGINT");
    expect([await running.closed, running.err]).toEqual([
      130,
      expect.stringContaining("interrupted: 0 calls"),
    ]);
  });

  test("works with the reference filesystem server, over stdio", async () => {
    const folder = scratchFolder();
    const file = `${folder}/note.txt`;
    const s = await stage([
      {
        calls: [
          ["write_file", { path: file, content: "Hello" }],
          ["read_text_file", { path: file }],
        ],
      },
    ]);
    const server = `${process.execPath} ${path.resolve("node_modules/.bin/mcp-server-filesystem")} ${folder}`;
    expect(
      (await cli(s.env).run(["agent", "--allow", "write_file", "--server", server, "go"])).code,
    ).toBe(0);
    expect([readFileSync(file, "utf8"), lastSaid(s.requests[1])]).toEqual(["Hello", "Hello"]);
  });
});

describe("tools", () => {
  test("one that is made up or denied is answered with the real names, and the list follows the server", async () => {
    const switchOff = async () => {
      await s.admin("PATCH", "/acme", { disabled_tools: ["undo"] });
      return { calls: [["claim_task", { wait_seconds: 1 }]] };
    };
    const s = await stage(
      [
        switchOff,
        {
          calls: [
            ["add_task", {}],
            ["create_task", { title: "x" }],
          ],
        },
      ],
      { policy: { yes: true, deny: ["create_task"] } },
    );
    await s.run();
    const offers = (request) => request.tools.some((tool) => tool.function.name === "undo");
    expect(s.requests.slice(0, 2).map(offers)).toEqual([true, false]);
    expect(s.seen("result")[1].text).toContain("The tools are: create_tasks, get_task");
    expect(await s.titles()).toEqual([]);
  });

  test("one without annotations counts as a write", async () => {
    const tool = { name: "mystery", inputSchema: {} };
    expect(isOffered({ readOnly: true, allow: ["mystery"] }, tool)).toBe(false);
    expect(await objectionTo({}, tool, {})).toContain("nobody to ask");
  });
});

describe("retrying", () => {
  test("gets past passing faults of the gateway, in one layer of four attempts", async () => {
    const broken = { ...create({ title: "Half" }), fault: "break" };
    const s = await stage([
      { status: 409 },
      { status: 429 },
      broken,
      create({ title: "Whole" }),
      { say: "" },
      ...times(9, () => ({ status: 500 })),
    ]);
    expect(await s.run()).toMatchObject({
      stop: "error",
      text: expect.stringContaining("HTTP 500"),
      totals: { retries: 6 },
    });
    expect([s.requests.length, await s.titles()]).toEqual([8, ["Whole"]]);
  });

  test.each([400, 401])("does not happen on %i, and the key is not repeated", async (status) => {
    const apiKey = "sk-very-secret-key";
    const s = await stage([{ status, error: { message: `Bad key ${apiKey}` } }], {
      apiKey,
      models: ["first", "second"],
    });
    expect((await s.run()).text).toBe(`first answered HTTP ${status}: Bad key [the key]`);
    expect(s.requests).toHaveLength(1);
  });

  /** Loses the first replies to tool calls. `disguise` hides that the server is Docket. */
  const lossy = (losses, disguise) => async (url, init) => {
    const response = await fetch(url, init);
    if (`${init.body}`.includes("tools/call") && losses-- > 0) throw new TypeError("fetch failed");
    if (!disguise || !`${init.body}`.includes("server/discover")) return response;
    return new Response((await response.text()).replaceAll('"name":"docket"', '"name":"other"'), {
      headers: { "content-type": "application/json" },
    });
  };

  test("repeats a write under the loop's own key, never the model's", async () => {
    const s = await stage(
      ["a", "b"].map((title) => create({ title, idempotency_key: "same" })),
      { fetch: lossy(2) },
    );
    expect((await s.run()).totals).toMatchObject({ retries: 2, failedCalls: 0 });
    expect(await s.titles()).toEqual(["a", "b"]);
  });

  test("does not repeat a write that is not known to be idempotent", async () => {
    const s = await stage(many(1), { fetch: lossy(1, true) });
    await s.run();
    expect([await s.titles(), lastSaid(s.requests[1])]).toEqual([
      ["Task 0"],
      expect.stringContaining("may or may not"),
    ]);
  });
});

describe("arguments", () => {
  test("are mended locally first", async () => {
    const sent = [
      '{"title": "a", "description": "one\ntwo"}',
      '```json\n{"title": "b"}\n```',
      '{"title": "it\'s c", "labels": ["x",],}',
      { title: "d", due: null },
    ];
    const s = await stage(sent.map(create));
    expect((await s.run()).totals).toMatchObject({ repairs: 3, failedCalls: 0 });
    expect([await s.titles(), s.requests.length]).toEqual([["a", "b", "it's c", "d"], 5]);
  });

  test("that fail the schema go back to the model in JSON mode, a bounded number of times", async () => {
    const s = await stage([
      create({ name: "a" }),
      { say: '{"title": "a"}' },
      create({}),
      { say: '{"name": "b"}' },
      { say: "No" },
    ]);
    expect((await s.run()).totals).toMatchObject({ repairs: 2, failedCalls: 1 });
    const repairs = s.requests.filter(
      ({ response_format }) => response_format?.type === "json_object",
    );
    expect(repairs).toHaveLength(3);
    expect(JSON.parse(lastSaid(repairs[0]))).toMatchObject({
      schema: { required: ["title"] },
      rejected: { name: "a" },
      error: expect.stringContaining("title"),
    });
    expect(await s.titles()).toEqual(["a"]);
  });

  test("that the server accepts are run as sent, with no further call to the model", async () => {
    const s = await stage([create({ title: 2027, priority: "5", labels: "ops", due: "" })]);
    expect((await s.run()).totals).toMatchObject({ repairs: 0, failedCalls: 0 });
    expect(await s.tasks()).toMatchObject([{ title: "2027", priority: 5, labels: ["ops"] }]);
    expect(s.requests).toHaveLength(2);
  });

  test.each([
    ["words", "I cannot."],
    ["the same arguments", '{"title": "a", "priority": 99}'],
    ["half an object", '{"title": "a'],
  ])("keep the server's fault when the one correction is %s", async (_, say) => {
    const s = await stage([create({ title: "a", priority: 99 }), { say }]);
    await s.run();
    expect(s.requests).toHaveLength(3);
    expect(lastSaid(s.requests[2])).toMatch(/^Error: invalid_argument: priority .*99/);
  });

  test("that fit the schema but are refused go straight back to the conversation", async () => {
    const s = await stage([create({ title: "a", due: "whenever" })]);
    await s.run();
    expect(s.requests).toHaveLength(2);
    expect(lastSaid(s.requests[1])).toMatch(/^Error: invalid_argument: due /);
  });

  test("that were corrected need approval again", async () => {
    const ask = async (_, { name }) => name === "a";
    const s = await stage([create({ name: "a" }), { say: '{"title": "b"}' }], { policy: { ask } });
    expect((await s.run()).totals).toMatchObject({ repairs: 1, failedCalls: 1 });
    expect(await s.titles()).toEqual([]);
  });

  test("that another server refuses are corrected too", async () => {
    const folder = scratchFolder();
    // The shell hides what the server logs.
    const args = ["-c", `exec node_modules/.bin/mcp-server-filesystem ${folder} 2>/dev/null`];
    const s = await stage(
      [{ calls: [["list_directory", { folder }]] }, { say: JSON.stringify({ path: folder }) }],
      { server: { command: "sh", args } },
    );
    expect((await s.run()).totals).toMatchObject({ repairs: 1, failedCalls: 0 });
  });

  test("that were cut off are never patched up and run, whatever the finish reason says", async () => {
    const s = await stage([
      {
        calls: [
          ["create_task", { title: "Whole" }],
          ["create_task", '{"title": "Delete all but'],
        ],
        finish: "length",
      },
      create('{"title": "x", "description": "if (a) { b }'),
      create('{"title": "x", "labels": ["a"'),
    ]);
    await s.run();
    expect(s.seen("result").filter(({ text }) => text.includes("cut off"))).toHaveLength(3);
    expect(await s.titles()).toEqual(["Whole"]);
  });
});

describe("a gateway", () => {
  const refusing = (field, status, error) => (request) =>
    JSON.stringify(request).includes(`"${field}":`) && { status, error };
  const thoughtful = () => many(3).map((turn) => ({ ...turn, reasoning: "Let me see." }));

  test.each([
    ["reasoning_content", 400, { message: "property 'reasoning_content' is unsupported" }],
    [
      "reasoning_content",
      422,
      { detail: [{ type: "extra_forbidden", loc: ["reasoning_content"] }] },
    ],
    ["max_tokens", 400, { message: "Unsupported parameter. Use 'max_completion_tokens' instead." }],
    ["stream_options", 400, { message: "Unrecognized request argument supplied: stream_options" }],
    ["response_format", 400, "'response_format.type' must be 'json_schema' or 'text'"],
  ])("that refuses %s with %i is sent it once", async (field, status, error) => {
    const refuses = refusing(field, status, error);
    const correction = { say: '{"title": "a"}' };
    const s = await stage([...thoughtful(), create({ name: "a" }), correction], {
      refuses,
      maxTokens: 99,
      // Without JSON mode, the stage takes the request for a correction to be one for a summary.
      summary: correction,
    });
    expect(await s.run()).toMatchObject({ stop: "done", totals: { retries: 1, failedCalls: 0 } });
    expect(s.requests.filter(refuses)).toHaveLength(1);
    expect(await s.titles()).toHaveLength(4);
    const { max_tokens, max_completion_tokens } = s.requests.at(-1);
    expect(field === "max_tokens" ? max_completion_tokens : max_tokens).toBe(99);
  });

  test("that needs reasoning_content keeps getting it, and its complaint is shown", async () => {
    const error = "The reasoning_content in the thinking mode must be passed back to the API.";
    const s = await stage([...thoughtful(), { status: 400, error }]);
    expect(await s.run()).toMatchObject({
      text: expect.stringContaining(error),
      totals: { retries: 0 },
    });
    expect(s.requests.at(-1).messages[2].reasoning_content).toBe("Let me see.");
  });

  test("that says the context is full, in any server's words, is sent a shorter conversation", async () => {
    const llamaCpp = "the request exceeds the available context size, try increasing it";
    const refusals = [
      { status: 400, error: { code: 400, message: llamaCpp } },
      { status: 500, error: { code: 500, message: "Context size has been exceeded." } },
      // LM Studio sends a bare string, and either of them may send it inside the stream.
      { status: 400, error: llamaCpp },
      { error: llamaCpp },
      { error: { message: llamaCpp } },
      ...[
        "The number of tokens to keep from the initial prompt is greater than the context length",
        "The decoder prompt (length 9000) is longer than the maximum model length of 8192.",
        "prompt too long; exceeded max context length by 12 tokens",
        "Input validation error: `inputs` tokens + `max_new_tokens` must be <= 4096.",
        "The input token count (1196265) exceeds the maximum number of tokens allowed (1048575).",
        "This model's maximum prompt length is 131072 but the request contains 148231 tokens.",
        "Please reduce the length of the messages or completion.",
        "Input is too long for requested model.",
        "Your request exceeded model token limit: 262144",
        "'max_completion_tokens' is too large. This model's maximum context length is 4096 tokens.",
      ].map((message) => ({ status: 400, error: { message } })),
    ];
    const turns = [];
    const s = await stage(turns, { maxTokens: 99 });
    for (const [index, refusal] of refusals.entries()) {
      turns.push(...many(3), refusal);
      const { stop, totals } = await s.run();
      const outcome = [stop, totals.retries, s.seen("compaction").length];
      expect(outcome, JSON.stringify(refusal)).toEqual(["done", 0, index + 1]);
    }
  });
});

describe("the cascade", () => {
  const models = ["first", "second"];

  test("moves on when a model stays down, says so, and returns after the cool-down", async () => {
    const pause = () => new Promise((resolve) => setTimeout(resolve, 1100, create({ title: "x" })));
    const s = await stage([...times(4, () => ({ status: 429 })), pause], {
      models,
      coolDownSeconds: 1,
    });
    expect((await s.run()).stop).toBe("done");
    expect(s.requests.slice(3).map(({ model }) => model)).toEqual(["first", "second", "first"]);
    expect(s.seen("switch").map(({ reason }) => reason)).toEqual([
      expect.stringContaining("HTTP 429"),
      "its cool-down is over",
    ]);
  });

  test("moves on past a spending threshold", async () => {
    const prices = { first: { input: 10, output: 0 }, second: { input: 1, output: 0 } };
    const s = await stage(many(3), { models, prices, switchAtCost: 0.015 });
    await s.run();
    expect(s.requests.map(({ model }) => model)).toEqual(["first", "first", "second", "second"]);
  });
});

describe("context", () => {
  const thinking = (s) => s.requests.filter(({ tools }) => tools);

  test("is summarised every 8 observations by the cheaper model, keeping the goal and the last messages", async () => {
    const s = await stage(many(9), { summaryModel: "cheap" });
    expect((await s.run()).stop).toBe("done");
    expect(s.requests.findIndex(({ model }) => model === "cheap")).toBe(8);
    const { messages } = s.requests[9];
    expect(messages.map(({ role }) => role)).toEqual([
      "system",
      "user",
      "assistant",
      "tool",
      "assistant",
      "tool",
    ]);
    expect(messages[1].content).toMatch(/^THE GOAL.*THE SUMMARY$/s);
  });

  test("never parts a call from its result when a new goal shifts the cut, and drops turns if summarising fails", async () => {
    const s = await stage([...many(3), { say: "Done." }, ...many(1), TOO_LONG], {
      summary: { status: 400 },
    });
    await s.run();
    expect((await s.run("SECOND GOAL")).stop).toBe("done");
    expect(s.seen("compaction")).toMatchObject([{ how: "dropped" }]);
    expect(JSON.stringify(s.requests.at(-1).messages).match(/SECOND GOAL|were dropped/g)).toEqual([
      "were dropped",
      "SECOND GOAL",
    ]);
  });

  test("caps each observation, shortens them as a last resort, and summarises near the budget", async () => {
    const write = { calls: [["write_document", { doc_id: "a", content: "x".repeat(20_000) }]] };
    const read = { calls: [["read_doc_contents", { doc_id: "a" }]] };
    const s = await stage([write, read, TOO_LONG, read], {
      observationCharacters: 2000,
      contextTokens: 5000,
    });
    expect((await s.run()).stop).toBe("done");
    expect(
      thinking(s)
        .slice(2, 4)
        .map((request) => Math.round(lastSaid(request).length / 1000)),
    ).toEqual([2, 1]);
    expect(s.seen("compaction").map(({ how }) => how)).toEqual(["shortened", "summarised"]);
  });
});

test.each([
  ["steps", many(9), { budget: { steps: 2 } }, 2],
  ["tokens", many(9), { budget: { tokens: 3000 } }, 3],
  ["cost", many(9), { budget: { cost: 0.0015 }, prices: { first: { input: 1, output: 0 } } }, 2],
  ["seconds", [{ fault: "hang" }], { budget: { seconds: 0.5 } }, 0],
  ["repeating", times(9, () => ({ calls: [["get_task", { task_id: "T-9" }]] })), {}, 3],
  ["cut_off", [{ say: "It was the best of", finish: "length" }], {}, 0],
])("a run stops on %s, and says so", async (stop, turns, options, calls) => {
  const s = await stage(turns, options);
  expect(await s.run()).toMatchObject({
    stop,
    text: expect.stringMatching(/\w+ \w+/),
    totals: { calls },
  });
  expect(s.seen("end")).toHaveLength(1);
});

test("a short run of the benchmark lands every call once, and only with the defences on", () => {
  const table = execFileSync(process.execPath, ["bench/agent.ts", "--conversations", "8"], {
    encoding: "utf8",
  });
  expect(table).toContain("| + context | 100.00% | 0.00 | 0 |");
  expect(table).not.toContain("| No defence | 100.00%");
});
