export const BATCH_ROWS = 500;

/** Consecutive items, at most so many and about so large. */
export async function* batchesOf<Item>(
  items: Iterable<Item> | AsyncIterable<Item>,
  sizeOf: (item: Item) => number,
  most = BATCH_ROWS,
): AsyncGenerator<Item[]> {
  let batch: Item[] = [];
  let size = 0;
  for await (const item of items) {
    size += sizeOf(item);
    if (batch.push(item) < most && size < 1_000_000) continue;
    yield batch;
    batch = [];
    size = 0;
    // Where the Worker and its objects share a thread, only a timer lets other requests in.
    await scheduler.wait(1);
  }
  if (batch.length > 0) yield batch;
}
