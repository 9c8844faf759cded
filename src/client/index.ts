export type { FailureDetails } from "../model/failure.ts";
export type { UploadOptions, UploadResult } from "../model/file.ts";
export type { ImportOptions, ImportResult, JobView } from "../model/import.ts";
export type { ColumnUse, ImportPreview } from "../model/import-preview.ts";
export {
  DocketClient,
  type ToolArguments,
  type ToolName,
  type ToolResult,
} from "./client.ts";
export { DocketError, type ErrorCode } from "./errors.ts";
export { type RetryOptions, withRetries } from "./retry.ts";
export type { CallOptions, ClientOptions } from "./transport.ts";
