import { rmSync } from "node:fs";
import { Command, Option } from "commander";
import { VERSION } from "../model/version.ts";
import { addActivityCommands } from "./activity.ts";
import { addKeyCommands, addWorkspaceCommands } from "./admin.ts";
import { addAgentCommand } from "./agent-options.ts";
import { addBackupCommands } from "./backups.ts";
import { addCallCommand } from "./call.ts";
import { collect, examples, show, wholeNumber } from "./command.ts";
import { addConnectCommands } from "./connect/commands.ts";
import { addDocumentCommands } from "./documents.ts";
import { addFileCommands } from "./files.ts";
import { consoleLink } from "./first-key.ts";
import { addMemberCommands } from "./members.ts";
import { addOverviewCommands } from "./overview.ts";
import { clientOf, connectionOf, FOLDERS, LOGIN_FILE, requireKey } from "./settings.ts";
import { addTaskCommands } from "./tasks.ts";
import { print } from "./terminal.ts";
import { addWebhookCommands } from "./webhooks.ts";

// Declares every command. Whatever is slow to load is imported by the command that needs it.

export const program = new Command("docket")
  .description("Tasks and documents that people and AI agents share")
  .version(VERSION)
  .option("--url <url>", "the server; by default DOCKET_URL, or the one you logged in to")
  .option("--json", "print results and errors as JSON")
  .configureHelp({ showGlobalOptions: true })
  .exitOverride()
  .addHelpText(
    "after",
    examples(
      "docket login https://docket.example.com",
      "docket overview",
      "docket tasks --ready",
      "docket connect claude-code",
      "docket serve --data ./docket-data",
    ),
  );

program
  .command("login [url]")
  .description(
    "sign in to a server through the browser, or with a key from DOCKET_KEY or standard input",
  )
  .addHelpText(
    "after",
    examples("docket login", "docket login https://docket.example.com < key.txt"),
  )
  .action(async (url) =>
    (await import("./login.ts")).login(url ?? program.opts().url ?? process.env.DOCKET_URL),
  );

program
  .command("logout")
  .description("forget the stored key")
  .addHelpText("after", examples("docket logout"))
  .action(() => rmSync(LOGIN_FILE, { force: true }));

addOverviewCommands(program);
addTaskCommands(program);
addFileCommands(program, addDocumentCommands(program));
addActivityCommands(program);
addCallCommand(program);
addAgentCommand(program);
addBackupCommands(addWorkspaceCommands(program));
addKeyCommands(program);
addMemberCommands(program);
addWebhookCommands(program);
addConnectCommands(program);

program
  .command("console")
  .description("print a link that signs one browser in to the console")
  .addHelpText("after", examples("docket console"))
  .action(async (_, command) =>
    show(command, { url: await consoleLink(clientOf(command)) }, ({ url }) => print(url)),
  );

program
  .command("doctor")
  .description("check each step from reaching the server to calling a tool")
  .addHelpText("after", examples("docket doctor", "docket doctor --url https://docket.example.com"))
  .action(async (_, command) => {
    const findings = [];
    for await (const finding of (await import("./doctor.ts")).diagnose(connectionOf(command))) {
      const { step, ok, warning, detail, fix } = finding;
      findings.push(finding);
      if (!ok) process.exitCode = 1;
      if (program.opts().json) continue;
      const passed = warning ? "WARN" : "ok  ";
      print(`${ok ? passed : "FAIL"}  ${step.padEnd(12)} ${detail}`, ok ? undefined : "red");
      if (fix) print(`Fix: ${fix}`);
    }
    if (program.opts().json) print(JSON.stringify({ findings }, null, 2));
  });

const dataFolder = () => new Option("--data <folder>", "the data folder").default(FOLDERS.data);

program
  .command("stdio")
  .description(
    "serve MCP on standard input and output: the server at DOCKET_URL or --url, or else your personal workspace",
  )
  .addOption(dataFolder())
  .addHelpText("after", examples("docket stdio", "docket stdio --url https://docket.example.com"))
  .action(async ({ data }, command) => {
    // A client's setting must keep its meaning, so a later login does not redirect it.
    const connection = program.opts().url || process.env.DOCKET_URL ? connectionOf(command) : {};
    if (connection.url) {
      const upstream = { url: connection.url, key: requireKey(connection) };
      return (await import("./bridge.ts")).bridge(async () => upstream);
    }
    await (await import("./runtime.ts")).needRecentNode();
    const personal = (await import("./personal.ts")).personalWorkspace(data);
    await (await import("./bridge.ts")).bridge(personal.find);
    await personal.stop();
    process.stdout.write("", () => process.exit(0));
  });

program
  .command("init <folder>")
  .description("write a project that builds Docket into a Worker of your own")
  .addHelpText("after", examples("docket init acme-tasks"))
  .action(async (folder, _, command) => (await import("./init.ts")).init(command, folder));

program
  .command("serve")
  .description(
    "run the server on this machine; settings such as ADMIN_TOKEN come from the environment",
  )
  .option("--port <port>", "0 picks a free one", wholeNumber, 8780)
  .option("--host <address>", "the address to listen on", "127.0.0.1")
  .addOption(dataFolder())
  .option("--backups <folder>", "where backups are kept; by default, in the data folder")
  .addOption(
    new Option("--public-url <url>", "the HTTPS address of the proxy in front").env("PUBLIC_URL"),
  )
  .option("--no-link", "print no link to the console, and make no workspace for it")
  .option("--insecure", "listen beyond loopback with no TLS proxy")
  .option(
    "--allow-outbound <range>",
    "let webhooks and key sets be at a private address or range; can be repeated",
    collect,
  )
  .addHelpText(
    "after",
    examples(
      "docket serve --port 8780 --data ./docket-data",
      "docket serve --host 0.0.0.0 --public-url https://docket.example.com",
    ),
  )
  .action(async (options) => (await import("./serve.ts")).serveCommand(options));
