// Provides a recent Node where the machine's is too old for wrangler and Miniflare.
// Set-up runs this before any package is installed, so it is plain JavaScript with no dependencies.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

export function isRecentNode() {
  const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
  return major >= 24 || (major === 22 && minor >= 19);
}

/** @param {string} command */
const works = (command) => spawnSync(command, ["--version"]).status === 0;

/**
 * Runs a command with its output on stderr, as stdout may be carrying a protocol.
 * @param {string} command
 * @param {string[]} args
 * @param {string} cwd
 */
export function run(command, args, cwd) {
  // An outer `npm install --global` hands these down, and would send the inner install astray.
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^npm_config_(global|location|prefix|dry_run)$/i.test(name),
  );
  const options = { cwd, env: Object.fromEntries(inherited), shell: process.platform === "win32" };
  return spawnSync(command, args, { ...options, stdio: ["ignore", 2, 2] }).status === 0;
}

/** @typedef {(message: string) => void} Say */

/** @type {(home: string, say: Say) => boolean} */
function installFromConda(home, say) {
  if (!works("micromamba")) return false;
  say("installing Node 24 from conda-forge");
  const channel = ["--override-channels", "--channel", "conda-forge"];
  return run(
    "micromamba",
    ["create", "--yes", "--quiet", "--prefix", home, ...channel, "nodejs=24"],
    path.dirname(home),
  );
}

/** @type {(home: string, say: Say) => boolean} */
function installFromNpm(home, say) {
  say("installing Node 24 from the npm package node");
  fs.rmSync(home, { recursive: true, force: true });
  fs.mkdirSync(path.join(home, "bin"), { recursive: true });
  const manifest = { private: true, dependencies: { node: "24" }, allowScripts: { node: true } };
  fs.writeFileSync(path.join(home, "package.json"), JSON.stringify(manifest));
  fs.symlinkSync("../node_modules/node/bin/node", path.join(home, "bin", "node"));
  return run("npm", ["install", "--prefix", home, "--no-audit", "--no-fund"], home);
}

/**
 * Returns the path of a Node 24 under `folder`, installing it if need be.
 * @type {(folder: string, say: Say) => string}
 */
export function provideNode(folder, say) {
  const link = path.join(folder, "current");
  const node = path.join(link, "bin", "node");
  if (works(node)) return node;
  const advice = "Install Node 22.19 or later, and try again.";
  if (process.platform === "win32")
    throw new Error(`Node ${process.versions.node} is too old. ${advice}`);

  say(
    `Node ${process.versions.node} is too old for the Workers runtime's tools, so a private one goes in ${folder}`,
  );
  // Each attempt has its own home and is linked only when whole, as two may run at once.
  const home = path.join(folder, `${Date.now()}-${process.pid}`);
  fs.mkdirSync(folder, { recursive: true });
  if (
    !(installFromConda(home, say) || installFromNpm(home, say)) ||
    !works(path.join(home, "bin", "node"))
  ) {
    fs.rmSync(home, { recursive: true, force: true });
    throw new Error(`Node 24 could not be installed. ${advice}`);
  }
  fs.symlinkSync(path.basename(home), `${home}.link`);
  fs.renameSync(`${home}.link`, link);
  return node;
}
