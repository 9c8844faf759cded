import { mkdtempSync, rmSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { onTestFinished } from "vitest";

export function scratchFolder() {
  const folder = mkdtempSync(path.join(os.tmpdir(), "docket-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Waits for a condition, for as long as the test may run. */
export async function until(condition) {
  for (;;) {
    const value = await condition();
    if (value) return value;
    await sleep(50);
  }
}
