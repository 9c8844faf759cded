import { existsSync, readFileSync, statSync } from "node:fs";
import { expect, test } from "vitest";
import { DocketClient } from "../../src/client/index.ts";
import { cli } from "../support/cli.ts";
import { freePort, scratchFolder, until } from "../support/server.ts";

const deploy = (args, env) =>
  cli(env, [process.execPath, "scripts/deploy.ts"]).run(args, { cwd: "." });

test("a dry run goes through the real wrangler", async () => {
  expect(await deploy(["--dry-run"], {})).toMatchObject({
    code: 0,
    out: expect.stringContaining("env.WORKSPACES"),
  });
});

test("a deploy sets the admin secret once and makes a first workspace (with a stand-in for Cloudflare)", async () => {
  const [folder, port] = [scratchFolder(), await freePort()];
  const url = `http://127.0.0.1:${port}`;
  const env = { WRANGLER: "test/support/fake-wrangler.mjs", DEPLOY_FOLDER: folder, FAKE_URL: url };
  expect(await deploy([], { ...env, FAKE_SIGNED_OUT: "1" })).toMatchObject({
    code: 1,
    err: expect.stringContaining("wrangler login"),
  });

  const first = deploy(["--name", "mine"], env);
  const ADMIN_TOKEN = await until(
    () => existsSync(`${folder}/fake-secret`) && readFileSync(`${folder}/fake-secret`, "utf8"),
  );
  await cli({ ADMIN_TOKEN }).serve(["--port", `${port}`]);
  const { code, out } = await first;
  expect([code, out.includes(ADMIN_TOKEN), statSync(`${folder}/admin-token`).mode & 0o777]).toEqual(
    [0, false, 0o600],
  );
  expect(
    (await new DocketClient({ url, key: /dk_\S+/.exec(out)[0] }).call("list_tasks", {})).total,
  ).toBe(0);

  const again = await deploy(["--name", "mine"], { ...env, ADMIN_TOKEN: `${ADMIN_TOKEN},older` });
  expect([again.code, again.out.includes("dk_")]).toEqual([0, false]);
  expect(readFileSync(`${folder}/fake-calls`, "utf8").match(/^secret put.*/gm)).toEqual([
    "secret put ADMIN_TOKEN --name mine",
  ]);
});
