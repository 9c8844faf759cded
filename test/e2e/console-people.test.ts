import { expect, test } from "vitest";
import { DocketClient } from "../../src/client/index.ts";
import { app } from "../support/app.ts";
import { accessibilityFaults, consoleOf } from "../support/browser.ts";

const invite = async (c, workspace, name, scope = "write") =>
  (await c.admin("POST", `/${workspace}/invitations`, { name, scope })).url;
const newBrowser = (c) => c.page.context().browser().newPage();

async function follow(c, page, invitation) {
  await page.goto(invitation);
  await c.link("open the console", page).click();
}

/** Chromium's own WebAuthn, with the passkeys of another device if they are given. */
async function authenticatorIn(page, credentials = []) {
  const session = await page.context().newCDPSession(page);
  await session.send("WebAuthn.enable");
  const options = {
    protocol: "ctap2",
    transport: "internal",
    hasResidentKey: true,
    hasUserVerification: true,
    isUserVerified: true,
  };
  const { authenticatorId } = await session.send("WebAuthn.addVirtualAuthenticator", { options });
  for (const credential of credentials)
    await session.send("WebAuthn.addCredential", { authenticatorId, credential });
  return async () =>
    (await session.send("WebAuthn.getCredentials", { authenticatorId })).credentials;
}

test("main: two workspaces in two tabs each keep their own tasks and invitations", async () => {
  const c = await consoleOf();
  const { key } = await c.admin("POST", "", { id: "side", name: "Side project" });
  const side = new DocketClient({ url: c.origin, key });
  await c.enter();
  const second = await c.page.context().newPage();
  await follow(c, second, await invite(c, "side", "Ana", "admin"));
  await c.button("Continue with this link", second).click();
  await c.button("Switch workspace: Side project", second).waitFor();

  for (const [page, title] of [
    [c.page, "For the shop"],
    [second, "For the side"],
  ]) {
    await page.bringToFront();
    await page.keyboard.press("c");
    await page.locator("dialog :focus").fill(title);
    await page.keyboard.press("Enter");
    await c.link(title, page).waitFor();
    await c.link("Settings", page).click();
    await c.field("Name", c.region("Invitations", page)).fill(title);
    await page.keyboard.press("Enter");
    await c.region("Invitations", page).locator("code").waitFor();
  }
  for (const [docket, title] of [
    [c.docket, "For the shop"],
    [side, "For the side"],
  ]) {
    expect((await docket.call("list_tasks", {})).tasks).toMatchObject([{ title }]);
    expect(
      (await docket.request("GET", "/v1/invitations")).invitations.filter(
        ({ revoked_at }) => !revoked_at,
      ),
    ).toMatchObject([{ name: title }]);
  }

  await second.goto(`${c.origin}/tasks/T-1`);
  await c.button("Storefront", second).click();
  await second.getByRole("heading", { name: "For the shop" }).waitFor();
  expect(second.url()).toBe(`${c.origin}/w/acme/tasks/T-1`);
  await c.button("Switch workspace: Storefront", second).click();
  await c.link(/Side project/, second).click();
  await c.link("For the side", second).waitFor();
});

test("the printed link makes an account, whose passkey signs in a second browser and connects an app in a third", async () => {
  const c = await consoleOf();
  const origin = c.origin.replace("127.0.0.1", "localhost");
  const passkeys = await authenticatorIn(c.page);
  await c.enter();
  await c.link("Add a passkey").click();
  await c.button("Add a passkey").click();
  await c.button("Continue").click();
  await c.page.waitForURL(`${origin}/w/acme/settings`);
  await c.button("Add a passkey").click();
  await c.page.getByText("made in Chrome on Linux").waitFor();

  const second = await newBrowser(c);
  await authenticatorIn(second, await passkeys());
  await second.goto(`${origin}/w/acme/trash`);
  await c.button("Use a passkey", second).click();
  await second.getByRole("heading", { name: "Trash", exact: true }).waitFor();

  const third = await newBrowser(c);
  await authenticatorIn(
    third,
    (await passkeys()).map((passkey) => ({ ...passkey, signCount: 100 })),
  );
  const notebook = await app(origin, third);
  await notebook.begin();
  await c.link("Sign in with a passkey", third).click();
  expect((await (await notebook.allow())("list_tasks")).structuredContent.total).toBe(0);
  expect((await c.docket.request("GET", "/v1/members")).members).toHaveLength(1);
});

test("an admin sees what removing a member ends, and that person's open tab is told", async () => {
  const c = await consoleOf();
  const [bea, phone] = [await newBrowser(c), await newBrowser(c)];
  await follow(c, bea, await invite(c, "acme", "Bea"));
  await bea.getByLabel("The agent's name").fill("builder");
  await bea.keyboard.press("Enter");
  const key = /dk_[\w-]+/.exec(await bea.getByRole("status").locator("code").textContent())[0];
  const builder = new DocketClient({ url: c.origin, key });
  await builder.call("create_task", { title: "Built" });
  await expect(builder.call("delete_task", { task_id: 1 })).rejects.toThrow(
    "may not use delete_task",
  );

  await c.link("Built", bea).waitFor();
  await c.button("New task", bea).click();
  await bea.locator("dialog :focus").fill("Typo");
  await bea.getByRole("dialog").getByLabel("Assignee").fill("Baa");
  await c.button("Create", bea).click();
  await bea.getByText('Did you mean "Bea"?').waitFor();

  await c.link("Settings", bea).click();
  await c.field("Your name", bea).fill("Beatriz");
  await c.button("Sign out", bea).click();
  await bea.getByText("Sign out of your only device?").waitFor();
  await c.button("Go back", bea).click();
  await c.button("Link another device", bea).click();
  await phone.goto(await c.region("Your account", bea).locator("code").textContent());
  await c.link("Built", phone).waitFor();

  await c.enter("/settings");
  await c.region("Members").locator("summary", { hasText: "Beatriz" }).click();
  expect(await accessibilityFaults(c.page)).toEqual([]);
  await c.page.getByLabel("Access of Beatriz").selectOption("read");
  await phone.getByText("Read only").waitFor();
  await c.button("Remove Beatriz").click();
  const dialog = c.page.getByRole("dialog");
  await dialog.getByText("builder").waitFor();
  expect(await dialog.getByRole("listitem").count()).toBe(3);
  await dialog.getByRole("checkbox").check();
  await c.button("Remove and erase").click();
  for (const page of [bea, phone])
    await page.getByText("You were removed from Storefront").waitFor();
  await expect(builder.call("list_tasks", {})).rejects.toThrow("member who was removed");
  await c
    .region("Audit log")
    .getByText(/erased the member Former member/)
    .waitFor();
  expect(await c.page.locator("main").textContent()).not.toContain("Bea");
});

test("a stranger makes a workspace and then a second, and is told when one is suspended", async () => {
  const c = await consoleOf({ SIGNUP: "open" });
  async function make(name) {
    await c.field("Workspace name").fill(name);
    await c.button("Create workspace").click();
    await c.button(`Switch workspace: ${name}`).waitFor();
  }
  await c.page.goto(c.origin);
  await c.field("Your name").fill("Ana");
  await make("Home");
  await c.button("Switch workspace: Home").click();
  await c.button("New workspace").click();
  await make("Work");

  await c.admin("PATCH", `/${/\/w\/([^/]+)/.exec(c.page.url())[1]}`, { suspended: true });
  await c.page.getByText("This workspace is suspended").waitFor();
  await c.link(/Home/).click();
  await c.button("Switch workspace: Home").waitFor();
});
