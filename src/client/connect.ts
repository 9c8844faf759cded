/** How a client reaches Docket: a URL with or without a key, or else `docket stdio`. */
export interface Way {
  url?: string | undefined;
  key?: string | undefined;
  /** What the client is to call the server. */
  name: string;
  /** What starts this program. Desktop apps do not share the shell's PATH, so it is spelled out. */
  command: string[];
}

interface Setting {
  where: string;
  text: string;
}

const json = (value: object) => JSON.stringify(value, null, 2);
const shellWord = (word: string) =>
  /^[\w./:=@-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;

function remote({ url, key }: Way, urlField = "url") {
  return url && { [urlField]: `${url}/mcp`, headers: key && { Authorization: `Bearer ${key}` } };
}

function local({ url, key, command: [command, ...args] }: Way) {
  return { command, args: [...args, "stdio"], env: url && { DOCKET_URL: url, DOCKET_KEY: key } };
}

export const CLIENTS = {
  "claude-code": ({ url, key, name, command }) => {
    const header = key ? ["--header", `Authorization: Bearer ${key}`] : [];
    const words = url
      ? ["--transport", "http", name, `${url}/mcp`, ...header]
      : [name, "--", ...command, "stdio"];
    return {
      where: "Run this in a terminal",
      text: ["claude", "mcp", "add", ...words].map(shellWord).join(" "),
    };
  },
  "claude-desktop": (way) => {
    if (way.url && !way.key)
      return {
        where: "Add this under Settings, Connectors, Add custom connector",
        text: `${way.url}/mcp`,
      };
    return {
      where: "Add this to claude_desktop_config.json",
      text: json({ mcpServers: { [way.name]: local(way) } }),
    };
  },
  cursor: (way) => ({
    where: "Add this to ~/.cursor/mcp.json",
    text: json({ mcpServers: { [way.name]: remote(way) || local(way) } }),
  }),
  vscode: (way) => ({
    where: 'Add this to the file that "MCP: Open User Configuration" opens',
    text: json({
      servers: { [way.name]: { type: way.url ? "http" : "stdio", ...(remote(way) || local(way)) } },
    }),
  }),
  codex: (way) => {
    const { command, args } = local(way);
    const header = way.key
      ? [`http_headers = { Authorization = ${JSON.stringify(`Bearer ${way.key}`)} }`]
      : [];
    const lines = way.url
      ? [`url = "${way.url}/mcp"`, ...header]
      : [`command = ${JSON.stringify(command)}`, `args = ${JSON.stringify(args)}`];
    return {
      where: "Add this to ~/.codex/config.toml",
      text: [`[mcp_servers.${way.name}]`, ...lines].join("\n"),
    };
  },
  gemini: (way) => ({
    where: "Add this to ~/.gemini/settings.json",
    text: json({ mcpServers: { [way.name]: remote(way, "httpUrl") || local(way) } }),
  }),
} satisfies Record<string, (way: Way) => Setting>;
