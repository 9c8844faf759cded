import { makeSchemas } from "./schemas.ts";
import { type BaselineEnv, runTool } from "./tenant.ts";

// The least that any server must do: parse, validate, one RPC. It does not really speak MCP.

const schemas = makeSchemas();

export { Tenant } from "./tenant.ts";
export default {
  async fetch(request: Request, env: BaselineEnv) {
    const { id, params } = await request.json<{
      id: number;
      params: { name: string; arguments: object };
    }>();
    const args = schemas[params.name]?.parse(params.arguments) ?? {};
    return Response.json({ jsonrpc: "2.0", id, result: await runTool(env, params.name, args) });
  },
};
