import type { Actor } from "../model/access.ts";
import type { Settings } from "../model/workspace.ts";
import type { Sql } from "./sql.ts";

/** What every rule is given: the database, the workspace, who is calling, and when. */
export interface Reading {
  sql: Sql;
  settings: Settings;
  actor: Actor;
  now: number;
}

export interface Writing extends Reading {
  change: Change;
}

export type Kind = "task" | "document";

/** The one change that a write makes. It has an id once it has an entry in the log. */
export interface Change {
  tool: string;
  id?: number;
}
