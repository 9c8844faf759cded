import { readFileSync, statSync } from "node:fs";
import { request as httpRequest } from "node:http";
import { json } from "node:stream/consumers";
import { describe, expect, test } from "vitest";
import { cli } from "../support/cli.ts";
import { ADMIN, freePort, listen, startServer, until } from "../support/server.ts";

async function connected() {
  const server = await startServer();
  const { key, key_id } = await server.admin("POST", "", { id: "acme" });
  const docket = cli({ DOCKET_URL: server.origin, DOCKET_KEY: key });
  const out = async (args, options) => {
    const result = await docket.run(args, options);
    expect(result.code, result.err).toBe(0);
    return result.out;
  };
  return { ...server, ...docket, key, key_id, out };
}

test("the command starts without loading the schemas or a server", () => {
  const main = readFileSync("dist/cli/main.js", "utf8");
  // The bundler has the entry import every chunk that it needs at the start.
  const chunks = [...main.matchAll(/^(?:import|}).* "\.\/(chunk-\w+\.js)";$/gm)];
  const sizes = chunks.map(([, name]) => statSync(`dist/cli/${name}`).size);
  expect(sizes).not.toEqual([]);
  expect(sizes.reduce((sum, size) => sum + size, main.length)).toBeLessThan(300_000);
});

test("tasks, documents, search, history and undo, as tables and as JSON", async () => {
  const { out, run } = await connected();
  await out("docs write spec.md", { input: "# Auth\r\nTokens expire.\r\n" });
  await out([
    "tasks",
    "add",
    "Ship it",
    "-p",
    "urgent",
    "--due",
    "2030-01-02",
    "--doc",
    "spec.md#Auth",
  ]);
  await out("tasks add Announce --blocked-by T-1 -l web -a ana");
  expect(await out("tasks")).toBe(
    "ID   PRI  STATUS   WHO  DUE         TITLE\nT-1  5    pending       2030-01-02  Ship it\nT-2  1    blocked  ana              Announce\n",
  );

  const { claim } = JSON.parse(await out("tasks claim --agent me --json"));
  const codes = await Promise.all(
    ["tasks done 1", "tasks claim", "tasks show 9", "tasks add x -p 9", "taks"].map((args) =>
      run(args),
    ),
  );
  expect(codes.map(({ code }) => code)).toEqual([5, 4, 4, 2, 2]);
  expect(await out(`tasks done 1 --claim ${claim} -m Shipped`)).toContain("Now ready: T-2");
  expect(await out("tasks show 1")).toMatch(/Documents +spec.md#Auth.*Shipped/s);

  expect(await out("docs edit spec.md expire last")).toContain("+Tokens last.");
  expect(await out("search tokens")).toContain("spec.md#Auth");
  const [id] = (await out("changes spec.md -n 1")).split(" ");
  expect(await out(`undo ${id}`)).toContain("1 undone");
  expect(await out("docs read spec.md")).toBe("# Auth\r\nTokens expire.\r\n");
  expect(JSON.parse(await out("call list_tasks priority_min=5")).total).toBe(1);
  expect(JSON.parse((await run("call get_task {} --json")).err).code).toBe("invalid_argument");
});

test("projects, dates, links, metadata, the overview and the workspace's instructions", async () => {
  const { out } = await connected();
  await out("tasks add Launch --project -p 5");
  await out("tasks add Build --parent 1 --metadata team=web -a ana");
  await out("tasks add Announce --parent 1 --start 2999-01-01 --repeat weekly");
  await out("tasks add Chore -p 3");
  expect(await out("tasks --under Launch")).toMatch(/T-2 +1 +pending.*T-3 +1 +scheduled/s);
  expect(await out("tasks --metadata team=web")).toMatch(/^ID.*\nT-2 .*Build\n$/);
  expect(await out("tasks --group-by project")).toContain("2      T-1 Launch");

  const claimed = await out("tasks claim --agent ana --under Launch");
  expect(claimed).toContain("Part of T-1 Launch");
  const token = claimed.match(/Claim token: (.*)/)[1];
  await out(`tasks done 2 --claim ${token} -m Built --link https://example.com/pull/7`);
  expect(await out("tasks show 2")).toMatch(/Links +https:.*Metadata +team=web/s);
  const report = await out("overview --since today");
  expect(report).toContain("T-1 Launch (1 of 2 done; T-3 starts 2999");
  expect(report).toContain("T-2 Build (ana; Built; https://example.com/pull/7)");

  await out("instructions -", { input: "Write in British English." });
  expect(await out("instructions")).toBe("Write in British English.\n");
});

test("a text file that is missing, or is a folder, is named in plain words", async () => {
  const { run } = await connected();
  for (const command of ["instructions", "docs write a.md"]) {
    expect(await run(`${command} absent.md`)).toMatchObject({
      code: 4,
      err: "not_found: There is no file absent.md.\n",
    });
    expect(await run(`${command} .`)).toMatchObject({
      code: 2,
      err: "invalid_argument: . is a folder. Name a text file.\n",
    });
  }
});

test("checks, review, questions, paths, the inbox and a chat webhook", async () => {
  const { out, run, origin, admin } = await connected();
  const { key } = await admin("POST", "/acme/keys", { name: "ada", scope: "write" });
  const ada = cli({ DOCKET_URL: origin, DOCKET_KEY: key });
  const heard = Promise.withResolvers();
  const chat = await listen(async (request, response) => {
    heard.resolve(await json(request));
    response.end();
  });
  const operator = cli({ DOCKET_URL: origin, ADMIN_TOKEN: ADMIN });
  await operator.run(`webhooks add acme ${chat} --slack --events question`);
  expect((await operator.run("webhooks list acme")).out).toMatch(/active +question/);

  await out("tasks add Cards --review any --check Tested --path src/pay/");
  await out("tasks add Tax --path src/pay/tax.ts");
  await ada.run("tasks claim");
  expect(await out("tasks")).toContain("Tax (ada holds src/pay/ for T-1 until");
  await ada.run("tasks update 2 -s waiting -m Which?");
  expect((await heard.promise).text).toContain("Question from ada: T-2 Tax\nWhich?");
  expect((await ada.run("tasks done 1 --force")).err).toContain("Tested");
  await ada.run("tasks done 1 --force --evidence Passes");
  expect((await ada.run("tasks approve 1")).code).toBe(3);

  expect(await out("inbox")).toMatch(/question +T-2 .*Which\?\nreview +T-1/);
  await out("tasks answer 2 Visa");
  expect((await run("tasks answer 1 Yes")).err).toContain("T-1 is not waiting for an answer");
  const review = await out("tasks claim --review");
  expect(review).toContain("[x] Tested: Passes");
  await out(`tasks approve 1 --claim ${review.match(/Claim token: (.*)/)[1]}`);
  expect(await out("tasks show 1")).toMatch(/Approved +by admin/);
  expect((await run("inbox")).err).toContain("Nothing found");
});

test("what was deleted is listed, and restored", async () => {
  const { origin, admin } = await startServer();
  const { run } = cli({
    DOCKET_URL: origin,
    DOCKET_KEY: (await admin("POST", "", { id: "acme" })).key,
  });
  await run("tasks add Work");
  await run("tasks delete T-1");
  expect((await run("tasks --trash")).out).toContain("Work");
  expect((await run("restore T-1")).code).toBe(0);
  await run("docs write a.md", { input: "old" });
  await run("docs delete a.md");
  await run("docs write a.md", { input: "new" });
  expect((await run("docs --trash")).out).toContain("a.md");
  expect((await run("restore a.md")).err).toContain("--as");
  await run("restore a.md --as b.md");
  expect((await run("docs read b.md")).out).toBe("old");
});

test("stored text cannot send escape codes to the terminal", async () => {
  const { out, run } = await connected();
  const hostile = "x\u001b]0;owned\u0007\u009b2J\u202e";
  await out(["tasks", "add", hostile, "-d", `${hostile}\rover`, "-l", hostile, "-a", hostile]);
  await out("docs write a.md", { input: hostile });
  for (const args of [
    "tasks",
    "tasks --json",
    "tasks show 1",
    "docs read a.md",
    "search owned",
    "changes",
    "call fetch id=a.md",
    "docs edit a.md owner y",
  ]) {
    const { out, err } = await run(args);
    expect(out + err, args).toContain("owned");
    expect(out + err, args).not.toMatch(/(?!\n)[\p{Cc}\u202e]/u);
  }
  expect(JSON.parse(await out("tasks --json")).tasks[0].title).toBe(hostile);
  expect(await out("docs read a.md --raw")).toBe(hostile);
});

test("tasks show joins a long description and long notes", async () => {
  const { out } = await connected();
  const [description, note] = ["d".repeat(50_000), "n".repeat(50_000)];
  await out(["tasks", "add", "Long", "-d", description]);
  for (const text of ["first", note, "last"]) await out(["tasks", "update", "1", "-m", text]);
  const { task } = JSON.parse(await out("tasks show 1 --json"));
  expect([task.description, ...task.notes.map(({ text }) => text)]).toEqual([
    description,
    "first",
    note,
    "last",
  ]);
});

test("changes --follow shows each change once, across a restart of the server", async () => {
  const { out, start, restart } = await connected();
  await out("tasks add One");
  const following = start(["changes", "--follow", "--json"]);
  await until(() => following.out.includes("One"));
  await restart();
  await out("tasks add Two");
  await until(() => following.out.includes("Two"));
  expect(
    following.out
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line).title),
  ).toEqual(["One", "Two"]);
});

test("login checks the key and stores it privately, for that server only", async () => {
  const { origin, key } = await connected();
  const { run, home } = cli();
  expect((await run("tasks")).err).toContain("docket login");
  expect((await run("login", { input: key })).err).toContain("docket login http://");
  expect((await run(`login ${origin}`, { input: "dk_wrong" })).code).toBe(3);
  expect((await run(`login ${origin}/mcp`, { input: `${key}\n` })).code).toBe(0);
  expect(statSync(`${home}/config/docket/login.json`).mode & 0o777).toBe(0o600);
  expect((await run("tasks")).code).toBe(0);
  expect((await run("tasks --url http://localhost:9")).err).toContain(
    "No key is set for this server",
  );
  await run("logout");
  expect((await run("tasks")).code).toBe(2);
});

test("workspaces and keys", async () => {
  const { out, run } = await connected();
  const operator = { env: { ADMIN_TOKEN: ADMIN } };
  expect((await run("workspaces")).code).toBe(3);
  const env = { DOCKET_KEY: (await out("workspaces create beta", operator)).trim() };
  const reader = JSON.parse(await out("keys create ci --scope read --json", { env }));
  expect((await run("tasks add x", { env: { DOCKET_KEY: reader.key } })).code).toBe(3);
  await out(`keys -w beta revoke ${reader.id}`, operator);
  expect(await out("keys", { env })).toMatch(/read +revoked +ci/);
  expect((await run("workspaces erase beta", operator)).code).toBe(2);
  await out("workspaces erase beta --yes", operator);
  expect(await out("workspaces", operator)).not.toContain("beta");
});

describe("doctor", () => {
  test("walks every step, names the one that fails with its fix, and never prints the key", async () => {
    const { run, key, key_id, admin, origin } = await connected();
    const healthy = await run("doctor");
    expect(healthy.out.match(/^ok +\w+/gm).map((line) => line.slice(6))).toEqual([
      "reach",
      "health",
      "key",
      "negotiation",
      "discovery",
      "call",
    ]);

    const withoutMcp = await listen(async (request, response) => {
      if (request.url === "/mcp") return response.writeHead(502).end(request.headers.authorization);
      response.end(
        await (
          await fetch(origin + request.url, { headers: { authorization: `Bearer ${key}` } })
        ).text(),
      );
    });
    const blockingBots = await listen((request, response) => {
      if (request.headers["user-agent"] === "Claude-User") return response.writeHead(403).end();
      const { method, headers } = request;
      const onward = httpRequest(origin + request.url, { method, headers }, (answer) =>
        answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
      );
      request.pipe(onward);
    });
    const fails = async (env, finding) => {
      const { code, out, err } = await run("doctor", { env });
      expect([code, out]).toEqual([
        1,
        expect.stringMatching(new RegExp(`FAIL +${finding}.*\nFix: `)),
      ]);
      expect(out + err).not.toContain(key.slice(10, 40));
    };
    await fails({ DOCKET_URL: `http://127.0.0.1:${await freePort()}` }, "reach .*ECONNREFUSED");
    await fails({ DOCKET_URL: await listen(() => {}) }, "reach .*No answer");
    await fails(
      { DOCKET_URL: await listen((_, response) => response.end("<html>")) },
      "health .*not Docket",
    );
    await fails({ DOCKET_KEY: "" }, "key .*No key");
    await fails({ DOCKET_KEY: "<your key>" }, "key .*placeholder");
    await fails({ DOCKET_KEY: key.slice(0, -1) }, "key .*malformed");
    await fails({ DOCKET_KEY: `${key}\nmore` }, "key .*characters");
    await fails({ DOCKET_URL: withoutMcp }, "negotiation");
    await fails({ DOCKET_URL: blockingBots }, "chat apps .*Claude-User with 403");
    await admin("DELETE", `/acme/keys/${key_id}`);
    await fails({}, "key .*revoked");
  });
});
