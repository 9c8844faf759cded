import { DurableObject } from "cloudflare:workers";
import type { RetryKey } from "../model/access.ts";
import { reply } from "../model/failure.ts";
import type { DayRange, Rank, UsageDay } from "../model/usage.ts";
import type { DirectoryEntry } from "../model/workspace.ts";
import * as directory from "../store/directory.ts";
import { DIRECTORY_MIGRATIONS } from "../store/server-migrations.ts";
import { migrate, Sql } from "../store/sql.ts";
import * as reports from "../store/usage-reports.ts";
import { countCalls } from "./call-counts.ts";

/**
 * Its objects have three jobs, and share a class so that a deployment needs one binding for them.
 *
 * - The one directory maps workspace ids to objects, for administration. No tool call comes here.
 * - A locator holds a copy of one id's entry, for the callers that name their workspace.
 * - A counter asks a share of the workspaces for their usage, and stores nothing.
 */
export class Directory extends DurableObject<{ WORKSPACES: DurableObjectNamespace }> {
  #migrated: Sql | undefined;

  /** The tables are made on first use, so only the one directory has them. */
  get #sql(): Sql {
    if (this.#migrated) return this.#migrated;
    const sql = new Sql(this.ctx.storage);
    migrate(sql, DIRECTORY_MIGRATIONS);
    this.#migrated = sql;
    return sql;
  }

  // The one directory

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

  beginReport(days: DayRange) {
    return reply(() => reports.beginReport(this.#sql, days, Date.now()));
  }

  unranked(report: string, most: number) {
    return reply(() => reports.unranked(this.#sql, report, most, Date.now()));
  }

  rank(report: string, counts: Record<string, number>) {
    return reply(() => reports.rank(this.#sql, report, counts));
  }

  rankedAfter(report: string, after: Rank | undefined, limit: number) {
    return reply(() => reports.rankedAfter(this.#sql, report, after, limit, Date.now()));
  }

  keepErasedUsage(id: string, objectId: string, days: UsageDay[]) {
    return reply(() => reports.keepErasedUsage(this.#sql, id, objectId, days));
  }

  erasedUsage(objectId: string, days: DayRange) {
    return reply(() => reports.erasedUsage(this.#sql, objectId, days));
  }

  // A locator

  readEntry() {
    return reply(() => this.ctx.storage.kv.get<DirectoryEntry>("entry"));
  }

  /** An entry may have been read from the directory just before its workspace was erased. Such a one is not kept. */
  keepEntry(entry: DirectoryEntry) {
    const { kv } = this.ctx.storage;
    return reply(() => {
      if (!kv.get(`erased ${entry.objectId}`)) kv.put("entry", entry);
    });
  }

  dropEntry(objectId: string) {
    const { kv } = this.ctx.storage;
    return reply(() => {
      kv.put(`erased ${objectId}`, true);
      if (kv.get<DirectoryEntry>("entry")?.objectId === objectId) kv.delete("entry");
    });
  }

  // A counter

  async countCalls(objectIds: string[], days: DayRange, withinMs: number) {
    const counts = await countCalls(this.env.WORKSPACES, objectIds, days, withinMs);
    return reply(() => counts);
  }
}
