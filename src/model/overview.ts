import { z } from "zod";
import { Progress } from "./task-views.ts";

const Named = z.object({ id: z.string(), title: z.string() });
const section = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.array(Named.extend(shape)).optional();
const optionalText = z.string().optional();

const Project = Named.extend({
  priority: z.int(),
  progress: Progress.optional(),
  due: optionalText,
  held_up_by: optionalText,
});

const Counts = z.object({
  ready: z.int(),
  in_progress: z.int(),
  waiting: z.int(),
  in_review: z.int().optional().describe("Among those waiting"),
  blocked: z.int().describe("By a blocker, or by open subtasks"),
  scheduled: z.int(),
  overdue: z.int().describe("Among the others"),
  finished: z.int().optional().describe("With since"),
});

/** A list that would be empty is left out. */
export const OVERVIEW = {
  today: z.string(),
  under: Project.optional(),
  counts: Counts.describe("Of tasks. The states leave projects out"),
  counts_stop_at: z.int().optional().describe("A count that is this high may be higher"),
  projects: z.array(Project).optional(),
  holding: section({ by: optionalText, expired: z.boolean().optional() }).describe(
    "The caller's claims",
  ),
  questions: section({ by: optionalText, ask: optionalText, question: optionalText }),
  reviews: section({ by: optionalText, review: optionalText, reviewer: optionalText }),
  notice: optionalText.describe("Says if work waits for a review that nobody can give"),
  finished: section({
    by: optionalText,
    note: optionalText,
    links: z.array(z.string()).optional(),
  }),
  overdue: section({ due: optionalText, assignee: optionalText }),
  stalled: section({}),
  outdated: section({}),
  labels: z.array(z.string()).optional().describe("Of open tasks, the most used first"),
  people: z.array(z.string()).optional().describe("Who open tasks are assigned to or held by"),
  more: z
    .array(
      z.object({
        what: z.string(),
        left_out: z.int().optional(),
        list_tasks: z.object({}).loose(),
      }),
    )
    .optional()
    .describe("The lists that were cut, and the arguments that give all of each"),
};
export type Overview = z.infer<z.ZodObject<typeof OVERVIEW>>;
