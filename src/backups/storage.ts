import { Refusal } from "../model/failure.ts";
import { JURISDICTIONS } from "../model/workspace.ts";

/** Where backups are kept: an R2 bucket, or a folder that `docket serve` provides. */
export interface BackupStorage {
  /** A file is there whole or not at all. */
  put(key: string, bytes: Uint8Array): Promise<void>;
  get(key: string): Promise<Uint8Array | undefined>;
  /** The names of the files in a folder, whose key ends with a slash. */
  list(folder: string): Promise<string[]>;
  delete(keys: string[]): Promise<void>;
}

/** The bindings for backups. Each may be left out. */
export interface BackupBindings {
  BACKUPS?: R2Bucket;
  BACKUPS_EU?: R2Bucket;
  BACKUPS_US?: R2Bucket;
  BACKUPS_FEDRAMP?: R2Bucket;
  BACKUPS_FEDRAMP_HIGH?: R2Bucket;
  BACKUP_FOLDER?: Fetcher;
}

const MOST_KEYS_DELETED_AT_ONCE = 1000;

function inBucket(bucket: R2Bucket): BackupStorage {
  return {
    async put(key, bytes) {
      await bucket.put(key, bytes);
    },
    get: async (key) => (await bucket.get(key))?.bytes(),
    async list(prefix) {
      const names = [];
      for (let options: R2ListOptions = { prefix }; ; ) {
        const page = await bucket.list(options);
        names.push(...page.objects.map(({ key }) => key.slice(prefix.length)));
        if (!page.truncated) return names;
        options = { prefix, cursor: page.cursor };
      }
    },
    async delete(keys) {
      for (let start = 0; start < keys.length; start += MOST_KEYS_DELETED_AT_ONCE)
        await bucket.delete(keys.slice(start, start + MOST_KEYS_DELETED_AT_ONCE));
    },
  };
}

/** host/backup-folder.ts is the other end of this. */
function inFolder(folder: Fetcher): BackupStorage {
  async function send(method: string, key: string, body: Uint8Array | null = null) {
    const response = await folder.fetch(`http://backups/${key}`, { method, body });
    const bytes = await response.bytes();
    if (response.status === 404) return undefined;
    if (response.ok) return bytes;
    const message = `The folder of backups cannot be used: ${new TextDecoder().decode(bytes)}`;
    throw new Refusal("unavailable", message, { retry_after_seconds: 30 });
  }
  return {
    async put(key, bytes) {
      await send("PUT", key, bytes);
    },
    get: (key) => send("GET", key),
    async list(key) {
      const names = await send("GET", key);
      return names ? JSON.parse(new TextDecoder().decode(names)) : [];
    },
    async delete(keys) {
      for (const key of keys) await send("DELETE", key);
    },
  };
}

function bindingFor(jurisdiction: string | undefined): string {
  return jurisdiction ? `BACKUPS_${jurisdiction.toUpperCase().replace("-", "_")}` : "BACKUPS";
}

/** A workspace in a jurisdiction is backed up only to that jurisdiction's own bucket. */
export function storageFor(env: BackupBindings, jurisdiction: string | undefined) {
  const bucket: R2Bucket | undefined = Reflect.get(env, bindingFor(jurisdiction));
  if (bucket) return inBucket(bucket);
  return env.BACKUP_FOLDER && !jurisdiction ? inFolder(env.BACKUP_FOLDER) : undefined;
}

export function requireStorage(env: BackupBindings, jurisdiction: string | undefined) {
  const storage = storageFor(env, jurisdiction);
  if (storage) return storage;
  const where = jurisdiction ? ` in the jurisdiction "${jurisdiction}"` : "";
  const message = `This server has nowhere to keep this workspace's backups. Bind an R2 bucket${where} as ${bindingFor(jurisdiction)}, and deploy again.`;
  throw new Refusal("conflict", message, { reason: "no_backup_storage" });
}

/** Every place where this server keeps backups. */
export function allStorage(env: BackupBindings): BackupStorage[] {
  return [undefined, ...JURISDICTIONS].flatMap((where) => storageFor(env, where) ?? []);
}
