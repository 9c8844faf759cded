import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { taskAt } from "./backlog.ts";
import { median, printTable, ratios, spread, timeOf } from "./report.ts";
import type { Docket } from "./servers.ts";

const PACKAGE = "backlog.md@1.52.0";
const TASKS = 1000;
const PRIORITIES = ["low", "low", "medium", "high", "high"];

/** Installs Backlog.md in a scratch folder, with task files as its own `task create` writes them. */
function backlogProject(folder: string): StdioClientTransport {
  const cwd = path.join(folder, "project");
  const command = path.join(folder, "node_modules/.bin/backlog");
  mkdirSync(cwd, { recursive: true });
  const run = (program: string, ...args: string[]) =>
    execFileSync(program, args, { cwd, stdio: "pipe" });
  run("npm", "install", "--prefix", folder, "--no-audit", "--no-fund", PACKAGE);
  run("git", "init");
  run(command, "init", "bench", "--defaults", "--integration-mode", "none");
  for (let n = 1; n <= TASKS; n++) {
    const { title, description, priority, labels } = taskAt(n);
    const fields = `id: TASK-${n}\ntitle: ${title}\nstatus: To Do\nassignee: []\ncreated_date: '2026-01-01 09:00'\nlabels: [${labels}]\ndependencies: []\npriority: ${PRIORITIES[priority - 1]}\nordinal: ${n * 1000}`;
    const body = `## Description\n\n<!-- SECTION:DESCRIPTION:BEGIN -->\n${description}\n<!-- SECTION:DESCRIPTION:END -->`;
    writeFileSync(
      path.join(cwd, `backlog/tasks/task-${n} - ${title.replaceAll(" ", "-")}.md`),
      `---\n${fields}\n---\n\n${body}\n`,
    );
  }
  return new StdioClientTransport({ command, args: ["mcp", "start"], cwd, stderr: "ignore" });
}

type Call = [tool: string, args: Record<string, unknown>];

/** For task `n`: Docket's call, Backlog.md's, and a word that both must answer with. */
const CALLS: Record<string, (n: number) => [Call, Call, string]> = {
  Get: (n) => [["get_task", { task_id: `T-${n}` }], ["task_view", { id: `TASK-${n}` }], `ref${n}x`],
  "List 25": () => [["list_tasks", { limit: 25 }], ["task_list", { limit: 25 }], "Fix"],
  Search: (n) => [
    ["search", { query: `ref${n}x` }],
    ["task_search", { query: `ref${n}x`, limit: 25 }],
    `ref${n}x`,
  ],
  Create(n) {
    const task = taskAt(TASKS + n);
    return [
      ["create_task", task],
      ["task_create", { ...task, priority: PRIORITIES[task.priority - 1] }],
      task.title,
    ];
  },
};

export async function compareWithBacklogMd(server: Docket, scratch: string, rounds: number) {
  const requestInit = { headers: { authorization: `Bearer ${server.token}` } };
  const transports = [
    new StreamableHTTPClientTransport(new URL("/mcp", server.origin), { requestInit }),
    backlogProject(path.join(scratch, "backlog-md")),
  ];
  const clients = transports.map(() => new Client({ name: "bench", version: "1" }));
  try {
    for (const [side, transport] of transports.entries()) await clients[side]?.connect(transport);
    for (const client of clients) await client.listTools();
    const timed = (side: 0 | 1, name: string, n: number) => {
      const call = CALLS[name]?.(n) ?? [];
      const [tool = "", args] = call[side] ?? [];
      return timeOf(async () => {
        const answer = JSON.stringify(
          await clients[side]?.callTool({ name: tool, arguments: args }),
        );
        if (!answer.includes(`${call[2]}`) || answer.includes('"isError":true'))
          throw new Error(`Bad reply: ${answer}`);
      });
    };
    // Creating Docket's tasks one by one, and reading them, also warms it up.
    for (let n = 1; n <= TASKS; n++) {
      await clients[0]?.callTool({ name: "create_task", arguments: taskAt(n) });
      for (const name of ["Get", "List 25", "Search"]) await timed(0, name, n);
    }

    const rows = [];
    for (const name of Object.keys(CALLS)) {
      const times: [number[], number[]] = [[], []];
      for (let round = 0; round <= rounds; round++) {
        for (const side of [0, 1] as const) {
          const taken = [];
          for (let n = 1; n <= 15; n++)
            taken.push(await timed(side, name, 1 + (((round * 15 + n) * 37) % TASKS)));
          if (round > 0) times[side].push(median(taken));
        }
      }
      rows.push([
        name,
        ...times.map((own) => median(own).toFixed(1)),
        spread(ratios(times[1], times[0]), 0),
      ]);
    }
    printTable(
      `Beside ${PACKAGE}, on ${TASKS} tasks`,
      ["Call", "Docket, ms", "Backlog.md, ms", "Times faster (range)"],
      rows,
    );
  } finally {
    await Promise.all(clients.map((client) => client.close()));
  }
}
