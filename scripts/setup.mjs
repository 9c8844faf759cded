// Makes a bare clone ready to run. It has no dependencies and runs on any Node from 18 on.
// With --build it then builds the package, which is what npm's `prepare` needs of a git install.
import { createHash, randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { isRecentNode, provideNode, run } from "../src/host/private-node.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));
const privateHome = path.join(root, ".node");

/** @param {string} message */
const say = (message) => console.error(`setup: ${message}`);
/** @param {string} file */
const read = (file) => (fs.existsSync(file) ? fs.readFileSync(file, "utf8") : "");

function installPackages() {
  const stampFile = path.join(root, "node_modules", ".docket-setup");
  const stamp = createHash("sha256")
    .update(read(path.join(root, "package-lock.json")))
    .digest("hex");
  if (read(stampFile) === stamp) return;
  say("installing packages");
  // npm ci runs `prepare`, which is this script again.
  process.env.DOCKET_SETTING_UP = "1";
  if (!run("npm", ["ci", "--include=dev", "--no-audit", "--no-fund"], root))
    throw new Error("npm ci failed; see above.");
  fs.writeFileSync(stampFile, stamp);
}

/**
 * npm scripts and npx look in node_modules/.bin first.
 * @param {string} node
 */
function linkNode(node) {
  const link = path.join(root, "node_modules", ".bin", "node");
  fs.rmSync(link, { force: true });
  fs.symlinkSync(path.relative(path.dirname(link), node), link);
}

function writeAdminToken() {
  const file = path.join(root, ".dev.vars");
  const vars = read(file);
  if (/^\s*ADMIN_TOKEN\s*=/m.test(vars)) return;
  say("writing a random ADMIN_TOKEN to .dev.vars");
  const line = `ADMIN_TOKEN=${randomBytes(32).toString("hex")}\n`;
  fs.writeFileSync(file, vars ? `${vars.trimEnd()}\n${line}` : line, { mode: 0o600 });
}

/** Whether what build-assets.ts writes is there, and newer than all that goes into it. */
function assetsAreCurrent() {
  /** @param {string} file */
  const changedAt = (file) =>
    fs.statSync(path.join(root, file), { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
  const sources = fs.readdirSync(path.join(root, "src"), { recursive: true, encoding: "utf8" });
  const inputs = sources
    .map((name) => `src/${name}`)
    .concat(
      "src/lazy/parsers.js",
      "src/lazy/sign-in-libraries.js",
      "scripts/build-assets.ts",
      "package-lock.json",
    );
  const builtAt = changedAt("src/lazy/console-files.js");
  return builtAt < Infinity && inputs.every((file) => changedAt(file) <= builtAt);
}

function setUp() {
  // Once linked, the private Node is the one that runs this script.
  const node =
    isRecentNode() && !process.execPath.startsWith(privateHome)
      ? undefined
      : provideNode(privateHome, say);
  // Under an old Node, npm leaves out packages that want a newer one.
  if (node) process.env.PATH = path.dirname(node) + path.delimiter + process.env.PATH;
  installPackages();
  if (node) linkNode(node);
  writeAdminToken();
  const whole = process.argv.includes("--build");
  // wrangler does not start without the console's files.
  if (!whole && assetsAreCurrent()) return;
  say(whole ? "building the package" : "building the console and the file parsers");
  const build = whole ? "build.ts" : "build-assets.ts";
  if (!run("node", [`scripts/${build}`], root)) throw new Error("the build failed; see above.");
}

try {
  if (!process.env.DOCKET_SETTING_UP) setUp();
} catch (error) {
  say(error instanceof Error ? error.message : String(error));
  process.exit(1);
}
