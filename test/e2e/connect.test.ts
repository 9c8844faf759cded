import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { parse as parseToml } from "@decimalturn/toml-patch";
import { parse as parseJsonc } from "jsonc-parser";
import { describe, expect, test } from "vitest";
import { commandLine } from "../../src/client/connect.ts";
import { DocketClient } from "../../src/client/index.ts";
import { cli } from "../support/cli.ts";
import { freePort, listen, scratchFolder, startServer } from "../support/server.ts";

const url = "https://docket.example/mcp";
const headers = { Authorization: "Bearer dk_test" };

/** The command, for a user whose home folder holds these files. */
function user(files = {}, env = {}) {
  const home = scratchFolder();
  const at = (file) => path.join(home, file);
  for (const [file, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(at(file)), { recursive: true });
    fs.writeFileSync(at(file), text, { mode: 0o644 });
  }
  const { run } = cli({
    HOME: home,
    XDG_CONFIG_HOME: at(".config"),
    CLAUDE_CONFIG_DIR: "",
    CODEX_HOME: "",
    GEMINI_CLI_HOME: "",
    DOCKET_URL: "https://docket.example",
    DOCKET_KEY: "dk_test",
    ...env,
  });
  const read = (file) => fs.readFileSync(at(file), "utf8");
  return { run, at, read, mode: (file) => fs.statSync(at(file)).mode & 0o777 };
}

describe("connect", () => {
  test("prints each client's setting", async () => {
    const { run } = user();
    const setting = async (args, options) =>
      JSON.parse((await run(`connect ${args}`, options)).out);
    expect(await setting("cursor")).toEqual({ mcpServers: { docket: { url, headers } } });
    expect(await setting("vscode --oauth")).toEqual({ servers: { docket: { type: "http", url } } });
    expect(await setting("gemini")).toEqual({ mcpServers: { docket: { httpUrl: url, headers } } });
    expect((await setting("claude-desktop")).mcpServers.docket.env.DOCKET_KEY).toBe("dk_test");
    const personal = await setting("cursor", { env: { DOCKET_URL: "" } });
    expect(personal.mcpServers.docket.args.at(-1)).toBe("stdio");
    expect((await run("connect codex")).out).toBe(
      `[mcp_servers.docket]\nurl = "${url}"\nhttp_headers = { Authorization = "Bearer dk_test" }\n`,
    );
    expect((await run("connect claude-code")).out).toBe(
      `claude mcp add --scope user --transport http docket ${url} --header "Authorization: Bearer dk_test"\n`,
    );
    expect((await run("connect chatgpt")).out).toBe(`${url}\n`);
  });

  test("quotes words so that a shell gives them back unchanged", () => {
    const common = ["a b", "C:\\Program Files\\node.exe", "O'Neil", "a&b;(c)", "@x", "é"];
    expect(commandLine(common)).toBe(common.map((word) => `"${word}"`).join(" "));
    const words = [...common, "$HOME", "`id`", 'it\'s "so"', "end\\", "\\\\host"];
    const printed = execFileSync("sh", ["-c", commandLine(["printf", "%s\\n", ...words])]);
    expect(String(printed).trimEnd().split("\n")).toEqual(words);
  });

  test("says what to do where it cannot write a setting or a hook", async () => {
    const { run, at } = user();
    for (const [args, advice] of [
      ["chatgpt --write", "Add custom MCP server"],
      ["claude-desktop --oauth --write", "Add custom connector"],
      ["cursor --write --hook", "--hook is only for"],
      ["codex --oauth --write --hook", "docket login"],
    ])
      expect((await run(`connect ${args}`)).err).toContain(advice);
    expect(fs.readdirSync(at("."))).toEqual([]);
  });
});

describe("connect --write", () => {
  test.runIf(process.platform === "linux").each([
    ["claude-desktop", ".config/Claude/claude_desktop_config.json"],
    ["cursor", ".cursor/mcp.json"],
    ["vscode", ".config/Code/User/mcp.json"],
    ["codex", ".codex/config.toml"],
    ["gemini", ".gemini/settings.json"],
    ["opencode", ".config/opencode/opencode.json"],
  ])("gives %s a private file with the setting that is printed", async (client, file) => {
    const { run, read, mode, at } = user();
    const printed = (await run(`connect ${client}`)).out;
    expect((await run(`connect ${client} --write`)).out).toBe(`Wrote ${at(file)}\n`);
    expect([read(file), mode(file)]).toEqual([printed, 0o600]);
  });

  test("keeps every line of a JSON file, with its tabs, line ends and byte order mark", async () => {
    const before = [
      "\ufeff// Mine\r\n{",
      '\t"big":   12345678901234567890,',
      '\t"mcpServers": {',
      '\t\t"other": {"command": "x", "args": [1,2]}, // Keep this one',
      "\t},",
      "}",
    ];
    const added = ['\t\t"docket": {', `\t\t\t"url": "${url}"`, "\t\t},"];
    const { run, read, mode } = user({ ".cursor/mcp.json": before.join("\r\n") });
    await run("connect cursor --write --oauth");
    expect(read(".cursor/mcp.json")).toBe(before.toSpliced(3, 0, ...added).join("\r\n"));
    expect(mode(".cursor/mcp.json")).toBe(0o644);
  });

  test.each([
    [
      "no servers",
      '# Mine\nmodel   = "big" # The best\nratio = 1.0\n\n[tui]\nsince = 2026-01-02\n',
    ],
    ["another server", "[mcp_servers.other]\r\ncommand = 'x' # Keep\r\n\r\n[tui]\r\nn = 0x10\r\n"],
    ["dotted keys", 'mcp_servers.other.command = "x"\nmodel = "big"'],
    ["only a comment", "# Nothing yet\n"],
  ])("keeps every line of a TOML file with %s", async (_, before) => {
    const file = ".codex/config.toml";
    const { run, read } = user({ [file]: before });
    expect((await run("connect codex --write")).code).toBe(0);
    expect(parseToml(read(file)).mcp_servers.docket).toEqual({ url, http_headers: headers });
    const lines = before.split("\n").filter((line) => line.trim());
    expect(
      read(file)
        .split("\n")
        .filter((line) => lines.includes(line)),
    ).toEqual(lines);
  });

  test.each([
    [
      "gemini",
      ".gemini/settings.json",
      '{"mcpServers": {"docket": {"url": "old", "type": "sse", "timeout": 5, "headers": {"X-Proxy": "p", "Authorization": "old"}}}}',
      (text) => parseJsonc(text).mcpServers.docket,
      { httpUrl: url, timeout: 5, headers: { ...headers, "X-Proxy": "p" } },
    ],
    [
      "codex",
      ".codex/config.toml",
      '[mcp_servers.docket]\nurl = "old"\nbearer_token_env_var = "OLD"\n\n[mcp_servers.docket.tools.undo]\napproval_mode = "prompt"\n',
      (text) => parseToml(text).mcp_servers.docket,
      { url, http_headers: headers, tools: { undo: { approval_mode: "prompt" } } },
    ],
  ])("keeps what was added to %s's entry", async (client, file, before, entryIn, wanted) => {
    const { run, read } = user({ [file]: before });
    await run(`connect ${client} --write`);
    expect(entryIn(read(file))).toEqual(wanted);
    await run(`connect ${client} --write --oauth`);
    expect(read(file)).not.toContain("dk_test");
    await run(`connect ${client} --write`, { env: { DOCKET_URL: "" } });
    expect(Object.keys(entryIn(read(file))).sort()).toEqual(["args", "command"]);
  });

  test("adds to an inline TOML table", async () => {
    const file = ".codex/config.toml";
    const { run, read } = user({ [file]: 'mcp_servers = { other = { command = "x" } }\n' });
    await run("connect codex --write --oauth");
    expect(read(file)).toBe(
      `mcp_servers = { other = { command = "x" }, docket = { url = "${url}" } }\n`,
    );
  });

  test("writes through a symbolic link, and closes the file to others once it holds a key", async () => {
    const { run, at, read, mode } = user({ "dotfiles/claude.json": "{}" });
    fs.symlinkSync("dotfiles/claude.json", at(".claude.json"));
    expect((await run("connect claude-code --write")).err).toContain("only you can read it");
    expect(fs.readlinkSync(at(".claude.json"))).toBe("dotfiles/claude.json");
    expect(JSON.parse(read("dotfiles/claude.json"))).toEqual({
      mcpServers: { docket: { type: "http", url, headers } },
    });
    expect(mode("dotfiles/claude.json")).toBe(0o600);
    expect(fs.readdirSync(at("dotfiles"))).toEqual(["claude.json"]);
  });

  test.each([
    [".codex/config.toml", 'key = "secret\n[half', "cannot be parsed"],
    [".codex/config.toml", "mcp_servers = 3", '"mcp_servers" is not an object'],
    [".codex/hooks.json", '{\n"key": "secret" "b": 2}', "CommaExpected on line 2"],
    [".codex/hooks.json", "[]", "does not hold an object"],
    [".codex/hooks.json", '{"hooks": {}, "hooks": {}}', "cannot be edited"],
    [".codex/hooks.json", Buffer.from("\ufeff{}", "utf16le"), "not UTF-8"],
    [".codex/hooks.json", "{}", "read-only"],
  ])("writes nothing when %s is unfit: %#", async (file, content, why) => {
    const { run, at } = user({ [file]: content });
    if (why === "read-only") fs.chmodSync(at(file), 0o444);
    const { code, err } = await run("connect codex --write --hook");
    expect(code).toBe(2);
    expect(err).toContain(`${at(file)} was left as it is`);
    expect(err).toContain(why);
    expect(err).not.toContain("secret");
    expect(fs.readFileSync(at(file))).toEqual(Buffer.from(content));
    expect(fs.readdirSync(at(".codex"))).toEqual([path.basename(file)]);
  });
});

describe("the hook", () => {
  const FILES = {
    "claude-code": ".claude/settings.json",
    codex: ".codex/hooks.json",
    gemini: ".gemini/settings.json",
  };
  /** Runs the hook as a client would: with no Docket variables in the environment. */
  async function runHook({ run }, client = "codex") {
    const env = { DOCKET_URL: "", DOCKET_KEY: "" };
    const { code, out } = await run(`overview-hook ${client}`, { env });
    expect(code).toBe(0);
    return JSON.parse(out);
  }

  test.each(Object.entries(FILES))("joins %s's own hooks, once", async (client, file) => {
    const own = { matcher: "startup", hooks: [{ type: "command", command: "date" }] };
    const moved = { hooks: [{ type: "command", command: `/old/docket overview-hook ${client}` }] };
    for (const SessionStart of [[own], [own, moved]]) {
      const { run, read } = user({ [file]: JSON.stringify({ hooks: { SessionStart } }, null, 2) });
      await run(`connect ${client} --write --hook`);
      const once = read(file);
      const groups = JSON.parse(once).hooks.SessionStart;
      const command = expect.stringContaining(`main.js overview-hook ${client}`);
      expect(groups).toMatchObject([own, { hooks: [{ command }] }]);
      expect(JSON.stringify(groups)).not.toContain("dk_test");
      expect((await run(`connect ${client} --write --hook`)).out).not.toContain("Wrote");
      expect(read(file)).toBe(once);
    }
  });

  test("gives the overview, with the key in the setting or else the stored login", async () => {
    const server = await startServer();
    const { key } = await server.admin("POST", "", { id: "acme" });
    const docket = new DocketClient({ url: server.origin, key });
    await docket.call("create_task", { title: "Renew the domain", due: "2020-01-01" });
    const me = user({}, { DOCKET_URL: server.origin, DOCKET_KEY: key });
    const hookSpecificOutput = {
      hookEventName: "SessionStart",
      additionalContext: expect.stringContaining("Renew the domain"),
    };
    await me.run("connect codex --write --hook");
    expect(await runHook(me)).toEqual({ hookSpecificOutput });
    await me.run("login");
    await me.run("connect gemini --write --hook --oauth");
    expect(await runHook(me, "gemini")).toEqual({ hookSpecificOutput });
  });

  test("gives the overview of the personal workspace, and leaves it free", async () => {
    const me = user({}, { DOCKET_URL: "" });
    await me.run("connect codex --write --hook");
    expect((await runHook(me)).hookSpecificOutput.additionalContext).toContain('"counts"');
    expect((await runHook(me)).hookSpecificOutput.additionalContext).toContain('"counts"');
  });

  test("succeeds with a message when the server is down, failing or silent, or not set", async () => {
    const me = user();
    expect((await runHook(me)).systemMessage).toContain("docket connect codex --write");
    let requests = 0;
    const failing = await listen((_, response) => response.writeHead(503).end(`${++requests}`));
    for (const [DOCKET_URL, why] of [
      [`http://127.0.0.1:${await freePort()}`, "could not be reached"],
      [failing, "503"],
      [await listen(() => {}), "no answer within 2 seconds"],
    ]) {
      await me.run("connect codex --write --hook", { env: { DOCKET_URL } });
      expect(await runHook(me)).toEqual({ systemMessage: expect.stringContaining(why) });
    }
    expect(requests).toBe(1);
  });
});
