import { Argument, type Command } from "commander";
import { CLIENTS } from "../../client/connect.ts";
import { examples } from "../command.ts";
import { HOOK_CLIENTS, HOOK_COMMAND } from "./locations.ts";

export function addConnectCommands(program: Command): void {
  program
    .command("connect")
    .addArgument(new Argument("<client>").choices(Object.keys(CLIENTS)))
    .description(
      "print or install the setting that connects an MCP client; with no server set, to your personal workspace",
    )
    .option("--oauth", "leave the key out, so that the client asks you to sign in")
    .option("--write", "put the setting in the client's own file, keeping the rest of that file")
    .option("--hook", `also load the overview when the agent starts: ${HOOK_CLIENTS.join(", ")}`)
    .addHelpText(
      "after",
      examples(
        "docket connect cursor",
        "docket connect claude-code --write --hook",
        "docket connect codex --oauth",
      ),
    )
    .action(async (client, options, command) =>
      (await import("./connect.ts")).connect(command, client, options),
    );

  program
    .command(HOOK_COMMAND)
    .addArgument(new Argument("<client>").choices(HOOK_CLIENTS))
    .description('print the overview for an agent that is starting; "connect --hook" sets this up')
    .addHelpText("after", examples(`docket ${HOOK_COMMAND} claude-code`))
    .action(async (client) => (await import("./overview-hook.ts")).runOverviewHook(client));
}
