import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { cli } from "../support/cli.ts";
import { cloudflare, NOT_PERMITTED, OUTAGE, R2_NOT_ENABLED } from "../support/cloudflare.ts";
import { listen, scratchFolder } from "../support/server.ts";

// The script and the real wrangler, against a stand-in for Cloudflare's API. deploy.test.ts goes on to a real server.

const CONFIG = `name = "docket"
main = "index.js"
compatibility_date = "2026-12-01"
[[kv_namespaces]]
binding = "OAUTH_KV"
[[r2_buckets]]
binding = "BACKUPS"
[exports.Workspace]
type = "durable-object"
storage = "sqlite"
[env.staging]
[[env.staging.r2_buckets]]
binding = "BACKUPS"
`;

async function project({ isBlocked = (_request) => false } = {}) {
  const api = await cloudflare();
  const folder = scratchFolder();
  writeFileSync(`${folder}/wrangler.toml`, CONFIG);
  writeFileSync(
    `${folder}/index.js`,
    "export class Workspace {}; export default { fetch: () => new Response() };",
  );

  const tokensSeen = [];
  const site = await listen((request, response) => {
    if (isBlocked(request)) return response.writeHead(403).end("Your request was blocked.");
    if (request.headers.authorization) tokensSeen.push(request.headers.authorization.slice(7));
    response.end(JSON.stringify({ key: `dk_${crypto.randomUUID()}` }));
  });
  const { run, home } = cli(
    {
      HOME: `${folder}/home`,
      CLOUDFLARE_API_BASE_URL: api.url,
      CLOUDFLARE_API_TOKEN: "mine",
      WRANGLER_HIDE_BANNER: "true",
      WRANGLER_CACHE_DIR: `${folder}/cache`,
      DEPLOY_FOLDER: `${folder}/.deploy`,
      PUBLIC_URL: site,
    },
    [process.execPath, "scripts/deploy.ts"],
  );
  const attempt = (args = [], env = {}) => run(["--cwd", folder, ...args], { cwd: ".", env });
  return {
    api,
    folder,
    home,
    tokensSeen,
    attempt,
    async deploy(args, env) {
      const { code, out, err } = await attempt(args, env);
      expect(code, out + err).toBe(0);
      return out + err;
    },
    tokenOf: (worker) => api.workers.get(worker).secrets.ADMIN_TOKEN,
    bindingsOf: (worker) => api.workers.get(worker).bindings.map(({ name }) => name),
    kept: (file) => readFileSync(`${folder}/.deploy/${file}`, "utf8"),
  };
}

test("each Worker gets a token and a first key of its own, whichever flags name it", async () => {
  const { api, home, deploy, tokenOf, kept } = await project();
  mkdirSync(`${home}/config/.wrangler/config`, { recursive: true });
  writeFileSync(
    `${home}/config/.wrangler/config/work.toml`,
    'oauth_token = "work"\nexpiration_time = "2999-01-01T00:00:00Z"\nscopes = []',
  );
  expect(await deploy()).toContain("dk_");
  expect(await deploy(["--name", "a", "--env", "staging"])).toContain("dk_");
  expect(await deploy(["--profile", "work"], { CLOUDFLARE_API_TOKEN: undefined })).toContain("dk_");

  const workers = [...api.workers.keys()];
  expect(workers).toEqual(["mine/docket", "mine/a", "work/docket"]);
  const tokens = workers.map(tokenOf);
  expect(new Set(tokens.filter(Boolean)).size).toBe(3);
  const folders = [".", "a@a.mine.workers.dev", "docket@docket.work.workers.dev"];
  expect(folders.map((folder) => kept(`${folder}/admin-token`))).toEqual(tokens);
});

test("a folder from an earlier release serves its own Worker, and no other", async () => {
  const { api, folder, deploy, tokenOf, tokensSeen, kept } = await project();
  api.workers.set("mine/docket", {
    tag: "1234abcd",
    secrets: { ADMIN_TOKEN: "old" },
    bindings: [],
  });
  const report = {
    type: "deploy",
    worker_name: "docket",
    targets: ["https://docket.mine.workers.dev"],
  };
  mkdirSync(`${folder}/.deploy`);
  writeFileSync(`${folder}/.deploy/admin-token`, "old");
  writeFileSync(`${folder}/.deploy/wrangler-output.jsonl`, JSON.stringify(report));

  await deploy(["-e", "staging"]);
  expect(new Set(tokensSeen.splice(0))).toEqual(new Set([tokenOf("mine/docket-staging")]));
  expect(tokenOf("mine/docket-staging")).not.toBe("old");
  expect(await deploy()).toContain(kept("main-key"));
  expect([...new Set(tokensSeen), tokenOf("mine/docket")]).toEqual(["old", "old"]);
});

test("without R2 it deploys and says what is lacking; with R2 it adds the bucket, and never drops it", async () => {
  const { api, folder, deploy, bindingsOf } = await project();
  api.r2Fault = R2_NOT_ENABLED;
  expect(await deploy(["-c", "wrangler.toml"])).toContain("makes no backups");
  expect(bindingsOf("mine/docket")).toEqual(["OAUTH_KV"]);
  expect(readdirSync(folder).filter((file) => file.startsWith("wrangler"))).toEqual([
    "wrangler.toml",
  ]);

  for (const fault of [undefined, R2_NOT_ENABLED, NOT_PERMITTED]) {
    api.r2Fault = fault;
    expect(await deploy()).not.toContain("makes no backups");
    expect(bindingsOf("mine/docket")).toEqual(["OAUTH_KV", "BACKUPS"]);
  }
  expect(api.buckets.map(({ name }) => name)).toEqual(["docket-backups"]);
  expect(api.namespaces).toHaveLength(1);
});

test.each([NOT_PERMITTED, OUTAGE])(
  "when R2 answers $code, it deploys and says why there are no backups",
  async (fault) => {
    const { api, deploy, bindingsOf } = await project();
    api.r2Fault = fault;
    const said = await deploy();
    expect(said).toContain("makes no backups");
    expect(said).toContain(fault.message);
    expect(bindingsOf("mine/docket")).toEqual(["OAUTH_KV"]);
  },
);

test("Docket's own configuration deploys without R2, and restarts busy objects at once", async () => {
  const { api, deploy, bindingsOf } = await project();
  api.r2Fault = R2_NOT_ENABLED;
  await deploy(["--cwd", process.cwd()]);
  expect(bindingsOf("mine/docket")).toEqual(expect.arrayContaining(["WORKSPACES", "OAUTH_KV"]));
  expect(api.workers.get("mine/docket").metadata.code_update_strategy).toEqual({
    mode: "immediate",
  });
});

test("it names bot blocking, whether that stops chat apps or the script itself", async () => {
  let blocked = /Claude-User/;
  const { deploy, attempt } = await project({
    isBlocked: ({ headers }) => blocked.test(headers["user-agent"]),
  });
  expect(await deploy()).toMatch(/answers Claude-User with 403.*Block AI bots/);
  blocked = /./;
  expect(await attempt()).toMatchObject({
    code: 1,
    err: expect.stringContaining("Bot Fight Mode"),
  });
});

test("a custom domain stands in for workers.dev, which routes turn off", async () => {
  const { api, folder, deploy } = await project();
  api.workers.set("mine/docket", {
    tag: "1234abcd",
    secrets: { ADMIN_TOKEN: "set" },
    bindings: [],
  });
  const domain = new URL(await listen(() => {})).host;
  const routes = `routes = [{ pattern = "${domain}", custom_domain = true }]\n`;
  writeFileSync(`${folder}/wrangler.toml`, routes + CONFIG);
  expect(await deploy([], { PUBLIC_URL: "" })).toContain(`MCP URL  https://${domain}/mcp`);
});
