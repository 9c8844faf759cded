import type { Outcome } from "../../model/failure.ts";
import type { Upload } from "../../model/file.ts";
import { identify } from "../auth/principal.ts";
import type { Context } from "../context.ts";
import { askWorkspace, type WorkspaceStub } from "../rpc.ts";

export type Transfer = Awaited<ReturnType<typeof openTransfer>>;

/** Checks the caller's right to a transfer, and returns the means to take its steps. */
export async function openTransfer(c: Context, kind: "upload" | "import" | "read") {
  const { workspace, proof } = await identify(c);
  c.get("trace").read = kind === "read";
  const { timezone } = await askWorkspace(c.env, workspace, (stub) =>
    stub.openTransfer(proof, kind),
  );

  function step<Name extends keyof TransferSteps>(name: Name, input: TransferSteps[Name]["input"]) {
    // `TransferSteps` ties each name to its input and its output.
    const sent = name === "upload" ? (input as Upload) : JSON.stringify(input);
    const send = (stub: WorkspaceStub) =>
      stub.transfer(proof, name, sent) as Promise<Outcome<TransferSteps[Name]["output"]>>;
    // A second start would find the first one's lock.
    return askWorkspace(c.env, workspace, send, { repeatable: name !== "beginRestore" });
  }
  return { timezone, step };
}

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
    [batch, size] = [[], 0];
    // Where the Worker and its objects share a thread, only a timer lets other requests in.
    await scheduler.wait(1);
  }
  if (batch.length > 0) yield batch;
}
