import {
  type Access,
  type Actor,
  covers,
  requireScope,
  requireToolAllowed,
} from "../model/access.ts";
import { type Outcome, Refusal } from "../model/failure.ts";
import { isObject } from "../model/parse.ts";
import { sha256 } from "../model/sha256.ts";
import { clip, quote } from "../model/text.ts";
import { readArguments } from "../tools/manifest.ts";
import type { Call } from "../tools/run.ts";
import type { EdgeTool, Result, Tool } from "../tools/tool.ts";
import { accessOf, freshAccessOf } from "./auth/identify.ts";
import { baseUrl, type CallerContext } from "./context.ts";
import { readWithinBudget } from "./large-results.ts";
import { retryKeyOf } from "./retry-key.ts";
import { callWorkspace, type WorkspaceStub } from "./rpc.ts";
import { waitForWork } from "./wait.ts";

/** Asks the workspace, unless given its answer: a client that is told of a change to the list asks for it at once. */
export async function toolsFor(c: CallerContext, access?: Access): Promise<Tool[]> {
  const { scope, disabledTools, onlyTools } = access ?? (await freshAccessOf(c));
  const tools = [...c.docket.tools.values()];
  return tools.filter(
    (tool) =>
      covers(scope, tool.scope) &&
      !disabledTools.includes(tool.name) &&
      (onlyTools?.includes(tool.name) ?? true),
  );
}

export async function requireTool(c: CallerContext, name: string): Promise<Tool> {
  const tool = c.docket.tools.get(name);
  if (tool) return tool;
  const names = (await toolsFor(c)).map((known) => known.name);
  // No nearest name is offered: for complete_task that would be delete_task.
  const message = `There is no tool ${quote(name)}. The tools are: ${names.join(", ")}.`;
  throw new Refusal("not_found", message, { tool: clip(name, 120) });
}

interface CallOptions {
  /** An idempotency key that came apart from the arguments. */
  key?: string | undefined;
  /** The edge tool that is making this call. */
  via?: string;
  takesImage?: boolean;
}

/** Runs a tool for the caller. A well-formed call of a built-in tool is one trip to the workspace. */
export async function callTool(
  c: CallerContext,
  tool: Tool,
  sent: unknown,
  options: CallOptions = {},
): Promise<Result> {
  if (!options.via) {
    c.trace.tool = tool.name;
    c.trace.read = tool.annotations.readOnlyHint;
  }
  const started = Date.now();
  // Time spent waiting for work is left out of the metrics.
  let answered: number | undefined;
  let outcome = "ok";
  try {
    const call = await readCall(c, tool, sent, options);
    const result = await run(c, tool, call);
    answered = Date.now();

    if (!call.args.wait_seconds || !tool.idle?.(result)) return result;
    const again = () => send(c, tool, { ...call, again: true });
    return await waitForWork(c, { args: call.args, first: result, again, isIdle: tool.idle });
  } catch (error) {
    outcome = error instanceof Refusal ? error.code : "internal";
    throw error;
  } finally {
    c.docket.metrics.countCall(tool.name, outcome, (answered ?? Date.now()) - started);
  }
}

function run(c: CallerContext, tool: Tool, call: Call): Promise<Result> {
  if (tool.kind === "edge") return runEdgeTool(c, tool, call);
  if (!call.takesImage) return send(c, tool, call);
  const read = (again: boolean) => send(c, tool, again ? { ...call, again } : call);
  return readWithinBudget(c, read, ({ image }) => (isObject(image) ? `${image.data}`.length : 0));
}

async function readCall(
  c: CallerContext,
  tool: Tool,
  sent: unknown,
  { key, via, takesImage }: CallOptions,
): Promise<Call> {
  try {
    const { args, idempotency_key } = readArguments(tool, sent);
    const idempotency = await retryKeyOf(key ?? idempotency_key, [tool.name, args]);
    return { tool: tool.name, args, via, takesImage, origin: baseUrl(c), idempotency };
  } catch (refusal) {
    // Mending the arguments would not help a caller who has no right to the tool.
    const { scope, onlyTools } = await accessOf(c);
    requireScope({ scope }, tool.scope, tool.name);
    if (!via) requireToolAllowed({ tools: onlyTools }, tool.name);
    throw refusal;
  }
}

function send<Value = Result>(c: CallerContext, tool: Tool, call: Call): Promise<Value> {
  const { workspace, credential } = c.caller;
  // The JSON is made for each try, so that a large one is not kept while the workspace works.
  const ask = (stub: WorkspaceStub): Promise<Outcome<Value>> =>
    stub.call(JSON.stringify([credential, call])).then((reply) => JSON.parse(reply));
  const repeatable = tool.kind !== "write" || call.idempotency !== undefined;
  return callWorkspace(c, workspace, ask, { repeatable });
}

/** The workspace allows and charges the call as it does any other, and the Worker then runs it. */
async function runEdgeTool(c: CallerContext, tool: EdgeTool, call: Call): Promise<Result> {
  const isReadOnly = tool.annotations.readOnlyHint;
  const retryKey = isReadOnly ? undefined : call.idempotency;
  type Permit = { actor: Actor; workspace: string; earlier?: Result };
  const { actor, workspace, earlier } = await send<Permit>(c, tool, {
    ...call,
    idempotency: retryKey,
  });
  if (earlier) return earlier;

  let calls = 0;
  const callAnother = async (name: string, args: object = {}) => {
    const other = c.docket.tools.get(name);
    if (!other) throw new Error(`${tool.name} called ${name}, which is not a tool`);
    if (isReadOnly && !other.annotations.readOnlyHint)
      throw new Error(`${tool.name} only reads, so it cannot call ${name}`);
    // If a first try was cut short, its repeat makes none of the same writes again.
    const key = retryKey && (await sha256(`${retryKey.key} ${++calls}`));
    return callTool(c, other, args, { key, via: tool.name });
  };
  const context = {
    actor,
    workspace,
    env: c.env,
    idempotencyKey: retryKey?.key,
    call: callAnother,
  };
  const result = await tool.run(context, call.args);

  if (retryKey) {
    const keep = (stub: WorkspaceStub) =>
      stub.keepResult(c.caller.credential, retryKey, JSON.stringify(result));
    await callWorkspace(c, c.caller.workspace, keep);
  }
  return result;
}
