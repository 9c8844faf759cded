import type { Outcome } from "../../model/failure.ts";
import type { Target } from "../api/target.ts";
import type { CallerContext, Context } from "../context.ts";
import {
  callWorkspace,
  type StepInput,
  type StepName,
  type StepOutput,
  type TransferKind,
  type WorkspaceStub,
} from "../rpc.ts";

export type Transfer = Awaited<ReturnType<typeof openTransfer>>;

/** Checks the caller's right to a transfer, and returns the means to take its steps. */
export function openTransfer(c: CallerContext, kind: TransferKind, isPreview = false) {
  return openTransferFor(c, c.caller, kind, isPreview);
}

export async function openTransferFor(
  c: Context,
  { workspace, credential }: Target,
  kind: TransferKind,
  isPreview = false,
) {
  c.trace.read = kind === "read";
  const { timezone } = await callWorkspace(c, workspace, (stub) =>
    stub.openTransfer(credential, kind, isPreview),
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
