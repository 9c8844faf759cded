import { covers, requireScope } from "../model/access.ts";
import { type Outcome, Refusal } from "../model/failure.ts";
import { quote } from "../model/text.ts";
import { findTool, TOOLS } from "../tools/catalogue.ts";
import { readArguments } from "../tools/manifest.ts";
import type { Call, Result } from "../tools/run.ts";
import type { Tool } from "../tools/tool.ts";
import { accessOf, type Principal } from "./auth/principal.ts";
import { type Context, publicOrigin } from "./context.ts";
import { idempotencyOf } from "./digest.ts";
import { countCall } from "./metrics.ts";
import { askWorkspace, type WorkspaceStub } from "./rpc.ts";
import { waitForWork } from "./wait.ts";

/** Never from a cache: a client that is told of a change to the list asks for it at once. */
export async function toolsFor(env: Env, { workspace, proof }: Principal): Promise<Tool[]> {
  const { scope, disabledTools } = await askWorkspace(env, workspace, (stub) => stub.access(proof));
  return TOOLS.filter((tool) => covers(scope, tool.scope) && !disabledTools.includes(tool.name));
}

export async function requireTool(env: Env, principal: Principal, name: string): Promise<Tool> {
  const tool = findTool(name);
  if (tool) return tool;
  const names = (await toolsFor(env, principal)).map((known) => known.name);
  // No nearest name is offered: for complete_task that would be delete_task.
  const message = `There is no tool ${quote(name)}. The tools are: ${names.join(", ")}.`;
  throw new Refusal("not_found", message);
}

/** Runs a tool in the caller's workspace. A well-formed call is one trip to the object. */
export async function callTool(
  c: Context,
  principal: Principal,
  tool: Tool,
  sent: unknown,
  key?: string,
): Promise<Result> {
  Object.assign(c.get("trace"), { tool: tool.name, read: tool.scope === "read" });
  const started = Date.now();
  let ms: number | undefined;
  try {
    const call = await readCall(c, principal, tool, sent, key);
    let result = await send(c.env, principal, tool, call);
    ms = Date.now() - started;

    const seconds = Number(call.args.wait_seconds ?? 0);
    if (seconds > 0 && tool.idle?.(result)) {
      const again = () => send(c.env, principal, tool, { ...call, again: true });
      result = await waitForWork(c, principal, seconds, result, again, tool.idle);
    }
    countCall(tool.name, "ok", ms);
    return result;
  } catch (error) {
    countCall(
      tool.name,
      error instanceof Refusal ? error.code : "internal",
      ms ?? Date.now() - started,
    );
    throw error;
  }
}

async function readCall(
  c: Context,
  principal: Principal,
  tool: Tool,
  sent: unknown,
  key?: string,
): Promise<Call> {
  try {
    const { args, idempotency_key } = readArguments(tool, sent);
    const idempotency = await idempotencyOf(key ?? idempotency_key, [tool.name, args]);
    return { tool: tool.name, args, origin: publicOrigin(c), idempotency };
  } catch (refusal) {
    // Mending the arguments would not help a caller who has no right to the tool.
    requireScope(await accessOf(c.env, principal), tool.scope, tool.name);
    throw refusal;
  }
}

function send(env: Env, { workspace, proof }: Principal, tool: Tool, call: Call): Promise<Result> {
  const json = JSON.stringify([proof, call]);
  const run = async (stub: WorkspaceStub): Promise<Outcome<Result>> =>
    JSON.parse(await stub.call(json));
  return askWorkspace(env, workspace, run, {
    repeatable: tool.scope === "read" || call.idempotency !== undefined,
  });
}
