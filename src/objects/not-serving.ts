import { Refusal } from "../model/failure.ts";
import type { WorkspaceState } from "./state.ts";

function damaged(): Refusal {
  const message =
    "This workspace's database is damaged. Its operator can restore it from a backup, or erase it.";
  return new Refusal("internal", message, { reason: "damaged" });
}

/** Says why an object does not serve its workspace, if it has one. The Worker follows a move, and waits for the end of one. */
export function refuseIfNotServing(state: WorkspaceState): void {
  const { isDamaged, forwardedTo, takeover } = state;
  if (isDamaged) throw damaged();
  const message = "The workspace is being moved or restored. Nothing was stored; try again.";
  const retry_after_seconds = 5;
  if (forwardedTo.value) {
    const moved = { from: state.objectId, to: forwardedTo.value };
    throw new Refusal("unavailable", message, { reason: "moving", moved, retry_after_seconds });
  }
  if (takeover.isFilling)
    throw new Refusal("unavailable", message, { reason: "moving", retry_after_seconds });
}
