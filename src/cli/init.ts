import { randomBytes } from "node:crypto";
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import type { Command } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { DocketError } from "../client/errors.ts";
import { show } from "./command.ts";
import { DIST } from "./runtime.ts";
import { print } from "./terminal.ts";

const TEMPLATE = path.join(DIST, "..", "template");

function packageJson(name: string): string {
  const { wrangler, typescript, "@cloudflare/workers-types": types } = manifest.devDependencies;
  const project = {
    name,
    private: true,
    type: "module",
    scripts: { dev: "wrangler dev", deploy: "wrangler deploy", check: "tsc" },
    // The package is in no registry, so its user installs it from where they have it.
    devDependencies: { "@cloudflare/workers-types": types, typescript, wrangler },
    allowScripts: { esbuild: true, workerd: true },
  };
  return `${JSON.stringify(project, null, 2)}\n`;
}

export function init(command: Command, folder: string): void {
  // A Worker's name holds only these characters.
  const words = path
    .basename(path.resolve(folder))
    .toLowerCase()
    .match(/[a-z\d]+/g);
  const name = words?.join("-").slice(0, 54).replace(/-$/, "") ?? "docket";
  const generated = {
    "package.json": packageJson(name),
    "wrangler.toml": readFileSync(path.join(TEMPLATE, "wrangler.toml"), "utf8").replace(
      '"my-docket"',
      `"${name}"`,
    ),
    ".gitignore": "node_modules/\n.wrangler/\n.dev.vars\n",
    ".dev.vars": `ADMIN_TOKEN=${randomBytes(32).toString("hex")}\n`,
  };

  const files = [...new Set([...readdirSync(TEMPLATE), ...Object.keys(generated)])];
  const taken = files.filter((file) => existsSync(path.join(folder, file)));
  if (taken.length > 0)
    throw new DocketError(
      "conflict",
      `${folder} already has ${taken.join(", ")}. Nothing was written; name a new folder.`,
    );

  cpSync(TEMPLATE, folder, { recursive: true });
  for (const [file, text] of Object.entries(generated))
    writeFileSync(path.join(folder, file), text, file === ".dev.vars" ? { mode: 0o600 } : {});
  show(command, { folder, files }, () =>
    print(
      `Wrote a project to ${folder}. There, run "npm install" with the tarball or git URL of ${manifest.name}. Its README.md has the next steps.`,
    ),
  );
}
