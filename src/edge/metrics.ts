import { SECOND } from "../model/limits.ts";
import { describeError, log } from "../model/log.ts";
import type { Context } from "./context.ts";
import { askMetrics } from "./rpc.ts";
import type { Trace } from "./trace.ts";

const CALLS = "docket_tool_calls_total";
const DURATION = "docket_tool_duration_seconds";
const AUTH_FAILURES = "docket_auth_failures_total";
const RATE_LIMITED = "docket_rate_limited_total";
const BUCKETS = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, Infinity];
const INTERVAL = 5 * SECOND;

/** This isolate's counts since it last sent them. A bucket counts only its own range. */
let unsent: Record<string, number> = {};
let sendingAt = 0;

function add(series: string, count = 1): void {
  unsent[series] = (unsent[series] ?? 0) + count;
}

export function countCall(tool: string, outcome: string, ms: number): void {
  add(`${CALLS}{tool="${tool}",outcome="${outcome}"}`);
  add(`bucket ${BUCKETS.find((bound) => ms / SECOND <= bound)} ${tool}`);
  add(`sum ${tool}`, ms / SECOND);
}

/** Call as a request ends. What is unsent goes out after the reply, at most once in an interval. */
export function countRequest(c: Context, { code, tool }: Trace, now: number): void {
  if (code === "unauthorized") add(AUTH_FAILURES);
  else if (code === "rate_limited") add(RATE_LIMITED);
  else if (!tool) return;

  if (now < sendingAt) return;
  sendingAt = now + INTERVAL;
  const sending = scheduler.wait(INTERVAL).then(() => send(c.env));
  c.executionCtx.waitUntil(
    sending.catch((error) => log(c.env, "warn", "metrics", describeError(error))),
  );
}

function send(env: Env) {
  const counts = unsent;
  unsent = {};
  return askMetrics(env, (metrics) => metrics.add(counts));
}

/** The totals of all isolates, in Prometheus's text format. */
export async function exposition(env: Env): Promise<string> {
  const totals = await send(env);
  const series = Object.keys(totals).sort();
  const line = (name: string) => `${name} ${totals[name] ?? 0}`;
  const family = (name: string, type: string, help: string) => [
    `# HELP ${name} ${help}`,
    `# TYPE ${name} ${type}`,
  ];

  const histogram = (tool: string) => {
    let count = 0;
    const buckets = BUCKETS.map((bound) => {
      count += totals[`bucket ${bound} ${tool}`] ?? 0;
      return `${DURATION}_bucket{tool="${tool}",le="${bound === Infinity ? "+Inf" : bound}"} ${count}`;
    });
    const labels = `{tool="${tool}"}`;
    return [
      ...buckets,
      `${DURATION}_sum${labels} ${totals[`sum ${tool}`]}`,
      `${DURATION}_count${labels} ${count}`,
    ];
  };
  const lines = [
    ...family(CALLS, "counter", "Tool calls, by tool and by ok or error code."),
    ...series.filter((name) => name.startsWith(CALLS)).map(line),
    ...family(
      DURATION,
      "histogram",
      "Time for a tool call to be answered, without any wait for work.",
    ),
    ...series.filter((name) => name.startsWith("sum ")).flatMap((name) => histogram(name.slice(4))),
    ...family(AUTH_FAILURES, "counter", "Requests refused for a missing or bad credential."),
    line(AUTH_FAILURES),
    ...family(RATE_LIMITED, "counter", "Requests refused by a rate limit."),
    line(RATE_LIMITED),
  ];
  return `${lines.join("\n")}\n`;
}
