import {
  DEFAULT_SETTINGS,
  type Settings,
  type SettingsPatch,
  type UsageDay,
} from "../model/workspace.ts";
import type { Sql } from "./sql.ts";

// What a workspace stores about itself: its settings, and its usage by day.

export function loadSettings(sql: Sql): Settings {
  const [json = "{}"] = sql.column<string>("SELECT json FROM settings");
  return { ...DEFAULT_SETTINGS, ...JSON.parse(json) };
}

export function saveSettings(sql: Sql, current: Settings, patch: SettingsPatch): Settings {
  const settings = { ...current, ...patch, limits: { ...current.limits, ...patch.limits } };
  sql.run("INSERT OR REPLACE INTO settings VALUES (1, ?)", JSON.stringify(settings));
  return settings;
}

export function addUsage(sql: Sql, day: string, reads: number, writes: number): void {
  sql.run(
    `INSERT INTO usage VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE
     SET reads = reads + excluded.reads, writes = writes + excluded.writes, bytes = max(bytes, excluded.bytes)`,
    day,
    reads,
    writes,
    sql.bytes,
  );
}

/** Both ends are included. */
export function usageBetween(sql: Sql, from = "0", to = "9") {
  const days = sql.all<UsageDay>(
    "SELECT * FROM usage WHERE day BETWEEN ? AND ? ORDER BY day",
    from,
    to,
  );
  return { days, storage_bytes: sql.bytes };
}

/** About when an actor last called. */
export function lastUse(sql: Sql, actor: string): number | null {
  return sql.number("SELECT at FROM usage_times WHERE actor = ?", actor) || null;
}

export function storeUses(sql: Sql, uses: Map<string, number>): void {
  sql.insertAll(
    "usage_times",
    [...uses].map(([actor, at]) => ({ actor, at })),
  );
}
