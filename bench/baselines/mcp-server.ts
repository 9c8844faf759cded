import { McpServer } from "@modelcontextprotocol/server";
import { createMcpHandler } from "agents/mcp/server";
import type { z } from "zod";
import { type BaselineEnv, runTool } from "./tenant.ts";

/** A Worker in the shape that the `agents` guide recommends: a new `McpServer` for each request. */
export function guideWorker(schemas: () => Record<string, z.ZodObject>) {
  const createServer = (env: BaselineEnv) => {
    const server = new McpServer({ name: "baseline", version: "1" });
    for (const [name, inputSchema] of Object.entries(schemas())) {
      server.registerTool(name, { description: name, inputSchema }, (args) =>
        runTool(env, name, args),
      );
    }
    return server;
  };
  return {
    fetch: (request: Request, env: BaselineEnv, ctx: ExecutionContext) =>
      createMcpHandler(() => createServer(env))(request, env, ctx),
  };
}
