import { spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as Client1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as Transport1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { onTestFinished } from "vitest";
import { scratchFolder, until } from "./server.ts";

/** The `docket` command for a user with an empty home folder. */
export function cli(base = {}, command = [process.execPath, path.resolve("dist/cli/main.js")]) {
  const home = scratchFolder();
  const folders = {
    XDG_CONFIG_HOME: `${home}/config`,
    XDG_DATA_HOME: `${home}/data`,
    XDG_CACHE_HOME: `${home}/cache`,
  };
  const unset = { DOCKET_URL: "", DOCKET_KEY: "", ADMIN_TOKEN: "" };
  const envWith = (env) => ({ ...process.env, ...unset, ...folders, ...base, ...env });

  function start(args, { env, input, cwd = home } = {}) {
    const child = spawn(command[0], [...command.slice(1), ...args], { env: envWith(env), cwd });
    const run = { child, out: "", err: "", closed: once(child, "close").then(([code]) => code) };
    child.stdout
      .setEncoding("utf8")
      .on("data", (text) => Object.assign(run, { out: run.out + text }));
    child.stderr
      .setEncoding("utf8")
      .on("data", (text) => Object.assign(run, { err: run.err + text }));
    child.stdin.end(input);
    onTestFinished(async () => {
      child.kill();
      await run.closed;
    });
    return run;
  }

  return {
    home,
    start,
    async run(args, options) {
      const run = start(typeof args === "string" ? args.split(" ") : args, options);
      const code = await run.closed;
      return { code, out: run.out, err: run.err };
    },
    async serve(args = [], options = {}) {
      const run = start(["serve", "--port", "0", ...args], options);
      await until(() => run.err.includes("make a workspace") || run.child.exitCode !== null);
      const origin = / at (http\S+)/.exec(run.err)?.[1];
      if (!origin) throw new Error(run.err);
      return Object.assign(run, { origin });
    },
    /** An official client that starts `docket stdio`, and the notifications it has had. */
    async stdio(era, env) {
      const parameters = {
        command: command[0],
        args: [...command.slice(1), "stdio"],
        env: envWith(env),
      };
      const identity = { name: "test", version: "1" };
      const client =
        era === "2025"
          ? new Client1(identity)
          : new Client(identity, { versionNegotiation: { mode: { pin: "2026-07-28" } } });
      const transport = new (era === "2025" ? Transport1 : StdioClientTransport)(parameters);
      const heard = [];
      const errors = [];
      client.fallbackNotificationHandler = async ({ params }) => heard.push(params?.uri);
      client.onerror = (error) => errors.push(error);
      await client.connect(transport);
      onTestFinished(() => client.close());
      return {
        client,
        transport,
        heard,
        errors,
        call: async (name, args = {}) =>
          (await client.callTool({ name, arguments: args })).structuredContent,
        watch: (uri) =>
          era === "2025"
            ? client.subscribeResource({ uri })
            : client.listen({ resourceSubscriptions: [uri] }),
      };
    },
  };
}

export const isGone = (origin) =>
  fetch(`${origin}/health`).then(
    () => false,
    () => true,
  );
