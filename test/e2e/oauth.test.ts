import { UnauthorizedError } from "@modelcontextprotocol/client";
import { expect, test } from "vitest";
import { app } from "../support/app.ts";
import { openPage } from "../support/browser.ts";
import { listen, startServer } from "../support/server.ts";
import { vendor } from "../support/vendor.ts";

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
