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

const UNDER = { name: "under", description: "Only this project: its title or id" };

function workerText(wish: object): string {
  return `Work through the task queue. Call claim_task with ${json(wish)}. Read the task, its notes and its linked text, and do the work, sending the claim token as claim with every write. If the task has paths, add any other file with add_paths before you touch it. End with update_task: status completed, with evidence for each check, a note on what you did, and any pull request in add_links; waiting, with your question as the note and the person in ask, if a person must decide; or pending if you cannot finish, with a note on what you tried. Work under review then waits for someone else: do not try to approve it, and go on to the next task. On claim_ended, drop that task. Repeat until nothing is ready and nothing is claimed by others, then tell me what you did.`;
}

function reviewerText(wish: object): string {
  return `Review other agents' work. Call claim_task with ${json({ review: true, ...wish })}. Read the task's spec, checks, evidence and links, and what its author changed. Test each piece of evidence yourself where you can, and do not mend the work. End with update_task and the claim token: verdict approve if every check is met; otherwise verdict reject, with a note that says exactly what must change. Repeat until nothing waits for you and nothing is claimed by others, then tell me what you decided.`;
}

const PROMPTS: Prompt[] = [
  {
    name: "plan_from_document",
    title: "Plan from a document",
    description: "Turn a document into tasks that several agents can work through",
    arguments: [{ name: "doc_id", description: "The document to plan from", required: true }],
    scope: "write",
    text: ({ doc_id }) =>
      `Read the document ${json(doc_id)} with read_doc_contents, and check list_tasks for work that is planned already. Then store the missing work in one create_tasks call: one task with is_project that states the goal, and the others under it. Make each task small enough for one agent, give it checks that tell when it is done, and list in paths the files that it will touch. If I want the work reviewed, set review on the project. Link it, in docs, to the section it comes from, as ${json(`${doc_id}#Heading`)}. Use blocked_by only where the order really matters. Finish by telling me the plan and any open questions.`,
  },
  {
    name: "work_the_queue",
    title: "Work the queue",
    description: "Claim and finish tasks, or review them, until none is left",
    arguments: [
      { name: "agent", description: "A name for this worker" },
      { name: "label", description: "Take only tasks with this label" },
      UNDER,
      { name: "review", description: "yes, to review other agents' work instead" },
    ],
    scope: "write",
    text({ agent, label, under, review = "" }) {
      const wish = {
        agent: agent || "<a name you choose>",
        with_label: label || undefined,
        under: under || undefined,
        wait_seconds: 20,
      };
      return /^(yes|true)$/i.test(review.trim()) ? reviewerText(wish) : workerText(wish);
    },
  },
  {
    name: "report_status",
    title: "Report status",
    description: "Summarise what is done, under way, waiting and overdue",
    arguments: [
      { name: "since", description: "An ISO date, today, yesterday or this_week (the default)" },
      UNDER,
    ],
    scope: "read",
    text: ({ since, under }) =>
      `Write a short status report. Call overview with ${json({ since: since || "this_week", under: under || undefined })}, and make the calls in its more only if you need what they hold. Start with what needs a person: questions, reviews, and stalled tasks. Then cover each project's progress and what holds it up, what is overdue, and what was finished, with its links. Cite task ids. Change nothing.`,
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
