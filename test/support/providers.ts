import { createHash } from "node:crypto";
import { text } from "node:stream/consumers";
import { exportJWK, generateKeyPair } from "jose";
import Provider from "oidc-provider";
import { vi } from "vitest";
import { listen } from "./server.ts";

/** A real OpenID provider, with a login page of its own that takes any name. `fault` takes over its token endpoint. */
export async function openIdProvider(redirectUri) {
  const control = { fault: undefined };
  let serve = (_request, _response) => {};
  // Another host than Docket's, so that the browser treats the two as different sites.
  const issuer = (await listen((request, response) => serve(request, response))).replace(
    "127.0.0.1",
    "localhost",
  );
  const { privateKey } = await generateKeyPair("RS256", { extractable: true });
  // It would warn that it keeps its data in memory.
  const warnings = vi.spyOn(console, "warn").mockImplementation(() => {});
  const provider = new Provider(issuer, {
    clients: [{ client_id: "docket", client_secret: "a secret", redirect_uris: [redirectUri] }],
    jwks: { keys: [await exportJWK(privateKey)] },
    cookies: { keys: ["test"] },
    pkce: { required: () => true },
    claims: { email: ["email", "email_verified"], profile: ["name"] },
    features: { devInteractions: { enabled: false } },
    interactions: { url: (_, { uid }) => `/login/${uid}` },
    ttl: { Interaction: 600, Session: 600, Grant: 600, AccessToken: 600, IdToken: 600 },
    findAccount: (_, sub) => ({
      accountId: sub,
      claims: () => ({
        sub,
        name: sub,
        email: `${sub.toLowerCase()}@acme.example`,
        email_verified: true,
      }),
    }),
  });

  warnings.mockRestore();

  async function login(request, response) {
    const { params } = await provider.interactionDetails(request, response);
    if (request.method === "GET") {
      const form =
        '<form method="post"><input name="user" aria-label="User"><button>Log in</button><button name="deny" value="1">Refuse</button></form>';
      return response.writeHead(200, { "content-type": "text/html" }).end(form);
    }
    const form = new URLSearchParams(await text(request));
    if (form.has("deny"))
      return provider.interactionFinished(request, response, { error: "access_denied" });
    const accountId = form.get("user");
    const grant = new provider.Grant({ accountId, clientId: "docket" });
    grant.addOIDCScope(params.scope);
    return provider.interactionFinished(request, response, {
      login: { accountId },
      consent: { grantId: await grant.save() },
    });
  }
  const rest = provider.callback();
  serve = (request, response) => {
    if (request.url === "/token" && control.fault) return control.fault(response);
    return request.url.startsWith("/login/") ? login(request, response) : rest(request, response);
  };
  return {
    control,
    vars: {
      OIDC_ISSUER: issuer,
      OIDC_CLIENT_ID: "docket",
      OIDC_CLIENT_SECRET: "a secret",
      OIDC_NAME: "Okta",
    },
  };
}

/** A stand-in for GitHub's OAuth and API, at which `user` is always signed in. */
export async function gitHub(user, emails) {
  let challenge = "";
  const origin = await listen(async (request, response) => {
    const { pathname, searchParams: query } = new URL(request.url, "http://github");
    const json = (body, status = 200) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
    if (pathname === "/login/oauth/authorize") {
      challenge = query.get("code_challenge");
      return response
        .writeHead(302, {
          location: `${query.get("redirect_uri")}?code=c&state=${query.get("state")}`,
        })
        .end();
    }
    if (pathname === "/login/oauth/access_token") {
      const form = new URLSearchParams(await text(request));
      const isRight =
        form.get("client_secret") === "s" &&
        createHash("sha256").update(form.get("code_verifier")).digest("base64url") === challenge;
      return json(
        isRight
          ? { access_token: "gho_1", token_type: "bearer", scope: "user:email" }
          : { error: "bad_verification_code" },
      );
    }
    if (request.headers.authorization !== "Bearer gho_1" || !request.headers["user-agent"])
      return json({}, 403);
    return json(pathname === "/api/v3/user" ? user : emails);
  });
  return {
    GITHUB_URL: origin.replace("127.0.0.1", "localhost"),
    GITHUB_CLIENT_ID: "docket",
    GITHUB_CLIENT_SECRET: "s",
  };
}
