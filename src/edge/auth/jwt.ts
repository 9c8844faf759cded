import {
  createLocalJWKSet,
  createRemoteJWKSet,
  errors,
  type JWTPayload,
  type JWTVerifyGetKey,
  jwtVerify,
} from "jose";
import { type Credential, Subject, widest } from "../../model/access.ts";
import { Refusal } from "../../model/failure.ts";
import { LIMITS, MINUTE, SECOND } from "../../model/limits.ts";
import { clip, quote } from "../../model/text.ts";
import { WorkspaceId } from "../../model/workspace.ts";
import type { Context } from "../context.ts";
import { findWorkspace } from "../find-workspace.ts";

// Tokens that a vendor signs for its own users.

const LOGIN_TOKEN_AGE = "5 minutes";
const CLOCK_SKEW_SECONDS = 30;
/** How long a person who has signed in may take over the consent page. */
const CONSENT_TIME = 10 * MINUTE;

function refuse(why: string, cause?: unknown): Refusal {
  return new Refusal("unauthorized", `This JWT is not accepted: ${why}.`, { cause });
}

function keysOf({ config, docket }: Context): JWTVerifyGetKey {
  const { JWT_JWKS = { keys: [] }, JWT_JWKS_URL } = config;
  const source = JWT_JWKS_URL ?? JSON.stringify(JWT_JWKS);
  // An unknown key id makes jose fetch the set again, which is how a rotation is picked up.
  const keys =
    docket.keySets.get(source) ??
    (JWT_JWKS_URL
      ? createRemoteJWKSet(new URL(source), { cooldownDuration: 5 * SECOND })
      : createLocalJWKSet(JWT_JWKS));
  docket.keySets.set(source, keys);
  return keys;
}

async function verify(c: Context, token: string, isLogin: boolean): Promise<JWTPayload> {
  const { JWT_ISSUER: issuer, JWT_AUDIENCE: audience, JWT_JWKS, JWT_JWKS_URL } = c.config;
  if (!issuer || !audience || !(JWT_JWKS || JWT_JWKS_URL))
    throw refuse(
      "the server needs JWT_ISSUER, JWT_AUDIENCE, and JWT_JWKS or JWT_JWKS_URL to take any",
    );
  try {
    const { payload } = await jwtVerify(token, keysOf(c), {
      issuer,
      audience,
      algorithms: c.config.JWT_ALGORITHMS,
      requiredClaims: ["exp", "sub"],
      clockTolerance: CLOCK_SKEW_SECONDS,
      maxTokenAge: isLogin ? LOGIN_TOKEN_AGE : undefined,
    });
    return payload;
  } catch (error) {
    const ourFault = ["ERR_JOSE_GENERIC", errors.JWKSTimeout.code, errors.JWKSInvalid.code];
    if (error instanceof errors.JOSEError && !ourFault.includes(error.code))
      throw refuse(clip(error.message, 200), error);

    throw new Refusal("unavailable", "The keys that JWTs are checked with could not be read.", {
      retry_after_seconds: 5,
      cause: error,
    });
  }
}

/** A bearer token; or, given the `nonce` of a sign-in, the token that ends that sign-in and no other. */
export async function readJwt(c: Context, token: string, nonce?: string) {
  const claims = await verify(c, token, nonce !== undefined);
  if (claims.nonce !== nonce) {
    throw refuse(
      nonce
        ? 'its "nonce" must be the state of this sign-in'
        : 'one with a "nonce" is only for signing in',
    );
  }
  const { exp = 0, iat } = claims;
  const subject = Subject.safeParse(claims.sub).data;
  if (!subject) throw refuse('its "sub" must be 1 to 150 printable characters');

  const { JWT_SCOPE_CLAIM: scopeClaim, JWT_WORKSPACE_CLAIM: workspaceClaim } = c.config;
  const scopes = claims[scopeClaim];
  const scope = widest(typeof scopes === "string" ? scopes.split(" ") : [scopes].flat());
  if (!scope) throw refuse(`its ${quote(scopeClaim)} must include read, write or admin`);
  const id = WorkspaceId.safeParse(claims[workspaceClaim]).data;
  if (!id) throw refuse(`its ${quote(workspaceClaim)} must be a workspace id`);

  const credential = {
    kind: "jwt",
    subject,
    name: clip(Subject.catch(subject).parse(claims.name), LIMITS.nameCharacters),
    scope,
    until: nonce ? Date.now() + CONSENT_TIME : exp * SECOND,
  } satisfies Credential;
  return { workspace: await workspaceFor(c, id, iat), credential };
}

async function workspaceFor(c: Context, id: string, issuedAt = 0): Promise<DurableObjectId> {
  const create = c.config.JWT_CREATE_WORKSPACES || c.docket.createWorkspaces;
  const { objectId, listing, erasedAt } = await findWorkspace(c, id, create);
  const createdAt = Math.floor(Date.parse(listing.created_at) / SECOND);
  if (erasedAt && (issuedAt < createdAt || issuedAt * SECOND <= erasedAt)) {
    throw refuse('its workspace was erased and made again, so its "iat" must be later than that');
  }
  return c.env.WORKSPACES.idFromString(objectId);
}
