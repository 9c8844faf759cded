import { z } from "zod";
import { type Actor, SCOPES, type Scope } from "../model/access.ts";
import { strict } from "../model/parse.ts";
import { quote } from "../model/text.ts";
import type { Reading, Writing } from "../store/context.ts";
import type { Sql } from "../store/sql.ts";
import type { TOOLS } from "../tools/catalogue.ts";
import { manifestOf } from "../tools/manifest.ts";
import { runNested } from "../tools/run.ts";
import type {
  Arguments,
  Declaration,
  Effects,
  Result,
  Returned,
  Tool,
  ToolContext,
} from "../tools/tool.ts";
import * as builtIn from "../tools/tool.ts";
import { isAsync } from "./options.ts";

type BuiltIns = { [Declared in (typeof TOOLS)[number] as Declared["name"]]: Declared };
type ArgumentsOf<Name> = Name extends keyof BuiltIns ? z.input<BuiltIns[Name]["input"]> : object;
type ResultOf<Name> = Name extends keyof BuiltIns ? z.output<BuiltIns[Name]["output"]> : Result;

interface Caller {
  actor: Actor;
  /** The workspace's id. */
  workspace: string;
}

/**
 * What a `readTool` or a `writeTool` is given.
 *
 * @example
 * const countTickets = ({ sql }: WorkspaceToolContext) => sql.number("SELECT count(*) FROM app_tickets");
 */
export interface WorkspaceToolContext extends Caller {
  /** The workspace's SQLite, for your own tables. Change tasks and documents only through `call`. */
  sql: Pick<Sql, "run" | "all" | "first" | "column" | "number" | "insert">;
  /** Milliseconds since 1970. */
  now: number;
  /** Runs another tool as the same actor, in the same transaction. It throws that tool's `Refusal`. */
  call<Name extends string>(name: Name, args?: ArgumentsOf<Name>): ResultOf<Name>;
}

/**
 * What an `edgeTool` is given.
 *
 * @example
 * const plan = ({ env, workspace }: EdgeToolContext<{ PLANS: KVNamespace }>) => env.PLANS.get(workspace);
 */
export interface EdgeToolContext<Env = unknown> extends Caller {
  env: Env;
  /** The caller's idempotency key, if it sent one, to pass on to other services. */
  idempotencyKey: string | undefined;
  /** Runs another tool as the same actor. Each such call is its own transaction, and is charged. */
  call<Name extends string>(name: Name, args?: ArgumentsOf<Name>): Promise<ResultOf<Name>>;
}

interface InWorkspace<Input extends z.ZodRawShape, Output extends z.ZodRawShape>
  extends Declaration<string, Input, Output> {
  run(context: WorkspaceToolContext, args: Arguments<Input>): Returned<Output>;
}

/** What clients assume of a tool that does not say. */
const ASSUMED_EFFECTS: Effects = { destructive: true, idempotent: false };

/**
 * A tool that reads the workspace. It runs in the workspace's own object, and cannot await.
 *
 * @example
 * const countTickets = readTool({
 *   name: "count_tickets",
 *   title: "Count tickets",
 *   description: "Count the tickets that have been filed.",
 *   input: {},
 *   output: { count: z.int() },
 *   run: ({ sql }) => ({ count: sql.number("SELECT count(*) FROM app_tickets") }),
 * });
 */
export function readTool<Input extends z.ZodRawShape, Output extends z.ZodRawShape>(
  declared: InWorkspace<Input, Output> & { scope?: Scope },
): Tool {
  const { scope = "read" } = declared;
  return checked(
    { ...builtIn.readTool({ ...declared, run: runnerOf(declared) }), scope },
    declared,
  );
}

/**
 * A tool that writes to the workspace. All that it does is one transaction and one change in history:
 * if it throws, nothing is stored, and a retry with an idempotency key gets the first result.
 *
 * @example
 * const fileTicket = writeTool({
 *   name: "file_ticket",
 *   title: "File a ticket",
 *   description: "Create a task for a customer's ticket.",
 *   input: { customer: z.string(), title: z.string() },
 *   output: { task_id: z.string() },
 *   destructive: false,
 *   run({ sql, call }, { customer, title }) {
 *     const { task } = call("create_task", { title });
 *     sql.run("INSERT INTO app_tickets (task, customer) VALUES (?, ?)", task.id, customer);
 *     return { task_id: task.id };
 *   },
 * });
 */
export function writeTool<Input extends z.ZodRawShape, Output extends z.ZodRawShape>(
  declared: InWorkspace<Input, Output> & Partial<Effects> & { scope?: "write" | "admin" },
): Tool {
  const { scope = "write" } = declared;
  const tool = builtIn.writeTool({ ...ASSUMED_EFFECTS, ...declared, run: runnerOf(declared) });
  return checked({ ...tool, scope }, declared);
}

/**
 * A tool that runs in the Worker, where it may await other services. With the `read` scope, it may call
 * only tools that read.
 *
 * @example
 * const whoami = edgeTool({
 *   name: "whoami",
 *   title: "Who am I",
 *   description: "Say who you are signed in as.",
 *   scope: "read",
 *   input: {},
 *   output: { name: z.string() },
 *   run: async ({ actor }) => ({ name: actor.name }),
 * });
 */
export function edgeTool<Input extends z.ZodRawShape, Output extends z.ZodRawShape, Env = unknown>(
  declared: Declaration<string, Input, Output> &
    Partial<Effects> & {
      scope: Scope;
      run(
        context: EdgeToolContext<Env>,
        args: Arguments<Input>,
      ): Returned<Output> | Promise<Returned<Output>>;
    },
): Tool {
  const { name, title, description, scope } = declared;
  const hints =
    scope === "read"
      ? builtIn.READ_ONLY
      : builtIn.annotationsOf({ ...ASSUMED_EFFECTS, ...declared });
  const output = z.object(declared.output);
  const tool: builtIn.EdgeTool = {
    kind: "edge",
    name,
    title,
    description,
    scope,
    annotations: { ...hints, openWorldHint: true },
    input: strict(declared.input),
    output,
    async run(context, args) {
      // The Worker passes the vendor's own env, and has held each call to its tool's schemas.
      const result = await declared.run(context as EdgeToolContext<Env>, args as Arguments<Input>);
      return checkedResult(name, output, result);
    },
  };
  return checked(tool, declared);
}

/** Gives a vendor's `run` the public part of the context, and checks what it returns. */
function runnerOf<Input extends z.ZodRawShape, Output extends z.ZodRawShape>(
  declared: InWorkspace<Input, Output>,
) {
  const output = z.object(declared.output);
  return (context: ToolContext<Reading | Writing>, args: Arguments<Input>) => {
    const { actor, settings, sql, now } = context;
    const call = <Name extends string>(name: Name, sent: object = {}) =>
      // A built-in tool's result has the type that it declares.
      runNested(context, declared.name, name, sent) as ResultOf<Name>;
    const result = declared.run({ actor, workspace: settings.id, sql, now, call }, args);
    // What the schema does not declare is left out, and the rest is as it was returned.
    return checkedResult(declared.name, output, result) as Returned<Output>;
  };
}

/** Clients refuse a result that does not fit its schema, by which time a write would have been stored. */
function checkedResult(name: string, output: z.ZodObject, result: unknown): Result {
  if (result instanceof Promise)
    throw new Error(`${name} returned a promise. Only an edgeTool may await`);
  const { data, error } = output.safeParse(result);
  if (data) return data;
  throw new Error(
    `The result of ${name} does not fit its output at ${z.core.toDotPath(error.issues[0]?.path ?? []) || "the top"}`,
  );
}

/** Refuses, as the Worker starts, a declaration that would otherwise fail a customer's call. */
function checked(tool: Tool, declared: { input: object; run: unknown }): Tool {
  const refuse = (fault: string, cause?: unknown) =>
    new TypeError(`The tool ${quote(tool.name)} ${fault}.`, { cause });
  if (!/^[\w-]{1,64}$/.test(tool.name ?? ""))
    throw refuse("needs a name of 1 to 64 letters, digits, hyphens or underscores");
  if (!tool.description) throw refuse("needs a description");

  const scopes: readonly Scope[] = tool.kind === "write" ? ["write", "admin"] : SCOPES;
  if (!scopes.includes(tool.scope)) throw refuse(`needs one of the scopes ${scopes.join(", ")}`);
  if (typeof declared.run !== "function") throw refuse("needs a function run");
  if (tool.kind !== "edge" && isAsync(declared.run))
    throw refuse("runs in a transaction, so it cannot be async. Make it an edgeTool");

  if (declared.input instanceof z.ZodType)
    throw refuse(
      "needs its input as a plain object of schemas, such as { title: z.string() }, without z.object around it",
    );

  const reserved = [
    "idempotency_key",
    ...(tool.kind === "write" ? Object.keys(builtIn.WRITE_INPUT) : []),
  ];
  const taken = reserved.find((name) => name in declared.input);
  if (taken) throw refuse(`cannot declare the argument ${taken}, which Docket reads itself`);
  try {
    manifestOf(tool);
  } catch (cause) {
    throw refuse(`has a schema that JSON Schema cannot describe: ${Object(cause).message}`, cause);
  }
  return tool;
}
