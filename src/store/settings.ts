import { DEFAULT_SETTINGS, type Settings, type SettingsPatch } from "../model/workspace.ts";
import type { Sql } from "./sql.ts";

export function loadSettings(sql: Sql): Settings {
  const [json = "{}"] = sql.column<string>("SELECT json FROM settings");
  return { ...DEFAULT_SETTINGS, ...JSON.parse(json) };
}

export function saveSettings(sql: Sql, current: Settings, patch: SettingsPatch): Settings {
  const settings = { ...current, ...patch, limits: { ...current.limits, ...patch.limits } };
  sql.run("INSERT OR REPLACE INTO settings VALUES (1, ?)", JSON.stringify(settings));
  return settings;
}
