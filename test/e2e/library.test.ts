import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { accessibilityFaults, openPage } from "../support/browser.ts";
import { cli } from "../support/cli.ts";
import { connectTo, ERAS } from "../support/clients.ts";
import { machine, packedTarball, sh } from "../support/package.ts";
import { freePort, scratchFolder, until } from "../support/server.ts";

/** The machine's own environment, with a Node that is recent enough for wrangler. */
const recent = { ...machine, PATH: path.dirname(process.execPath) + path.delimiter + machine.PATH };

async function wranglerDev(project, ...args) {
  const [port, inspector] = [await freePort(), await freePort()];
  const words = [
    "node_modules/wrangler/wrangler-dist/cli.js",
    "dev",
    "--port",
    port,
    "--inspector-port",
    inspector,
    ...args,
  ];
  const child = spawn(process.execPath, words, {
    cwd: project,
    env: { ...process.env, ...recent },
  });
  const closed = once(child, "close");
  let output = "";
  for (const stream of [child.stdout, child.stderr])
    stream.on("data", (text) => {
      output += text;
    });
  const stop = async () => {
    child.kill();
    await closed;
  };
  onTestFinished(stop);
  await until(() => output.includes("Ready on") || child.exitCode !== null);
  expect(child.exitCode, output).toBeNull();
  return { origin: `http://localhost:${port}`, stop };
}

/** A vendor's app that has Docket under a path, its own login, and a second migration. */
function embedded(template) {
  const options = `name: "Acme Desk", basePath: "/desk", accent: "#ffd400", createWorkspaces: true,
    logo: "data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 2 2'><circle cx='1' cy='1' r='1' fill='gold'/></svg>",
    authenticate: (request) => request.headers.get("cookie")?.includes("user=1")
      ? { workspace: "main", subject: "1", name: "Support", scope: "write" } : undefined,`;
  const app = `const app = new Hono().get("/", (c) => c.text("Home"));
    for (const path of docket.paths) app.all(path, (c) => docket.fetch(c.req.raw, c.env, c.executionCtx));
    export default app;`;
  return `import { Hono } from "hono";\n${template}`
    .replace('name: "My Docket",', options)
    .replace(/(\(customer\)`,)/, '$1 "ALTER TABLE app_tickets ADD seats INTEGER",')
    .replace(/export default .*/, app);
}

test("a project from docket init runs, deploys, and can move inside a Hono app", {
  timeout: 600_000,
}, async () => {
  const project = path.join(scratchFolder(), "Acme Desk");
  expect(await cli().run(["init", project])).toMatchObject({ code: 0 });
  expect(await cli().run(["init", project])).toMatchObject({
    code: 5,
    err: expect.stringMatching(/already has/),
  });

  const { hono } = JSON.parse(readFileSync("package.json", "utf8")).devDependencies;
  await sh(
    project,
    `npm install --no-audit --no-fund ${await packedTarball(scratchFolder())} hono@${hono}`,
    recent,
  );
  await sh(project, "npm run check", recent);
  expect(await sh(project, "npm run deploy -- --dry-run", recent)).toContain("console-files.js");

  const ADMIN_TOKEN = readFileSync(`${project}/.dev.vars`, "utf8").trim().split("=")[1];
  const docket = cli({ ...recent, ADMIN_TOKEN }, [`${project}/node_modules/.bin/docket`]);
  const plain = await wranglerDev(project);
  const key = (await docket.run(`workspaces create main --url ${plain.origin}`)).out.trim();
  for (const era of ERAS) {
    const agent = await connectTo(plain.origin, key, era);
    await agent.call("file_ticket", { customer: "north", title: `From ${era}` });
    expect(await agent.call("whoami")).toEqual({ name: "admin", workspace: "main" });
    await agent.client.close();
  }
  await plain.stop();

  const source = `${project}/src/index.ts`;
  writeFileSync(source, embedded(readFileSync(source, "utf8")));
  await sh(project, "npm run check", recent);
  const { origin } = await wranglerDev(project);
  const env = { DOCKET_URL: `${origin}/desk/mcp`, DOCKET_KEY: key };
  expect(JSON.parse((await docket.run("call list_tickets customer=north", { env })).out)).toEqual({
    task_ids: ["T-2", "T-1"],
  });
  expect(await docket.run("doctor", { env })).toMatchObject({ code: 0 });
  expect(await docket.run(["docs", "push", path.resolve("LICENSE")], { env })).toMatchObject({
    code: 0,
  });

  const page = await openPage();
  const faults = [];
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on(
    "request",
    (request) => /^(data:|http:\/\/[^/]+\/desk)/.test(request.url()) || faults.push(request.url()),
  );
  await page.goto(`${origin}/desk`);
  await page.getByRole("heading", { name: "Sign in to Acme Desk" }).waitFor();
  await page.context().addCookies([{ name: "user", value: "1", url: origin }]);
  await page.reload();
  await page.getByRole("link", { name: "From 2025" }).click();
  expect(page.url()).toBe(`${origin}/desk/w/main/tasks/T-1`);
  await page.reload();
  await docket.run("call file_ticket customer=north title=Live", { env });
  await page.getByRole("link", { name: "Live" }).waitFor();
  for (const name of ["Documents", "Activity", "Connect", "Settings"]) {
    await page.getByRole("link", { name, exact: true }).click();
    await page.getByRole("status", { name: "Loading" }).first().waitFor({ state: "detached" });
    expect(page.url()).toBe(`${origin}/desk/w/main/${name.toLowerCase()}`);
    expect(await page.locator("body").innerText()).not.toMatch(/docket/i);
    expect(await accessibilityFaults(page)).toEqual([]);
    if (process.env.SCREENSHOTS)
      await page.screenshot({ path: `${process.env.SCREENSHOTS}/vendor-${name}.png` });
  }
  expect(faults).toEqual([]);
});
