import { expect, test } from "vitest";
import { DocketClient } from "../../src/client/index.ts";
import { cli } from "../support/cli.ts";
import { ADMIN, startServer } from "../support/server.ts";

test("docket workspaces usage shows every workspace, one by day, or one by credential", async () => {
  const { origin, admin } = await startServer();
  for (const [id, reads] of Object.entries({ quiet: 1, busy: 3, gone: 2 })) {
    const docket = new DocketClient({ url: origin, key: (await admin("POST", "", { id })).key });
    for (let n = 0; n < reads; n++) await docket.call("list_tasks", {});
  }
  await admin("DELETE", "/gone");
  const { run } = cli({ DOCKET_URL: origin, ADMIN_TOKEN: ADMIN });
  const out = async (args) => (await run(`workspaces usage${args}`)).out;

  expect(await out("")).toMatch(
    /^ID +READS +WRITES +REFUSED +BYTES +NAME\nbusy +3 .*\ngone +2 .*\(erased\)\nquiet +1 .*\n$/,
  );
  expect(JSON.parse(await out(" --limit 1 --json"))).toMatchObject({
    workspaces: [{ id: "busy", credentials: [{ name: "admin", reads: 3 }] }],
    unreadable: [],
  });
  expect(await out(" --to 2020-01-01")).toMatch(/\nbusy +0 .*\nquiet +0 .*\n$/);
  expect(await out(" busy")).toMatch(
    /^DAY +READS +WRITES +BYTES +REFUSED\n[\d-]+ +3 +0 +\d+ +0\n$/,
  );
  expect(await out(" busy --credentials")).toMatch(/\nkey_\w+ +3 +0 +0 +admin\n$/);
  expect(await run("workspaces usage --from March")).toMatchObject({
    code: 2,
    err: expect.stringContaining("YYYY-MM-DD"),
  });
});
