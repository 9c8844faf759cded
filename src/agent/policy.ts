import type { Arguments, Policy, ServedTool } from "./types.ts";

/** A tool that does not say that it only reads counts as a write. */
const reads = (tool: ServedTool) => tool.annotations?.readOnlyHint === true;

/** Whether the tool could ever run. The model is not shown one that could not. */
export function isOffered(policy: Policy, tool: ServedTool): boolean {
  return !policy.deny?.includes(tool.name) && (reads(tool) || !policy.readOnly);
}

/** Why an offered tool may not run with these arguments, if it may not. */
export async function objectionTo(
  policy: Policy,
  tool: ServedTool,
  args: Arguments,
): Promise<string | undefined> {
  if (reads(tool) || policy.yes || policy.allow?.includes(tool.name)) return undefined;
  if (!policy.ask) {
    return `${tool.name} was not run: it writes, and there is nobody to ask. Tell the user that --yes or --allow ${tool.name} would permit it.`;
  }
  return (await policy.ask(tool.name, args))
    ? undefined
    : "The user declined this call. Do not try it another way.";
}
