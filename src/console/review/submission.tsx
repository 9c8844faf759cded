import type { Submission as Changes, TaskDetail } from "../../model/task-views.ts";
import { Edits } from "../activity/edits.tsx";
import { documentPath, taskPath } from "../data/paths.ts";
import { Link } from "../ui/link.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { Reference } from "../ui/reference.tsx";
import { Check } from "./checks.tsx";

/** The server cuts a submission's note short, and the task's notes have the whole of it. */
function noteOf({ submission, notes }: TaskDetail): string | undefined {
  const note = submission?.note;
  if (!note?.endsWith("…")) return note;
  return notes.findLast(({ text }) => text.startsWith(note.slice(0, -1)))?.text ?? note;
}

function AuthorsChanges({ changes, changes_cut }: Changes) {
  if (changes.length === 0 && !changes_cut) return null;
  return (
    <>
      <dt>Changes</dt>
      <dd class="stack tight">
        {changes.map(({ target, action, fields, without_claim }) => (
          <div class="step">
            <p>
              <span class="faint">{action}</span>
              <Link
                class="accent"
                href={/^T-\d+$/.test(target) ? taskPath(target) : documentPath(target)}
              >
                {target}
              </Link>
              {without_claim && <span class="chip">Same key, outside the claim</span>}
            </p>
            <Edits fields={fields} />
          </div>
        ))}
        {changes_cut && <p class="faint">Earlier changes are in Activity.</p>}
      </dd>
    </>
  );
}

/** What an author handed in. */
export function Submission({ task }: { task: TaskDetail }) {
  const note = noteOf(task);
  return (
    <dl class="submission">
      {note && (
        <>
          <dt>Note</dt>
          <dd>
            <Markdown text={note} />
          </dd>
        </>
      )}
      {task.checks && (
        <>
          <dt>Checks</dt>
          <dd class="stack">
            {task.checks.map((check) => (
              <Check key={check} task={task} check={check} />
            ))}
          </dd>
        </>
      )}
      {task.links && (
        <>
          <dt>Links</dt>
          <dd class="stack tight related">
            {task.links.map((link) => (
              <Reference key={link} link={link} />
            ))}
          </dd>
        </>
      )}
      {task.submission && <AuthorsChanges {...task.submission} />}
    </dl>
  );
}
