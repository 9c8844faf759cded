import { DurableObject } from "cloudflare:workers";
import type { Idempotency } from "../model/access.ts";
import { attempt } from "../model/failure.ts";
import * as directory from "../store/directory.ts";
import { DIRECTORY_MIGRATIONS } from "../store/migrations.ts";
import { migrate, Sql } from "../store/sql.ts";

/** Maps workspace ids to objects, for administration. No tool call with a key comes here. */
export class Directory extends DurableObject<Env> {
  readonly #sql = new Sql(this.ctx.storage);

  constructor(ctx: DurableObjectState, env: Env) {
    super(ctx, env);
    migrate(this.#sql, DIRECTORY_MIGRATIONS);
  }

  checkFree(id: string, request?: Idempotency) {
    return attempt(() => directory.checkFree(this.#sql, id, request, Date.now()));
  }

  register(entry: directory.DirectoryEntry, terms: directory.Terms) {
    return attempt(() => directory.register(this.#sql, entry, terms, Date.now()));
  }

  locate(id: string) {
    return attempt(() => directory.locate(this.#sql, id));
  }

  objectOf(id: string) {
    return attempt(() => directory.objectOf(this.#sql, id));
  }

  list(after: string, limit: number) {
    return attempt(() => directory.listWorkspaces(this.#sql, after, limit));
  }

  rename(id: string, name: string) {
    return attempt(() => directory.rename(this.#sql, id, name));
  }

  markErased(id: string, objectId: string) {
    return attempt(() => directory.markErased(this.#sql, id, objectId, Date.now()));
  }
}
