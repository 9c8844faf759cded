import { z } from "zod";
import { type Idempotency, KeyView, type Minting, NewKey } from "../../model/access.ts";
import type { Outcome } from "../../model/failure.ts";
import { strict } from "../../model/parse.ts";
import { newKey } from "../auth/key.ts";
import type { Context } from "../context.ts";
import { idempotencyOf } from "../digest.ts";
import { askWorkspace, type WorkspaceStub } from "../rpc.ts";
import { param, route } from "./route.ts";
import { locate } from "./target.ts";

const BASE = "/admin/v1/workspaces/:id/keys";
const MONTH_IN_SECONDS = 30 * 24 * 60 * 60;
const ShownOnce = KeyView.extend({ key: z.string().describe("Shown only here") });

export function requestOf(c: Context, body: unknown): Promise<Idempotency | undefined> {
  return idempotencyOf(c.req.header("idempotency-key"), [c.req.path, body]);
}

/** Makes a secret here and sends the workspace only its hash. */
export async function mint(
  env: Env,
  object: DurableObjectId,
  request: Idempotency | undefined,
  send: (stub: WorkspaceStub, minting: Minting) => Promise<Outcome<KeyView>>,
) {
  const { key, secretHash } = await newKey(object);
  const view = await askWorkspace(env, object, (stub) => send(stub, { secretHash, request }), {
    repeatable: false,
  });
  return { ...view, key };
}

export const keyRoutes = [
  route({
    method: "POST",
    path: BASE,
    summary: "Create a key",
    credential: "operator",
    input: NewKey,
    output: ShownOnce,
    status: 201,
    async handle(c, wanted) {
      const { object, by } = await locate(c);
      return mint(c.env, object, await requestOf(c, wanted), (stub, minting) =>
        stub.createKey(by, wanted, minting),
      );
    },
  }),
  route({
    method: "GET",
    path: BASE,
    summary: "List keys, without their secrets",
    credential: "operator",
    output: z.object({ keys: z.array(KeyView) }),
    async handle(c) {
      const { object, by } = await locate(c);
      return { keys: await askWorkspace(c.env, object, (stub) => stub.listKeys(by)) };
    },
  }),
  route({
    method: "DELETE",
    path: `${BASE}/:key_id`,
    summary: "Revoke a key",
    credential: "operator",
    output: KeyView,
    async handle(c) {
      const { object, by } = await locate(c);
      return askWorkspace(c.env, object, (stub) => stub.revokeKey(by, param(c, "key_id")));
    },
  }),
  route({
    method: "POST",
    path: `${BASE}/:key_id/rotate`,
    summary: "Give a key a new secret; the old one works for grace_seconds more",
    credential: "operator",
    input: strict({ grace_seconds: z.int().min(0).max(MONTH_IN_SECONDS).default(0) }),
    output: ShownOnce,
    async handle(c, body) {
      const { object, by } = await locate(c);
      return mint(c.env, object, await requestOf(c, body), (stub, minting) =>
        stub.rotateKey(by, param(c, "key_id"), body.grace_seconds, minting),
      );
    },
  }),
];
