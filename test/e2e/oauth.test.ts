import {
  Client,
  StreamableHTTPClientTransport,
  UnauthorizedError,
} from "@modelcontextprotocol/client";
import { expect, test } from "vitest";
import { openPage } from "../support/browser.ts";
import { listen, startServer } from "../support/server.ts";
import { vendor } from "../support/vendor.ts";

/** The official client, given only a URL, with the browser that it would open. */
async function app(origin, page) {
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
    redirectToAuthorization: (url) => page.goto(url.href),
  };
  const transport = () =>
    new StreamableHTTPClientTransport(new URL("/mcp", origin), { authProvider });
  const newClient = () =>
    new Client({ name: "notebook", version: "1" }, { versionNegotiation: { mode: "auto" } });
  return {
    kept,
    begin: () => expect(newClient().connect(transport())).rejects.toThrow(UnauthorizedError),
    async allow() {
      await page.getByRole("button", { name: "Allow" }).click();
      await page.waitForURL(`${redirectUrl}?*`);
      await transport().finishAuth(new URL(page.url()).searchParams);
      const client = newClient();
      await client.connect(transport());
      return (name, args) => client.callTool({ name, arguments: args });
    },
  };
}

test("from a bare URL: discover, register, sign in, consent, call, refresh, revoke", async () => {
  const [{ origin, admin }, page] = [await startServer(), await openPage()];
  const { key } = await admin("POST", "", { id: "acme", name: "Acme Corp" });
  const notebook = await app(origin, page);
  await notebook.begin();

  const signIn = async (secret) => {
    await page.getByLabel("A workspace key").fill(secret);
    await page.getByRole("button", { name: "Continue" }).click();
  };
  await signIn(key.slice(0, -1));
  expect(await page.getByRole("alert").textContent()).toContain("Copy it again");
  await signIn(key);
  expect(await page.locator("dl").textContent()).toMatch(
    /Notebook.*http:\/\/127\.0\.0\.1:\d+.*Acme Corp/s,
  );
  const call = await notebook.allow();
  expect((await call("create_task", { title: "Hello" })).structuredContent.task.id).toBe("T-1");

  const { refresh_token, access_token } = notebook.kept.tokens;
  notebook.kept.tokens.access_token = `${access_token.slice(0, -4)}gone`;
  expect((await call("list_tasks")).structuredContent.total).toBe(1);
  expect(notebook.kept.tokens.refresh_token).not.toBe(refresh_token);

  const [grant] = (await admin("GET", "/acme/grants")).grants;
  await admin("DELETE", `/acme/grants/${grant.id}`);
  await expect(call("list_tasks")).rejects.toThrow(UnauthorizedError);
  expect(await page.getByRole("heading").textContent()).toBe("Sign in to connect Notebook");
});

test("a person who has opened an invitation only has to consent, and can narrow the scope", async () => {
  const [{ origin, admin }, page] = [await startServer(), await openPage()];
  await admin("POST", "", { id: "acme" });
  await page.goto((await admin("POST", "/acme/invitations", { name: "Bea", scope: "write" })).url);
  const notebook = await app(origin, page);
  await notebook.begin();
  await page.getByLabel("See tasks").check();
  const call = await notebook.allow();
  expect((await call("list_tasks")).structuredContent.total).toBe(0);
  expect((await admin("GET", "/acme/grants")).grants).toMatchObject([
    { name: "Bea", scope: "read" },
  ]);
});

test("a vendor's user signs in at the vendor", async () => {
  const { vars, mint } = await vendor();
  const login = await listen(async (request, response) => {
    const { state, redirect_uri } = Object.fromEntries(
      new URL(request.url, "http://vendor").searchParams,
    );
    const token = await mint("acme", { nonce: state, name: "Ana" });
    response
      .writeHead(302, { location: `${redirect_uri}?${new URLSearchParams({ state, token })}` })
      .end();
  });
  const settings = {
    ...vars,
    VENDOR_LOGIN_URL: login,
    VENDOR_NAME: "Vendorly",
    JWT_CREATE_WORKSPACES: "true",
  };
  const [{ origin }, page] = [await startServer(settings), await openPage()];
  const notebook = await app(origin, page);
  await notebook.begin();
  await page.getByRole("button", { name: "Continue with Vendorly" }).click();
  const call = await notebook.allow();
  expect(
    (await call("create_task", { title: "x", assignee: "me" })).structuredContent.task.assignee,
  ).toBe("Ana");
});
