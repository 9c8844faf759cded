import { GatewayError, type Reply } from "./gateway.ts";
import type { AgentOptions, Emit } from "./types.ts";

/** Picks the most preferred model that is not resting, and moves on when one is down or has cost enough. */
export class Cascade {
  readonly #options: AgentOptions;
  readonly #emit: Emit;
  readonly #resting = new Map<string, { until: number; reason: string }>();
  readonly #spent = new Map<string, number>();
  #current: string | undefined;

  constructor(options: AgentOptions, emit: Emit) {
    [this.#options, this.#emit, this.#current] = [options, emit, options.models[0]];
  }

  async ask(send: (model: string) => Promise<Reply>): Promise<Reply> {
    const isResting = (model: string) => (this.#resting.get(model)?.until ?? 0) > Date.now();
    // A resting model is still better than none.
    const order = this.#options.models.toSorted(
      (a, b) => Number(isResting(a)) - Number(isResting(b)),
    );
    const faults: string[] = [];
    for (const model of order) {
      if (model !== this.#current) {
        const left =
          this.#current && isResting(this.#current) ? this.#resting.get(this.#current) : undefined;
        this.#emit({ type: "switch", to: model, reason: left?.reason ?? "its cool-down is over" });
        this.#current = model;
      }
      try {
        const reply = await send(model);
        this.#charge(model, reply.cost);
        return reply;
      } catch (error) {
        if (!(error instanceof GatewayError) || error.kind !== "down") throw error;
        this.#rest(model, error.message);
        faults.push(error.message);
      }
    }
    throw new GatewayError("down", faults.join("; "));
  }

  #charge(model: string, cost: number): void {
    const spent = (this.#spent.get(model) ?? 0) + cost;
    const enough = spent >= (this.#options.switchAtCost ?? Infinity);
    this.#spent.set(model, enough ? 0 : spent);
    if (enough) this.#rest(model, `${model} has cost $${spent.toFixed(4)}`);
  }

  #rest(model: string, reason: string): void {
    this.#resting.set(model, {
      until: Date.now() + 1000 * (this.#options.coolDownSeconds ?? 60),
      reason,
    });
  }
}
