import { existsSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import type { ClientName } from "../../client/connect.ts";

// Where each client keeps the settings that apply in every folder, and which clients run hooks.

export const HOOK_CLIENTS = ["claude-code", "codex", "gemini"] as const;
export type HookClient = (typeof HOOK_CLIENTS)[number];

/** The subcommand that a hook runs. */
export const HOOK_COMMAND = "overview-hook";

const { env } = process;
const home = os.homedir();
const xdgConfig = env.XDG_CONFIG_HOME || path.join(home, ".config");
const codexHome = env.CODEX_HOME || path.join(home, ".codex");
const geminiSettings = path.join(env.GEMINI_CLI_HOME || home, ".gemini", "settings.json");

function desktopAppFolder(app: string): string {
  if (process.platform === "darwin") return path.join(home, "Library", "Application Support", app);
  if (process.platform === "win32")
    return path.join(env.APPDATA || path.join(home, "AppData", "Roaming"), app);
  return path.join(xdgConfig, app);
}

/** The file that lists a client's MCP servers. ChatGPT has none. */
export function serversFile(client: Exclude<ClientName, "chatgpt">): string {
  switch (client) {
    case "claude-code":
      return path.join(env.CLAUDE_CONFIG_DIR || home, ".claude.json");
    case "claude-desktop":
      return path.join(desktopAppFolder("Claude"), "claude_desktop_config.json");
    case "cursor":
      return path.join(home, ".cursor", "mcp.json");
    case "vscode":
      return path.join(desktopAppFolder("Code"), "User", "mcp.json");
    case "codex":
      return path.join(codexHome, "config.toml");
    case "gemini":
      return geminiSettings;
    case "opencode": {
      // It reads both names, and the one with comments wins.
      const plain = path.join(xdgConfig, "opencode", "opencode.json");
      return existsSync(`${plain}c`) ? `${plain}c` : plain;
    }
  }
}

export function hooksFile(client: HookClient): string {
  switch (client) {
    case "claude-code":
      return path.join(env.CLAUDE_CONFIG_DIR || path.join(home, ".claude"), "settings.json");
    case "codex":
      return path.join(codexHome, "hooks.json");
    case "gemini":
      return geminiSettings;
  }
}
