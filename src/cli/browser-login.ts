import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { hostname } from "node:os";
import * as oauth from "oauth4webapi";
import open from "open";
import { DocketClient } from "../client/client.ts";
import { DocketError } from "../client/errors.ts";
import { warn } from "./terminal.ts";

// The command signs in as any OAuth app does, and then exchanges its token for a key that it can keep.

/** As long as the server keeps a consent page open. */
const WAIT_MS = 10 * 60_000;

/** Opens the browser. The `key` follows when the person has allowed it. */
export async function keyFromBrowser(
  url: string,
  done: AbortSignal,
): Promise<{ key: Promise<string> }> {
  const listener = createServer().listen(0, "127.0.0.1");
  done.addEventListener("abort", () => listener.close().closeAllConnections());
  await once(listener, "listening");
  // A TCP server's address is always of this shape.
  const redirectUri = `http://127.0.0.1:${(listener.address() as AddressInfo).port}/callback`;

  const client = await new DocketClient({ url }).request<oauth.Client>("POST", "/oauth/register", {
    client_name: `docket on ${hostname()}`,
    redirect_uris: [redirectUri],
    token_endpoint_auth_method: "none",
  });
  const server = { issuer: url, token_endpoint: `${url}/oauth/token` };
  const state = oauth.generateRandomState();
  const verifier = oauth.generateRandomCodeVerifier();
  const query = new URLSearchParams({
    response_type: "code",
    client_id: client.client_id,
    redirect_uri: redirectUri,
    scope: "read write admin",
    state,
    code_challenge: await oauth.calculatePKCECodeChallenge(verifier),
    code_challenge_method: "S256",
    for: "key",
  });
  const page = `${url}/authorize?${query}`;
  warn(`Allow this computer in your browser. If none opens, go to:\n\n  ${page}\n`);
  await openBrowser(page);

  async function finish(): Promise<string> {
    const returned = await callbackTo(listener, state);
    if (returned.has("error"))
      throw new DocketError("unauthorized", "Access was not allowed. Nothing was stored.");
    const code = oauth.validateAuthResponse(server, client, returned, state);
    const options = { [oauth.allowInsecureRequests]: url.startsWith("http:") };
    const response = await oauth.authorizationCodeGrantRequest(
      server,
      client,
      oauth.None(),
      code,
      redirectUri,
      verifier,
      options,
    );
    const { access_token } = await oauth.processAuthorizationCodeResponse(server, client, response);
    return (
      await new DocketClient({ url, key: access_token }).request<{ key: string }>(
        "POST",
        "/v1/login-key",
      )
    ).key;
  }
  return { key: finish() };
}

/** The address has been printed, so a machine with no browser is no failure. */
async function openBrowser(page: string): Promise<void> {
  const { BROWSER } = process.env;
  const browser = BROWSER
    ? spawn(BROWSER, [page], { stdio: "ignore", detached: true })
    : await open(page).catch(() => undefined);
  browser?.on("error", () => {}).unref();
}

/** Waits for the browser to come back with the state that it was sent off with, and tells the person. */
function callbackTo(listener: Server, state: string): Promise<URLSearchParams> {
  return new Promise((resolve, reject) => {
    const giveUp = () =>
      reject(new DocketError("timeout", "Nothing came back from the browser within ten minutes."));
    setTimeout(giveUp, WAIT_MS).unref();
    listener.on("request", (request, response) => {
      const query = new URLSearchParams(request.url?.split("?")[1]);
      if (query.get("state") !== state) {
        response.writeHead(404).end();
        return;
      }
      const outcome = query.has("error") ? "Nothing was allowed." : "Allowed.";
      response.writeHead(200, { "content-type": "text/plain; charset=utf-8" });
      response.end(`${outcome} You can close this page and go back to the terminal.`, () =>
        resolve(query),
      );
    });
  });
}
