// What `docket-mcp/worker` exports. docs/vendors.md is its manual.

/**
 * The zod that declares a tool's arguments and result.
 *
 * @example
 * const input = { ticket: z.int().min(1).describe("Its number in the help desk") };
 */
export { z } from "zod";
export type { Actor, Scope } from "../model/access.ts";
export { type FailureCode, type FailureDetails, Refusal } from "../model/failure.ts";
export type { Tool } from "../tools/tool.ts";
export { createDocket, type Docket } from "./docket.ts";
export type { AuthorizeRequest, DocketOptions, Identity } from "./options.ts";
export {
  type EdgeToolContext,
  edgeTool,
  readTool,
  type WorkspaceToolContext,
  writeTool,
} from "./tools.ts";
