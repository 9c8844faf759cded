// Builds what wrangler needs beside the Worker's source: the file parsers, the console, and the board
// for chat apps as one file. With --watch, goes on building the last two.
import { globSync, rmSync, statSync } from "node:fs";
import path from "node:path";
import { build as bundle } from "esbuild";
import { build, type InlineConfig } from "vite";
import { viteSingleFile } from "vite-plugin-singlefile";

const outDir = path.resolve("dist/console");
const watch = process.argv.includes("--watch") ? {} : null;

const page = (name: string, plugins: InlineConfig["plugins"] = []): InlineConfig => ({
  root: "src/console",
  configFile: false,
  logLevel: watch ? "info" : "warn",
  plugins,
  build: {
    outDir,
    watch,
    emptyOutDir: false,
    // Browsers that have light-dark() and nested CSS, which are then left as they are.
    target: ["chrome123", "firefox128", "safari17.5"],
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 1000,
    modulePreload: { polyfill: false },
    rolldownOptions: { input: `src/console/${name}.html` },
  },
});

await bundle({
  entryPoints: ["src/formats/parsers.ts"],
  outfile: "src/formats/parsers.js",
  bundle: true,
  minify: true,
  format: "esm",
  conditions: ["workerd", "worker"],
  // The libraries keep errors that they make as they load. A stack trace in one would keep alive
  // the request that loaded them, with its whole file.
  banner: { js: "const docketTraceLimit = Error.stackTraceLimit; Error.stackTraceLimit = 0;" },
  footer: { js: "Error.stackTraceLimit = docketTraceLimit;" },
  logLevel: "error",
});

// A running wrangler loses sight of a folder that is removed, so only stale files are.
const earlier = globSync("**/*.*", { cwd: outDir })
  .map((name) => path.join(outDir, name))
  .map((file) => ({ file, writtenAt: statSync(file).mtimeMs }));
await build(page("index"));
await build(page("board", [viteSingleFile()]));
if (!watch)
  for (const { file, writtenAt } of earlier) if (statSync(file).mtimeMs === writtenAt) rmSync(file);
