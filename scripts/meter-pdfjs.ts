// pdf.js holds many times the size of a long string, path or list, and has no limit for any of them. This
// plugin for esbuild has it report what it reads to `pdfjsHooks.meter`, which can stop it by throwing.
import { readFile } from "node:fs/promises";
import type { Plugin } from "esbuild";

/** Where a call goes, as the text before and after it in pdf.js, and the call. See formats/documents/pdf/meter.ts. */
const CALLS = [
  [
    "this.beginInlineImagePos=-1}nextChar(){",
    "return this.currentChar",
    "countByte(this.strBuf?.length??0,Boolean(this.knownCommands))",
  ],
  ["stateStack.length}read(e){", "let t=e.args", "countOperator(this.savedStatesDepth)"],
  ["}charsToGlyphs(e){", "let t=", "countText(e.length)"],
];

export const meterPdfjs: Plugin = {
  name: "meter-pdfjs",
  setup(build) {
    build.onLoad({ filter: /unpdf.dist.pdfjs\.mjs$/ }, async ({ path }) => {
      let contents = await readFile(path, "utf8");
      for (const [before, after, call] of CALLS) {
        const parts = contents.split(`${before}${after}`);
        if (parts.length !== 2) throw new Error(`pdf.js has changed: find the place for ${call}`);
        contents = parts.join(`${before}pdfjsHooks.meter?.${call};${after}`);
      }
      return { contents: `export const pdfjsHooks = {};\n${contents}` };
    });
  },
};
