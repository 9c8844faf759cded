import type { AgentEvent, AgentOptions, RunResult, Stop, Totals } from "./types.ts";

/** Ends a run early, from any depth. */
export class Halt extends Error {
  readonly stop: Stop;

  constructor(stop: Stop, message: string) {
    super(message);
    this.stop = stop;
  }
}

const MOST_REPEATS = 3;

/** Counts what one run does, and halts it at its limits. */
export class Meter {
  readonly #budget: NonNullable<AgentOptions["budget"]>;
  readonly #started = Date.now();
  readonly #totals: Totals = {
    steps: 0,
    calls: 0,
    failedCalls: 0,
    retries: 0,
    repairs: 0,
    tokens: 0,
    ms: 0,
  };
  readonly #failures = new Map<string, number>();

  constructor({ budget = {}, prices = {} }: AgentOptions) {
    this.#budget = budget;
    if (Object.keys(prices).length > 0) this.#totals.cost = 0;
  }

  count(event: AgentEvent): void {
    const totals = this.#totals;
    if (event.type === "retry") totals.retries++;
    if (event.type === "repair") totals.repairs++;
    if (event.type === "result") totals.calls++;
    if (event.type === "result" && !event.ok) totals.failedCalls++;
    if (event.type !== "reply") return;
    totals.tokens += event.inputTokens + event.outputTokens;
    if (totals.cost !== undefined) totals.cost += event.cost;
  }

  /** `call` stands for a tool with its arguments. */
  noteOutcome(call: string, ok: boolean): void {
    if (ok) this.#failures.delete(call);
    else this.#failures.set(call, (this.#failures.get(call) ?? 0) + 1);
  }

  beginStep(): void {
    const [repeated] = [...this.#failures].find(([, count]) => count >= MOST_REPEATS) ?? [];
    if (repeated)
      throw new Halt(
        "repeating",
        `The same call failed ${MOST_REPEATS} times: ${repeated.slice(0, 200)}`,
      );
    const limits = { ...this.#budget, steps: this.#budget.steps ?? 50 };
    for (const name of ["steps", "tokens", "cost"] as const) {
      const limit = limits[name] ?? Infinity;
      if ((this.#totals[name] ?? 0) >= limit)
        throw new Halt(
          name,
          `The limit on ${name}, ${limit}, was reached before the work was done.`,
        );
    }
    this.#totals.steps++;
  }

  result(stop: Stop, text: string): RunResult {
    return { stop, text, totals: { ...this.#totals, ms: Date.now() - this.#started } };
  }
}
