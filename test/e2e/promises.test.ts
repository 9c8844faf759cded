import { execFileSync } from "node:child_process";
import { globSync, openAsBlob, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { DocketClient } from "../../src/client/index.ts";
import { serve } from "../../src/host/serve.ts";
import { STATUS_OF } from "../../src/model/failure.ts";
import { answersOf } from "../promises/answers.ts";
import { commandFacts, mcpFacts, packageFacts, routeFacts } from "../promises/surface.ts";
import { BACKLOGS } from "../support/backlogs.ts";
import { cli } from "../support/cli.ts";
import { connectTo } from "../support/clients.ts";
import { keepCookies } from "../support/oauth.ts";
import { scratchFolder, startServer, until } from "../support/server.ts";

const SURFACE = "test/promises/surface.txt";

test("nothing is ever taken from the public surface", async () => {
  const { origin, admin } = await startServer();
  const { client } = await connectTo(origin, (await admin("POST", "", { id: "a" })).key);
  onTestFinished(() => client.close());
  const present = new Set([
    ...routeFacts(await (await fetch(`${origin}/v1/openapi.json`)).json()),
    ...(await mcpFacts(client)),
    ...(await commandFacts(cli().run)),
    ...(await packageFacts()),
    ...Object.entries(STATUS_OF).map(([code, status]) => `error ${code} is ${status}`),
  ]);
  const promised = () => new Set(readFileSync(SURFACE, "utf8").split("\n").filter(Boolean));
  // This only adds. A line leaves the file by hand, or not at all.
  if (process.env.RECORD_SURFACE)
    writeFileSync(SURFACE, `${[...promised().union(present)].sort().join("\n")}\n`);

  expect([...promised().difference(present)], "These were promised, and are gone").toEqual([]);
  expect(
    [...present.difference(promised())],
    "To promise these, run with RECORD_SURFACE=1",
  ).toEqual([]);
});

const RECORDED = globSync("test/promises/*/expected.json").map(path.dirname);

test("there is recorded data to open", () => {
  expect(RECORDED).toContain("test/promises/format-1");
});

describe.each(RECORDED)("%s", (recorded) => {
  const { key, revoked, session, device, claim, trashed, answers } = JSON.parse(
    readFileSync(`${recorded}/expected.json`, "utf8"),
  );

  async function expectWhole(docket) {
    // Later versions may add fields, and nothing else.
    expect(await answersOf(docket)).toMatchObject(answers);
    const [imported] = (await docket.call("search", { query: "Take card payments" })).results;
    expect((await docket.call("search", { query: imported.source_id })).results[0].id).toBe(
      imported.id,
    );
    expect(await docket.import(new Blob([BACKLOGS.beads]))).toMatchObject({
      created: 0,
      updated: 0,
    });
    expect((await docket.call("undo", { change_ids: [trashed] })).undone).toMatchObject([
      { target: "T-8" },
    ]);
    const last = Math.max(...answers.tasks.map(({ id }) => Number(id.slice(2))));
    expect((await docket.call("create_task", { title: "New" })).task.id).toBe(`T-${last + 1}`);
  }

  test("its data folder opens whole, with its credentials, claims and replies", async () => {
    const scratch = scratchFolder();
    execFileSync("tar", ["-xzf", `${recorded}/data.tar.gz`, "-C", scratch]);
    const {
      origin: url,
      adminToken,
      stop,
    } = await serve({ dist: "dist", folder: `${scratch}/data`, onLog() {} });
    onTestFinished(stop);
    const [docket, operator] = [key, adminToken].map((one) => new DocketClient({ url, key: one }));
    const admin = (below) => operator.request("GET", `/admin/v1/workspaces${below}`);
    expect((await admin("")).workspaces).toMatchObject([{ id: "kept" }]);
    expect(await admin("/kept")).toMatchObject({ timezone: "Europe/Paris" });
    const { webhooks } = await admin("/kept/webhooks");
    expect(webhooks).toMatchObject([{ status: "active", pending: 0 }]);
    await operator.request("DELETE", `/admin/v1/workspaces/kept/webhooks/${webhooks[0].id}`);

    await expectWhole(docket);
    expect(
      await docket.call("claim_task", { task_id: 9 }, { idempotencyKey: "kept" }),
    ).toMatchObject({ claim });
    expect(
      (await docket.call("update_task", { task_id: 9, claim, status: "completed" })).task.status,
    ).toBe("completed");
    await expect(new DocketClient({ url, key: revoked }).call("list_tasks", {})).rejects.toThrow(
      /revoked/,
    );
    const headers = { cookie: `docket-session-${new URL(url).port}=${session}` };
    expect(await (await fetch(`${url}/v1/session`, { headers })).json()).toMatchObject({
      session: { name: "admin" },
    });
    // There are accounts from format 3 on.
    if (!device) return;
    const cookie = `docket-account-${new URL(url).port}=${device}`;
    expect(await (await fetch(`${url}/v1/session`, { headers: { cookie } })).json()).toMatchObject({
      session: { name: "Ana" },
    });
  });

  // There are backups from format 6 on.
  const files = execFileSync("tar", ["-tzf", `${recorded}/data.tar.gz`], { encoding: "utf8" });
  const [, backup] = /manifests\/(.+)\.json/.exec(files) ?? [];
  if (backup) {
    test("its backup restores whole, on a new server", async () => {
      const scratch = scratchFolder();
      execFileSync("tar", ["-xzf", `${recorded}/data.tar.gz`, "-C", scratch, "data/backups"]);
      const server = await serve({ dist: "dist", folder: `${scratch}/data`, onLog() {} });
      onTestFinished(server.stop);
      const operator = new DocketClient({ url: server.origin, key: server.adminToken });
      const admin = (below, body) => operator.request("POST", `/admin/v1/workspaces${below}`, body);
      const { key } = await admin("", { id: "kept", timezone: "Europe/Paris" });
      const { id } = await admin("/kept/restore", { backup });
      const operation = () => operator.request("GET", `/admin/v1/workspaces/kept/operations/${id}`);
      await until(async () => (await operation()).status !== "running");
      await expectWhole(new DocketClient({ url: server.origin, key }));
    });
  }

  test("its export restores whole", async () => {
    const { origin: url, admin } = await startServer();
    // An export holds no settings, and a start date is read in the workspace's time zone.
    const { key } = await admin("POST", "", { id: "copy", timezone: "Europe/Paris" });
    const docket = new DocketClient({ url, key });
    await docket.import(await openAsBlob(`${recorded}/export.jsonl`));
    await expectWhole(docket);
  });
});

// In this folder of format 1, Bea opened the console by invitation and wrote, Cy connected an app, and Di's invitation is unused.
test("those who came in by invitation before there were members become members", async () => {
  const { key, session, invitation } = JSON.parse(
    readFileSync("test/promises/format-1/people.json", "utf8"),
  );
  const scratch = scratchFolder();
  execFileSync("tar", ["-xzf", "test/promises/format-1/people.tar.gz", "-C", scratch]);
  const { origin: url, stop } = await serve({
    dist: "dist",
    folder: `${scratch}/data`,
    onLog() {},
  });
  onTestFinished(stop);
  const docket = new DocketClient({ url, key });
  const browserWith = (cookies = new Map()) =>
    new DocketClient({
      url,
      async fetch(to, init) {
        const cookie = [...cookies].map((pair) => pair.join("=")).join("; ");
        const response = await fetch(to, { ...init, headers: { ...init.headers, cookie } });
        keepCookies(cookies, response);
        return response;
      },
    });

  await browserWith().request("POST", "/v1/session", { secret: invitation });
  const { members } = await docket.request("GET", "/v1/members");
  expect(members).toMatchObject([
    { name: "Bea", scope: "write", credentials: [{ kind: "session" }] },
    { name: "Cy", scope: "read", credentials: [{ kind: "app" }] },
    { name: "Di" },
  ]);

  const cookies = new Map([[`docket-session-${new URL(url).port}`, session]]);
  const [bea, phone] = [browserWith(cookies), browserWith()];
  await bea.request("GET", "/v1/session");
  // The reply that gives Bea an account is lost.
  await browserWith(new Map(cookies)).request("GET", "/v1/session");
  await bea.request("GET", "/v1/session");
  await bea.request("PATCH", "/v1/members/me", { name: "Beatriz" });
  await phone.request("POST", "/v1/session", {
    secret: (await bea.request("POST", "/v1/account/device-links")).url,
  });
  expect((await phone.request("GET", "/v1/session")).session.member_id).toBe(members[0].id);
  expect((await phone.call("list_tasks", { assignee: "me" })).tasks).toMatchObject([
    { title: "Hers", assignee: "Beatriz" },
  ]);

  await docket.request("DELETE", `/v1/members/${members[0].id}?erase`);
  expect(await (await docket.export()).text()).not.toMatch(/Bea|Monday/);
});
