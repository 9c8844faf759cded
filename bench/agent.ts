// Runs scripted conversations against a real Docket, with faults, as each defence is switched on.
// docs/performance.md has the method.
import { parseArgs } from "node:util";
import * as fc from "fast-check";
import { Agent } from "../src/agent/index.ts";
import { type ChatRequest, startGateway, TOO_LONG, type Turn } from "./gateway.ts";
import { Bench } from "./servers.ts";

const { values } = parseArgs({ options: { conversations: { type: "string", default: "200" } } });
const CONVERSATIONS = Number(values.conversations);
const CALLS = 20;
const FAULTED_PERCENT = 12;
const FAULTS = [
  "429",
  "500",
  "broken stream",
  "lost request",
  "lost reply",
  "bad JSON",
  "wrong type",
  "model down",
  "too long",
  "made-up tool",
  "cut off",
] as const;

const STAGES = {
  "No defence": { models: ["first"], defences: { retry: false, repair: false, context: false } },
  "+ retry": { models: ["first"], defences: { repair: false, context: false } },
  "+ argument repair": { models: ["first"], defences: { context: false } },
  "+ model cascade": { models: ["first", "second"], defences: { context: false } },
  "+ context": { models: ["first", "second"], defences: {} },
};

const roll = fc.noBias(fc.nat(99));
/** For each call: whether it is faulted, how, and whether a passing fault strikes again on each retry. */
const draws = await fc.sample(
  fc.tuple(roll, fc.noBias(fc.constantFrom(...FAULTS)), roll, roll, roll),
  { seed: 6, numRuns: CONVERSATIONS * CALLS },
);

/** One conversation's side of the script. Each call creates one task with a title of its own. */
class Script {
  readonly label: string;
  readonly #first: number;
  call = 0;
  #strikes = 0;
  #tooLong = 0;
  /** Attempts at the tool call that are still to be lost. */
  losing: string[] = [];

  constructor(stage: number, conversation: number) {
    this.label = `c${stage}-${conversation}`;
    this.#first = conversation * CALLS;
  }

  next(): void {
    [this.call, this.#strikes, this.#tooLong] = [this.call + 1, 0, 0];
  }

  turn({ model, messages }: ChatRequest): Turn {
    const draw = draws[this.#first + this.call];
    if (this.call >= CALLS || !draw) return { say: "Done." };
    const [chance, kind, ...again] = draw;
    const fault = chance < FAULTED_PERCENT ? kind : undefined;
    const lasts = 1 + [...again, 100].findIndex((value) => value >= FAULTED_PERCENT);
    const strike = this.#strikes++;
    const args = { title: `${this.label} call ${this.call}`, labels: [this.label], priority: 3 };
    const json = JSON.stringify(args);

    if (strike < lasts && (fault === "429" || fault === "500")) return { status: Number(fault) };
    if (strike < lasts && fault === "broken stream")
      return { calls: [["create_task", args]], fault: "break" };
    if (fault === "model down" && model === "first") return { status: 503 };
    // It stays too long until there are fewer messages. A conversation this short could not be shortened.
    if (fault === "too long" && strike === 0 && messages.length > 8)
      this.#tooLong = messages.length;
    if (this.#tooLong && messages.length >= this.#tooLong) return TOO_LONG;
    // These two are sent again once the model has been told what was wrong.
    if (strike === 0 && fault === "made-up tool") return { calls: [["add_task", args]] };
    if (strike === 0 && fault === "cut off")
      return { calls: [["create_task", json.slice(0, 14)]], finish: "length" };

    this.next();
    this.losing = fault?.startsWith("lost") ? Array(lasts).fill(fault) : [];
    if (fault === "bad JSON")
      return { calls: [["create_task", `\`\`\`json\n${json.replace(/\}$/, ",}")}\n\`\`\``]] };
    return {
      calls: [["create_task", fault === "wrong type" ? { ...args, priority: { level: 3 } } : args]],
    };
  }
}

const scripts = new Map<string, Script>();
const gateway = await startGateway((request) => {
  const said = request.messages.map(({ content }) => content).join("\n");
  if (request.response_format)
    return {
      say: JSON.stringify({
        ...JSON.parse(`${request.messages.at(-1)?.content}`).rejected,
        priority: 3,
      }),
    };
  if (!request.tools) return { say: "Some tasks were created." };
  return scripts.get(/c\d+-\d+/.exec(said)?.[0] ?? "")?.turn(request) ?? { status: 400 };
});

await using bench = new Bench();
const { docket, ...server } = await bench.docket();

/** Returns the titles that the workspace ends up with. */
async function converse(
  script: Script,
  stage: (typeof STAGES)[keyof typeof STAGES],
): Promise<string[]> {
  scripts.set(script.label, script);
  const lossy = async (url: string | URL, init?: RequestInit) => {
    const loss = `${init?.body}`.includes("tools/call") && script.losing.pop();
    if (!loss) return fetch(url, init);
    if (loss === "lost reply") await (await fetch(url, init)).text();
    throw new TypeError("fetch failed");
  };
  const address = { url: `${server.origin}/mcp`, key: server.token, fetch: lossy };
  const agent = new Agent({
    ...stage,
    server: address,
    baseUrl: gateway.baseUrl,
    policy: { yes: true },
    backoffMs: 1,
    coolDownSeconds: 0.01,
  });
  // A run that stops loses its call, and the conversation goes on with the next.
  while (
    (await agent.run(`Create the tasks of ${script.label}`)).stop !== "done" &&
    script.call < CALLS
  )
    script.next();
  await agent.close();
  return (await Array.fromAsync(docket.tasks({ label: script.label }))).map(({ title }) => title);
}

try {
  const faulted = draws.filter(([chance]) => chance < FAULTED_PERCENT).length;
  console.log(
    `${CONVERSATIONS} conversations of ${CALLS} calls; ${faulted} of the ${draws.length} are faulted\n`,
  );
  console.log(
    "| Defences | Calls that landed | Failures in 20 calls | Duplicate writes |\n| --- | ---: | ---: | ---: |",
  );
  for (const [index, [name, stage]] of Object.entries(STAGES).entries()) {
    const queue = Array.from(
      { length: CONVERSATIONS },
      (_, conversation) => new Script(index, conversation),
    );
    const titles: string[] = [];
    const work = async () => {
      for (let script = queue.pop(); script; script = queue.pop())
        titles.push(...(await converse(script, stage)));
    };
    await Promise.all(Array.from({ length: 8 }, work));
    const landed = new Set(titles.filter((title) => / call \d+$/.test(title))).size;
    const share = landed / draws.length;
    console.log(
      `| ${name} | ${(100 * share).toFixed(2)}% | ${(CALLS * (1 - share)).toFixed(2)} | ${titles.length - landed} |`,
    );
  }
} finally {
  gateway.stop();
}
