import { DurableObject } from "cloudflare:workers";
import type { RetryKey } from "../model/access.ts";
import { reply } from "../model/failure.ts";
import type { DirectoryEntry } from "../model/workspace.ts";
import * as directory from "../store/directory.ts";
import { DIRECTORY_MIGRATIONS } from "../store/server-migrations.ts";
import { migrate, Sql } from "../store/sql.ts";

/** Maps workspace ids to objects, for administration. No tool call with a key comes here. */
export class Directory extends DurableObject<unknown> {
  readonly #sql = new Sql(this.ctx.storage);

  constructor(ctx: DurableObjectState, env: unknown) {
    super(ctx, env);
    migrate(this.#sql, DIRECTORY_MIGRATIONS);
  }

  checkFree(id: string, request?: RetryKey) {
    return reply(() => directory.checkFree(this.#sql, id, request, Date.now()));
  }

  register(entry: DirectoryEntry, terms: directory.Terms) {
    return reply(() => directory.register(this.#sql, entry, terms, Date.now()));
  }

  locate(id: string) {
    return reply(() => directory.locate(this.#sql, id));
  }

  objectOf(id: string) {
    return reply(() => directory.objectOf(this.#sql, id));
  }

  list(after: string, limit: number) {
    return reply(() => directory.listWorkspaces(this.#sql, after, limit));
  }

  rename(id: string, name: string) {
    return reply(() => directory.rename(this.#sql, id, name));
  }

  relocate(id: string, objectId: string, locationHint: string) {
    return reply(() => directory.relocate(this.#sql, id, objectId, locationHint));
  }

  markErased(id: string, objectId: string) {
    return reply(() => directory.markErased(this.#sql, id, objectId, Date.now()));
  }
}
