import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Client as Client1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as Transport1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { CfWorkerJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/cfworker";
import { expect } from "vitest";

export const ERAS = ["2025", "2026"];

/** An official client: SDK 1.x for 2025, or 2.x pinned to 2026-07-28. */
export async function connectTo(origin, key, era = "2026", options = {}) {
  const identity = { name: "test", version: "1" };
  const url = new URL(origin.endsWith("/mcp") ? origin : `${origin}/mcp`);
  const transport = { requestInit: { headers: { authorization: `Bearer ${key}` } }, ...options };
  const client =
    era === "2025"
      ? new Client1(identity, { jsonSchemaValidator: new CfWorkerJsonSchemaValidator() })
      : new Client(identity, { versionNegotiation: { mode: { pin: "2026-07-28" } } });
  const Transport = era === "2025" ? Transport1 : StreamableHTTPClientTransport;
  await client.connect(new Transport(url, transport));
  // Having seen the tools, a client checks every result against its output schema.
  await client.listTools();

  const raw = (name, args = {}) => client.callTool({ name, arguments: args });
  return {
    client,
    raw,
    /** Returns the structured result of a call that must succeed. */
    async call(name, args) {
      const result = await raw(name, args);
      if (result.isError) throw new Error(`${name}: ${result.content[0].text}`);
      return result.structuredContent;
    },
    /** Returns the message of a call that must fail. */
    async fail(name, args) {
      const result = await raw(name, args);
      expect(result.isError, `${name} should fail`).toBe(true);
      expect(result.structuredContent).toBeUndefined();
      return result.content[0].text;
    },
  };
}

/** Follows `next_cursor` to the end. */
export async function allPages(agent, tool, args = {}) {
  const pages = [await agent.call(tool, args)];
  while (pages.at(-1).has_more ?? pages.at(-1).next_cursor) {
    pages.push(await agent.call(tool, { ...args, cursor: pages.at(-1).next_cursor }));
  }
  return pages;
}

export async function readWhole(agent, doc_id, args = {}) {
  const pages = await allPages(agent, "read_doc_contents", { doc_id, ...args });
  return pages.map((page) => page.content).join("");
}

export const ids = (tasks) => tasks.map((task) => task.id);
export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** Stores any number of tasks. `make` is given each one's index. */
export async function createMany(agent, count, make) {
  for (let start = 0; start < count; start += 200) {
    await agent.call("create_tasks", {
      tasks: times(Math.min(200, count - start), (n) => make(start + n)),
    });
  }
}

/** Claims until nothing is ready, and returns the tasks in the order in which they were given. */
export async function claimAll(agent, wish = {}) {
  const { task } = await agent.call("claim_task", wish);
  return task ? [task, ...(await claimAll(agent, wish))] : [];
}
