import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { DocketClient } from "../../src/client/index.ts";
import { serve } from "../../src/host/serve.ts";
import { scratchFolder } from "../support/server.ts";

test.each([1, 2, 3])("what format %i stored is found by any beginning", async (format) => {
  const recorded = `test/promises/format-${format}`;
  const { key } = JSON.parse(readFileSync(`${recorded}/expected.json`, "utf8"));
  const scratch = scratchFolder();
  execFileSync("tar", ["-xzf", `${recorded}/data.tar.gz`, "-C", scratch]);
  const { origin, stop } = await serve({ dist: "dist", folder: `${scratch}/data`, onLog() {} });
  onTestFinished(stop);
  const docket = new DocketClient({ url: origin, key });

  // Each is longer than its word's stem, which is all that those formats indexed.
  const words = { roundin: "rounding", chargin: "Charging", soare: "soared", makin: "making" };
  for (const [query, word] of Object.entries(words)) {
    const { results } = await docket.call("search", { query });
    expect(results, query).toMatchObject([{ snippet: expect.stringContaining(word) }]);
  }
});
