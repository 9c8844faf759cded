import { z } from "zod";
import { LIMITS } from "../../model/limits.ts";
import { badArgument, strict } from "../../model/parse.ts";
import { didYouMean, quote } from "../../model/text.ts";
import { Listing, NewWorkspace, Settings, SettingsPatch } from "../../model/workspace.ts";
import { findTool, TOOLS } from "../../tools/catalogue.ts";
import { forgetWorkspace } from "../auth/jwt.ts";
import { erase, provision } from "../provision.ts";
import { askDirectory, askWorkspace } from "../rpc.ts";
import { mint } from "./access.ts";
import { param, route } from "./route.ts";
import { locate, requestOf } from "./target.ts";

const Workspace = z.object({ ...Listing.shape, ...Settings.shape });
const FIRST_KEY = { name: "admin", scope: "admin" } as const;

function checkTools({ disabled_tools = [] }: SettingsPatch): void {
  const unknown = disabled_tools.find((name) => !findTool(name));
  if (unknown === undefined) return;
  const near = didYouMean(
    unknown,
    TOOLS.map(({ name }) => name),
  );
  throw badArgument("disabled_tools", `must name tools; got ${quote(unknown)}.${near}`);
}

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
      checkTools(wanted);
      const request = await requestOf(c, wanted);
      const object = await provision(c.env, wanted, { request, mayRevive: true });
      const { view, secret } = await mint(
        c.env,
        { object, by: "operator" },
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
      askDirectory(c.env, (directory) => directory.list(cursor, limit)),
  }),
  route({
    method: "GET",
    path: "/admin/v1/workspaces/:id",
    summary: "Show a workspace's settings",
    credential: "operator",
    output: Workspace,
    async handle(c) {
      const { object, listing } = await locate(c);
      return { ...listing, ...(await askWorkspace(c.env, object, (stub) => stub.show())) };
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
      checkTools(patch);
      const { object, listing } = await locate(c);
      const settings = await askWorkspace(c.env, object, (stub) => stub.configure(patch));
      await askDirectory(c.env, (directory) => directory.rename(listing.id, settings.name));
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
      await erase(c.env, param(c, "id"));
      forgetWorkspace(param(c, "id"));
      return { id: param(c, "id"), erased: true };
    },
  }),
];
