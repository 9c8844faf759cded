import type { TaskView } from "../../model/task-views.ts";
import { draftOf } from "../data/drafts.ts";
import { ask } from "../ui/questions.tsx";

/** Pairs of a check and its evidence, so that each text stays with its check if the list changes. */
const evidenceDraft = (id: string) => draftOf<[string, string][]>(`${id} evidence`);

/** What was typed for each check, or else what the task has from an earlier submission. */
function evidenceOf({ id, checks = [], evidence = [] }: TaskView): string[] {
  const typed = new Map(evidenceDraft(id).value);
  return checks.map((check, index) => typed.get(check) ?? evidence[index] ?? "");
}

function EvidenceFields({ task }: { task: TaskView }) {
  const draft = evidenceDraft(task.id);
  const evidence = evidenceOf(task);
  function keep(check: string, field: HTMLTextAreaElement) {
    field.setCustomValidity(field.value.trim() ? "" : "Say what you ran or saw.");
    draft.keep([...new Map(draft.value).set(check, field.value)]);
  }
  return (
    <div class="stack">
      <p class="faint">For each check, say what you ran or saw.</p>
      {task.checks?.map((check, index) => (
        <label key={check} class="stack tight">
          <b>{check}</b>
          <textarea
            required
            aria-label={check}
            data-first
            value={evidence[index]}
            onInput={({ currentTarget }) => keep(check, currentTarget)}
          />
        </label>
      ))}
    </div>
  );
}

/** Resolves with one text for each check, or with nothing if the person goes back. What they typed is kept. */
export async function askForEvidence(task: TaskView): Promise<string[] | undefined> {
  const isGiven = await ask({
    title: `Evidence for ${task.id}`,
    body: <EvidenceFields task={task} />,
    yes: task.review || task.inherited_review ? "Submit for review" : "Complete",
  });
  return isGiven ? evidenceOf(task) : undefined;
}

export function forgetEvidence(id: string): void {
  evidenceDraft(id).keep(undefined);
}
