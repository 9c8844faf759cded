import { cloudflareTest } from "@cloudflare/vitest-plugin";
import { defineConfig } from "vitest/config";

process.env.WRANGLER_SEND_METRICS ??= "false";
process.env.CLOUDFLARE_CF_FETCH_ENABLED ??= "false";

// Time-outs here only stop a hung test. Speed is measured by the benchmark.
const patience = { testTimeout: 180_000, hookTimeout: 180_000 };

// FUZZ_ROUNDS multiplies the cases of test/edge/fuzz.test.ts, and FUZZ_SEED picks other ones.
const { FUZZ_ROUNDS = "1", FUZZ_SEED = "1" } = process.env;
const fuzzing = { FUZZ_ROUNDS, FUZZ_SEED };

export default defineConfig({
  test: {
    reporters: ["dot"],
    projects: [
      {
        plugins: [
          cloudflareTest({
            wrangler: { configPath: "wrangler.toml" },
            miniflare: {
              bindings: { ADMIN_TOKEN: "test-admin-token", LOG_LEVEL: "error", ...fuzzing },
            },
          }),
        ],
        test: {
          name: "worker",
          isolate: false,
          include: ["test/**/*.test.ts"],
          exclude: ["test/e2e/**"],
          ...patience,
        },
      },
      {
        test: {
          name: "e2e",
          include: ["test/e2e/*.test.ts"],
          fileParallelism: false,
          globalSetup: "test/support/build.ts",
          ...patience,
        },
      },
    ],
  },
});
