import type { Outcome } from "../../model/failure.ts";
import type { CallerContext } from "../context.ts";
import {
  callWorkspace,
  type StepInput,
  type StepName,
  type StepOutput,
  type WorkspaceStub,
} from "../rpc.ts";

export type Transfer = Awaited<ReturnType<typeof openTransfer>>;

/** Checks the caller's right to a transfer, and returns the means to take its steps. */
export async function openTransfer(c: CallerContext, kind: "upload" | "import" | "read") {
  const { workspace, credential } = c.caller;
  c.trace.read = kind === "read";
  const { timezone } = await callWorkspace(c, workspace, (stub) =>
    stub.openTransfer(credential, kind),
  );

  function step<Name extends StepName>(name: Name, input: StepInput<Name>) {
    const sent = name === "upload" ? input : JSON.stringify(input);
    // A stub's type loses the tie between a step's name and its output.
    const send = (stub: WorkspaceStub) =>
      stub.transfer(credential, name, sent) as Promise<Outcome<StepOutput<Name>>>;
    // A second start would find the first one's lock.
    return callWorkspace(c, workspace, send, { repeatable: name !== "beginRestore" });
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
    batch = [];
    size = 0;
    // Where the Worker and its objects share a thread, only a timer lets other requests in.
    await scheduler.wait(1);
  }
  if (batch.length > 0) yield batch;
}
