import type { InboxItem } from "../../model/inbox.ts";
import { useBackend } from "../data/backend.ts";
import { draftNames, draftOf } from "../data/drafts.ts";
import { taskPath } from "../data/paths.ts";
import { addNote, replyDraftName, taskOfReplyDraft } from "../review/replies.ts";
import { Link } from "../ui/link.tsx";
import { ReplyForm } from "../ui/reply-form.tsx";

/** What was typed for items that have left the inbox, as when someone else answered first. */
export function Unsent({ items }: { items: InboxItem[] }) {
  const backend = useBackend();
  const shown = new Set(items.map(({ task, kind }) => replyDraftName(task.id, kind)));
  const unsent = draftNames.value.flatMap((name) => {
    const id = taskOfReplyDraft(name);
    return id && !shown.has(name) ? { name, id } : [];
  });
  if (unsent.length === 0) return null;
  return (
    <section class="stack" aria-label="Not sent">
      <h2>Not sent</h2>
      {unsent.map(({ name, id }) => (
        <article key={name} class="inbox-item stack" aria-label={id}>
          <p>
            You typed this for{" "}
            <Link class="accent" href={taskPath(id)}>
              {id}
            </Link>
            , which no longer waits for it here.
          </p>
          <ReplyForm
            name={name}
            label={`Unsent text for ${id}`}
            placeholder="Your note"
            reply={{ label: "Add as a note", send: (text) => addNote(backend, id, text) }}
          >
            <button type="button" onClick={() => draftOf(name).keep(undefined)}>
              Discard
            </button>
          </ReplyForm>
        </article>
      ))}
    </section>
  );
}
