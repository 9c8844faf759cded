import { z } from "zod";
import {
  type CredentialKind,
  CredentialView,
  type Idempotency,
  NewCredential,
  Rotation,
} from "../../model/access.ts";
import { line, strict } from "../../model/parse.ts";
import { newSecret } from "../auth/key.ts";
import { type Context, publicOrigin } from "../context.ts";
import { askWorkspace } from "../rpc.ts";
import { param, type Route, route } from "./route.ts";
import { locate, own, requestOf, type Target } from "./target.ts";

const ONCE = { repeatable: false };
const WithKey = CredentialView.extend({ key: z.string().describe("Shown only here") });

/** Makes a secret here and sends the workspace only its hash. */
export async function mint(
  env: Env,
  { object, by }: Target,
  kind: "key" | "invitation",
  wanted: NewCredential,
  request?: Idempotency,
) {
  const { secret, secretHash } = await newSecret(kind, object);
  const view = await askWorkspace(
    env,
    object,
    (stub) => stub.createCredential(by, kind, wanted, { secretHash, request }),
    ONCE,
  );
  return { view, secret };
}

/** The same routes serve the operator, for any workspace, and a workspace's admin, for their own. */
function routesUnder(
  base: string,
  credential: "operator" | "workspace",
  targetOf: (c: Context) => Promise<Target>,
) {
  const listAndRevoke = (kind: CredentialKind): Route[] => [
    route({
      method: "GET",
      path: `${base}/${kind}s`,
      summary: `List ${kind}s`,
      credential,
      output: z.object({ [`${kind}s`]: z.array(CredentialView) }),
      async handle(c) {
        const { object, by } = await targetOf(c);
        return {
          [`${kind}s`]: await askWorkspace(c.env, object, (stub) => stub.listCredentials(by, kind)),
        };
      },
    }),
    route({
      method: "DELETE",
      path: `${base}/${kind}s/:${kind}_id`,
      summary: `Revoke one ${kind}`,
      credential,
      output: CredentialView,
      async handle(c) {
        const { object, by } = await targetOf(c);
        return askWorkspace(c.env, object, (stub) =>
          stub.revokeCredential(by, kind, param(c, `${kind}_id`)),
        );
      },
    }),
  ];

  return [
    route({
      method: "POST",
      path: `${base}/keys`,
      summary: "Create a key",
      credential,
      input: NewCredential,
      output: WithKey,
      status: 201,
      async handle(c, wanted) {
        const { view, secret } = await mint(
          c.env,
          await targetOf(c),
          "key",
          wanted,
          await requestOf(c, wanted),
        );
        return { ...view, key: secret };
      },
    }),
    route({
      method: "POST",
      path: `${base}/keys/:key_id/rotate`,
      summary: "Give a key a new secret; the old one works for grace_seconds more",
      credential,
      input: Rotation,
      output: WithKey,
      async handle(c, body) {
        const { object, by } = await targetOf(c);
        const { secret, secretHash } = await newSecret("key", object);
        const minting = { secretHash, request: await requestOf(c, body) };
        const id = param(c, "key_id");
        const view = await askWorkspace(
          c.env,
          object,
          (stub) => stub.rotateKey(by, id, body.grace_seconds, minting),
          ONCE,
        );
        return { ...view, key: secret };
      },
    }),
    route({
      method: "POST",
      path: `${base}/invitations`,
      summary: "Create a link with which one person can connect one app, or open the console",
      credential,
      input: NewCredential,
      output: CredentialView.extend({ url: z.string().describe("Shown only here") }),
      status: 201,
      async handle(c, wanted) {
        const { view, secret } = await mint(
          c.env,
          await targetOf(c),
          "invitation",
          wanted,
          await requestOf(c, wanted),
        );
        return { ...view, url: `${publicOrigin(c)}/invite/${secret}` };
      },
    }),
    route({
      method: "DELETE",
      path: `${base}/grants`,
      summary: "Revoke every grant of one of the vendor's users",
      credential,
      input: strict({ subject: line(150) }),
      output: z.object({ revoked: z.array(z.string()) }),
      async handle(c, { subject }) {
        const { object, by } = await targetOf(c);
        return {
          revoked: await askWorkspace(c.env, object, (stub) => stub.revokeSubject(by, subject)),
        };
      },
    }),
    ...(["key", "invitation", "grant"] as const).flatMap(listAndRevoke),
  ];
}

export const accessRoutes = [
  ...routesUnder("/admin/v1/workspaces/:id", "operator", locate),
  ...routesUnder("/v1", "workspace", own),
];
