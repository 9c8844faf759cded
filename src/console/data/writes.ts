import { DocketError } from "../../client/errors.ts";
import { randomKey } from "../../client/transport.ts";

/** After one of these, a write may or may not have been stored. */
const UNANSWERED = ["network", "timeout", "unavailable"];

let queue: Promise<unknown> = Promise.resolve();
let underWay = 0;
addEventListener("beforeunload", (event) => underWay > 0 && event.preventDefault());

let unanswered: { request: string; key: string } | undefined;

/**
 * Sends writes in the order in which they were made, and each only once: if the last one got no answer and
 * is made again, it goes with the same idempotency key.
 */
export function writeOnce<Result>(
  request: unknown,
  send: (key: string) => Promise<Result>,
): Promise<Result> {
  const text = JSON.stringify(request);
  underWay++;
  const sending = queue.then(async () => {
    const key = unanswered?.request === text ? unanswered.key : randomKey();
    unanswered = undefined;
    try {
      return await send(key);
    } catch (error) {
      if (!(error instanceof DocketError) || UNANSWERED.includes(error.code))
        unanswered = { request: text, key };
      throw error;
    }
  });
  queue = sending.catch(() => {}).then(() => underWay--);
  return sending;
}
