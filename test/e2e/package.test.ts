import { cpSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { startGateway } from "../../bench/gateway.ts";
import { cli } from "../support/cli.ts";
import { connectTo } from "../support/clients.ts";
import { machine, packedTarball, sh } from "../support/package.ts";
import { scratchFolder } from "../support/server.ts";

const MINUTES = 60_000;

const SOURCES = {
  tarball: packedTarball,
  async "git URL"(folder) {
    const files = await sh(".", "git ls-files --cached --others --exclude-standard");
    for (const file of files.split("\n")) cpSync(file, `${folder}/${file}`);
    await sh(
      folder,
      "git init -q && git add -A && git -c user.name=test -c user.email=test@example.com commit -qm test",
    );
    return `git+file://${folder}`;
  },
};

const CONSUMER = `import { DocketClient, DocketError } from "docket-mcp/client";
import { Agent } from "docket-mcp/agent";
export const stop: string = (await new Agent({ baseUrl: "", models: [], server: { url: "" } }).run("")).stop;
const docket = new DocketClient({ url: "", key: "" });
export const title: string = (await docket.call("create_task", { title: "x" })).task.title;
// @ts-expect-error The title is required.
await docket.call("create_task", {});
// @ts-expect-error There is no such code.
export const isTypo = (error: DocketError) => error.code === "not_fuond";
`;

test.each(Object.keys(SOURCES))(
  "installed from a %s, it serves HTTP and stdio",
  { timeout: 10 * MINUTES },
  async (source) => {
    const project = scratchFolder();
    writeFileSync(`${project}/package.json`, '{"private": true, "type": "module"}');
    await sh(project, `npm install --no-audit --no-fund ${await SOURCES[source](scratchFolder())}`);

    const docket = cli({ ...machine, ADMIN_TOKEN: "secret" }, [
      `${project}/node_modules/.bin/docket`,
    ]);
    const server = await docket.serve(["--data", "data"]);
    const key = (await docket.run(`workspaces create main --url ${server.origin}`)).out.trim();
    const agents = [
      await connectTo(server.origin, key),
      await docket.stdio("2025", { DOCKET_URL: server.origin, DOCKET_KEY: key }),
      await docket.stdio("2026"),
    ];
    for (const agent of agents) {
      await agent.call("create_task", { title: "Try it" });
      const { task, claim } = await agent.call("claim_task");
      expect(
        (await agent.call("update_task", { task_id: task.id, claim, status: "completed" })).task
          .status,
      ).toBe("completed");
    }

    const count = `new DocketClient({ url: "${server.origin}", key: "${key}" }).call("list_tasks", {})`;
    writeFileSync(
      `${project}/use.js`,
      `import { DocketClient } from "docket-mcp/client"; console.log(\`\${(await ${count}).total}\`);`,
    );
    expect(await sh(project, "node use.js")).toBe("2");
    writeFileSync(`${project}/use.ts`, CONSUMER);
    await sh(
      project,
      `${process.execPath} ${path.resolve("node_modules/typescript/bin/tsc")} use.ts --noEmit --strict --module nodenext --target es2022`,
    );

    const turns = [{ calls: [["create_task", { title: "By a model" }]] }, { say: "Done." }];
    const { baseUrl, stop } = await startGateway(() => turns.shift());
    const env = { DOCKET_URL: server.origin, DOCKET_KEY: key, OPENAI_BASE_URL: baseUrl };
    expect(await docket.run("agent --model any --yes go", { env }).finally(stop)).toMatchObject({
      code: 0,
    });
    expect(await sh(project, "node use.js")).toBe("3");
    expect(
      await sh(
        project,
        `node -e 'import("docket-mcp/agent").then(({ Agent }) => console.log(typeof Agent))'`,
      ),
    ).toBe("function");

    server.child.kill("SIGTERM");
    expect(await server.closed).toBe(0);
  },
);
