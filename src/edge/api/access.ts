import { z } from "zod";
import {
  type CredentialKind,
  CredentialView,
  NewCredential,
  type RetryKey,
  Rotation,
} from "../../model/access.ts";
import { line, strict } from "../../model/parse.ts";
import { newSecret } from "../auth/key.ts";
import { baseUrl, type Context } from "../context.ts";
import { param, type Route } from "../route.ts";
import { callWorkspace, type WorkspaceStub } from "../rpc.ts";
import { adminRoutes, retryKeyIn, type Target } from "./target.ts";

const ONCE = { repeatable: false };
const WithKey = CredentialView.extend({ key: z.string().describe("Shown only here") });

/** Makes a secret here and sends the workspace only its hash. */
export async function mint(
  c: Context,
  { workspace, credential }: Target,
  kind: "key" | "invitation",
  wanted: NewCredential,
  request?: RetryKey,
) {
  const { secret, secretHash } = await newSecret(kind, workspace);
  const view = await callWorkspace(
    c,
    workspace,
    (stub) => stub.createCredential(credential, kind, wanted, { secretHash, request }),
    ONCE,
  );
  return { view, secret };
}

function listAndRevoke(kind: CredentialKind): Route[] {
  return [
    ...adminRoutes({
      method: "GET",
      path: `/${kind}s`,
      summary: `List ${kind}s`,
      output: z.object({ [`${kind}s`]: z.array(CredentialView) }),
      async handle(c, { workspace, credential }) {
        const views = await callWorkspace(c, workspace, (stub) =>
          stub.listCredentials(credential, kind),
        );
        return { [`${kind}s`]: views };
      },
    }),
    ...adminRoutes({
      method: "DELETE",
      path: `/${kind}s/:${kind}_id`,
      summary: `Revoke one ${kind}`,
      output: CredentialView,
      handle: (c, { workspace, credential }) =>
        callWorkspace(c, workspace, (stub) =>
          stub.revokeCredential(credential, kind, param(c, `${kind}_id`)),
        ),
    }),
  ];
}

export const accessRoutes: Route[] = [
  ...adminRoutes({
    method: "POST",
    path: "/keys",
    summary: "Create a key",
    input: NewCredential,
    output: WithKey,
    status: 201,
    async handle(c, target, wanted) {
      const { view, secret } = await mint(c, target, "key", wanted, await retryKeyIn(c, wanted));
      return { ...view, key: secret };
    },
  }),
  ...adminRoutes({
    method: "POST",
    path: "/keys/:key_id/rotate",
    summary: "Give a key a new secret; the old one works for grace_seconds more",
    input: Rotation,
    output: WithKey,
    async handle(c, { workspace, credential }, body) {
      const { secret, secretHash } = await newSecret("key", workspace);
      const request = await retryKeyIn(c, body);
      const rotate = (stub: WorkspaceStub) =>
        stub.rotateKey(credential, param(c, "key_id"), body.grace_seconds, { secretHash, request });
      return { ...(await callWorkspace(c, workspace, rotate, ONCE)), key: secret };
    },
  }),
  ...adminRoutes({
    method: "POST",
    path: "/invitations",
    summary: "Create a link with which one person can connect one app, or open the console",
    input: NewCredential,
    output: CredentialView.extend({ url: z.string().describe("Shown only here") }),
    status: 201,
    async handle(c, target, wanted) {
      const request = await retryKeyIn(c, wanted);
      const { view, secret } = await mint(c, target, "invitation", wanted, request);
      return { ...view, url: `${baseUrl(c)}/invite/${secret}` };
    },
  }),
  ...adminRoutes({
    method: "DELETE",
    path: "/grants",
    summary: "Revoke every grant of one of the vendor's users",
    input: strict({ subject: line(150) }),
    output: z.object({ revoked: z.array(z.string()) }),
    handle: async (c, { workspace, credential }, { subject }) => ({
      revoked: await callWorkspace(c, workspace, (stub) => stub.revokeSubject(credential, subject)),
    }),
  }),
  ...listAndRevoke("key"),
  ...listAndRevoke("invitation"),
  ...listAndRevoke("grant"),
];
