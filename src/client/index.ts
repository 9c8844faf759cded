export {
  type CallOptions,
  type ClientOptions,
  DocketClient,
  type ToolArguments,
  type ToolName,
  type ToolResult,
} from "./client.ts";
export { DocketError, type ErrorCode } from "./errors.ts";
export { type RetryOptions, withRetries } from "./retry.ts";
