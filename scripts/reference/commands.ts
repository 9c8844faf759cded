import type { Command, Option } from "commander";
import { program } from "../../src/cli/program.ts";
import { FOLDERS } from "../../src/cli/settings.ts";
import { code, table } from "./markdown.ts";

function optionRow({ flags, description, defaultValue, argChoices }: Option): string[] {
  const byDefault = defaultValue === FOLDERS.data ? "~/.local/share/docket" : defaultValue;
  const parts = [
    description,
    argChoices && `one of ${argChoices.map(code).join(", ")}`,
    byDefault !== undefined && `default ${code(String(byDefault))}`,
  ];
  return [code(flags), parts.filter(Boolean).join("; ")];
}

function optionsOf(command: Command): string {
  const options = command.options.filter(({ hidden }) => !hidden);
  return options.length > 0 ? table(["Option", "Means"], options.map(optionRow)) : "";
}

function usageOf(command: Command): string {
  return command.registeredArguments
    .map((argument) => {
      const name =
        (argument.argChoices?.join("|") ?? argument.name()) + (argument.variadic ? "..." : "");
      return argument.required ? ` <${name}>` : ` [${name}]`;
    })
    .join("");
}

function sections(command: Command, parents: string[] = []): string[] {
  const words = [...parents, command.name()];
  const name = words.join(" ");
  if (!command.description()) throw new Error(`Give "docket ${name}" a .description("…").`);
  return [
    `#${"#".repeat(words.length)} ${name}`,
    `${code(`docket ${name}${usageOf(command)}`)}: ${command.description()}.`,
    optionsOf(command),
    ...command.commands.flatMap((child) => sections(child, words)),
  ].filter(Boolean);
}

export const commandsPage = `# Commands

Generated from \`src/cli/\` by \`npm run reference\`. [The docket command](cli.md) says how to install it,
and \`--help\` has examples.

${program.commands.map((command) => `[${command.name()}](#${command.name()})`).join(" · ")}

These options go with any command:

${optionsOf(program)}

${program.commands.flatMap((command) => sections(command)).join("\n\n")}
`;
