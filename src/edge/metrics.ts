import { DAY, MINUTE, SECOND } from "../model/limits.ts";
import { describeError, log } from "../model/log.ts";
import type { Context } from "./context.ts";
import { callMetrics } from "./rpc.ts";

const CALLS = "docket_tool_calls_total";
const DURATION = "docket_tool_duration_seconds";
const AUTH_FAILURES = "docket_auth_failures_total";
const RATE_LIMITED = "docket_rate_limited_total";
const BUCKETS = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, Infinity];
const SEND_INTERVAL_MS = 5 * SECOND;
/** Each sending costs a request and a row, so it is rare on a server that nobody has scraped for a day. */
const UNSCRAPED_INTERVAL_MS = 15 * MINUTE;

/** An instance's counts since it last sent them to the metrics object. */
export class MetricsBuffer {
  /** By series. A bucket counts only its own range. */
  #unsent: Record<string, number> = {};
  #sendingAt = 0;
  #quietUntil = 0;

  countCall(tool: string, outcome: string, ms: number): void {
    this.#add(`${CALLS}{tool="${tool}",outcome="${outcome}"}`);
    this.#add(`bucket ${BUCKETS.find((bound) => ms / SECOND <= bound)} ${tool}`);
    this.#add(`sum ${tool}`, ms / SECOND);
  }

  /** Call as a request ends. What is unsent goes out after the reply, at most once in an interval. */
  countRequest(c: Context, now: number): void {
    const { code, tool } = c.trace;
    if (code === "unauthorized") this.#add(AUTH_FAILURES);
    else if (code === "rate_limited") this.#add(RATE_LIMITED);
    else if (!tool) return;

    if (now < this.#sendingAt || now < this.#quietUntil) return;
    this.#sendingAt = now + SEND_INTERVAL_MS;
    const sending = scheduler.wait(SEND_INTERVAL_MS).then(() => this.send(c));
    c.executionCtx.waitUntil(
      sending.catch((error) => log(c.config, "warn", "metrics", describeError(error))),
    );
  }

  /** Returns the totals of all isolates. `scrapedAt` is the time, if a scraper is asking for them. */
  async send(c: Context, scrapedAt?: number) {
    const counts = this.#unsent;
    this.#unsent = {};
    const totals = await callMetrics(c, (metrics) => metrics.add(counts, scrapedAt));
    const now = Date.now();
    const isScraped = now - (totals.scraped_at ?? 0) < DAY;
    this.#quietUntil = isScraped ? 0 : now + UNSCRAPED_INTERVAL_MS;
    return totals;
  }

  #add(series: string, count = 1): void {
    this.#unsent[series] = (this.#unsent[series] ?? 0) + count;
  }
}

/** The totals of all isolates, in Prometheus's text format. */
export async function exposition(c: Context): Promise<string> {
  const totals = await c.docket.metrics.send(c, Date.now());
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
