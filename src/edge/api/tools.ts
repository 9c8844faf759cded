import { z } from "zod";
import { sha256 } from "../../model/sha256.ts";
import { VERSION } from "../../model/version.ts";
import { manifestOf } from "../../tools/manifest.ts";
import { accessOf } from "../auth/identify.ts";
import { readJson } from "../body.ts";
import { callTool, requireTool, toolsFor } from "../call.ts";
import { param, type Route } from "../route.ts";
import { answerWatchingCaller } from "../wait.ts";

export const manifestRoute: Route = {
  method: "GET",
  path: "/v1/tools",
  summary: "The tools that this credential can call, as MCP lists them. The hash is the ETag",
  credential: "workspace",
  checkedByItsCall: true,
  produces: z.object({
    version: z.string(),
    hash: z.string(),
    tools: z.array(z.object({ name: z.string(), description: z.string() })),
  }),
  async serve(c) {
    const tools = (await toolsFor(c)).map(manifestOf);
    const hash = await sha256(JSON.stringify([VERSION, tools]));
    const headers = { etag: `"${hash}"`, "cache-control": "private, no-cache" };
    if (c.req.header("if-none-match")?.includes(headers.etag))
      return new Response(null, { status: 304, headers });
    return Response.json({ version: VERSION, hash, tools }, { headers });
  },
};

export const callRoute: Route = {
  method: "POST",
  path: "/v1/tools/:name",
  summary: "Call a tool",
  credential: "workspace",
  checkedByItsCall: true,
  async serve(c) {
    const tool = await requireTool(c, param(c, "name"));
    const sent = await readJson(c).catch(async (unreadable) => {
      await accessOf(c);
      throw unreadable;
    });
    const key = c.req.header("idempotency-key");
    const answer = async () => Response.json(await callTool(c, tool, sent ?? {}, { key }));
    return tool.idle ? answerWatchingCaller(c, undefined, answer) : answer();
  },
};
