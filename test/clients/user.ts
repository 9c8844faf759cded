import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { text } from "node:stream/consumers";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { onTestFinished } from "vitest";
import { scratchFolder } from "../support/server.ts";

const DOCKET = path.resolve("dist/cli/main.js");
const installed = (file) => path.join(import.meta.dirname, "node_modules", file);

/** No install script has run, so the native programs are taken from their platform's package. */
const PROGRAMS = {
  node: process.execPath,
  claude: installed(`@anthropic-ai/claude-code-linux-${process.arch}/claude`),
  codex: installed("@openai/codex/bin/codex.js"),
  gemini: installed("@google/gemini-cli/bundle/gemini.js"),
  opencode: installed(`opencode-linux-${process.arch}/bin/opencode`),
};

function requireIsolation() {
  const outer = process.env.OUTER_NETWORK;
  const isOwnNamespace = outer && outer !== fs.readlinkSync("/proc/self/ns/net");
  const addresses = Object.values(os.networkInterfaces()).flat();
  if (!isOwnNamespace || addresses.some(({ internal }) => !internal))
    throw new Error('The clients run only in the network namespace of "npm run test:clients".');
}

/** A user with an empty home folder and an empty environment, who has the clients on the PATH. */
export function newUser() {
  requireIsolation();
  const home = scratchFolder();
  const bin = path.join(home, "bin");
  const project = path.join(home, "project");
  fs.mkdirSync(bin);
  fs.mkdirSync(project);
  for (const [name, file] of Object.entries(PROGRAMS)) fs.symlinkSync(file, path.join(bin, name));

  /** Returns what the command printed, and throws if it fails. */
  async function run([program, ...args], { env, cwd = project } = {}) {
    const child = spawn(program, args, {
      cwd,
      env: { HOME: home, PATH: `${bin}:/usr/bin:/bin`, ...env },
      stdio: ["ignore", "pipe", "pipe"],
      timeout: 120_000,
    });
    onTestFinished(() => child.kill());
    const [out, err, [code]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, "exit"),
    ]);
    if (code !== 0) throw new Error(`${program} ended with ${code}:\n${out}\n${err}`);
    return out;
  }

  return {
    run,
    /** Runs `docket` in the home folder, so that a setting for one folder would not reach the project. */
    docket: (args, env) => run(["node", DOCKET, ...args], { env, cwd: home }),
    /** Calls a tool of the personal workspace, and leaves that stopped. */
    async callPersonal(name, args) {
      const client = new Client({ name: "test", version: "1" });
      const stdio = { command: process.execPath, args: [DOCKET, "stdio"], env: { HOME: home } };
      await client.connect(new StdioClientTransport(stdio));
      const result = await client.callTool({ name, arguments: args }).finally(() => client.close());
      return result.structuredContent;
    },
    shell: (line) => run(["sh", "-c", line], { cwd: home }),
    write(file, content) {
      fs.mkdirSync(path.dirname(path.join(home, file)), { recursive: true });
      fs.writeFileSync(path.join(home, file), content);
    },
  };
}
