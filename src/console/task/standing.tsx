import { FileLock, Hourglass } from "lucide-preact";
import type { TaskDetail } from "../../model/task-views.ts";
import { NotBefore, Progress, Reservation } from "../board/marks.tsx";
import { useBackend } from "../data/backend.ts";
import { taskPath } from "../data/paths.ts";
import { withProject } from "../projects/choice.ts";
import { Link } from "../ui/link.tsx";
import { withLocalTimes } from "../ui/time.tsx";

/** How far a task has come, and what keeps it from going on. */
export function Standing({ task }: { task: TaskDetail }) {
  const { timeZone } = useBackend();
  return (
    <>
      {task.progress && (
        <p class="inline standing">
          <Progress {...task.progress} />
          <Link class="accent" href={withProject("/", task.id)}>
            Open its board
          </Link>
        </p>
      )}
      {task.question && (
        <div class="notice warning stack tight">
          <b>It waits for an answer{task.ask && ` from ${task.ask}`}</b>
          <p class="verbatim">{task.question}</p>
        </div>
      )}
      {task.stalled && (
        <p class="notice danger">
          Agents keep losing this task: its lease ran out several times. Move it to To do to offer
          it again.
        </p>
      )}
      {task.not_before && (
        <p class="notice">
          <Hourglass />
          <span>
            <NotBefore time={task.not_before} />
            {!task.start && ", with a task above it"}. It is not ready until then.
          </span>
        </p>
      )}
      {task.path_conflict && (
        <p class="notice">
          <FileLock />
          <span>
            <Reservation {...task.path_conflict} />. This task is not handed out meanwhile.
          </span>
        </p>
      )}
      {task.held_up_by && (
        <div class="notice stack tight">
          <b>Held up by</b>
          <ul aria-label="Held up by">
            {task.held_up_by.map(({ id, title, reason }) => (
              <li>
                <Link href={taskPath(id)}>
                  <span class="id">{id}</span> {title}
                </Link>{" "}
                <span class="faint">{withLocalTimes(reason, timeZone)}</span>
              </li>
            ))}
          </ul>
        </div>
      )}
    </>
  );
}
