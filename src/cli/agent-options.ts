import { type Command, Option } from "commander";
import { DocketError } from "../client/errors.ts";
import { examples, wholeNumber } from "./command.ts";

const names = (value: string, earlier: string[] = []) => [
  ...earlier,
  ...value
    .split(",")
    .map((name) => name.trim())
    .filter(Boolean),
];

function amount(value: string): number {
  if (/^\d*\.?\d+$/.test(value)) return Number(value);
  throw new DocketError("invalid_argument", `"${value}" is not a number.`);
}

function price(value: string, earlier = {}) {
  const [, model, input, output] = /^(.+)=([^/]+)\/(.+)$/.exec(value) ?? [];
  if (model && input && output)
    return { ...earlier, [model]: { input: amount(input), output: amount(output) } };
  throw new DocketError(
    "invalid_argument",
    `A price is model=input/output, in dollars for a million tokens; got "${value}".`,
  );
}

export function addAgentCommand(program: Command): void {
  program
    .command("agent [goal...]")
    .description("have a model do something with the tools; with no goal, hold a conversation")
    .addOption(new Option("--base-url <url>", "an OpenAI-compatible API").env("OPENAI_BASE_URL"))
    .option("--api-key <key>", "better set as OPENAI_API_KEY, which other users cannot see")
    .addOption(
      new Option("--model <names>", "in order of preference, as first,second")
        .env("OPENAI_MODEL")
        .argParser(names),
    )
    .option("--system <text>", "the system prompt")
    .option("--temperature <number>", "how much replies vary; passed to the model", amount)
    .option("--max-tokens <count>", "for each reply", wholeNumber)
    .option(
      "--server <url or command>",
      "another MCP server than Docket; MCP_TOKEN is sent to a URL",
    )
    .option("-y, --yes", "run writes without asking")
    .option("--read-only", "offer only the tools that read")
    .option("--allow <tools>", "run these without asking", names)
    .option("--deny <tools>", "never run these", names)
    .option("--max-steps <count>", "default 50", wholeNumber)
    .option("--max-seconds <count>", "stop a run after this long", amount)
    .option("--max-total-tokens <count>", "stop a run once it has used this many", wholeNumber)
    .option("--max-cost <dollars>", "stop a run once it has cost this much; needs --price", amount)
    .option("--price <model=input/output>", "dollars for a million tokens; can be repeated", price)
    .option("--switch-at-cost <dollars>", "rest a model once it has cost this much", amount)
    .option("--cool-down <seconds>", "how long a model rests; default 60", amount)
    .option("--context-tokens <count>", "how much the model can read; default 100000", wholeNumber)
    .option("--summarise-every <count>", "tool results between summaries; default 8", wholeNumber)
    .option("--summary-model <name>", "the model that writes the summaries")
    .option("--trace <file>", "append every event as JSON Lines")
    .addHelpText(
      "after",
      examples(
        'docket agent --model big,small "Create an urgent task: prepare the Q4 presentation for tomorrow"',
        'docket agent --model small --read-only --server "npx @modelcontextprotocol/server-filesystem ."',
      ),
    )
    .action(async (words, _, command) =>
      (await import("./agent.ts")).agentCommand(words.join(" "), command),
    );
}
