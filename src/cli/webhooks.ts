import type { Command } from "commander";
import { INBOX_KINDS } from "../model/inbox-kinds.ts";
import type { WebhookView } from "../model/webhook.ts";
import { printSecret } from "./admin.ts";
import { examples, show } from "./command.ts";
import { operatorOf } from "./settings.ts";
import { print, printTable } from "./terminal.ts";

const at = (workspace: string) => `/admin/v1/workspaces/${encodeURIComponent(workspace)}/webhooks`;

export function addWebhookCommands(program: Command): void {
  const webhooks = program
    .command("webhooks")
    .description("manage a workspace's webhooks, with ADMIN_TOKEN in the environment")
    .addHelpText(
      "after",
      examples(
        "docket webhooks add acme https://hooks.example.com/T0/B0 --slack --events question,review",
        "docket webhooks list acme",
      ),
    );

  webhooks
    .command("list <workspace>")
    .description("list endpoints with their status")
    .action(async (workspace, _, command) => {
      const result = await operatorOf(command).request<{ webhooks: WebhookView[] }>(
        "GET",
        at(workspace),
      );
      show(command, result, () =>
        printTable(result.webhooks, {
          id: ({ id }) => id,
          status: ({ status }) => status,
          events: ({ events }) => events?.join(",") ?? "every change",
          // The rest of a URL may hold a secret.
          host: ({ url }) => new URL(url).host,
        }),
      );
    });

  webhooks
    .command("add <workspace> <url>")
    .description("register an endpoint, and print the secret that signs its messages")
    .option("--events <names>", `only some of ${INBOX_KINDS.join(", ")}, with commas`)
    .option("--slack", "send them as chat messages")
    .action(async (workspace, url, { events, slack }, command) => {
      const body = { url, events: events?.split(","), format: slack && "slack" };
      const result = await operatorOf(command).request<{ secret: string }>(
        "POST",
        at(workspace),
        body,
      );
      show(command, result, ({ secret }) => printSecret({ key: secret }));
    });

  webhooks
    .command("remove <workspace> <id>")
    .description("remove an endpoint")
    .action(async (workspace, id, _, command) => {
      const result = await operatorOf(command).request(
        "DELETE",
        `${at(workspace)}/${encodeURIComponent(id)}`,
      );
      show(command, result, () => print(`Removed ${id}`));
    });
}
