import { Trash2 } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { useAction } from "../data/action.ts";
import { useBackend } from "../data/backend.ts";
import type { Query } from "../data/query.ts";
import { Naming } from "../documents/naming.tsx";
import { detailsOf } from "../ui/failure.ts";
import { Loaded, Problem } from "../ui/states.tsx";
import { Ago } from "../ui/time.tsx";
import { offerUndo } from "../ui/toasts.tsx";

interface Props {
  id: string;
  /** Picks one of several deleted documents of this name, which then needs a name of its own. */
  version?: number | undefined;
  class?: string;
}

/** Brings an item back from the trash. A document whose name has been reused asks for a new one. */
export function Restore({ id, version, ...rest }: Props) {
  const backend = useBackend();
  const { run, busy, error } = useAction();
  const [isNaming, setNaming] = useState(false);

  async function restore(new_doc_id?: string) {
    const result = await backend.write("restore", { id, version, new_doc_id });
    offerUndo(backend, `${result.id} is restored`, result);
  }
  const tryOwnName = () =>
    restore().catch((failure) => {
      if (detailsOf(failure).reason !== "name_taken") throw failure;
      setNaming(true);
    });
  if (!backend.can("restore")) return null;
  return (
    <>
      <button
        type="button"
        {...rest}
        disabled={busy}
        onClick={() => (version ? setNaming(true) : run(tryOwnName))}
      >
        Restore
      </button>
      <Problem error={error} />
      {isNaming && (
        <Naming
          title={`Another document has had the name ${id} since`}
          verb="Restore"
          initial={id.replace(/(\.[a-z]\w*)?$/i, " (restored)$1")}
          onName={restore}
          onClose={() => setNaming(false)}
        />
      )}
    </>
  );
}

/** As `Loaded`, for the page of one task or document. If that is in the trash, it offers to restore it. */
export function LoadedItem<Value>(props: {
  query: Query<Value>;
  children(value: Value): ComponentChildren;
}) {
  const { reason, task_id, doc_id, deleted_at } = detailsOf(props.query.error);
  const id = task_id ?? doc_id;
  if (reason !== "in_trash" || !id) return <Loaded {...props} />;
  return (
    <div class="notice">
      <Trash2 />
      <span>
        {id} is in the trash.{" "}
        {deleted_at && (
          <>
            It was deleted <Ago at={deleted_at} />.
          </>
        )}
      </span>
      <Restore id={id} class="primary" />
    </div>
  );
}
