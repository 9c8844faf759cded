// A Backlog.md backlog is a folder, and an import is one file, so the console and the command zip it.

export interface FolderFile {
  /** From the folder that was chosen, with `/` between its parts. */
  path: string;
  read(): Promise<ArrayBuffer | Uint8Array>;
}

/** Lists the one file at a path, or the files at any depth under a path that is "" or ends in `/`. */
type ListFiles = (path: string) => Promise<FolderFile[]>;

/** The chosen folder may be a repository that holds the backlog, or the backlog itself. */
const ROOTS = ["backlog/", ".backlog/", ""];
const TASK_FOLDERS = ["tasks/", "completed/", "drafts/", "archive/tasks/"];
const IS_READ = /(\.md|(^|\/)(backlog\.)?config\.ya?ml)$/i;
/** A repository may keep the backlog's settings beside it. */
const OUTER_CONFIG = "backlog.config.yml";

/** With one date for every entry, the same files make the same zip, so an interrupted import can be finished. */
const ENTRY_DATE = new Date(2000, 0, 1);

async function findRoot(list: ListFiles): Promise<string | undefined> {
  for (const root of ROOTS) {
    for (const folder of TASK_FOLDERS) {
      const files = await list(root + folder);
      if (files.some(({ path }) => IS_READ.test(path))) return root;
    }
  }
  return undefined;
}

/** Zips the files that the importer reads, and no others. Returns nothing if the folder holds no tasks. */
export async function zipBacklogFolder(list: ListFiles): Promise<Blob | undefined> {
  const root = await findRoot(list);
  if (root === undefined) return undefined;
  const files = (await list(root)).filter(({ path }) => IS_READ.test(path));
  files.sort((a, b) => (a.path < b.path ? -1 : 1));

  const entries: Record<string, Uint8Array> = {};
  for (const { path, read } of files)
    entries[`backlog/${path.slice(root.length)}`] = new Uint8Array(await read());
  const [config] = root === "" ? [] : await list(OUTER_CONFIG);
  if (config) entries[OUTER_CONFIG] = new Uint8Array(await config.read());
  const { zipSync } = await import("fflate");
  return new Blob([zipSync(entries, { mtime: ENTRY_DATE })]);
}
