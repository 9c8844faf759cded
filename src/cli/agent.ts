import { appendFileSync } from "node:fs";
import { createInterface } from "node:readline";
import type { Command } from "commander";
import { Agent, type AgentEvent, type RunResult, type ServerAddress } from "../agent/index.ts";
import { connectionOf, requireKey } from "./settings.ts";
import { oneLine, print, safe, warn } from "./terminal.ts";

const INTERRUPTED = 130;

function serverOf(command: Command): ServerAddress {
  const { server } = command.opts();
  if (/^https?:\/\//.test(server ?? "")) return { url: server, key: process.env.MCP_TOKEN };
  if (server) return { command: "sh", args: ["-c", `exec ${server}`] };
  const connection = connectionOf(command);
  if (connection.url) return { url: `${connection.url}/mcp`, key: requireKey(connection) };
  // The personal workspace lives in the user's folders, which these settings may have moved.
  const folders = Object.entries(process.env).flatMap(([name, value]) =>
    name.startsWith("XDG_") && value ? [[name, value]] : [],
  );
  return {
    command: process.execPath,
    args: [...process.argv.slice(1, 2), "stdio"],
    env: Object.fromEntries(folders),
  };
}

function closingLine({ stop, totals }: RunResult): string {
  const { calls, failedCalls, retries, repairs, tokens, ms, cost } = totals;
  const failed = failedCalls > 0 ? ` (${failedCalls} failed)` : "";
  const price = cost === undefined ? "cost unknown" : `$${cost.toFixed(4)}`;
  return `${stop}: ${calls} calls${failed}, ${retries} retries, ${repairs} repairs, ${tokens} tokens, ${(ms / 1000).toFixed(1)} s, ${price}`;
}

/** What is said of an event on standard error. */
function remark(event: AgentEvent): string | undefined {
  const brief = (text: string) => oneLine(text).slice(0, 200);
  switch (event.type) {
    case "call":
      return `→ ${event.tool} ${brief(JSON.stringify(event.args))}`;
    case "result":
      return event.ok ? undefined : `✗ ${event.tool}: ${brief(event.text)}`;
    case "retry":
      return `Trying ${event.of} again: ${brief(event.reason)}`;
    case "switch":
      return `Now using ${event.to}: ${brief(event.reason)}`;
    case "compaction":
      return `Earlier messages were ${event.how}.`;
    case "end":
      return event.stop === "done" ? closingLine(event) : `${event.text}\n${closingLine(event)}`;
    default:
      return undefined;
  }
}

/** The model's words go to standard output as they come, and all else to standard error. */
function reporter({ trace, json }: { trace?: string; json?: boolean }) {
  let midLine = false;
  if (trace) appendFileSync(trace, "", { mode: 0o600 });
  return (event: AgentEvent) => {
    if (event.type === "text") {
      if (!json) process.stdout.write(safe(event.text));
      midLine = !json;
      return;
    }
    if (midLine) print("");
    midLine = false;
    if (trace)
      appendFileSync(trace, `${JSON.stringify({ at: new Date().toISOString(), ...event })}\n`);
    const said = remark(event);
    if (said) warn(said);
    if (json && event.type === "end") print(JSON.stringify(event));
  };
}

export async function agentCommand(goal: string, command: Command): Promise<void> {
  const {
    apiKey,
    baseUrl = "",
    model = [],
    yes,
    readOnly,
    allow,
    deny,
    price,
    coolDown,
    ...flags
  } = command.optsWithGlobals();
  const interactive = process.stdin.isTTY;
  const interrupt = new AbortController();
  const interrupted = new Promise<undefined>((resolve) =>
    interrupt.signal.addEventListener("abort", () => resolve(undefined)),
  );
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => interrupt.abort());

  // Without readline's own line editing the terminal stays in its usual mode, where Ctrl-C is a signal.
  const lines =
    interactive || !goal
      ? createInterface({ input: process.stdin, terminal: false })[Symbol.asyncIterator]()
      : undefined;
  const readLine = async (prompt: string): Promise<string | undefined> => {
    if (interactive) process.stderr.write(prompt);
    return (await Promise.race([lines?.next(), interrupted]))?.value;
  };
  const ask = async (tool: string, args: object) => {
    warn(`${tool} ${JSON.stringify(args, null, 2)}`);
    return /^y(es)?$/i.test((await readLine("Run this? [y/N] "))?.trim() ?? "");
  };

  const { system, temperature, maxTokens } = flags;
  const { summaryModel, summariseEvery, contextTokens } = flags;
  const agent = new Agent({
    ...{ baseUrl, system, temperature, maxTokens },
    ...{ summaryModel, summariseEvery, contextTokens },
    apiKey: (apiKey ?? process.env.OPENAI_API_KEY)?.trim(),
    models: model,
    server: serverOf(command),
    policy: { yes, readOnly, allow, deny, ask: interactive ? ask : undefined },
    prices: price,
    switchAtCost: flags.switchAtCost,
    coolDownSeconds: coolDown,
    budget: {
      steps: flags.maxSteps,
      seconds: flags.maxSeconds,
      tokens: flags.maxTotalTokens,
      cost: flags.maxCost,
    },
    onEvent: reporter(flags),
  });

  let failed = false;
  for (
    let next = goal || (await readLine("> "));
    next !== undefined;
    next = goal ? undefined : await readLine("> ")
  ) {
    if (next.trim())
      failed = (await agent.run(next, { signal: interrupt.signal })).stop !== "done" || failed;
    if (interrupt.signal.aborted) break;
  }
  await agent.close();
  process.stdout.write("", () =>
    process.exit(interrupt.signal.aborted ? INTERRUPTED : Number(failed)),
  );
}
