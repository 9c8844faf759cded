import type { BackupBindings } from "../backups/storage.ts";
import type { Outcome } from "../model/failure.ts";
import type { Remote } from "../model/remote.ts";
import type { DirectoryEntry } from "../model/workspace.ts";
import type { PageRequest, readPage } from "../store/copy/read.ts";
import type { LastIds } from "../store/copy/restored.ts";

/** The bindings that a workspace's object uses. */
export interface ObjectEnv extends BackupBindings {
  WORKSPACES: DurableObjectNamespace;
  DIRECTORY: DurableObjectNamespace;
  LOG_LEVEL?: unknown;
  BACKUP_DAYS?: unknown;
}

export interface CopyRequest extends PageRequest {
  /** With the last page, the workspace passes to the reader. */
  handOver: boolean;
}

export type CopyReply = ReturnType<typeof readPage> & { lastIds?: LastIds | undefined };

/** What one workspace's object asks of another. */
export interface Peer {
  copyPage(request: CopyRequest): Outcome<CopyReply>;
  endCopy(reader: string): Outcome<void>;
  discardIfUnused(): Promise<Outcome<boolean>>;
  isEmpty(): Outcome<boolean>;
  forwardTo(successor: string): Outcome<boolean>;
  backUpReplaced(id: string, jurisdiction: string | undefined): Promise<Outcome<boolean>>;
  rewind(time: number): Promise<Outcome<void>>;
  retire(successor: string, inPlace: boolean): Promise<Outcome<void>>;
  erase(visited?: string[]): Promise<Outcome<void>>;
}

interface DirectoryPeer {
  locate(id: string): Outcome<DirectoryEntry>;
  relocate(id: string, objectId: string, locationHint: string): Outcome<void>;
}

// wrangler.toml binds each namespace to its class. A stub that has failed stays broken, so none is kept.

export function peer({ WORKSPACES }: ObjectEnv, id: string): Remote<Peer> {
  return WORKSPACES.get(WORKSPACES.idFromString(id)) as unknown as Remote<Peer>;
}

export function directory({ DIRECTORY }: ObjectEnv): Remote<DirectoryPeer> {
  return DIRECTORY.getByName("directory") as unknown as Remote<DirectoryPeer>;
}
