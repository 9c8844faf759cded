import { z } from "zod";
import { strict } from "../../model/parse.ts";
import { Instructions } from "../../model/workspace.ts";
import type { Route } from "../route.ts";
import { callWorkspace } from "../rpc.ts";
import { adminRoutes } from "./target.ts";

const output = z.object({ instructions: z.string() });

export const instructionRoutes: Route[] = [
  ...adminRoutes({
    method: "GET",
    path: "/instructions",
    summary: "Show what the workspace adds to the server's MCP instructions",
    output,
    handle: (c, { workspace, credential }) =>
      callWorkspace(c, workspace, (stub) => stub.instructions(credential)),
  }),
  ...adminRoutes({
    method: "PATCH",
    path: "/instructions",
    summary: "Change the workspace's instructions; an empty text removes them",
    input: strict({ instructions: Instructions }),
    output,
    handle: (c, { workspace, credential }, { instructions }) =>
      callWorkspace(c, workspace, (stub) => stub.setInstructions(credential, instructions)),
  }),
];
