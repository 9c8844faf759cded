import { DEFAULT_SETTINGS, type Settings, type SettingsPatch } from "../model/workspace.ts";
import type { Sql } from "./sql.ts";

// What a workspace stores about itself: its settings, and when each credential was last used.

export function loadSettings(sql: Sql): Settings {
  const [json = "{}"] = sql.column<string>("SELECT json FROM settings");
  return { ...DEFAULT_SETTINGS, ...JSON.parse(json) };
}

export function saveSettings(sql: Sql, current: Settings, patch: SettingsPatch): Settings {
  const settings = { ...current, ...patch, limits: { ...current.limits, ...patch.limits } };
  sql.run("INSERT OR REPLACE INTO settings VALUES (1, ?)", JSON.stringify(settings));
  return settings;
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
