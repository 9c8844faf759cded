// Builds what the package ships: the Worker and its console, the `docket` command, and the three libraries with their types.
import { execFileSync } from "node:child_process";
import { copyFileSync, rmSync } from "node:fs";
import { build } from "esbuild";
import { bundle } from "./bundle.ts";

for (const part of ["worker", "library", "client", "cli", "types"])
  rmSync(`dist/${part}`, { recursive: true, force: true });
await import("./build-assets.ts");
await bundle("src/index.ts", "dist/worker");

const common = { bundle: true, format: "esm", logLevel: "warning" } as const;
const LAZY = ["parsers.js", "sign-in-libraries.js", "console-files.js"];
await build({
  ...common,
  entryPoints: ["src/library/index.ts"],
  outdir: "dist/library",
  conditions: ["workerd", "worker", "browser"],
  // A vendor's tools are declared with the same zod.
  external: ["zod", "cloudflare:*", "node:*", ...LAZY.map((name) => `./${name}`)],
});
for (const name of LAZY) copyFileSync(`src/lazy/${name}`, `dist/library/${name}`);
await build({
  ...common,
  entryPoints: ["src/client/index.ts"],
  outdir: "dist/client",
  target: "es2022",
});
await build({
  ...common,
  // The agent library shares its chunks with the command.
  entryPoints: { main: "src/cli/main.ts", "agent-library": "src/agent/index.ts" },
  outdir: "dist/cli",
  platform: "node",
  target: "node20",
  splitting: true,
  external: ["miniflare", "undici"],
  // Its main file is a UMD module, whose imports a bundler cannot follow.
  alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" },
  // Some bundled packages are CommonJS, and require Node's own modules.
  banner: {
    js: 'import { createRequire as __require_from } from "node:module"; const require = __require_from(import.meta.url);',
  },
});
for (const project of ["tsconfig.library.json", "tsconfig.client.json", "tsconfig.agent.json"]) {
  const tsc = ["node_modules/typescript/bin/tsc", "-p", project, "--noEmit", "false"];
  execFileSync(process.execPath, tsc, { stdio: "inherit" });
}
