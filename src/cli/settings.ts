import path from "node:path";
import type { Command } from "commander";
import envPaths from "env-paths";
import { DocketClient } from "../client/client.ts";
import { DocketError } from "../client/errors.ts";
import type { ClientOptions } from "../client/transport.ts";
import { readIfThere, writePrivate } from "../host/files.ts";
import { firstToken } from "../host/token.ts";
import { progress } from "./terminal.ts";

export const FOLDERS = envPaths("docket", { suffix: "" });
export const LOGIN_FILE = path.join(FOLDERS.config, "login.json");

export interface Connection {
  url?: string | undefined;
  key?: string | undefined;
}

/** What follows the base URL in an address that people copy: the MCP endpoint, or a page of the console. */
const PAGE =
  /\/(mcp|v1|list|graph|trash|activity|connect|settings|tasks\/T-\d+|documents(\/.*\.\w+)?)?\/*$/;

/** The server's origin, with its base path if it has one. */
export function baseUrlOf(url: string): string {
  if (/^https?:\/\//.test(url) && URL.canParse(url)) {
    const { origin, pathname } = new URL(url);
    return origin + pathname.replace(PAGE, "").replace(/\/w\/[^/]+$/, "");
  }
  // The value is not repeated: it may be a key, put in the wrong place.
  throw new DocketError(
    "invalid_argument",
    "The server's URL must start with https:// or http://, as in http://localhost:8780.",
  );
}

export function saveLogin(login: Connection): void {
  writePrivate(LOGIN_FILE, `${JSON.stringify(login, null, 2)}\n`);
}

function storedLogin(): Connection {
  return JSON.parse(readIfThere(LOGIN_FILE) ?? "{}");
}

/** A stored key goes only to its own server. */
export function storedKeyFor(url: string | undefined): string | undefined {
  const stored = storedLogin();
  return url === stored.url ? stored.key : undefined;
}

/** The flag, then the environment, then the stored login. */
export function connectionOf(command: Command): Connection {
  const given = command.optsWithGlobals().url || process.env.DOCKET_URL || storedLogin().url;
  const url = given ? baseUrlOf(given) : undefined;
  return { url, key: process.env.DOCKET_KEY?.trim() || storedKeyFor(url) };
}

export function requireUrl({ url }: Connection): string {
  if (url) return url;
  throw new DocketError(
    "invalid_argument",
    'No server is set. Run "docket login", or set DOCKET_URL and DOCKET_KEY.',
  );
}

export function requireKey({ key }: Connection): string {
  if (key) return key;
  throw new DocketError(
    "unauthorized",
    'No key is set for this server. Run "docket login", or set DOCKET_KEY.',
  );
}

type Timeouts = Pick<ClientOptions, "connectTimeoutMs" | "totalTimeoutMs">;

function newClient(url: string, key: string, timeouts?: Timeouts): DocketClient {
  return new DocketClient({
    ...timeouts,
    url,
    key,
    onRetry: ({ reason }) => progress(`${reason} Trying again…`),
  });
}

export function clientOf(command: Command): DocketClient {
  const connection = connectionOf(command);
  return newClient(requireUrl(connection), requireKey(connection));
}

export function operatorOf(command: Command, timeouts?: Timeouts): DocketClient {
  const url = requireUrl(connectionOf(command));
  const token = firstToken(process.env.ADMIN_TOKEN ?? "");
  if (token) return newClient(url, token, timeouts);
  throw new DocketError("unauthorized", "This needs the server's ADMIN_TOKEN in the environment.");
}
