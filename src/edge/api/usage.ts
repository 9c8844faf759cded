import { z } from "zod";
import { strict } from "../../model/parse.ts";
import { Usage } from "../../model/workspace.ts";
import type { Context } from "../context.ts";
import { askWorkspace } from "../rpc.ts";
import { route } from "./route.ts";
import { locate, own, type Target } from "./target.ts";

const Day = z.iso.date("must be YYYY-MM-DD");

const usageAt = (
  path: string,
  credential: "operator" | "workspace",
  targetOf: (c: Context) => Promise<Target>,
) =>
  route({
    method: "GET",
    path,
    summary: "Reads, writes and stored bytes by UTC day",
    credential,
    input: strict({ from: Day.optional(), to: Day.optional() }),
    output: Usage,
    async handle(c, { from, to }) {
      const { object, by } = await targetOf(c);
      return askWorkspace(c.env, object, (stub) => stub.usage(by, from, to));
    },
  });

export const usageRoutes = [
  usageAt("/admin/v1/workspaces/:id/usage", "operator", locate),
  usageAt("/v1/usage", "workspace", own),
];
