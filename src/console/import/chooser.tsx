import { FolderUp, Upload } from "lucide-preact";
import { useRef } from "preact/hooks";
import { zipBacklogFolder } from "../../client/backlog-folder.ts";
import { randomKey } from "../../client/transport.ts";
import { LIMITS } from "../../model/limits.ts";

export interface ChosenFile {
  key: string;
  name: string;
  /** Gives the same bytes each time, even if the file on disk has changed since. */
  content(): Promise<Blob>;
}

/** Only a workspace's export may be larger than a backlog, and that is too large to keep in memory. */
async function copyOf(file: File): Promise<Blob> {
  return file.size > LIMITS.importBytes ? file : new Blob([await file.arrayBuffer()]);
}

async function zipOf(folder: string, files: File[]): Promise<Blob> {
  const listed = files.map((file) => ({
    path: file.webkitRelativePath.slice(folder.length + 1),
    read: () => file.arrayBuffer(),
  }));
  // As in the command, hidden files and installed packages are left out.
  const isUnder = (path: string, inner: string) =>
    path.startsWith(inner) && !/(^|\/)(\.|node_modules\/)/.test(path.slice(inner.length));
  const zip = await zipBacklogFolder(async (inner) =>
    listed.filter(({ path }) => isUnder(path, inner)),
  );
  if (zip) return zip;
  throw new Error(`${folder} has no Backlog.md tasks. Choose the folder that holds tasks/.`);
}

function chosenOf(first: File, files: File[]): ChosenFile {
  const [folder] = first.webkitRelativePath.split("/");
  let content: Promise<Blob> | undefined;
  return {
    key: randomKey(),
    name: folder || first.name,
    content() {
      content ??= folder ? zipOf(folder, files) : copyOf(first);
      return content;
    },
  };
}

interface Props {
  name: string | undefined;
  disabled: boolean;
  onChoose(chosen: ChosenFile): void;
}

export function Chooser({ name, disabled, onChoose }: Props) {
  const input = useRef<HTMLInputElement>(null);
  function open(kind: "file" | "folder") {
    input.current?.toggleAttribute("webkitdirectory", kind === "folder");
    input.current?.click();
  }
  function onChange({ currentTarget }: { currentTarget: HTMLInputElement }) {
    const files = [...(currentTarget.files ?? [])];
    if (files[0]) onChoose(chosenOf(files[0], files));
    currentTarget.value = "";
  }
  return (
    <div class="inline">
      <button type="button" disabled={disabled} onClick={() => open("file")}>
        <Upload />
        Choose a file
      </button>
      <button type="button" disabled={disabled} onClick={() => open("folder")}>
        <FolderUp />
        Choose a folder
      </button>
      <input ref={input} type="file" hidden onChange={onChange} />
      <b>{name}</b>
    </div>
  );
}
