import {
  Client,
  StreamableHTTPClientTransport,
  UnauthorizedError,
} from "@modelcontextprotocol/client";
import { expect } from "vitest";
import { listen } from "./server.ts";

/** The official client, given only a URL, with the browser that it would open. */
export async function app(origin, page, visit = (url) => page.goto(url)) {
  const redirectUrl = `${await listen((_, response) => response.end("Connected"))}/callback`;
  const kept = {};
  const keep = (name) => (value) => Object.assign(kept, { [name]: value });
  const authProvider = {
    redirectUrl,
    clientMetadata: {
      client_name: "Notebook",
      redirect_uris: [redirectUrl],
      token_endpoint_auth_method: "none",
    },
    clientInformation: () => kept.client,
    saveClientInformation: keep("client"),
    tokens: () => kept.tokens,
    saveTokens: keep("tokens"),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: keep("verifier"),
    discoveryState: () => kept.discovery,
    saveDiscoveryState: keep("discovery"),
    invalidateCredentials: () => keep("tokens")(undefined),
    redirectToAuthorization: (url) => visit(url.href),
  };
  const transport = () =>
    new StreamableHTTPClientTransport(new URL("/mcp", origin), { authProvider });
  const newClient = () =>
    new Client({ name: "notebook", version: "1" }, { versionNegotiation: { mode: "auto" } });
  return {
    kept,
    begin: () => expect(newClient().connect(transport())).rejects.toThrow(UnauthorizedError),
    async allow(press = "click") {
      await page.getByRole("button", { name: "Allow" })[press]();
      await page.waitForURL(`${redirectUrl}?*`);
      await transport().finishAuth(new URL(page.url()).searchParams);
      const client = newClient();
      await client.connect(transport());
      return (name, args) => client.callTool({ name, arguments: args });
    },
  };
}
