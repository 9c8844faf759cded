import type { ComponentChildren } from "preact";
import type { InboxItem, InboxKind } from "../../model/inbox.ts";
import type { ListedTask, TaskDetail } from "../../model/task-views.ts";
import { isInReview, Lease } from "../board/marks.tsx";
import { moveTask } from "../board/move.ts";
import { useAction } from "../data/action.ts";
import { useBackend } from "../data/backend.ts";
import { dismissMention } from "../data/inbox.ts";
import { taskPath } from "../data/paths.ts";
import { useQuery } from "../data/query.ts";
import { addNote, answer, replyDraftName } from "../review/replies.ts";
import { isEscalated, Review } from "../review/review.tsx";
import { SpecChanges } from "../review/spec-changes.tsx";
import { loadTask } from "../task/load.ts";
import { Link } from "../ui/link.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { ReplyForm } from "../ui/reply-form.tsx";
import { Loaded, Problem } from "../ui/states.tsx";
import { Ago } from "../ui/time.tsx";
import { counted } from "../ui/words.ts";

/** Loads the whole of a task once for each version, as one request for each item on every refresh would pass the rate limit. */
function WithDetail(props: { task: ListedTask; children(task: TaskDetail): ComponentChildren }) {
  const backend = useBackend();
  const { id, version, docs_changed } = props.task;
  const query = useQuery(["inbox task", id, version, docs_changed], () => loadTask(backend, id), {
    once: true,
    keepLast: true,
  });
  return <Loaded query={query}>{({ task }) => props.children(task)}</Loaded>;
}

function ReviewBody({ task }: InboxItem) {
  return (
    <WithDetail task={task}>
      {(detail) => (
        <>
          {detail.description && (
            <details>
              <summary>What was asked for</summary>
              <Markdown text={detail.description} />
            </details>
          )}
          <Review task={detail} />
        </>
      )}
    </WithDetail>
  );
}

function QuestionBody(item: InboxItem) {
  const backend = useBackend();
  const { task, note } = item;
  return (
    <>
      {note && <Markdown text={note.text} />}
      {isEscalated(task) && <ReviewBody {...item} />}
      {!isEscalated(task) && backend.can("update_task") && (
        <ReplyForm
          name={replyDraftName(task.id, "question")}
          label={`Answer to ${task.id}`}
          placeholder="Your answer"
          reply={{ label: "Answer", send: (text) => answer(backend, task, text) }}
        />
      )}
    </>
  );
}

function MentionBody({ task, note }: InboxItem) {
  const backend = useBackend();
  const { run, busy, error } = useAction();
  if (!note) return null;
  const dismissal = (
    <button type="button" disabled={busy} onClick={() => run(() => dismissMention(note.id))}>
      Dismiss
    </button>
  );
  return (
    <>
      <Markdown text={note.text} />
      <Problem error={error} />
      {backend.can("update_task") ? (
        <ReplyForm
          name={replyDraftName(task.id, "mention")}
          label={`Reply on ${task.id}`}
          placeholder="Your reply"
          reply={{ label: "Reply", send: (text) => addNote(backend, task.id, text) }}
        >
          {dismissal}
        </ReplyForm>
      ) : (
        <footer>{dismissal}</footer>
      )}
    </>
  );
}

function StalledBody({ task }: InboxItem) {
  const backend = useBackend();
  const { run, busy } = useAction();
  // Setting submitted work to pending would throw the submission away.
  if (isInReview(task)) {
    return (
      <>
        <p>Its reviewers keep losing it: the lease ran out several times.</p>
        <footer>
          <Link class="button" href={taskPath(task.id)}>
            Review it yourself
          </Link>
        </footer>
      </>
    );
  }
  return (
    <>
      <p>Agents keep losing this task: its lease ran out several times.</p>
      {backend.can("update_task") && (
        <footer>
          <button
            type="button"
            disabled={busy}
            onClick={() => run(() => moveTask(backend, task, "pending"))}
          >
            Offer it again
          </button>
        </footer>
      )}
    </>
  );
}

function OutdatedBody({ task }: InboxItem) {
  return <WithDetail task={task}>{(detail) => <SpecChanges task={detail} />}</WithDetail>;
}

const BODIES: Record<InboxKind, (item: InboxItem) => ComponentChildren> = {
  question: QuestionBody,
  review: ReviewBody,
  mention: MentionBody,
  stalled: StalledBody,
  outdated: OutdatedBody,
};

/** One thing that waits, and the means to settle it. */
export function Item({ item }: { item: InboxItem }) {
  const { kind, task, note, for_me } = item;
  const Body = BODIES[kind];
  const author = kind === "review" ? task.submitted_by : note?.by;
  return (
    <article class="inbox-item stack" aria-label={`${task.id} ${task.title}`}>
      <header>
        <h3>
          <Link class="mention" href={taskPath(task.id)}>
            <span class="id">{task.id}</span>
            <span>{task.title}</span>
          </Link>
        </h3>
        {for_me && kind !== "mention" && <span class="chip review">For you</span>}
        {!for_me && task.ask && <span class="chip">Asks {task.ask}</span>}
        {task.rejections && (
          <span class="chip warning">{counted(task.rejections, "rejection")}</span>
        )}
        {task.claimed_by && <Lease task={task} />}
        {author && (
          <p class="faint">
            {author} {note && <Ago at={note.at} />}
          </p>
        )}
      </header>
      <Body {...item} />
    </article>
  );
}
