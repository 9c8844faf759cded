// Makes a bare clone ready to run. It has no dependencies and runs on any Node from 18 on.
import { spawnSync } from "node:child_process";
import { createHash, randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const privateHome = path.join(root, ".node");
const privateBin = path.join(privateHome, "bin");
const privateNode = path.join(privateBin, "node");
const env = { ...process.env };

const say = (message) => console.error(`setup: ${message}`);
const read = (file) => (fs.existsSync(file) ? fs.readFileSync(file, "utf8") : "");
const works = (command) => spawnSync(command, ["--version"]).status === 0;

function run(command, args, cwd = root) {
  const shell = process.platform === "win32";
  return spawnSync(command, args, { cwd, env, shell, stdio: ["ignore", 2, 2] }).status === 0;
}

function fail(message) {
  say(message);
  process.exit(1);
}

function installNodeFromConda() {
  if (!works("micromamba")) return false;
  say("installing Node 24 from conda-forge into .node/");
  const channel = ["--override-channels", "--channel", "conda-forge"];
  return run("micromamba", [
    "create",
    "--yes",
    "--quiet",
    "--prefix",
    privateHome,
    ...channel,
    "nodejs=24",
  ]);
}

function installNodeFromNpm() {
  say("installing Node 24 from the npm package node into .node/");
  fs.rmSync(privateHome, { recursive: true, force: true });
  fs.mkdirSync(privateBin, { recursive: true });
  const manifest = { private: true, dependencies: { node: "24" }, allowScripts: { node: true } };
  fs.writeFileSync(path.join(privateHome, "package.json"), JSON.stringify(manifest));
  fs.symlinkSync("../node_modules/node/bin/node", privateNode);
  return run("npm", ["install", "--prefix", privateHome, "--no-audit", "--no-fund"], privateHome);
}

/** Returns whether the project is to run on a Node of its own. */
function provideNode() {
  const [major, minor] = process.versions.node.split(".").map(Number);
  const recent = major >= 24 || (major === 22 && minor >= 19);
  // Once linked, the private Node is the one that runs this script.
  if (recent && !process.execPath.startsWith(privateHome)) return false;
  if (!works(privateNode)) {
    if (process.platform === "win32")
      fail("wrangler needs Node 22.19 or later. Please install it.");
    say(`Node ${process.versions.node} is too old for wrangler`);
    fs.rmSync(privateHome, { recursive: true, force: true });
    const installed = (installNodeFromConda() || installNodeFromNpm()) && works(privateNode);
    if (!installed) fail("could not install Node 24. Install Node 22.19 or later, and try again.");
  }
  // Under an old Node, npm leaves out packages that want a newer one.
  env.PATH = privateBin + path.delimiter + env.PATH;
  return true;
}

function installPackages() {
  const stampFile = path.join(root, "node_modules", ".docket-setup");
  const stamp = createHash("sha256")
    .update(read(path.join(root, "package-lock.json")))
    .digest("hex");
  if (read(stampFile) === stamp) return;
  say("installing packages");
  if (!run("npm", ["ci", "--include=dev", "--no-audit", "--no-fund"]))
    fail("npm ci failed; see above.");
  fs.writeFileSync(stampFile, stamp);
}

/** npm scripts and npx look in node_modules/.bin first. */
function linkNode() {
  const link = path.join(root, "node_modules", ".bin", "node");
  fs.rmSync(link, { force: true });
  fs.symlinkSync(path.relative(path.dirname(link), privateNode), link);
}

function writeAdminToken() {
  const file = path.join(root, ".dev.vars");
  const vars = read(file);
  if (/^\s*ADMIN_TOKEN\s*=/m.test(vars)) return;
  say("writing a random ADMIN_TOKEN to .dev.vars");
  const line = `ADMIN_TOKEN=${randomBytes(32).toString("hex")}\n`;
  fs.writeFileSync(file, vars ? `${vars.trimEnd()}\n${line}` : line, { mode: 0o600 });
}

const usesPrivateNode = provideNode();
installPackages();
if (usesPrivateNode) linkNode();
writeAdminToken();
