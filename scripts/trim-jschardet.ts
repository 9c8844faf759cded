// jschardet unpacks a table of 64 KB for each language in each encoding, and keeps them all: a third of
// a Worker's memory. This plugin for esbuild bundles only the tables of the encodings that Docket detects.
import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { deflateSync } from "node:zlib";
import type { Plugin } from "esbuild";
import { DETECTABLE } from "../src/formats/detectable.ts";

const ENTRY = fileURLToPath(import.meta.resolve("jschardet"));
const load = (file: string) => import(pathToFileURL(path.join(path.dirname(ENTRY), file)).href);

/** The contents of its two files that list the tables, in the format that its `models/_format.js` reads. */
async function trimmedFiles(): Promise<Record<string, Uint8Array>> {
  const { lookupEncoding } = await load("registry.js");
  const { parseModelsBin, MODELS_MAGIC, LANGNORM_HEADER_SIZE } = await load("models/_format.js");
  const { models, norms } = parseModelsBin((await load("models/models.bin.js")).readBytes());
  const languageNorms: Uint8Array = (await load("models/langnorm.bin.js")).readBytes();

  const names: string[] = [...models.keys()];
  // The tables for UTF-8 serve only to name a text's language.
  const kept = names.filter((name) => {
    const encoding = lookupEncoding(name.split("/")[1]);
    return encoding in DETECTABLE && encoding !== "utf-8";
  });
  const entries = kept.flatMap((name) => [
    uint32(name.length),
    Buffer.from(name),
    float64(norms.get(name)),
  ]);
  const tables = kept.map((name) => models.get(name));
  const keptNorms = kept.map((name) => {
    const start = LANGNORM_HEADER_SIZE + 8 * names.indexOf(name);
    return languageNorms.subarray(start, start + 8);
  });
  return {
    "models.bin.js": Buffer.concat([MODELS_MAGIC, uint32(kept.length), ...entries, ...tables]),
    "langnorm.bin.js": Buffer.concat([
      languageNorms.subarray(0, LANGNORM_HEADER_SIZE),
      ...keptNorms,
    ]),
  };
}

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

function float64(value: number): Buffer {
  const bytes = Buffer.alloc(8);
  bytes.writeDoubleBE(value);
  return bytes;
}

export const trimJschardet: Plugin = {
  name: "trim-jschardet",
  async setup(build) {
    const files = await trimmedFiles();
    // Its build for browsers is one file, in which nothing could be replaced.
    build.onResolve({ filter: /^jschardet$/ }, () => ({ path: ENTRY }));
    build.onLoad({ filter: /jschardet.*(models|langnorm)\.bin\.js$/ }, (file) => {
      const packed = deflateSync(files[path.basename(file.path)] ?? "").toString("base64");
      return {
        contents: `import { decompress } from "../runtime/decompress.js";
          export const readBytes = () => decompress(Uint8Array.fromBase64("${packed}"));`,
      };
    });
  },
};
