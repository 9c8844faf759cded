import { hash, randomUUID } from "node:crypto";
import path from "node:path";
import { exportJWK, generateKeyPair, SignJWT } from "jose";
import { bundle } from "../scripts/bundle.ts";
import { DOCKET_OBJECTS, type Host, host } from "../src/host/workerd.ts";
import type { Target } from "./load.ts";

export type Server = Host & Target & { name: string };

export async function startBaseline(name: string, scratch: string): Promise<Server> {
  const dataDir = path.join(scratch, name);
  const file = await bundle(`bench/baselines/${name}.ts`, dataDir);
  return { name, ...(await host({ path: file, objects: { TENANTS: "Tenant" } }, { dataDir })) };
}

/**
 * The product with its default settings, but for rate limits that the load cannot reach.
 * Returns it three times: with a key, an OAuth token and a vendor's JWT.
 */
export async function startDocket(
  scratch: string,
): Promise<Record<"key" | "oauth" | "jwt", Server>> {
  const dataDir = path.join(scratch, "docket");
  const file = await bundle("src/index.ts", dataDir);
  const { publicKey, privateKey } = await generateKeyPair("ES256");
  const vars = {
    ADMIN_TOKEN: randomUUID(),
    JWT_ISSUER: "bench",
    JWT_AUDIENCE: "bench",
    JWT_JWKS: JSON.stringify({ keys: [await exportJWK(publicKey)] }),
  };
  const server = await host({ path: file, objects: DOCKET_OBJECTS }, { dataDir, vars });
  const limits = { credential_per_minute: 1e9, workspace_per_minute: 1e9 };
  const response = await fetch(`${server.origin}/admin/v1/workspaces`, {
    method: "POST",
    headers: { authorization: `Bearer ${vars.ADMIN_TOKEN}` },
    body: JSON.stringify({ id: "bench", limits }),
  });
  const { key } = JSON.parse(await response.text());
  const jwt = new SignJWT({
    iss: "bench",
    aud: "bench",
    sub: "bench",
    workspace: "bench",
    scope: "read",
  });
  jwt.setProtectedHeader({ alg: "ES256" }).setExpirationTime("1 day");
  return {
    key: { ...server, name: "docket", token: key },
    oauth: { ...server, name: "docket, OAuth", token: await signIn(server.origin, key) },
    jwt: { ...server, name: "docket, JWT", token: await jwt.sign(privateKey) },
  };
}

/** Goes through OAuth as an app and its user would, and returns the access token. */
async function signIn(origin: string, secret: string): Promise<string> {
  const post = (to: string, form: Record<string, string>, cookie = "") =>
    fetch(origin + to, {
      method: "POST",
      body: new URLSearchParams(form),
      headers: { cookie },
      redirect: "manual",
    });
  const redirect_uri = "http://127.0.0.1/callback";
  const metadata = JSON.stringify({
    redirect_uris: [redirect_uri],
    token_endpoint_auth_method: "none",
  });
  const registered = await fetch(`${origin}/oauth/register`, { method: "POST", body: metadata });
  const app = { client_id: JSON.parse(await registered.text()).client_id, redirect_uri };

  const code_verifier = randomUUID().repeat(2);
  const code_challenge = hash("sha256", code_verifier, "base64url");
  const query = new URLSearchParams({
    ...app,
    response_type: "code",
    code_challenge,
    code_challenge_method: "S256",
  });
  const consent = await post(`/authorize?${query}`, { secret });
  const handle = /name="handle" value="([^"]+)"/.exec(await consent.text())?.[1] ?? "";
  const allowed = await post(
    "/oauth/consent",
    { handle, decision: "allow" },
    consent.headers.get("set-cookie")?.split(";")[0],
  );
  const code = new URL(allowed.headers.get("location") ?? "").searchParams.get("code") ?? "";
  const tokens = await post("/oauth/token", {
    ...app,
    grant_type: "authorization_code",
    code,
    code_verifier,
  });
  return JSON.parse(await tokens.text()).access_token;
}
