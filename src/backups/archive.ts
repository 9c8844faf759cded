import { z } from "zod";
import { Backup, BackupId } from "../model/backup.ts";
import { Refusal } from "../model/failure.ts";
import { DAY } from "../model/limits.ts";
import { sha256 } from "../model/sha256.ts";
import { quote, randomToken } from "../model/text.ts";
import { iso } from "../model/time.ts";
import type { BackupStorage } from "./storage.ts";

// A backup is a file for each page of a copy, and then a manifest that holds their checksums. Until the
// manifest is written, the backup does not exist.

const Manifest = Backup.extend({ sha256: z.array(z.string()).min(1) });
export type Manifest = z.infer<typeof Manifest>;

export function newBackupId(now: number): string {
  return `${iso(now).replace(/[-:.]/g, "")}-${randomToken(3)}`;
}

function timeOf(id: string): number {
  return Date.parse(id.replace(/^(....)(..)(..)T(..)(..)(..)(...)Z.*/, "$1-$2-$3T$4:$5:$6.$7Z"));
}

/** The backups of one workspace. */
export class BackupArchive {
  readonly #storage: BackupStorage;
  readonly #manifests: string;
  readonly #parts: string;

  constructor(storage: BackupStorage, workspace: string) {
    // Some disks take "Acme" and "acme" for one name, and Windows drops a dot at the end of one.
    const folder = workspace.replace(/[A-Z]|\.$/g, (character) => `+${character}+`);
    this.#storage = storage;
    this.#manifests = `${folder}/manifests/`;
    this.#parts = `${folder}/parts/`;
  }

  /** Throws unless a file can be stored. */
  async checkWritable(): Promise<void> {
    const key = `${this.#parts}trial`;
    await this.#storage.put(key, new Uint8Array(1));
    await this.#storage.delete([key]);
  }

  async writePart(id: string, part: number, json: string) {
    const compressed = new Blob([json]).stream().pipeThrough(new CompressionStream("gzip"));
    const bytes = await new Response(compressed).bytes();
    await this.#storage.put(this.#partKey(id, part), bytes);
    return { bytes: bytes.length, sha256: await sha256(bytes) };
  }

  async readPart(manifest: Manifest, part: number): Promise<string> {
    const bytes = await this.#storage.get(this.#partKey(manifest.id, part));
    if (!bytes || (await sha256(bytes)) !== manifest.sha256[part]) {
      const fault = bytes ? "does not match its checksum" : "is missing";
      const message = `The backup ${manifest.id} is damaged: part ${part} ${fault}. Choose another.`;
      throw new Refusal("invalid_argument", message);
    }
    const text = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
    return new Response(text).text();
  }

  writeManifest(manifest: Manifest): Promise<void> {
    const bytes = new TextEncoder().encode(JSON.stringify(manifest));
    return this.#storage.put(this.#manifestKey(manifest.id), bytes);
  }

  async readManifest(id: string): Promise<Manifest> {
    const bytes = await this.#storage.get(this.#manifestKey(id));
    if (!bytes)
      throw new Refusal("not_found", `There is no backup ${quote(id)}. List them to see the ids.`);
    try {
      return Manifest.parse(JSON.parse(new TextDecoder().decode(bytes)));
    } catch (cause) {
      const message = `The backup ${id} is damaged: its manifest cannot be read. Choose another.`;
      throw new Refusal("invalid_argument", message, { cause });
    }
  }

  /** Newest first. */
  async ids(): Promise<string[]> {
    const names = await this.#storage.list(this.#manifests);
    const ids = names.flatMap((name) => /^(.+)\.json$/.exec(name)?.[1] ?? []);
    return ids
      .filter((id) => BackupId.safeParse(id).success)
      .sort()
      .reverse();
  }

  /**
   * Removes the backups that are too old, but never the newest, and the parts of any that was not
   * finished. Returns when the next one will be too old.
   */
  async expire(now: number, days: number): Promise<number | undefined> {
    const [newest, ...older] = await this.ids();
    const kept = older.filter((id) => timeOf(id) + days * DAY > now);
    const expired = older.slice(kept.length);
    await this.#storage.delete(expired.map((id) => this.#manifestKey(id)));

    const isNeeded = (id: string) =>
      id === newest || kept.includes(id) || (!expired.includes(id) && timeOf(id) + DAY > now);
    const parts = await this.#storage.list(this.#parts);
    const unneeded = parts.filter((name) => !isNeeded(name.split(".")[0] ?? ""));
    await this.#storage.delete(unneeded.map((name) => this.#parts + name));

    const oldest = kept.at(-1);
    return oldest === undefined ? undefined : timeOf(oldest) + days * DAY;
  }

  async erase(): Promise<void> {
    for (const folder of [this.#manifests, this.#parts]) {
      const names = await this.#storage.list(folder);
      await this.#storage.delete(names.map((name) => folder + name));
    }
  }

  #manifestKey(id: string): string {
    return `${this.#manifests}${id}.json`;
  }

  #partKey(id: string, part: number): string {
    return `${this.#parts}${id}.${part}.json.gz`;
  }
}
