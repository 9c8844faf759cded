import { isObject } from "../../model/parse.ts";
import type { Connection } from "../settings.ts";
import type { Table } from "./settings-file.ts";

// Docket's entry in a client's list of servers, under the names that the different clients use.

/** What says where the server is and who is calling. Everything else in an entry is the user's. */
const CONNECTION_FIELDS = new Set([
  "type",
  "url",
  "httpUrl",
  "command",
  "args",
  "bearer_token_env_var",
  "Authorization",
  "authorization",
  "DOCKET_URL",
  "DOCKET_KEY",
]);

/** The tables that may mix those fields with the user's own. */
const MIXED_TABLES = ["headers", "http_headers", "env"];

function usersFields(table: unknown): Table {
  const fields = isObject(table) ? Object.entries(table) : [];
  return Object.fromEntries(fields.filter(([name]) => !CONNECTION_FIELDS.has(name)));
}

/** The new entry, with what the user had added to the old one, such as a time-out or a proxy's header. */
export function mergeEntry(old: unknown, entry: Table): Table {
  // Clients refuse an entry that mixes the options of a program with those of a URL.
  if (!isObject(old) || "command" in old !== "command" in entry) return entry;
  const merged = { ...usersFields(old), ...entry };
  for (const name of MIXED_TABLES) {
    const table = { ...usersFields(old[name]), ...Object(entry[name]) };
    merged[name] = Object.keys(table).length > 0 ? table : undefined;
  }
  return merged;
}

/** The URL and key in an entry. One that starts the personal workspace has neither. */
export function connectionIn(entry: Table): Connection {
  const url = entry.url ?? entry.httpUrl;
  const header = Object(entry.headers ?? entry.http_headers).Authorization;
  return {
    url: typeof url === "string" ? url : undefined,
    key: typeof header === "string" ? header.replace(/^Bearer /, "") : undefined,
  };
}
