import type { Command } from "commander";
import { pagesOf } from "../client/pages.ts";
import type { Named } from "../model/access.ts";
import type { AuditPage, MemberPage, MemberView, Removal } from "../model/member.ts";
import { AS_OPERATOR, ask, printSecret } from "./admin.ts";
import { examples, gather, show, wholeNumber } from "./command.ts";
import { print, printTable, warn, when } from "./terminal.ts";

const at = (id: string) => `/members/${encodeURIComponent(id)}`;

async function* allMembers(command: Command, removed: boolean) {
  const get = (path: string) => ask<MemberPage>(command, "GET", path);
  for await (const page of pagesOf(get, "/members", { removed: `${removed}` })) yield* page.members;
}

async function* auditEvents(command: Command) {
  const get = (path: string) => ask<AuditPage>(command, "GET", path);
  for await (const page of pagesOf(get, "/audit")) yield* page.events;
}

function printRemoval({
  member,
  dry_run,
  ended,
  invited,
  open_tasks,
  released_tasks,
  erased_notes,
}: Removal): void {
  const names = (all: Named[]) => all.map(({ name }) => name).join(", ");
  print(`${dry_run ? "Would remove" : "Removed"} ${member.name} (${member.id})`);
  for (const { kind, id, device, client, name } of ended)
    print(`  ends the ${kind} ${id}: ${device ?? client ?? name}`);
  if (released_tasks.length > 0) print(`  frees ${released_tasks.join(", ")}`);
  if (erased_notes !== undefined) print(`  erases their name, address and notes (${erased_notes})`);
  if (open_tasks > 0) print(`Open tasks that stay assigned to them: ${open_tasks}`);
  if (invited.length > 0) print(`Members whom they invited, who stay: ${names(invited)}`);
  if (dry_run) warn("Nothing was changed. Repeat with --yes.");
}

export function addMemberCommands(program: Command): void {
  const members = program
    .command("members")
    .description("list, change and remove the people in a workspace")
    .option(...AS_OPERATOR)
    .addHelpText(
      "after",
      examples(
        "docket members",
        'docket members edit me --name "Ana Lima"',
        "docket members remove member_0a1b2c3d4e5f --yes",
      ),
    );

  members
    .command("list", { isDefault: true })
    .description("list members")
    .option("--removed", "list those who were removed")
    .action(async ({ removed = false }, command) => {
      show(command, { members: await gather(allMembers(command, removed)) }, (result) =>
        printTable(result.members, {
          id: ({ id }) => id,
          scope: ({ scope }) => scope,
          used: ({ last_used_at }) => when(last_used_at),
          address: ({ email, subject }) => email ?? subject,
          name: ({ name }) => name,
        }),
      );
    });
  members
    .command("edit <id>")
    .description("change a member's name or scope; the id may be me")
    .option("--name <name>", "the member's new name")
    .option("--scope <scope>", "read, write or admin")
    .option("--readmit", "let a vendor's user back in")
    .action(async (id, { name, scope, readmit }, command) => {
      const member = await ask<MemberView>(command, "PATCH", at(id), {
        name,
        scope,
        removed: readmit ? false : undefined,
      });
      show(command, member, () =>
        print(`${member.id} is ${member.name}, with the scope ${member.scope}`),
      );
    });
  members
    .command("remove <id>")
    .description("show all that came from a member, and with --yes end it")
    .option("--erase", "also take their name, address and notes out of the workspace")
    .option("--yes", "do it")
    .action(async (id, { erase = false, yes }, command) =>
      show(
        command,
        await ask<Removal>(command, "DELETE", `${at(id)}?erase=${erase}&dry_run=${!yes}`),
        printRemoval,
      ),
    );
  members
    .command("recover <id>")
    .description("print a link that lets a member back in")
    .action(async (id, _, command) =>
      show(command, await ask<object>(command, "POST", `${at(id)}/recovery-link`), printSecret),
    );

  program
    .command("audit")
    .description("list sign-ins, and changes to access and settings, newest first")
    .option(...AS_OPERATOR)
    .option("--limit <count>", "the most to list", wholeNumber, 50)
    .addHelpText("after", examples("docket audit --limit 200"))
    .action(async ({ limit }, command) =>
      show(command, { events: await gather(auditEvents(command), limit) }, ({ events }) =>
        printTable(events, {
          at: (event) => when(event.at),
          action: ({ action }) => action,
          by: ({ actor }) => actor.name,
          target: ({ target, target_name }) =>
            target_name ? `${target_name} (${target})` : target,
        }),
      ),
    );
}
