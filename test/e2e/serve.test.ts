import { existsSync, readFileSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { DocketClient } from "../../src/client/index.ts";
import { addressRule } from "../../src/host/outbound.ts";
import { cli, isGone } from "../support/cli.ts";
import { listen, until } from "../support/server.ts";

async function provision({ origin }, key) {
  const operator = new DocketClient({ url: origin, key });
  const made = await operator.request("POST", "/admin/v1/workspaces", { id: "main" });
  return { operator, key: made.key, docket: new DocketClient({ url: origin, key: made.key }) };
}

test("keeps its data, token and object key in a folder that one server holds at a time", async () => {
  const { serve, run, home } = cli();
  const first = await serve(["--data", "d"]);
  const token = readFileSync(`${home}/d/admin-token`, "utf8").trim();
  const { key, docket } = await provision(first, token);
  await docket.call("create_task", { title: "Durable" });
  expect(first.origin).toMatch(/^http:\/\/127\.0\.0\.1:/);
  expect(first.out + first.err).not.toContain(token);
  expect(await run("serve --port 0 --data d")).toMatchObject({
    code: 5,
    err: expect.stringContaining("Another Docket is using"),
  });
  expect((await run(`serve --port ${new URL(first.origin).port} --data other`)).err).toContain(
    "is in use",
  );

  const stream = await fetch(`${first.origin}/mcp`, {
    headers: { authorization: `Bearer ${key}` },
  });
  first.child.kill("SIGTERM");
  expect([
    await first.closed,
    await isGone(first.origin),
    existsSync(`${home}/d/server.json`),
  ]).toEqual([0, true, false]);
  await stream.text().catch(() => "cut off");

  const second = await serve(["--data", "d"]);
  expect((await new DocketClient({ url: second.origin, key }).call("list_tasks", {})).total).toBe(
    1,
  );
  second.child.kill("SIGKILL");
  await until(() => isGone(second.origin));

  const elsewhere = await serve(["--data", "other"]);
  await expect(
    new DocketClient({ url: elsewhere.origin, key }).call("list_tasks", {}),
  ).rejects.toThrow("not known here");
  rmSync(`${home}/d/object-key`);
  expect((await run("serve --port 0 --data d")).err).toContain("Restore it from a backup");
});

test("refuses to leave loopback in plain text, and has no development route", async () => {
  const { serve, run } = cli();
  for (const more of ["", " --public-url http://docket.example"]) {
    expect(await run(`serve --host 0.0.0.0${more}`)).toMatchObject({
      code: 2,
      err: expect.stringContaining("--insecure"),
    });
  }
  const { origin } = await serve(["--public-url", "https://docket.example"]);
  expect(
    (await (await fetch(`${origin}/.well-known/oauth-protected-resource`)).json()).resource,
  ).toBe("https://docket.example/mcp");
  for (const route of [
    "explorer",
    "local/explorer/api/storage/kv/namespaces",
    "handler/scheduled",
    "platform-proxy",
    "mf/reload",
  ]) {
    expect((await (await fetch(`${origin}/cdn-cgi/${route}`)).json()).code, route).toBe(
      "not_found",
    );
  }
});

test("believes no client's own word for its address", async () => {
  const { origin } = await cli().serve();
  const statuses = [];
  for (let n = 0; n < 11; n++) {
    const headers = { "cf-connecting-ip": `198.51.100.${n}`, "x-forwarded-for": `198.51.100.${n}` };
    statuses.push((await fetch(`${origin}/invite/wrong`, { headers })).status);
  }
  expect(statuses.slice(-2)).toEqual([401, 429]);
});

test.each([
  [[], 0],
  [["--allow-outbound", "127.0.0.0/8"], 2],
])("with %j, %i webhooks reach a private address", async (flags, expected) => {
  const received = [];
  const receiver = await listen((request, response) =>
    response.end(`${received.push(request.headers["webhook-id"])}`),
  );
  const server = await cli({ ADMIN_TOKEN: "from-the-environment" }).serve(flags);
  const { operator, docket } = await provision(server, "from-the-environment");
  const hooks = "/admin/v1/workspaces/main/webhooks";
  for (const url of [receiver, receiver.replace("127.0.0.1", "localhost")])
    await operator.request("POST", hooks, { url });
  await docket.call("create_task", { title: "x" });
  await until(async () =>
    (await operator.request("GET", hooks)).webhooks.every(
      ({ pending, failures }) => !pending || failures,
    ),
  );
  expect(received).toHaveLength(expected);
  if (!expected)
    await until(() => server.out.includes('"event":"outbound_refused","host":"localhost"'));
});

test("only public addresses pass the rule, in any spelling", () => {
  // These are only classified. Nothing is sent to them.
  const hidden = [
    "10.1.2.3",
    "172.16.0.1",
    "169.254.0.1",
    "100.64.0.1",
    "0.0.0.0",
    "::1",
    "::ffff:10.0.0.1",
    "fd00::1",
    "64:ff9b::a00:1",
  ];
  expect(hidden.filter(addressRule([]))).toEqual([]);
  expect(["1.2.3.4", "2400::1", ...hidden].filter(addressRule(["10.1.0.0/16", "::1"]))).toEqual([
    "1.2.3.4",
    "2400::1",
    "10.1.2.3",
    "::1",
  ]);
  expect(() => addressRule(["intranet"])).toThrow("not an IP address");
});
