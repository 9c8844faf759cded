import type { TaskView } from "../../model/task-views.ts";

/** A check, with the evidence that was handed in for it. */
export function Check({
  task,
  check,
}: {
  task: Pick<TaskView, "checks" | "evidence">;
  check: string;
}) {
  const evidence = task.evidence?.[task.checks?.indexOf(check) ?? -1];
  return (
    <span class="criterion">
      <span>{check}</span>
      {evidence && <span class="evidence verbatim">{evidence}</span>}
      {evidence === "" && <span class="failed">No evidence: this check was added later</span>}
    </span>
  );
}
