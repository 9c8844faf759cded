import { describe, expect, test } from "vitest";
import { DocketClient } from "../../src/client/index.ts";
import { listen, startServer } from "../support/server.ts";
import { LAST_WORDS, startModel } from "./model.ts";
import { newUser } from "./user.ts";

const PROMPT = "Do the next task.";
const TITLE = "Renew the domain";
const OVERDUE_TASK = { title: TITLE, due: "2020-01-01" };

/**
 * How each client takes a printed setting, and how it is run against the scripted model. Nothing
 * here says where Docket is: that comes only from `docket connect`.
 */
const CLIENTS = {
  "claude-code": {
    hasHook: true,
    paste: (user, setting) => user.shell(setting),
    start: (user, model) =>
      user.run(["claude", "-p", PROMPT, "--allowedTools", "mcp__docket"], {
        env: { ANTHROPIC_BASE_URL: model, ANTHROPIC_API_KEY: "dummy", ENABLE_TOOL_SEARCH: "false" },
      }),
  },
  codex: {
    hasHook: true,
    paste: (user, setting) => user.write(".codex/config.toml", setting),
    start(user, model, { isPersonal }) {
      const settings = [
        'model="scripted"',
        'model_provider="scripted"',
        `model_providers.scripted={name="scripted", base_url="${model}/v1", wire_api="responses"}`,
        'mcp_servers.docket.default_tools_approval_mode="approve"',
        // Codex waits one second for any other server, and the personal workspace takes longer to start.
        ...(isPersonal ? ["mcp_servers.docket.required=true"] : []),
      ].flatMap((setting) => ["-c", setting]);
      // A person trusts the hook under /hooks, which needs a terminal.
      const flags = ["--skip-git-repo-check", "--dangerously-bypass-hook-trust"];
      return user.run(["codex", "exec", ...flags, ...settings, PROMPT]);
    },
  },
  gemini: {
    hasHook: true,
    paste: (user, setting) => user.write(".gemini/settings.json", setting),
    start(user, model) {
      const security = { auth: { selectedType: "gemini-api-key" } };
      user.write("project/.gemini/settings.json", JSON.stringify({ security }));
      return user.run(["gemini", "--model", "scripted", "--approval-mode", "yolo", "-p", PROMPT], {
        env: {
          GOOGLE_GEMINI_BASE_URL: model,
          GEMINI_API_KEY: "dummy",
          GEMINI_CLI_TRUST_WORKSPACE: "true",
        },
      });
    },
  },
  opencode: {
    hasHook: false,
    paste: (user, setting) => user.write(".config/opencode/opencode.json", setting),
    start(user, model) {
      const scripted = {
        npm: "@ai-sdk/openai-compatible",
        options: { baseURL: `${model}/v1` },
        models: { scripted: {} },
      };
      user.write("project/opencode.json", JSON.stringify({ provider: { scripted } }));
      return user.run(["opencode", "run", "--model", "scripted/scripted", PROMPT]);
    },
  },
};

/** A server with one task, which is overdue so that the overview names it. */
async function workspace() {
  const server = await startServer();
  const { key } = await server.admin("POST", "", { id: "acme" });
  const docket = new DocketClient({ url: server.origin, key });
  await docket.call("create_task", OVERDUE_TASK);
  return { docket, env: { DOCKET_URL: server.origin, DOCKET_KEY: key } };
}

describe.each(Object.entries(CLIENTS))("%s", (name, { hasHook, paste, start }) => {
  const install = ["connect", name, "--write", ...(hasHook ? ["--hook"] : [])];

  /** Runs the client to its end, and returns what the model was first sent. */
  async function work(user, options = {}) {
    const model = await startModel();
    expect(await start(user, model.origin, options)).toContain(LAST_WORDS);
    return model.turns[0];
  }

  test("lists the tools, claims a task and completes it, with the printed setting", async () => {
    const { docket, env } = await workspace();
    const user = newUser();
    await paste(user, await user.docket(["connect", name], env));
    const first = await work(user);

    expect(await Array.fromAsync(docket.tasks({ status_filter: "completed" }))).toHaveLength(1);
    const { tools } = await docket.request("GET", "/v1/tools");
    for (const tool of tools)
      expect(first.tools).toContainEqual(expect.stringMatching(`^(.*docket_+)?${tool.name}$`));
    expect(first.text).not.toContain(TITLE);
  });

  test("does the same with the written setting, and any hook gives it the overview", async () => {
    const { docket, env } = await workspace();
    const user = newUser();
    await user.docket(install, env);
    const first = await work(user);

    expect(await Array.fromAsync(docket.tasks({ status_filter: "completed" }))).toHaveLength(1);
    expect(first.text.includes(TITLE)).toBe(hasHook);
  });

  test("does the same in the personal workspace", async () => {
    const user = newUser();
    await user.callPersonal("create_task", OVERDUE_TASK);
    await user.docket(install);
    const first = await work(user, { isPersonal: true });

    expect(first.tools.join()).toContain("claim_task");
    expect((await user.callPersonal("get_task", { task_id: "T-1" })).task.status).toBe("completed");
    expect(first.text.includes(TITLE)).toBe(hasHook);
  });

  if (hasHook)
    test("starts though the server never answers the hook", async () => {
      let hookCalls = 0;
      const DOCKET_URL = await listen((request, response) => {
        if (request.url === "/v1/tools/overview") hookCalls++;
        else response.writeHead(503).end();
      });
      const user = newUser();
      await user.docket(install, { DOCKET_URL, DOCKET_KEY: "dk_test" });
      await work(user);
      expect(hookCalls).toBe(1);
    });
});
