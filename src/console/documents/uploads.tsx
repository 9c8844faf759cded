import { X } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import type { UploadResult } from "../../client/index.ts";
import { isImage } from "../../model/images.ts";
import { useIsShown } from "../data/action.ts";
import { documentPath } from "../data/paths.ts";
import { refresh } from "../data/query.ts";
import { reporting } from "../data/session.ts";
import { Choice } from "../ui/choice.tsx";
import { ENCODINGS } from "../ui/encodings.ts";
import { detailsOf, messageOf } from "../ui/failure.ts";
import { Link } from "../ui/link.tsx";
import { toastFailure } from "../ui/toasts.tsx";

interface Sending {
  id: string;
  file: File;
  /** It is stored even if no text can be read from it. */
  keep: boolean;
  share: number;
  charset?: string | undefined;
  /** The version that it is to replace. */
  replaces?: number | undefined;
  stored?: UploadResult | undefined;
  error?: unknown;
}

export function useUploads(folder: string) {
  const [all, setAll] = useState<Sending[]>([]);
  const isShown = useIsShown();

  async function send({ id, file, keep, charset, replaces }: Sending) {
    const set = (next: Partial<Sending>) =>
      setAll((list) => list.map((one) => (one.file === file ? { ...one, ...next } : one)));
    set({ keep, charset, replaces, share: 0, stored: undefined, error: undefined });
    await reporting((share) => set({ share }))
      .upload(id, file, {
        keep,
        charset,
        expected_version: replaces,
        create_only: replaces === undefined,
      })
      .then(
        (stored) => {
          const { version, warnings } = stored;
          set({ stored, replaces: version });
          if (!isShown() && warnings.length > 0)
            toastFailure(warnings.join(" "), `${id} was stored.`);
        },
        (error) => {
          set({ error });
          if (!isShown()) toastFailure(error, `${id} was not uploaded.`);
        },
      );
    await refresh();
  }
  async function upload(files: File[]) {
    // Nobody expects text from a screenshot. For any other file, the person is asked first.
    const added = files.map((file) => ({
      id: folder + file.name,
      file,
      keep: isImage(file.type),
      share: 0,
    }));
    setAll((list) => [...list, ...added]);
    for (const sending of added) await send(sending);
  }

  const progress = all.length > 0 && (
    <section class="uploads" aria-label="Uploads" aria-live="polite">
      <header>
        <h2>Uploads</h2>
        <button type="button" class="icon" aria-label="Hide uploads" onClick={() => setAll([])}>
          <X />
        </button>
      </header>
      {all.map((sending) => (
        <Row sending={sending} onResend={(changes) => send({ ...sending, ...changes })} />
      ))}
    </section>
  );
  return { upload, progress };
}

function Row(props: { sending: Sending; onResend(changes: Partial<Sending>): void }) {
  const { sending, onResend } = props;
  const { id, share, charset, stored, error } = sending;
  const { current_version: version, can_keep, needs_option } = detailsOf(error);
  const mayBeMisread = stored?.media_type.startsWith("text/") && stored.warnings.length > 0;
  return (
    <div class="stack tight">
      {stored ? (
        <Link class="accent" href={documentPath(id)}>
          {id}
        </Link>
      ) : (
        <b>{id}</b>
      )}
      {!stored && !error && (
        <progress aria-label={`Uploading ${id}`} {...(share < 1 && { value: share })} />
      )}
      {stored && <p class="faint">Stored.</p>}
      {stored?.warnings.map((warning) => (
        <p class="notice warning">{warning}</p>
      ))}
      {Boolean(error) && (
        <p class="failed">{version ? "A document has this name already." : messageOf(error)}</p>
      )}
      {(charset || mayBeMisread || needs_option === "charset") && (
        <Choice
          label={`Encoding of ${id}`}
          value={charset}
          options={
            charset ? ENCODINGS : [[undefined, "Read it in another encoding…"], ...ENCODINGS]
          }
          onChoose={(charset) => onResend({ charset })}
        />
      )}
      {can_keep && (
        <button type="button" onClick={() => onResend({ keep: true })}>
          Keep it without text
        </button>
      )}
      {version && (
        <button type="button" onClick={() => onResend({ replaces: version })}>
          Replace it, and keep its text in its versions
        </button>
      )}
    </div>
  );
}

/** Takes files that are dropped anywhere on the page. Returns whether some are over it. */
export function useDrop(onFiles: ((files: File[]) => void) | undefined): boolean {
  const [over, setOver] = useState(false);
  useEffect(() => {
    function handle(event: DragEvent) {
      if (!onFiles || !event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      setOver(
        event.type === "dragover" || (event.type === "dragleave" && event.relatedTarget !== null),
      );
      if (event.type === "drop") onFiles([...event.dataTransfer.files]);
    }
    const stop = new AbortController();
    for (const type of ["dragover", "dragleave", "drop"] as const)
      addEventListener(type, handle, { signal: stop.signal });
    return () => stop.abort();
  }, [onFiles]);
  return over;
}
