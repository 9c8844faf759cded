import { readFileSync } from "node:fs";
import { cloudflareTest } from "@cloudflare/vitest-plugin";
import { defineConfig } from "vitest/config";

process.env.WRANGLER_SEND_METRICS ??= "false";
process.env.CLOUDFLARE_CF_FETCH_ENABLED ??= "false";

// Time-outs here only stop a hung test. Speed is measured by the benchmark.
const timeouts = { testTimeout: 180_000, hookTimeout: 180_000 };

// FUZZ_ROUNDS multiplies the cases of test/edge/fuzz*.test.ts, and FUZZ_SEED picks other ones.
const { FUZZ_ROUNDS = "1", FUZZ_SEED = "1" } = process.env;
const fuzzing = { FUZZ_ROUNDS, FUZZ_SEED };

// These packages ship source maps without their sources, and Vite would warn of each file.
const BROKEN_MAPS = /node_modules\/(diff|standardwebhooks|@modelcontextprotocol\/sdk)\/.*\.js$/;
const withoutBrokenSourceMaps = {
  name: "without-broken-source-maps",
  enforce: "pre",
  load(id: string) {
    const [file = ""] = id.split("?");
    if (BROKEN_MAPS.test(file))
      return readFileSync(file, "utf8").replace(/^\/\/# sourceMappingURL=.*$/m, "");
  },
} as const;

export default defineConfig({
  test: {
    reporters: ["dot"],
    projects: [
      {
        plugins: [
          withoutBrokenSourceMaps,
          cloudflareTest({
            main: "test/support/worker.ts",
            wrangler: { configPath: "wrangler.toml" },
            miniflare: {
              bindings: { ADMIN_TOKEN: "test-admin-token", LOG_LEVEL: "error", ...fuzzing },
              durableObjects: { ACME_WORKSPACES: { className: "AcmeWorkspace", useSQLite: true } },
            },
          }),
        ],
        test: {
          name: "worker",
          isolate: false,
          include: ["test/**/*.test.ts"],
          exclude: ["test/e2e/**", "test/clients/**"],
          ...timeouts,
        },
      },
      {
        test: {
          name: "e2e",
          include: ["test/e2e/*.test.ts"],
          fileParallelism: false,
          globalSetup: "test/support/build.ts",
          ...timeouts,
        },
      },
      {
        test: {
          name: "clients",
          include: ["test/clients/*.test.ts"],
          ...timeouts,
        },
      },
    ],
  },
});
