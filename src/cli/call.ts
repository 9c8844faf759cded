import type { Command } from "commander";
import { DocketError } from "../client/errors.ts";
import { examples, show } from "./command.ts";
import { readText } from "./input-files.ts";
import { clientOf } from "./settings.ts";
import { print, printTable } from "./terminal.ts";

export function addCallCommand(program: Command): void {
  program
    .command("call [tool] [arguments...]")
    .description(
      "call any tool, with name=value pairs, one JSON object, or - for JSON on standard input",
    )
    .addHelpText(
      "after",
      examples(
        "docket call",
        "docket call get_task task_id=T-12",
        "docket call create_tasks - < plan.json",
      ),
    )
    .action(async (tool, words, _, command) => {
      const docket = clientOf(command);
      if (tool) {
        const result = await docket.request(
          "POST",
          `/v1/tools/${encodeURIComponent(tool)}`,
          await argumentsIn(words),
        );
        return print(JSON.stringify(result, null, 2));
      }
      const manifest = await docket.request<{ tools: { name: string; title: string }[] }>(
        "GET",
        "/v1/tools",
      );
      show(command, manifest, ({ tools }) =>
        printTable(tools, { tool: ({ name }) => name, does: ({ title }) => title }),
      );
    });
}

/** Values stay strings: the server reads each by the tool's schema. */
async function argumentsIn(words: string[]): Promise<object> {
  const [first = ""] = words;
  if (words.length === 1 && (first === "-" || first.startsWith("{"))) {
    const json = first === "-" ? await readText("-") : first;
    try {
      return JSON.parse(json);
    } catch (error) {
      throw new DocketError("invalid_argument", `The arguments are not JSON. ${error}`);
    }
  }
  const pairs = words.map((word) => {
    const pair = /^(\w+)=(.*)$/s.exec(word);
    if (pair) return pair.slice(1);
    throw new DocketError("invalid_argument", `An argument is name=value; got "${word}".`);
  });
  return Object.fromEntries(pairs);
}
