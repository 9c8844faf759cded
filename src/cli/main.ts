#!/usr/bin/env node

import { CommanderError } from "commander";
import { DocketError, type ErrorCode } from "../client/errors.ts";
import { messageOf } from "./failure.ts";
import { program } from "./program.ts";
import { progress, warn } from "./terminal.ts";

const EXIT_CODES: Record<ErrorCode, number> = {
  internal: 1,
  invalid_argument: 2,
  limit_exceeded: 2,
  unauthorized: 3,
  forbidden: 3,
  not_found: 4,
  conflict: 5,
  ambiguous: 5,
  claimed: 5,
  claim_ended: 5,
  rate_limited: 6,
  unavailable: 6,
  network: 6,
  timeout: 6,
};

// A reader such as `head` has had enough.
process.stdout.on("error", (error) => process.exit(Object(error).code === "EPIPE" ? 0 : 1));

try {
  await program.parseAsync();
} catch (error) {
  progress("");
  if (error instanceof CommanderError)
    process.exit(error.exitCode === 0 ? 0 : EXIT_CODES.invalid_argument);
  const { code, details } = error instanceof DocketError ? error : {};
  const message = error instanceof Error ? error.message : String(error);
  // "docket call" speaks of tools and arguments, as the server does.
  const forPerson = program.args[0] === "call" ? message : messageOf(error);
  warn(
    program.opts().json
      ? JSON.stringify({ code: code ?? "error", message, details })
      : `${code ?? "error"}: ${forPerson}`,
  );
  process.exit((code && EXIT_CODES[code]) || 1);
}
