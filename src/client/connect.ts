// The setting that connects each MCP client. The console shows it, and `docket connect` prints or installs it.

/** How a client reaches Docket: a URL with or without a key, or else `docket stdio`. */
export interface Target {
  url?: string | undefined;
  key?: string | undefined;
  /** What the client is to call the server. */
  name: string;
  /** What starts this program. Desktop apps do not share the shell's PATH, so it is spelled out. */
  command: string[];
}

/** What a person is to do, and the text to do it with. */
export interface Instructions {
  where: string;
  text: string;
}

export interface McpClient {
  title: string;
  instructions(target: Target): Instructions;
  /** The table that lists servers in the client's settings file. */
  table?: string;
  /** Docket's entry in that table. There is none where the client is set up through its menus. */
  entry?(target: Target): Record<string, unknown> | undefined;
}

/** Joins words into a command that sh, PowerShell and cmd.exe all read alike. */
export function commandLine(words: string[]): string {
  return words.map(quoted).join(" ");
}

function quoted(word: string): string {
  if (/^[\w./:=-]+$/.test(word)) return word;
  if (!/["$`!]|\\\\|\\$/.test(word)) return `"${word}"`;
  // A shell would expand these inside double quotes. No form suits every shell, so this is sh's.
  return `'${word.replaceAll("'", `'\\''`)}'`;
}

function headers({ key }: Target) {
  return key ? { Authorization: `Bearer ${key}` } : undefined;
}

function http(target: Target) {
  return { url: `${target.url}/mcp`, headers: headers(target) };
}

function stdio({ url, key, command: [command, ...args] }: Target) {
  const env = url ? { DOCKET_URL: url, DOCKET_KEY: key } : undefined;
  return { command, args: [...args, "stdio"], env };
}

function withType(target: Target) {
  return target.url ? { type: "http", ...http(target) } : { type: "stdio", ...stdio(target) };
}

function jsonClient(client: Required<Omit<McpClient, "instructions">> & { file: string }) {
  const instructions = (target: Target) => ({
    where: `Add this to ${client.file}`,
    text: JSON.stringify({ [client.table]: { [target.name]: client.entry(target) } }, null, 2),
  });
  return { ...client, instructions };
}

const claudeCode: McpClient = {
  title: "Claude Code",
  table: "mcpServers",
  entry: withType,
  instructions({ url, key, name, command }) {
    const header = key ? ["--header", `Authorization: Bearer ${key}`] : [];
    const server = url
      ? ["--transport", "http", name, `${url}/mcp`, ...header]
      : [name, "--", ...command, "stdio"];
    // Without a scope, the server would be added for the current folder only.
    const text = commandLine(["claude", "mcp", "add", "--scope", "user", ...server]);
    return { where: "Run this in a terminal", text };
  },
};

/** The desktop app's file can only start programs. A URL is added through the menus, as on the web. */
const claudeDesktopFile = jsonClient({
  title: "Claude",
  file: "claude_desktop_config.json",
  table: "mcpServers",
  entry: (target) => (target.url && !target.key ? undefined : stdio(target)),
});

const claude: McpClient = {
  ...claudeDesktopFile,
  instructions(target) {
    if (claudeDesktopFile.entry(target)) return claudeDesktopFile.instructions(target);
    return {
      where: "In Claude, open Customize, Connectors, +, Add custom connector, and enter this URL",
      text: `${target.url}/mcp`,
    };
  },
};

const chatGpt: McpClient = {
  title: "ChatGPT",
  instructions: ({ url }) => ({
    where:
      "In ChatGPT on the web, open Plugins, +, Add custom MCP server. Choose OAuth, and enter this URL",
    text: `${url}/mcp`,
  }),
};

const codex: McpClient = {
  title: "Codex",
  table: "mcp_servers",
  entry: (target) =>
    target.url ? { url: http(target).url, http_headers: headers(target) } : stdio(target),
  instructions(target) {
    const { command, args } = stdio(target);
    const header = target.key
      ? [`http_headers = { Authorization = ${JSON.stringify(`Bearer ${target.key}`)} }`]
      : [];
    const lines = target.url
      ? [`url = "${target.url}/mcp"`, ...header]
      : [`command = ${JSON.stringify(command)}`, `args = ${JSON.stringify(args)}`];
    return {
      where: "Add this to ~/.codex/config.toml",
      text: [`[mcp_servers.${target.name}]`, ...lines].join("\n"),
    };
  },
};

export const CLIENTS = {
  "claude-code": claudeCode,
  "claude-desktop": claude,
  chatgpt: chatGpt,
  cursor: jsonClient({
    title: "Cursor",
    file: "~/.cursor/mcp.json",
    table: "mcpServers",
    entry: (target) => (target.url ? http(target) : stdio(target)),
  }),
  vscode: jsonClient({
    title: "VS Code",
    file: 'the file that "MCP: Open User Configuration" opens',
    table: "servers",
    entry: withType,
  }),
  codex,
  gemini: jsonClient({
    title: "Gemini CLI",
    file: "~/.gemini/settings.json",
    table: "mcpServers",
    entry: (target) =>
      target.url ? { httpUrl: http(target).url, headers: headers(target) } : stdio(target),
  }),
  opencode: jsonClient({
    title: "opencode",
    file: "~/.config/opencode/opencode.json",
    table: "mcp",
    entry: (target) =>
      target.url
        ? { type: "remote", ...http(target) }
        : { type: "local", command: [...target.command, "stdio"] },
  }),
} satisfies Record<string, McpClient>;

export type ClientName = keyof typeof CLIENTS;
