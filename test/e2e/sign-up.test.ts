import { expect, test } from "vitest";
import { app } from "../support/app.ts";
import { accessibilityFaults, openPage } from "../support/browser.ts";
import { cli } from "../support/cli.ts";
import { gitHub, openIdProvider } from "../support/providers.ts";
import { freePort, listen, startServer, until } from "../support/server.ts";

const press = (page, name) =>
  page
    .getByRole("button", { name, exact: true })
    .or(page.getByRole("link", { name, exact: true }))
    .click();

async function withProvider(vars) {
  const port = await freePort();
  const provider = await openIdProvider(`http://127.0.0.1:${port}/sign-in/callback`);
  return { ...(await startServer({ ...provider.vars, ...vars }, port)), control: provider.control };
}

async function logIn(page, user, button = "Log in") {
  await press(page, "Continue with Okta");
  await page.getByLabel("User").fill(user);
  await press(page, button);
}

test("a stranger signs up through an OpenID provider in the official client's flow, and a teammate joins", async () => {
  const [{ origin }, page] = [await withProvider({ SIGNUP: "acme.example" }), await openPage()];
  const notebook = await app(origin, page);
  await notebook.begin();
  expect(await accessibilityFaults(page)).toEqual([]);
  await logIn(page, "Ana");
  await page.getByLabel("Workspace name").fill("Acme");
  await press(page, "Create workspace");
  const call = await notebook.allow();
  expect(
    (await call("create_task", { title: "Hello", assignee: "me" })).structuredContent.task.assignee,
  ).toBe("Ana");

  await page.goto(`${origin}/settings`);
  const invitations = page.getByRole("region", { name: "Invitations" });
  await invitations.getByLabel("Name").fill("Bo");
  await press(invitations, "Create link");
  const [laptop, phone] = [
    await page.context().browser().newPage(),
    await page.context().browser().newPage(),
  ];
  await laptop.goto(await invitations.locator("code").textContent());
  await logIn(laptop, "Bo");
  await press(laptop, "open the console");
  await press(laptop, "Continue with this link");
  await laptop.getByRole("link", { name: "Hello" }).waitFor();

  await phone.goto(`${laptop.url()}tasks/T-1`);
  await logIn(phone, "Bo");
  await phone.getByRole("complementary").getByRole("heading", { name: "Hello" }).waitFor();
});

test("a stranger signs up through GitHub, which counts only a verified address, and keeps the account under a new login", async () => {
  const user = { id: 7, login: "octo", name: null };
  const emails = [
    { email: "octo@home.example", primary: true, verified: true },
    { email: "octo@acme.example", primary: false, verified: false },
  ];
  const { origin } = await startServer({ ...(await gitHub(user, emails)), SIGNUP: "acme.example" });
  const page = await openPage();
  const notebook = await app(origin, page);
  await notebook.begin();
  await press(page, "Continue with GitHub");
  await page.getByText("takes a verified e-mail address at acme.example").waitFor();

  emails[1].verified = true;
  await press(page, "Not you?");
  await press(page, "Continue with GitHub");
  await page.getByLabel("Workspace name").fill("Octo's");
  await press(page, "Create workspace");
  expect((await (await notebook.allow("dblclick"))("list_tasks")).structuredContent.total).toBe(0);

  user.login = "renamed";
  const other = await page.context().browser().newPage();
  await other.goto(origin);
  await press(other, "Continue with GitHub");
  await other.getByRole("button", { name: "Switch workspace: Octo's" }).waitFor();
});

test("a provider that refuses, fails or hangs is named, and the person can go back and finish", async () => {
  const [{ origin, control }, page] = [await withProvider({ SIGNUP: "open" }), await openPage()];
  await (await app(origin, page)).begin();
  async function expectProblem(words) {
    await page.getByRole("alert").getByText(words).waitFor();
    await press(page, "Go back");
  }
  await logIn(page, "Ana", "Refuse");
  await expectProblem('Okta did not sign you in. It said "access_denied"');
  control.fault = (response) => response.writeHead(500).end();
  await logIn(page, "Ana");
  await expectProblem("Okta could not be reached");
  control.fault = () => {};
  await press(page, "Continue with Okta");
  await expectProblem("Okta did not answer within 10 seconds");
  control.fault = undefined;
  await press(page, "Continue with Okta");
  await page.getByRole("heading", { name: "Choose a workspace for Notebook" }).waitFor();
});

test("the consent page knows an owner who signed in with a key, when an app's own site sends them", async () => {
  const [{ origin, admin }, page] = [await startServer(), await openPage()];
  const { key } = await admin("POST", "", { id: "acme", name: "Acme" });
  await page.goto(origin);
  await page.getByLabel("A workspace key").fill(key);
  await press(page, "Sign in");
  await page.getByText("No tasks yet").waitFor();

  async function fromAnotherSite(url) {
    const site = await listen((_, response) =>
      response.setHeader("content-type", "text/html").end(`<a href="${url}">Connect</a>`),
    );
    await page.goto(site.replace("127.0.0.1", "localhost"));
    await press(page, "Connect");
  }
  const notebook = await app(origin, page, fromAnotherSite);
  await notebook.begin();
  expect((await (await notebook.allow())("list_tasks")).structuredContent.total).toBe(0);
});

test("docket login goes through the browser, and the command then acts as the member", async () => {
  const [{ origin, admin }, page] = [await startServer(), await openPage()];
  await admin("POST", "", { id: "acme" });
  await page.goto((await admin("POST", "/acme/invitations", { name: "Bea", scope: "admin" })).url);
  const { start, run } = cli({ BROWSER: "true" });
  async function login(decision) {
    const running = start(["login", `${origin}/w/acme/settings`]);
    await page.goto(await until(() => /http\S+authorize\S+(?=\n)/.exec(running.err)?.[0]));
    await press(page, decision);
    await page.getByText("go back to the terminal").waitFor();
    return running.closed;
  }
  expect([await login("Deny"), await login("Allow")]).toEqual([3, 0]);

  const json = async (line) => JSON.parse((await run(`--json ${line}`)).out);
  const { members } = await json("members");
  expect((await json('call create_task {"title":"x","assignee":"me"}')).task.assignee_id).toBe(
    members[0].id,
  );
  expect((await json("keys create builder --tools worker")).tools).not.toContain("undo");
  expect((await run("keys list --long")).out).toMatch(/\d+ +Bea +builder/);
  expect((await run("members edit me --name Beatriz")).out).toContain("is Beatriz");
  expect((await run("members remove me --yes")).err).toContain("last admin");
  expect((await run("audit")).out).toMatch(/member.changed.*key.created/s);

  const asOperator = (line) =>
    run(`members -w acme ${line}`, { env: { ADMIN_TOKEN: "test-admin-token" } });
  expect((await asOperator(`remove ${members[0].id}`)).out).toMatch(
    /Would remove Beatriz.*builder/s,
  );
  expect((await run("tasks")).code).toBe(0);
  await asOperator(`remove ${members[0].id} --yes`);
  expect((await run("tasks")).err).toContain("You were removed");
});
