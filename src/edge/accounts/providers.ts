import type { AuthorizationServer, TokenEndpointResponse } from "oauth4webapi";
import { z } from "zod";
import type { loadSignInLibraries } from "../../lazy/load.ts";
import { Subject } from "../../model/access.ts";
import type { ProviderView } from "../../model/account.ts";
import { SECOND } from "../../model/limits.ts";
import type { Context } from "../context.ts";

// The two kinds of sign-in provider: any that speaks OpenID Connect, and GitHub, which speaks plain OAuth.

type Library = Awaited<ReturnType<typeof loadSignInLibraries>>["oauth"];

/** What a provider says of a person. */
export interface Profile {
  subject: string;
  name: string | undefined;
  verifiedEmails: string[];
}

export interface Provider extends ProviderView {
  clientId: string;
  clientSecret: string | undefined;
  scope: string;
  server(oauth: Library): Promise<AuthorizationServer>;
  /** Reads the answer of the token endpoint, and asks for whatever it lacks. */
  profile(
    oauth: Library,
    server: AuthorizationServer,
    answer: Response,
    nonce: string,
  ): Promise<Profile>;
}

export const PROVIDER_TIMEOUT_MS = 10 * SECOND;

export function providersOf(c: Context): Provider[] {
  return [openIdProvider(c), gitHub(c)].filter((provider) => provider !== undefined);
}

/** For each request to a provider. The settings allow plain HTTP only to this machine. */
export function requestOptions(oauth: Library, { issuer }: { issuer: string }) {
  return {
    signal: () => AbortSignal.timeout(PROVIDER_TIMEOUT_MS),
    [oauth.allowInsecureRequests]: issuer.startsWith("http:"),
  };
}

const Claims = z.object({
  name: z.string().optional().catch(undefined),
  preferred_username: z.string().optional().catch(undefined),
  email: z.string().optional().catch(undefined),
  email_verified: z.unknown().optional(),
  /** Entra's word that the owner of the address's domain has been verified. */
  xms_edov: z.unknown().optional(),
});

function openIdProvider({ config, docket }: Context): Provider | undefined {
  const { OIDC_ISSUER: issuer, OIDC_CLIENT_ID: clientId } = config;
  if (!issuer || !clientId) return undefined;
  const client = { client_id: clientId };
  const url = new URL(issuer);
  return {
    id: "oidc",
    name: config.OIDC_NAME ?? url.host,
    clientId,
    clientSecret: config.OIDC_CLIENT_SECRET,
    scope: "openid email profile",
    server: (oauth) =>
      docket.issuers.get(issuer, async () =>
        oauth.processDiscoveryResponse(
          url,
          await oauth.discoveryRequest(url, requestOptions(oauth, { issuer })),
        ),
      ),
    async profile(oauth, server, answer, expectedNonce) {
      const options = requestOptions(oauth, server);
      const tokens = await oauth.processAuthorizationCodeResponse(server, client, answer, {
        expectedNonce,
        requireIdToken: true,
      });
      await oauth.validateApplicationLevelSignature(server, answer, options);
      const inToken = oauth.getValidatedIdTokenClaims(tokens);
      const subject = Subject.parse(inToken?.sub);

      let claims = Claims.parse(inToken);
      if (claims.email === undefined && server.userinfo_endpoint) {
        const info = await oauth.userInfoRequest(server, client, tokens.access_token, options);
        claims = {
          ...claims,
          ...Claims.parse(await oauth.processUserInfoResponse(server, client, subject, info)),
        };
      }
      const isVerified = [claims.email_verified, claims.xms_edov].some(
        (said) => said === true || said === "true",
      );
      return {
        subject,
        name: claims.name ?? claims.preferred_username,
        verifiedEmails: isVerified && claims.email ? [claims.email] : [],
      };
    },
  };
}

const GitHubUser = z.object({ id: z.int(), login: z.string(), name: z.string().nullish() });
const GitHubEmails = z.array(
  z.object({ email: z.string(), primary: z.boolean(), verified: z.boolean() }),
);

function gitHub({ config }: Context): Provider | undefined {
  const { GITHUB_CLIENT_ID: clientId, GITHUB_CLIENT_SECRET: clientSecret } = config;
  if (!clientId) return undefined;
  const { origin } = new URL(config.GITHUB_URL);
  // GitHub Enterprise Server has its API under its own host.
  const api = origin === "https://github.com" ? "https://api.github.com" : `${origin}/api/v3`;

  async function read({ access_token }: TokenEndpointResponse, path: string): Promise<unknown> {
    const headers = {
      authorization: `Bearer ${access_token}`,
      accept: "application/vnd.github+json",
      "user-agent": "docket",
    };
    const response = await fetch(api + path, {
      headers,
      signal: AbortSignal.timeout(PROVIDER_TIMEOUT_MS),
    });
    if (!response.ok) throw new Error(`GitHub answered ${path} with HTTP ${response.status}`);
    return response.json();
  }
  return {
    id: "github",
    name: "GitHub",
    clientId,
    clientSecret,
    scope: "user:email",
    server: async () => ({
      issuer: `${origin}/login/oauth`,
      authorization_endpoint: `${origin}/login/oauth/authorize`,
      token_endpoint: `${origin}/login/oauth/access_token`,
      token_endpoint_auth_methods_supported: ["client_secret_post"],
    }),
    async profile(oauth, server, answer) {
      const tokens = await oauth.processAuthorizationCodeResponse(
        server,
        { client_id: clientId },
        answer,
      );
      const [user, emails] = await Promise.all([
        read(tokens, "/user"),
        read(tokens, "/user/emails"),
      ]);
      const { id, login, name } = GitHubUser.parse(user);
      const verified = GitHubEmails.parse(emails).filter((email) => email.verified);
      const primaryFirst = verified.toSorted((a, b) => Number(b.primary) - Number(a.primary));
      // A login can be given up and taken by someone else. The id cannot.
      return {
        subject: `${id}`,
        name: name || login,
        verifiedEmails: primaryFirst.map(({ email }) => email),
      };
    },
  };
}
