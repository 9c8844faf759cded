import type { Command } from "commander";
import { DocketError } from "../client/errors.ts";
import { pagesOf } from "../client/pages.ts";
import type { CredentialView } from "../model/access.ts";
import type { Listing } from "../model/workspace.ts";
import { examples, gather, show, wholeNumber } from "./command.ts";
import { clientOf, operatorOf } from "./settings.ts";
import { type Cell, print, printTable, warn, when } from "./terminal.ts";
import { addUsageCommand } from "./usage.ts";

const WORKSPACES = "/admin/v1/workspaces";
export const workspacePath = (id: string) => `${WORKSPACES}/${encodeURIComponent(id)}`;

function printFields(fields: object): void {
  for (const [name, value] of Object.entries(fields))
    print(`${name.padEnd(16)}${typeof value === "object" ? JSON.stringify(value) : value}`);
}

/** Alone on stdout, so that a script can capture it. */
export function printSecret({ key, url }: { key?: string; url?: string }): void {
  if (process.stdout.isTTY) warn("This is shown only once:");
  print(`${key ?? url}`);
}

async function* allWorkspaces(command: Command) {
  const get = (path: string) =>
    operatorOf(command).request<{ workspaces: Listing[]; next_cursor?: string }>("GET", path);
  for await (const page of pagesOf(get, WORKSPACES)) yield* page.workspaces;
}

export function addWorkspaceCommands(program: Command): Command {
  const workspaces = program
    .command("workspaces")
    .description("manage workspaces, with ADMIN_TOKEN in the environment")
    .addHelpText(
      "after",
      examples(
        "docket workspaces create acme --timezone Europe/Paris",
        "docket workspaces usage acme",
      ),
    );

  workspaces
    .command("list", { isDefault: true })
    .description("list workspaces")
    .action(async (_, command) =>
      show(command, { workspaces: await gather(allWorkspaces(command)) }, (result) =>
        printTable(result.workspaces, {
          id: ({ id }) => id,
          created: ({ created_at }) => when(created_at),
          name: ({ name }) => name,
        }),
      ),
    );
  workspaces
    .command("create <id>")
    .description("create a workspace, and print its admin key")
    .option("--name <name>", "the name that people see")
    .option("--timezone <zone>", "such as Europe/Paris; default UTC")
    .option("--template <id>", "start with this workspace's tasks and documents")
    .option("--location-hint <region>", "near its users, such as weur, enam or apac")
    .option("--jurisdiction <name>", "keep its data there, such as eu")
    .action(async (id, { locationHint, ...options }, command) => {
      const wanted = { id, location_hint: locationHint, ...options };
      const created = operatorOf(command).request<object>("POST", WORKSPACES, wanted, {
        workMs: 10 * 60_000,
      });
      show(command, await created, printSecret);
    });
  workspaces
    .command("show <id>")
    .description("show a workspace's settings")
    .action(async (id, _, command) =>
      show(
        command,
        await operatorOf(command).request<object>("GET", workspacePath(id)),
        printFields,
      ),
    );
  for (const verb of ["suspend", "resume"]) {
    workspaces
      .command(`${verb} <id>`)
      .description(`${verb} all access to a workspace`)
      .action(async (id, _, command) =>
        show(
          command,
          await operatorOf(command).request<object>("PATCH", workspacePath(id), {
            suspended: verb === "suspend",
          }),
          printFields,
        ),
      );
  }
  addUsageCommand(workspaces);
  workspaces
    .command("erase <id>")
    .description("erase a workspace, with all its data and backups")
    .option("--yes", "confirm it")
    .action(async (id, { yes }, command) => {
      if (!yes)
        throw new DocketError(
          "invalid_argument",
          `Erasing ${id} cannot be undone. Repeat with --yes.`,
        );
      show(command, await operatorOf(command).request<object>("DELETE", workspacePath(id)), () =>
        print(`Erased ${id}`),
      );
    });
  return workspaces;
}

/** The option of each command that uses `ask`. */
export const AS_OPERATOR = [
  "-w, --workspace <id>",
  "act on this workspace, with ADMIN_TOKEN in the environment",
] as const;

/** Calls a route of the workspace that is logged in to, or as the operator of the one in `--workspace`. */
export function ask<Result>(
  command: Command,
  method: string,
  path: string,
  body?: object,
): Promise<Result> {
  const { workspace } = command.optsWithGlobals();
  if (workspace) return operatorOf(command).request(method, workspacePath(workspace) + path, body);
  return clientOf(command).request(method, `/v1${path}`, body);
}

const MORE_OF_A_KEY: Record<string, (key: CredentialView) => Cell> = {
  used: ({ last_used_at }) => when(last_used_at),
  tools: ({ tools }) => tools?.length ?? "all",
  by: ({ created_by }) => created_by?.name,
};

export function addKeyCommands(program: Command): void {
  const keys = program
    .command("keys")
    .description("manage keys: all of them as an admin, or your own as a member")
    .option(...AS_OPERATOR)
    .addHelpText(
      "after",
      examples(
        "docket keys create ci --scope read",
        "docket keys create builder --tools worker",
        "docket keys rotate key_0a1b2c3d4e5f --grace 3600",
      ),
    );

  keys
    .command("list", { isDefault: true })
    .description("list keys")
    .option("--long", "also show when each was last used, its number of tools, and who made it")
    .action(async ({ long }, command) =>
      show(command, await ask<{ keys: CredentialView[] }>(command, "GET", "/keys"), (result) =>
        printTable(result.keys, {
          id: ({ id }) => id,
          scope: ({ scope }) => scope,
          ends: ({ revoked_at, expires_at }) => (revoked_at ? "revoked" : when(expires_at)),
          ...(long && MORE_OF_A_KEY),
          name: ({ name }) => name,
        }),
      ),
    );
  const kinds = [
    ["create", "/keys", "create a key, and print it"],
    ["invite", "/invitations", "print a link with which one person becomes a member"],
  ] as const;
  for (const [verb, path, description] of kinds) {
    const create = keys
      .command(`${verb} <name>`)
      .description(description)
      .option("--scope <scope>", "read, write or admin", "write")
      .option("--expires <time>", "an ISO date or date-time")
      .action(async (name, { scope, expires, tools }, command) =>
        show(
          command,
          await ask<object>(command, "POST", path, {
            name,
            scope,
            expires_at: expires,
            tools: tools?.split(","),
          }),
          printSecret,
        ),
      );
    if (verb === "create")
      create.option(
        "--tools <names>",
        'the only tools that it may call, with commas; "worker" is those that working the queue needs',
      );
  }
  keys
    .command("rotate <id>")
    .description("give a key a new secret, and print it")
    .option("--grace <seconds>", "how long the old one still works", wholeNumber, 0)
    .action(async (id, { grace }, command) =>
      show(
        command,
        await ask<object>(command, "POST", `/keys/${encodeURIComponent(id)}/rotate`, {
          grace_seconds: grace,
        }),
        printSecret,
      ),
    );
  keys
    .command("revoke <id>")
    .description("revoke a key")
    .option("--force", "even if it is the last way in for an admin")
    .action(async (id, { force = false }, command) =>
      show(
        command,
        await ask<object>(command, "DELETE", `/keys/${encodeURIComponent(id)}?force=${force}`),
        () => print(`Revoked ${id}`),
      ),
    );
}
