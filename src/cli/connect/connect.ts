import type { Command } from "commander";
import {
  CLIENTS,
  type ClientName,
  commandLine,
  type Instructions,
  type Target,
} from "../../client/connect.ts";
import { DocketError } from "../../client/errors.ts";
import { DEFAULT_SITE } from "../../model/web.ts";
import { show } from "../command.ts";
import { connectionOf, requireUrl, storedKeyFor } from "../settings.ts";
import { print, warn } from "../terminal.ts";
import {
  HOOK_CLIENTS,
  HOOK_COMMAND,
  type HookClient,
  hooksFile,
  serversFile,
} from "./locations.ts";
import { mergeEntry } from "./server-entry.ts";
import { SettingsFile } from "./settings-file.ts";

interface ConnectOptions {
  oauth?: boolean;
  write?: boolean;
  hook?: boolean;
}

const CODEX_WAIT =
  "Codex may begin a turn before your personal workspace has started. To make it wait, run it with -c mcp_servers.docket.required=true.";

/** The hook gives up by itself before this. */
const HOOK_TIMEOUT_SECONDS = 10;

export function connect(command: Command, client: ClientName, options: ConnectOptions): void {
  const connection = connectionOf(command);
  const url = client === "chatgpt" ? requireUrl(connection) : connection.url;
  const target: Target = {
    url,
    key: url && !options.oauth ? connection.key : undefined,
    name: DEFAULT_SITE.slug,
    command: [process.execPath, ...process.argv.slice(1, 2)],
  };
  const hookClient = options.hook ? requireHookSupport(client, target) : undefined;
  if (client === "codex" && !url && !command.optsWithGlobals().json) warn(CODEX_WAIT);

  if (!options.write) {
    const hook = hookClient && hookInstructions(hookClient, target);
    show(command, { ...CLIENTS[client].instructions(target), hook }, (setting) => {
      printInstructions(setting);
      if (hook) printInstructions(hook);
    });
    return;
  }

  show(command, { files: install(client, target, hookClient) }, ({ files }) => {
    for (const { file, changed, made_private } of files) {
      print(changed ? `Wrote ${file}` : `${file} is already set up`);
      if (made_private) warn("It holds a key, so now only you can read it.");
    }
    warn(`Start ${CLIENTS[client].title} again to use it.`);
    if (hookClient === "codex") warn("Codex skips a new hook until you trust it, under /hooks.");
  });
}

function printInstructions({ where, text }: Instructions): void {
  warn(`${where}:\n`);
  print(text);
}

/** Every edit is checked before any file is written. */
function install(client: ClientName, target: Target, hookClient: HookClient | undefined) {
  const { title, table, entry, instructions } = CLIENTS[client];
  const wanted = entry?.(target);
  if (client === "chatgpt" || !table || !wanted) {
    const { where, text } = instructions(target);
    throw new DocketError("invalid_argument", `${title} keeps this in no file. ${where}: ${text}`);
  }
  const servers = new SettingsFile(serversFile(client));
  servers.set(table, target.name, mergeEntry(servers.get(table, target.name), wanted));

  const files = [servers];
  if (hookClient) {
    const path = hooksFile(hookClient);
    const hooks = path === servers.path ? servers : new SettingsFile(path);
    hooks.set("hooks", "SessionStart", withHook(hooks, hookClient, target));
    if (hooks !== servers) files.push(hooks);
  }
  return files.map((file) => ({
    file: file.path,
    ...file.save({ holdsKey: file === servers && target.key !== undefined }),
  }));
}

function requireHookSupport(client: ClientName, { url, key }: Target): HookClient {
  const hookClient = HOOK_CLIENTS.find((name) => name === client);
  if (!hookClient)
    throw new DocketError("invalid_argument", `--hook is only for ${HOOK_CLIENTS.join(", ")}.`);
  if (url && !key && !storedKeyFor(url))
    throw new DocketError(
      "unauthorized",
      `The hook cannot use the client's sign-in. Run "docket login ${url}" first.`,
    );
  return hookClient;
}

function hookOf(client: HookClient, { command: [node = "node", ...script] }: Target) {
  // PowerShell takes a quoted first word for a string, so on Windows Node comes from the PATH.
  const program = process.platform === "win32" ? "node" : node;
  return {
    type: "command",
    command: commandLine([program, ...script, HOOK_COMMAND, client]),
    timeout: client === "gemini" ? HOOK_TIMEOUT_SECONDS * 1000 : HOOK_TIMEOUT_SECONDS,
  };
}

function hookInstructions(client: HookClient, target: Target): Instructions {
  const hooks = { SessionStart: [{ hooks: [hookOf(client, target)] }] };
  return { where: `Add this to ${hooksFile(client)}`, text: JSON.stringify({ hooks }, null, 2) };
}

/** The file's groups of SessionStart hooks, with Docket's hook added or its command brought up to date. */
function withHook(file: SettingsFile, client: HookClient, target: Target): unknown[] {
  const hook = hookOf(client, target);
  const groups = [file.get("hooks", "SessionStart") ?? []].flat();
  const installed = groups
    .flatMap((group) => Object(group).hooks ?? [])
    .find((other) => String(other?.command).endsWith(` ${HOOK_COMMAND} ${client}`));
  if (!installed) return [...groups, { hooks: [hook] }];
  installed.command = hook.command;
  return groups;
}
