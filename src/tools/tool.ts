import { z } from "zod";
import type { Actor, Scope } from "../model/access.ts";
import type { Image } from "../model/images.ts";
import { LIMITS } from "../model/limits.ts";
import { line, strict } from "../model/parse.ts";
import { HolderUpdate, Mention } from "../model/task-views.ts";
import { workspacePath } from "../model/web.ts";
import type { Reading, Writing } from "../store/context.ts";

/** What a tool that runs in the workspace is given, besides its arguments. */
export type ToolContext<Store extends Reading> = Store & {
  /** Where the caller reached the server, for results that hold URLs. */
  baseUrl: string;
  /** The deployment's tools, for one that calls others. */
  tools: ReadonlyMap<string, Tool>;
};

export type Arguments<Input extends z.ZodRawShape> = z.output<z.ZodObject<Input, z.core.$strict>>;
export type Returned<Output extends z.ZodRawShape> = z.input<z.ZodObject<Output, z.core.$strict>>;
export type Result = Record<string, unknown>;

/** What every tool declares. MCP, REST, OpenAPI and the reading of arguments all follow from it. */
export interface Declaration<Name, Input extends z.ZodRawShape, Output extends z.ZodRawShape> {
  name: Name;
  title: string;
  /** All that a model knows of the tool. Say what the tool really does, and repeat its bounds in words. */
  description: string;
  input: Input;
  output: Output;
}

interface BuiltIn<
  Input extends z.ZodRawShape,
  Output extends z.ZodRawShape,
  Store extends Reading,
> {
  /** A field of the result that MCP sends verbatim, as a text block of its own. */
  verbatim?: keyof Output & string;
  /** The URI of the MCP App that shows its result. */
  app?: string;
  /** Whether a result says that there is nothing to do yet. The caller may wait for a better one. */
  idle?(result: Returned<Output>): boolean;
  run(context: ToolContext<Store>, args: Arguments<Input>): Returned<Output>;
}

interface Illustrated<Input extends z.ZodRawShape, Output extends z.ZodRawShape> {
  /** The picture that goes with a result, which only MCP sends, as an image block. */
  image?(db: Reading, args: Arguments<Input>, result: Returned<Output>): Image | undefined;
}

export interface Effects {
  /** It can overwrite or remove what is there, not only add. */
  destructive: boolean;
  /** Repeating the call, whatever its arguments, has no further effect. */
  idempotent: boolean;
}

interface Described {
  name: string;
  title: string;
  description: string;
  scope: Scope;
  annotations: Record<`${"readOnly" | "destructive" | "idempotent" | "openWorld"}Hint`, boolean>;
  input: z.ZodObject;
  output: z.ZodObject;
  verbatim?: string;
  app?: string;
  idle?(result: Result): boolean;
}

export interface ReadTool extends Described {
  kind: "read";
  image?(db: Reading, args: Result, result: Result): Image | undefined;
  run(context: ToolContext<Reading>, args: Result): Result;
}

export interface WriteTool extends Described {
  kind: "write";
  /** The tool can free space, so it runs even at the storage quota. */
  freesSpace?: true;
  run(context: ToolContext<Writing>, args: Result): Result;
}

/** What a tool that runs in the Worker is given. */
export interface EdgeContext {
  actor: Actor;
  workspace: string;
  env: unknown;
  idempotencyKey: string | undefined;
  call(name: string, args?: object): Promise<Result>;
}

export interface EdgeTool extends Described {
  kind: "edge";
  run(context: EdgeContext, args: Result): Promise<Result>;
}

export type Tool = ReadTool | WriteTool | EdgeTool;

export function readTool<
  const Name extends string,
  Input extends z.ZodRawShape,
  Output extends z.ZodRawShape,
>(
  tool: Declaration<Name, Input, Output> &
    BuiltIn<Input, Output, Reading> &
    Illustrated<Input, Output>,
) {
  return {
    ...tool,
    kind: "read" as const,
    scope: "read" as const,
    annotations: READ_ONLY,
    input: strict(tool.input),
    output: z.object(tool.output),
  };
}

export function writeTool<
  const Name extends string,
  Input extends z.ZodRawShape,
  Output extends z.ZodRawShape,
>(
  tool: Declaration<Name, Input, Output> &
    BuiltIn<Input, Output, Writing> &
    Effects &
    Pick<WriteTool, "freesSpace">,
) {
  return {
    ...tool,
    kind: "write" as const,
    scope: "write" as const,
    annotations: annotationsOf(tool),
    input: strict({ ...tool.input, ...WRITE_INPUT }),
    output: z.object({ ...tool.output, ...WRITE_OUTPUT }),
  };
}

export const READ_ONLY = {
  readOnlyHint: true,
  destructiveHint: false,
  idempotentHint: true,
  openWorldHint: false,
};

export function annotationsOf({ destructive, idempotent }: Effects): Tool["annotations"] {
  return {
    readOnlyHint: false,
    destructiveHint: destructive,
    idempotentHint: idempotent,
    openWorldHint: false,
  };
}

/** Every write takes these arguments, and may return the fields below. */
export const WRITE_INPUT = {
  claim: z.string().optional().describe("Your claim token"),
  agent: line().optional().describe("Your name"),
};

const WRITE_OUTPUT = {
  change: z.int().optional().describe("This write's id in the log; absent if it changed nothing"),
  unblocked: z.array(Mention).optional().describe("The first of the tasks that this made ready"),
  unblocked_count: z.int().optional(),
  doc_changes: z.array(z.string()).optional(),
  updates: z.array(HolderUpdate).optional(),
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

/**
 * Where the caller's links to the console start. A member may be in several workspaces, so theirs name this one.
 * Others get the plain form that programs know, and the console asks if it could mean more than one.
 */
export function consoleUrl({ baseUrl, actor, settings }: ToolContext<Reading>): string {
  return actor.member && !actor.subject ? baseUrl + workspacePath(settings.id) : baseUrl;
}
