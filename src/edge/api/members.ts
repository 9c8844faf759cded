import { z } from "zod";
import {
  AuditPage,
  MemberPage,
  MemberPatch,
  MemberView,
  PageQuery,
  Removal,
  RemovalOptions,
} from "../../model/member.ts";
import { strict } from "../../model/parse.ts";
import { newSecret } from "../auth/key.ts";
import { baseUrl } from "../context.ts";
import { param, type Route } from "../route.ts";
import { callWorkspace, type WorkspaceStub } from "../rpc.ts";
import { WithUrl } from "./access.ts";
import { adminRoutes, retryKeyIn } from "./target.ts";

export const memberRoutes: Route[] = [
  ...adminRoutes({
    method: "GET",
    path: "/members",
    summary: "List members by name",
    input: strict({
      ...PageQuery.shape,
      removed: z.boolean().default(false).describe("Those who were removed instead"),
    }),
    output: MemberPage,
    handle: (c, { workspace, credential }, query) =>
      callWorkspace(c, workspace, (stub) => stub.listMembers(credential, query)),
  }),
  ...adminRoutes({
    method: "PATCH",
    path: "/members/:member_id",
    summary: "Change a member's name or scope. Anyone may change their own name, as me",
    input: MemberPatch,
    output: MemberView,
    handle: (c, { workspace, credential }, patch) =>
      callWorkspace(c, workspace, (stub) =>
        stub.changeMember(credential, param(c, "member_id"), patch),
      ),
  }),
  ...adminRoutes({
    method: "DELETE",
    path: "/members/:member_id",
    summary: "Remove a member, or a vendor's user_<subject>, and end all that came from them",
    input: RemovalOptions,
    output: Removal,
    handle: (c, { workspace, credential }, options) =>
      callWorkspace(c, workspace, (stub) =>
        stub.removeMember(credential, param(c, "member_id"), options),
      ),
  }),
  ...adminRoutes({
    method: "POST",
    path: "/members/:member_id/recovery-link",
    summary: "Create a link that lets a member back in, when they have lost their account",
    output: WithUrl,
    status: 201,
    async handle(c, { workspace, credential }) {
      const { secret, secretHash } = await newSecret("invitation", workspace);
      const request = await retryKeyIn(c, {});
      const create = (stub: WorkspaceStub) =>
        stub.createRecoveryLink(credential, param(c, "member_id"), { secretHash, request });
      const view = await callWorkspace(c, workspace, create, { repeatable: false });
      return { ...view, url: `${baseUrl(c)}/invite/${secret}` };
    },
  }),
  ...adminRoutes({
    method: "GET",
    path: "/audit",
    summary: "Sign-ins, and changes to access and settings, newest first",
    input: PageQuery,
    output: AuditPage,
    handle: (c, { workspace, credential }, query) =>
      callWorkspace(c, workspace, (stub) => stub.audit(credential, query)),
  }),
];
