import type { PromptArgument } from "@modelcontextprotocol/server";
import { specTypeSchemas } from "@modelcontextprotocol/server";
import { covers, type Scope } from "../../model/access.ts";
import { Refusal } from "../../model/failure.ts";
import { badArgument } from "../../model/parse.ts";
import { quote } from "../../model/text.ts";
import { accessOf } from "../auth/identify.ts";
import { handle, type Serving } from "./exchange.ts";

interface Prompt {
  name: string;
  title: string;
  description: string;
  arguments: PromptArgument[];
  scope: Scope;
  text(args: Record<string, string | undefined>): string;
}

const json = JSON.stringify;

const PROMPTS: Prompt[] = [
  {
    name: "plan_from_document",
    title: "Plan from a document",
    description: "Turn a document into tasks that several agents can work through",
    arguments: [{ name: "doc_id", description: "The document to plan from", required: true }],
    scope: "write",
    text: ({ doc_id }) =>
      `Read the document ${json(doc_id)} with read_doc_contents, and check list_tasks for work that is planned already. Then store the missing work in one create_tasks call. Make each task small enough for one agent, and say in its description how to tell that it is done. Link it, in docs, to the section it comes from, as ${json(`${doc_id}#Heading`)}. Use blocked_by only where the order really matters. Finish by telling me the plan and any open questions.`,
  },
  {
    name: "work_the_queue",
    title: "Work the queue",
    description: "Claim and finish ready tasks until none is left",
    arguments: [
      { name: "agent", description: "A name for this worker" },
      { name: "label", description: "Take only tasks with this label" },
    ],
    scope: "write",
    text: ({ agent, label }) =>
      `Work through the task queue. Call claim_task with ${json({ agent: agent || "<a name you choose>", with_label: label || undefined, wait_seconds: 20 })}. Read the task, its notes and its linked text, and do the work, sending the claim token as claim with every write. End with update_task: status completed and a note on what you did; waiting if a person must decide; or pending if you cannot finish, with a note on what you tried. On claim_ended, drop that task. Repeat until nothing is ready and nothing is claimed by others, then tell me what you did.`,
  },
  {
    name: "report_status",
    title: "Report status",
    description: "Summarise what is done, under way, waiting and overdue",
    arguments: [
      { name: "since", description: "An ISO date, today, yesterday or this_week (the default)" },
    ],
    scope: "read",
    text: ({ since }) =>
      `Write a short status report from list_tasks. Start with what needs a person (status_filter waiting, and any stalled task). Then cover what is overdue (status_filter open, due_before now), what was finished (completed_since ${json(since || "this_week")}), who holds what (status_filter in_progress), and what comes next (ready). Cite task ids. Change nothing.`,
  },
];

export function servePrompts(serving: Serving): void {
  const offered = async () => {
    const { scope } = await accessOf(serving.exchange.c);
    return PROMPTS.filter((prompt) => covers(scope, prompt.scope));
  };

  handle(serving, "prompts/list", specTypeSchemas.PaginatedRequestParams, async () => ({
    prompts: (await offered()).map(({ scope: _, text: __, ...prompt }) => prompt),
  }));
  handle(
    serving,
    "prompts/get",
    specTypeSchemas.GetPromptRequestParams,
    async ({ name, arguments: args = {} }) => {
      const prompts = await offered();
      const prompt = prompts.find((candidate) => candidate.name === name);
      if (!prompt) {
        const names = prompts.map((known) => known.name).join(", ");
        throw new Refusal(
          "not_found",
          `There is no prompt ${quote(name)}. The prompts are: ${names}.`,
        );
      }
      const missing = prompt.arguments.find(
        (argument) => argument.required && !args[argument.name],
      );
      if (missing) throw badArgument(missing.name, "is required.");
      const content = { type: "text" as const, text: prompt.text(args) };
      return { description: prompt.description, messages: [{ role: "user" as const, content }] };
    },
  );
}
