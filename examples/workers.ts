// Three workers share one plan, and one of them crashes. With `npm start` running:
//
//   DOCKET_KEY=dk_… npx node examples/workers.ts
import { setTimeout as sleep } from "node:timers/promises";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

const { DOCKET_URL = "http://localhost:8780", DOCKET_KEY } = process.env;
if (!DOCKET_KEY) throw new Error("Set DOCKET_KEY to the key that npm start printed.");

/** Keeps this run apart from the workspace's other tasks. */
const label = `example-${Date.now()}`;

async function connect() {
  const client = new Client({ name: "example", version: "1" });
  const requestInit = { headers: { authorization: `Bearer ${DOCKET_KEY}` } };
  await client.connect(
    new StreamableHTTPClientTransport(new URL("/mcp", DOCKET_URL), { requestInit }),
  );
  return {
    close: () => client.close(),
    async call(name: string, args: Record<string, unknown>) {
      const { content, isError } = await client.callTool({ name, arguments: args });
      const text = content[0]?.type === "text" ? content[0].text : "";
      if (isError) throw new Error(text);
      return JSON.parse(text);
    },
  };
}

async function work(agent: string, { crashes = false } = {}) {
  const docket = await connect();
  for (;;) {
    const wish = { agent, with_label: label, lease_seconds: 2, wait_seconds: 1 };
    const { task, claim, open_tasks } = await docket.call("claim_task", wish);
    if (open_tasks === 0) break;
    if (!task) continue;
    if (crashes) {
      console.log(`${agent} crashed holding "${task.title}"`);
      break;
    }
    await sleep(200); // The work itself.
    await docket.call("update_task", {
      task_id: task.id,
      claim,
      status: "completed",
      note: "Done.",
    });
    console.log(`${agent} completed "${task.title}"`);
  }
  await docket.close();
}

const planner = await connect();
await planner.call("create_tasks", {
  tasks: [
    { ref: "release", title: "Release", labels: [label] },
    { ref: "schema", title: "Design the schema", parent_id: "release" },
    { ref: "api", title: "Build the API", parent_id: "release", blocked_by: ["schema"] },
    { ref: "ui", title: "Build the UI", parent_id: "release", blocked_by: ["schema"] },
    { title: "Write the guide", parent_id: "release", blocked_by: ["api", "ui"] },
  ],
});
await planner.close();

await work("ada", { crashes: true });
await Promise.all([work("bea"), work("cy")]);
