export const BATCH_ROWS = 500;

const BATCH_SIZE = 1_000_000;

/** Call between the steps of long work. Where the Worker and its objects share a thread, only a timer gives way. */
export function letOtherRequestsIn(): Promise<void> {
  return scheduler.wait(1);
}

/** Groups items in order. A batch ends at `most` items, or once their sizes add up to `BATCH_SIZE`. */
export async function* batchesOf<Item>(
  items: Iterable<Item> | AsyncIterable<Item>,
  sizeOf: (item: Item) => number,
  most = BATCH_ROWS,
): AsyncGenerator<Item[]> {
  let batch: Item[] = [];
  let size = 0;
  for await (const item of items) {
    size += sizeOf(item);
    batch.push(item);
    if (batch.length < most && size < BATCH_SIZE) continue;
    yield batch;
    batch = [];
    size = 0;
    await letOtherRequestsIn();
  }
  if (batch.length > 0) yield batch;
}
