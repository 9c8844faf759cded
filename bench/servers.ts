import { hash, randomUUID } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import { exportJWK, generateKeyPair, SignJWT } from "jose";
import { bundle } from "../scripts/bundle.ts";
import { DocketClient } from "../src/client/index.ts";
import { type Bundle, docketIn, type Host, type Hosting, host } from "../src/host/workerd.ts";
import type { Target } from "./load.ts";

export type Server = Host & Target & { name: string };
export type Docket = Awaited<ReturnType<Bench["docket"]>>;

/** Rate limits and a storage quota that no load here can reach. Every other setting is the default. */
export const UNLIMITED = {
  credential_per_minute: 1e9,
  workspace_per_minute: 1e9,
  storage_bytes: 1e10,
};

/** Starts servers in a scratch folder, and leaves nothing of them behind. */
export class Bench {
  readonly scratch = mkdtempSync(path.join(os.tmpdir(), "docket-bench-"));
  readonly #hosts: Host[] = [];

  /** A name such as "floor, tuned" is that baseline built with Docket's own flags. */
  async baselines(...names: string[]): Promise<Server[]> {
    const servers = [];
    for (const name of names) {
      const [file, variant = ""] = name.split(", ");
      const flags = ["--config", "bench/baselines/wrangler.toml", "--env", variant];
      const built = await bundle(
        `bench/baselines/${file}.ts`,
        path.join(this.scratch, name),
        ...flags,
      );
      servers.push(await this.#start(name, { path: built, objects: { TENANTS: "Tenant" } }));
    }
    return servers;
  }

  /** The product, with the admin key of one workspace. */
  async docket(hosting: Pick<Hosting, "inspect"> = {}, built = docketIn("dist")) {
    const { publicKey, privateKey } = await generateKeyPair("ES256");
    const vars = {
      ADMIN_TOKEN: randomUUID(),
      JWT_ISSUER: "bench",
      JWT_AUDIENCE: "bench",
      JWT_JWKS: JSON.stringify({ keys: [await exportJWK(publicKey)] }),
    };
    const server = await this.#start("docket", built, { ...hosting, vars });
    const { origin } = server;
    const operator = new DocketClient({ url: origin, key: vars.ADMIN_TOKEN });

    async function newWorkspace() {
      const wanted = { id: randomUUID(), limits: UNLIMITED };
      const { key } = await operator.request<{ key: string }>(
        "POST",
        "/admin/v1/workspaces",
        wanted,
      );
      return { id: wanted.id, origin, token: key, docket: new DocketClient({ url: origin, key }) };
    }
    const first = await newWorkspace();

    async function otherCredentials(): Promise<Server[]> {
      const claims = {
        iss: "bench",
        aud: "bench",
        sub: "bench",
        workspace: first.id,
        scope: "read",
      };
      const jwt = new SignJWT(claims)
        .setProtectedHeader({ alg: "ES256" })
        .setExpirationTime("1 day");
      return [
        { ...server, name: "docket, OAuth", token: await signIn(origin, first.token) },
        { ...server, name: "docket, JWT", token: await jwt.sign(privateKey) },
      ];
    }
    return { ...server, ...first, operator, newWorkspace, otherCredentials };
  }

  /** The product with a delay on each trip to an object or KV. */
  async delayedDocket() {
    const built = await bundle("bench/delayed/worker.ts", path.join(this.scratch, "delayed"));
    return this.docket({}, { ...docketIn("dist"), path: built });
  }

  async #start(name: string, built: Bundle, hosting?: Partial<Hosting>) {
    const dataDir = path.join(this.scratch, `${name}-${this.#hosts.length}`);
    const started = await host(built, { dataDir, ...hosting });
    this.#hosts.push(started);
    return { name, ...started };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all(this.#hosts.map((started) => started.stop()));
    rmSync(this.scratch, { recursive: true, force: true });
  }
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
