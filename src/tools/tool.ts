import { z } from "zod";
import type { Scope } from "../model/access.ts";
import { LIMITS } from "../model/limits.ts";
import { strict } from "../model/parse.ts";
import { Mention } from "../model/task-views.ts";
import type { Reading, Writing } from "../store/context.ts";

/** `origin` is where the caller reached the server, for results that hold URLs. */
export type Served<Context> = Context & { origin: string };

type Arguments<Input extends z.ZodRawShape> = z.output<z.ZodObject<Input, z.core.$strict>>;
type Result<Output extends z.ZodRawShape> = z.input<z.ZodObject<Output, z.core.$strict>>;

interface Declaration<Name, Input extends z.ZodRawShape, Output extends z.ZodRawShape, Context> {
  name: Name;
  title: string;
  /** What the model believes. Say what the tool really does, and repeat its bounds in words. */
  description: string;
  input: Input;
  output: Output;
  /** A field of the result that MCP sends verbatim, as a text block of its own. */
  verbatim?: keyof Output & string;
  /** The URI of the MCP App that shows its result. */
  app?: string;
  /** The result says that there is nothing to do yet. It is no answer to keep, and may be waited out. */
  idle?(result: Result<Output>): boolean;
  run(context: Served<Context>, args: Arguments<Input>): Result<Output>;
}

interface Effects {
  /** It can overwrite or remove what is there, not only add. */
  destructive: boolean;
  /** Repeating the call, whatever its arguments, has no further effect. */
  idempotent: boolean;
  /** It is how room is made, so it runs even at the storage quota. */
  deletes?: true;
}

export interface Tool {
  name: string;
  title: string;
  description: string;
  scope: Scope;
  annotations: Record<`${"readOnly" | "destructive" | "idempotent" | "openWorld"}Hint`, boolean>;
  input: z.ZodObject;
  output: z.ZodObject;
  verbatim?: string;
  app?: string;
  deletes?: true;
  idle?(result: Record<string, unknown>): boolean;
  run(context: Served<Writing>, args: Record<string, unknown>): Record<string, unknown>;
}

export function readTool<
  const Name extends string,
  Input extends z.ZodRawShape,
  Output extends z.ZodRawShape,
>(tool: Declaration<Name, Input, Output, Reading>) {
  return {
    ...tool,
    scope: "read" as const,
    annotations: annotations(true, { destructive: false, idempotent: true }),
    input: strict(tool.input),
    output: z.object(tool.output),
  };
}

export function writeTool<
  const Name extends string,
  Input extends z.ZodRawShape,
  Output extends z.ZodRawShape,
>(tool: Declaration<Name, Input, Output, Writing> & Effects) {
  return {
    ...tool,
    scope: "write" as const,
    annotations: annotations(false, tool),
    input: strict({ ...tool.input, claim: z.string().optional().describe("Your claim token") }),
    output: z.object({ ...tool.output, ...WRITE_OUTPUT }),
  };
}

function annotations(readOnly: boolean, effects: Effects): Tool["annotations"] {
  return {
    readOnlyHint: readOnly,
    destructiveHint: effects.destructive,
    idempotentHint: effects.idempotent,
    openWorldHint: false,
  };
}

const WRITE_OUTPUT = {
  change: z.int().optional().describe("This write's id in the log; absent if it changed nothing"),
  unblocked: z.array(Mention).optional().describe("The first of the tasks that this made ready"),
  unblocked_count: z.int().optional(),
  doc_changes: z.array(z.string()).optional(),
  notice: z.string().optional(),
};

export const Cursor = z.string().optional().describe("next_cursor of the previous page");
export const Force = z.boolean().optional().describe("Override another agent's claim");
export const Version = z.int().min(1);
export const Permanent = z.boolean().optional().describe("Erase it and its history; admins only");

export const PAGE_INPUT = {
  limit: z.int().min(1).max(LIMITS.pageRows).optional().describe("Default 25, at most 200"),
  cursor: Cursor,
};

export const PAGE_OUTPUT = {
  total: z.int(),
  total_is_lower_bound: z.boolean().optional(),
  next_cursor: z.string().optional(),
};
