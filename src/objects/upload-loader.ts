import { readArchive } from "../formats/archive.ts";
import { batchesOf } from "../model/batches.ts";
import { DEFAULT_SETTINGS } from "../model/workspace.ts";
import { uploadedChunks } from "../store/copy/upload.ts";
import { latestJob } from "../store/transfer/jobs.ts";
import * as restores from "../store/transfer/restore.ts";
import { operatorContext } from "./authorize.ts";
import type { WorkspaceState } from "./state.ts";
import { transact } from "./transact.ts";

type Loaded = { workspace: string; takenAt: number };

/**
 * Restores an uploaded export into the object that holds it. A checksum cannot be taken up half way, so
 * after a restart it begins again from the first line.
 */
export class UploadLoader {
  readonly #state: WorkspaceState;
  #loading: AsyncGenerator<undefined, Loaded> | undefined;

  constructor(state: WorkspaceState) {
    this.#state = state;
  }

  /** Stores the next batch. Returns something only once the whole file is stored and checked. */
  async loadSome(): Promise<Loaded | undefined> {
    this.#loading ??= this.#load();
    try {
      const { done, value } = await this.#loading.next();
      if (done) this.#loading = undefined;
      return value;
    } catch (error) {
      this.#loading = undefined;
      throw error;
    }
  }

  async *#load(): AsyncGenerator<undefined, Loaded> {
    const state = this.#state;
    const { sql } = state;
    const { header, lines } = await readArchive(uploadedChunks(sql));
    // The workspace's own settings are copied later.
    const settings = { ...DEFAULT_SETTINGS, id: "", name: "", created_at: "" };
    const db = operatorContext(sql, settings, Date.now());

    state.migrate();
    const job = sql.atomically(() => {
      const earlier = latestJob(sql);
      if (earlier) restores.abandonRestore(sql, earlier);
      return restores.beginRestore(db, header);
    });
    for await (const batch of batchesOf(lines, ({ length }) => length)) {
      const records = batch.map(({ record }) => record);
      sql.atomically(() => restores.storeRecords(sql, records));
      yield;
    }
    transact(state, db, { name: "import", restoring: true, freesSpace: true }, (tx) =>
      restores.finishRestore(tx, job),
    );
    return { workspace: header.workspace, takenAt: Date.parse(header.exported_at) || 0 };
  }
}
