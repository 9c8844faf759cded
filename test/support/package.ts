import { execFile } from "node:child_process";
import path from "node:path";
import { promisify } from "node:util";

/** The environment of the machine itself: its own Node, however old, and nothing of this checkout. */
export const machine = {
  ...Object.fromEntries(
    Object.keys(process.env).flatMap((name) =>
      name.startsWith("npm_") ? [[name, undefined]] : [],
    ),
  ),
  PATH: process.env.PATH.split(path.delimiter)
    .filter((folder) => !folder.startsWith(process.cwd()))
    .join(path.delimiter),
};

export async function sh(cwd, command, env = machine) {
  return (
    await promisify(execFile)("sh", ["-c", command], { cwd, env: { ...process.env, ...env } })
  ).stdout.trim();
}

/** The tests' set-up has built dist/ already. */
export async function packedTarball(folder) {
  return `${folder}/${await sh(".", `DOCKET_SETTING_UP=1 npm pack --silent --pack-destination ${folder}`)}`;
}
