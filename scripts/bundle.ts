import { execFile } from "node:child_process";
import path from "node:path";
import { promisify } from "node:util";

/** Bundles a Worker into `outDir` exactly as a deploy would, and returns the file. */
export async function bundle(entry: string, outDir: string, ...flags: string[]): Promise<string> {
  const wrangler = [
    "node_modules/wrangler/bin/wrangler.js",
    "deploy",
    entry,
    "--dry-run",
    "--outdir",
    outDir,
  ];
  const env = { ...process.env, WRANGLER_SEND_METRICS: "false" };

  await promisify(execFile)(process.execPath, [...wrangler, ...flags], { env });
  return path.join(outDir, `${path.basename(entry, ".ts")}.js`);
}
