import { z } from "zod";
import { LIMITS } from "../../model/limits.ts";
import { strict } from "../../model/parse.ts";
import { Listing, NewWorkspace, Settings, SettingsPatch } from "../../model/workspace.ts";
import { param, route } from "../route.ts";
import { callDirectory, callWorkspace } from "../rpc.ts";
import { erase, provision } from "../workspaces.ts";
import { checkToolNames, mint } from "./access.ts";
import { locate, retryKeyIn } from "./target.ts";

const Workspace = z.object({ ...Listing.shape, ...Settings.shape });
const FIRST_KEY = { name: "admin", scope: "admin" } as const;

export const workspaceRoutes = [
  route({
    method: "POST",
    path: "/admin/v1/workspaces",
    summary: "Create a workspace, with its first admin key",
    credential: "operator",
    input: NewWorkspace,
    output: z.object({ id: z.string(), key: z.string(), key_id: z.string() }),
    status: 201,
    async handle(c, wanted) {
      checkToolNames(c, "disabled_tools", wanted.disabled_tools);
      const request = await retryKeyIn(c, wanted);
      const workspace = await provision(c, wanted, { request, mayRevive: true }, "operator");
      const { view, secret } = await mint(
        c,
        { workspace, credential: "operator" },
        "key",
        FIRST_KEY,
        request,
      );
      return { id: wanted.id, key: secret, key_id: view.id };
    },
  }),
  route({
    method: "GET",
    path: "/admin/v1/workspaces",
    summary: "List workspaces by id",
    credential: "operator",
    input: strict({
      limit: z.int().min(1).max(LIMITS.pageRows).default(LIMITS.pageRows),
      cursor: z.string().default(""),
    }),
    output: z.object({ workspaces: z.array(Listing), next_cursor: z.string().optional() }),
    handle: (c, { cursor, limit }) =>
      callDirectory(c, (directory) => directory.list(cursor, limit)),
  }),
  route({
    method: "GET",
    path: "/admin/v1/workspaces/:id",
    summary: "Show a workspace's settings",
    credential: "operator",
    output: Workspace,
    async handle(c) {
      const { workspace, listing } = await locate(c);
      return { ...listing, ...(await callWorkspace(c, workspace, (stub) => stub.show())) };
    },
  }),
  route({
    method: "PATCH",
    path: "/admin/v1/workspaces/:id",
    summary: "Change a workspace's settings",
    credential: "operator",
    input: SettingsPatch,
    output: Workspace,
    async handle(c, patch) {
      checkToolNames(c, "disabled_tools", patch.disabled_tools);
      const { workspace, listing } = await locate(c);
      const settings = await callWorkspace(c, workspace, (stub) => stub.configure(patch));
      await callDirectory(c, (directory) => directory.rename(listing.id, settings.name));
      return { ...listing, ...settings };
    },
  }),
  route({
    method: "DELETE",
    path: "/admin/v1/workspaces/:id",
    summary: "Erase a workspace and all its data",
    credential: "operator",
    output: z.object({ id: z.string(), erased: z.boolean() }),
    async handle(c) {
      await erase(c, param(c, "id"));

      return { id: param(c, "id"), erased: true };
    },
  }),
];
