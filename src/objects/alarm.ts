/** An object has one alarm. This keeps it at the earliest time that anything has asked for. */
export class Alarm {
  readonly #storage: DurableObjectStorage;
  #at = Infinity;

  constructor(ctx: DurableObjectState) {
    this.#storage = ctx.storage;
    ctx.blockConcurrencyWhile(async () => {
      this.#at = (await ctx.storage.getAlarm()) ?? Infinity;
    });
  }

  /** Setting an alarm is billed as a row written, so one that is early enough is left alone. */
  ringBy(time: number | undefined): void {
    if (time === undefined || time >= this.#at) return;
    this.#at = time;
    // The runtime holds back the object's replies until this is stored.
    void this.#storage.setAlarm(time);
  }

  /** Call when it has rung, or storage has been wiped. */
  reset(): void {
    this.#at = Infinity;
  }
}
