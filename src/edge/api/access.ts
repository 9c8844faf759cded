import { z } from "zod";
import {
  type CredentialKind,
  CredentialView,
  NewCredential,
  NewKey,
  type RetryKey,
  Rotation,
} from "../../model/access.ts";
import { badArgument, line, strict } from "../../model/parse.ts";
import { didYouMean, quote } from "../../model/text.ts";
import { WORKER_SET } from "../../model/web.ts";
import { isBuiltIn } from "../../tools/catalogue.ts";
import { newSecret } from "../auth/key.ts";
import { baseUrl, type Context } from "../context.ts";
import { param, type Route, route } from "../route.ts";
import { callWorkspace, type WorkspaceStub } from "../rpc.ts";
import { adminRoutes, retryKeyIn, type Target } from "./target.ts";

const ONCE = { repeatable: false };
const Revocation = z.object({
  force: z.boolean().optional().describe("Even if it is the last way in for an admin"),
});
export const WithUrl = CredentialView.extend({ url: z.string().describe("Shown only here") });
const WithKey = CredentialView.extend({ key: z.string().describe("Shown only here") });

/** Makes a secret here and sends the workspace only its hash. */
export async function mint(
  c: Context,
  { workspace, credential }: Target,
  kind: "key" | "invitation",
  wanted: NewKey,
  request?: RetryKey,
) {
  const { secret, secretHash } = await newSecret(kind, workspace);
  const view = await callWorkspace(
    c,
    workspace,
    (stub) =>
      wanted.tools
        ? stub.createKey(credential, wanted, { secretHash, request })
        : stub.createCredential(credential, kind, wanted, { secretHash, request }),
    ONCE,
  );
  return { view, secret };
}

export function checkToolNames({ docket }: Context, argument: string, names: string[] = []): void {
  const unknown = names.find((name) => !docket.tools.has(name));
  if (unknown === undefined) return;
  throw badArgument(
    argument,
    `must name tools; got ${quote(unknown)}.${didYouMean(unknown, docket.tools.keys())}`,
  );
}

/** What an agent needs to work through the queue. A test holds their descriptions to 2,000 tokens. */
const WORKER_TOOLS = [
  "overview",
  "claim_task",
  "get_task",
  "update_task",
  "create_task",
  "search",
  "read_doc_contents",
  "write_document",
  "edit_document",
];

/** A key's tools, with the worker's set spelled out as it is today. It includes a vendor's own tools. */
function toolsOfKey(c: Context, names: string[]): string[] {
  const forWorkers = [...c.docket.tools.keys()].filter(
    (name) => WORKER_TOOLS.includes(name) || !(isBuiltIn(name) || name.startsWith("delete_")),
  );
  const tools = names.flatMap((name) =>
    name === WORKER_SET && !c.docket.tools.has(name) ? forWorkers : name,
  );
  checkToolNames(c, "tools", tools);
  return [...new Set(tools)];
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
      input: Revocation,
      output: CredentialView,
      handle: (c, { workspace, credential }, { force }) =>
        callWorkspace(c, workspace, (stub) =>
          stub.revokeCredential(credential, kind, param(c, `${kind}_id`), force),
        ),
    }),
  ];
}

export const accessRoutes: Route[] = [
  ...adminRoutes({
    method: "POST",
    path: "/keys",
    summary: "Create a key",
    input: NewKey,
    output: WithKey,
    status: 201,
    async handle(c, target, wanted) {
      const key = { ...wanted, tools: wanted.tools && toolsOfKey(c, wanted.tools) };
      const { view, secret } = await mint(c, target, "key", key, await retryKeyIn(c, wanted));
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
    summary: "Create a link with which one person becomes a member",
    input: NewCredential,
    output: WithUrl,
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
  route({
    method: "POST",
    path: "/v1/login-key",
    summary:
      "Exchange an OAuth token that was authorized with for=key for a key that acts as the same person",
    credential: "workspace",
    output: WithKey,
    status: 201,
    async handle(c) {
      const { workspace, credential } = c.caller;
      const { secret, secretHash } = await newSecret("key", workspace);
      const request = await retryKeyIn(c, {});
      const exchange = (stub: WorkspaceStub) =>
        stub.exchangeGrantForKey(credential, { secretHash, request });
      return { ...(await callWorkspace(c, workspace, exchange, ONCE)), key: secret };
    },
  }),
  ...listAndRevoke("key"),
  ...listAndRevoke("invitation"),
  ...listAndRevoke("grant"),
];
