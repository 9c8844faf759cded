import {
  createLocalJWKSet,
  createRemoteJWKSet,
  errors,
  type JWTPayload,
  type JWTVerifyGetKey,
  jwtVerify,
} from "jose";
import { type Proof, widest } from "../../model/access.ts";
import { Refusal } from "../../model/failure.ts";
import { LIMITS, MINUTE, SECOND } from "../../model/limits.ts";
import { describeError, log } from "../../model/log.ts";
import { clip, quote } from "../../model/text.ts";
import { WorkspaceId } from "../../model/workspace.ts";
import { BriefCache } from "../cache.ts";
import { listed } from "../context.ts";
import { provision } from "../provision.ts";
import { askDirectory } from "../rpc.ts";

// Tokens that a vendor signs for its own users.

const LOGIN_TOKEN_AGE = "5 minutes";
const CLOCK_SKEW_SECONDS = 30;
/** How long a person who has signed in may take over the consent page. */
const CONSENT_TIME = 10 * MINUTE;
const SUBJECT = /^[^\p{Cc}\p{Cs}]{1,150}$/u;

const refuse = (why: string) => new Refusal("unauthorized", `This JWT is not accepted: ${why}.`);

const keySets = new Map<string, JWTVerifyGetKey>();

function keysOf({ JWT_JWKS, JWT_JWKS_URL }: Env): JWTVerifyGetKey {
  const source =
    JWT_JWKS_URL || (typeof JWT_JWKS === "string" ? JWT_JWKS : JSON.stringify(JWT_JWKS));
  // An unknown key id makes jose fetch the set again, which is how a rotation is picked up.
  const keys =
    keySets.get(source) ??
    (JWT_JWKS_URL
      ? createRemoteJWKSet(new URL(source), { cooldownDuration: 5 * SECOND })
      : createLocalJWKSet(JSON.parse(source)));
  keySets.set(source, keys);
  return keys;
}

async function verify(env: Env, token: string, isLogin: boolean): Promise<JWTPayload> {
  const { JWT_ISSUER: issuer, JWT_AUDIENCE: audience } = env;
  if (!issuer || !audience || !(env.JWT_JWKS || env.JWT_JWKS_URL)) {
    throw refuse(
      "the server needs JWT_ISSUER, JWT_AUDIENCE, and JWT_JWKS or JWT_JWKS_URL to take any",
    );
  }
  try {
    const { payload } = await jwtVerify(token, keysOf(env), {
      issuer,
      audience,
      algorithms: listed(env.JWT_ALGORITHMS || "RS256, ES256, EdDSA"),
      requiredClaims: ["exp", "sub"],
      clockTolerance: CLOCK_SKEW_SECONDS,
      maxTokenAge: isLogin ? LOGIN_TOKEN_AGE : undefined,
    });
    return payload;
  } catch (error) {
    const ourFault = ["ERR_JOSE_GENERIC", errors.JWKSTimeout.code, errors.JWKSInvalid.code];
    if (error instanceof errors.JOSEError && !ourFault.includes(error.code))
      throw refuse(clip(error.message, 200));
    log(env, "error", "jwks", describeError(error));
    throw new Refusal("unavailable", "The keys that JWTs are checked with could not be read.", {
      retry_after_seconds: 5,
    });
  }
}

/** A bearer token; or, given the `nonce` of a sign-in, the token that ends that sign-in and no other. */
export async function readJwt(env: Env, token: string, nonce?: string) {
  const claims = await verify(env, token, nonce !== undefined);
  if (claims.nonce !== nonce) {
    throw refuse(
      nonce
        ? 'its "nonce" must be the state of this sign-in'
        : 'one with a "nonce" is only for signing in',
    );
  }
  const { sub: subject, exp = 0, iat, name } = claims;
  if (typeof subject !== "string" || !SUBJECT.test(subject))
    throw refuse('its "sub" must be 1 to 150 printable characters');

  const [scopeClaim, workspaceClaim] = [
    env.JWT_SCOPE_CLAIM || "scope",
    env.JWT_WORKSPACE_CLAIM || "workspace",
  ];
  const scopes = claims[scopeClaim];
  const scope = widest(typeof scopes === "string" ? scopes.split(" ") : [scopes].flat());
  if (!scope) throw refuse(`its ${quote(scopeClaim)} must include read, write or admin`);
  const id = WorkspaceId.safeParse(claims[workspaceClaim]).data;
  if (!id) throw refuse(`its ${quote(workspaceClaim)} must be a workspace id`);

  const proof = {
    kind: "jwt",
    subject,
    name: clip(
      typeof name === "string" && SUBJECT.test(name) ? name : subject,
      LIMITS.nameCharacters,
    ),
    scope,
    until: nonce ? Date.now() + CONSENT_TIME : exp * SECOND,
  } satisfies Proof;
  return { workspace: await workspaceFor(env, id, iat), proof };
}

const recentEntries = new BriefCache<Awaited<ReturnType<typeof findOrCreate>>>(15 * SECOND);

export function forgetWorkspace(id: string): void {
  recentEntries.forget(id);
}

async function workspaceFor(env: Env, id: string, issuedAt = 0): Promise<DurableObjectId> {
  const { objectId, listing, erasedAt } = await recentEntries.get(id, () => findOrCreate(env, id));
  const createdAt = Math.floor(Date.parse(listing.created_at) / SECOND);
  if (erasedAt && (issuedAt < createdAt || issuedAt * SECOND <= erasedAt)) {
    throw refuse('its workspace was erased and made again, so its "iat" must be later than that');
  }
  return env.WORKSPACES.idFromString(objectId);
}

async function findOrCreate(env: Env, id: string) {
  const ignoring = (code: string) => (error: unknown) => {
    if (!(error instanceof Refusal) || error.code !== code) throw error;
  };
  const locate = () =>
    askDirectory(env, (directory) => directory.locate(id)).catch(ignoring("not_found"));
  let entry = await locate();
  if (!entry && `${env.JWT_CREATE_WORKSPACES}` === "true") {
    // Another first request may win the race, and an erased id is refused. Looking again tells which.
    await provision(env, { id }, { mayRevive: false })
      .catch(ignoring("conflict"))
      .catch(ignoring("not_found"));
    entry = await locate();
  }
  if (entry) return entry;
  throw refuse(`the workspace ${quote(id)} does not exist, or was erased`);
}
