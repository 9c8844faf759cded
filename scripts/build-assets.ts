// Builds the modules that the Worker loads lazily: the file parsers, the sign-in libraries, and the files
// of the console and of the boards for chat apps and vendors' pages. With --watch, goes on building the last.
import { watch, writeFileSync } from "node:fs";
import { build as bundle } from "esbuild";
import { build, type InlineConfig } from "vite";
import { viteSingleFile } from "vite-plugin-singlefile";
import { meterPdfjs } from "./meter-pdfjs.ts";
import { trimJschardet } from "./trim-jschardet.ts";

/** Returns each file of some pages, as its path and its text. The pages share what code they can. */
async function buildPages(names: string[], plugins: InlineConfig["plugins"] = []) {
  const built = await build({
    root: "src/console",
    // The server puts its own base path in place of the dot.
    base: "./",
    configFile: false,
    logLevel: "warn",
    plugins,
    build: {
      write: false,
      // Browsers that have light-dark() and nested CSS, which are then left as they are.
      target: ["chrome123", "firefox128", "safari17.5"],
      assetsInlineLimit: 0,
      chunkSizeWarningLimit: 1000,
      modulePreload: { polyfill: false },
      rolldownOptions: { input: names.map((name) => `src/console/${name}.html`) },
    },
  });
  const files = [built].flat().flatMap((result) => ("output" in result ? result.output : []));
  return files.map((file) => [
    file.fileName,
    file.type === "chunk" ? file.code : Buffer.from(file.source).toString(),
  ]);
}

async function buildConsole(): Promise<void> {
  const files = [
    ...(await buildPages(["index", "embed"])),
    ...(await buildPages(["board"], [viteSingleFile()])),
  ];
  writeFileSync(
    "src/lazy/console-files.js",
    `export const files = new Map(${JSON.stringify(files)});\n`,
  );
}

await bundle({
  entryPoints: ["src/lazy/parsers.ts", "src/lazy/sign-in-libraries.ts"],
  outdir: "src/lazy",
  bundle: true,
  minify: true,
  format: "esm",
  conditions: ["workerd", "worker"],
  external: ["node:zlib"],
  plugins: [trimJschardet, meterPdfjs],
  // The libraries keep errors that they make as they load. A stack trace in one would keep alive
  // the request that loaded them, with its whole file.
  banner: { js: "const docketTraceLimit = Error.stackTraceLimit; Error.stackTraceLimit = 0;" },
  footer: { js: "Error.stackTraceLimit = docketTraceLimit;" },
  logLevel: "error",
});
await buildConsole();

if (process.argv.includes("--watch")) {
  console.log("Building the console whenever src/console changes.");
  let building = Promise.resolve();
  let timer: NodeJS.Timeout | undefined;
  const rebuild = () => {
    building = building.then(buildConsole).catch(console.error);
  };
  // An editor's one save is several events.
  watch("src/console", { recursive: true }, () => {
    clearTimeout(timer);
    timer = setTimeout(rebuild, 100);
  });
}
