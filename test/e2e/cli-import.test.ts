import { mkdirSync, utimesSync, writeFileSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import { unzipSync } from "fflate";
import { expect, test } from "vitest";
import { cli } from "../support/cli.ts";
import { PLAN, sheetOf, writeRepository, ZIPPED } from "../support/import-files.ts";
import { listen, startServer } from "../support/server.ts";

async function connected() {
  const server = await startServer();
  const { key } = await server.admin("POST", "", { id: "acme" });
  const { run, home } = cli({ DOCKET_URL: server.origin, DOCKET_KEY: key, COLUMNS: "" });
  return {
    run,
    home,
    send: (input, flags = [], env = {}) => run(["import", "-", ...flags], { input, env }),
    tasks: async () => JSON.parse((await run("tasks --status all --json")).out).tasks,
  };
}

test("a dry run shows how a sheet is read, and flags correct it", async () => {
  const { send, tasks } = await connected();
  const { out } = await send(PLAN, ["--dry-run", "--column", "Name=title"]);
  expect(out).toMatch(/^Name +title +Jana$/m);
  expect(out).toMatch(/^Work package +extra +Pour the foundation$/m);
  expect(out).toMatch(/^Zabetonováno +1 +pending \(not understood\)$/m);
  expect(out).toMatch(/^High +1 +4$/m);
  expect(out).toMatch(/^2 +create +pending +1 +Jana /m);
  for (const flag of ["column", "status", "priority", "source", "charset"])
    expect(out).toContain(`--${flag}`);
  expect(await tasks()).toEqual([]);

  const flags = [
    ...["--column", "Work package=title", "--column", "Name=assignee"],
    ...["--status", "Zabetonováno=completed", "--priority", "Alfa=5", "--priority", "Beta=2"],
  ];
  const { preview } = JSON.parse((await send(PLAN, [...flags, "--dry-run", "--json"])).out);
  const expected = [
    { title: "Pour the foundation", assignee: "Jana", status: "completed", priority: 5 },
    { title: "Raise the walls", assignee: "Petr", status: "pending", priority: 2 },
    { title: "Lay the roof", assignee: "Eva", status: "pending", priority: 4 },
  ];
  expect(preview.rows).toMatchObject(expected);
  await send(PLAN, flags);
  expect((await tasks()).sort((a, b) => a.id.localeCompare(b.id))).toMatchObject(expected);
});

test("a refusal lists the columns and names the flag, and a wrong flag is named too", async () => {
  const { send, tasks } = await connected();
  const sheet = "x=y,Kdo\nPour,Jana";
  const { code, err } = await send(sheet);
  expect(code).toBe(2);
  expect(err).toContain('--column "HEADING=title"');
  expect(err).toMatch(/^x=y +\w+ +Pour$/m);

  const faults = [
    ["--column", "title", /not of the form heading=use/],
    ["--column", "x=y=headline", /--column for "x=y" .*title/],
    ["--status", "Open=finito", /--status for "Open" .*completed/],
    ["--priority", "A=9", /--priority for "A" .*5/],
    ["--priority", "A=high", /"high" is not a whole number/],
  ];
  for (const [flag, value, message] of faults)
    expect(await send(sheet, [flag, value])).toMatchObject({
      code: 2,
      err: expect.stringMatching(message),
    });
  await send(sheet, ["--column", "x=y=title"]);
  expect(await tasks()).toMatchObject([{ title: "Pour" }]);
});

test("a dry run lists each task that would be overwritten, and tasks show their source's ids", async () => {
  const { run, send } = await connected();
  await send(sheetOf(3));
  const { out } = await send(sheetOf(2, "Task", 4), ["--dry-run"]);
  expect(out).toMatch(/^2 +T-1 Task 1 +priority +1 +4$/m);
  expect(out).toContain("2 tasks would be overwritten.");
  expect((await run("tasks")).out).toMatch(/^T-2 .* \[W-2\] Task 2$/m);
  expect((await run("tasks show T-2")).out).toMatch(/^Source id +W-2$/m);
  expect((await run("search W-2")).out).toMatch(/^ID +MATCH\nT-2 +\[W-2\] Task 2$/m);
});

test("the tables fit a terminal, lose no text, and let none command it", async () => {
  const { send } = await connected();
  const sheet = `title,"Note \u001b[2J\u202e"\n${"漢".repeat(60)},${"word ".repeat(40)}`;
  const { out } = await send(sheet, ["--dry-run"], { COLUMNS: "60" });
  const widths = out.split("\n").map((line) => line.replaceAll("漢", "xx").length);
  expect(Math.max(...widths)).toBeLessThanOrEqual(60);
  expect(out.slice(out.indexOf("ACTION")).match(/漢/g)).toHaveLength(60);
  expect([...out].filter((character) => "\u001b\u202e".includes(character))).toEqual([]);
});

test("a Backlog.md folder is imported, by its own name or its repository's", async () => {
  const { run, home, tasks } = await connected();
  writeRepository(`${home}/shop`);
  expect((await run("import shop")).out).toMatch(/^backlog.md: 2 created/);
  expect((await run("import shop/backlog")).out).toMatch(/0 created, 0 updated, 2 unchanged/);
  expect((await tasks()).map(({ title }) => title).sort()).toEqual([
    "Open the café",
    "Sign the lease",
  ]);

  mkdirSync(`${home}/notes`);
  writeFileSync(`${home}/notes/a.md`, "# A");
  expect(await run("import notes")).toMatchObject({
    code: 2,
    err: expect.stringMatching(/no Backlog.md tasks.*docs push/),
  });
});

test("only a backlog's own files are sent, as the same bytes each time", async () => {
  const bodies = [];
  const url = await listen(async (request, response) => {
    bodies.push(await buffer(request));
    response.end("{}");
  });
  const { run, home } = cli({ DOCKET_URL: url, DOCKET_KEY: "dk_x" });
  writeRepository(`${home}/shop`);
  await run("import shop --json");
  utimesSync(`${home}/shop/backlog/config.yml`, 1e9, 1e9);
  await run("import shop/backlog --json");
  expect(Object.keys(unzipSync(bodies[0]))).toEqual(ZIPPED);
  expect(bodies[1]).toEqual(bodies[0]);

  writeFileSync(`${home}/shop/backlog.config.yml`, "statuses: [Open, Shipped]");
  await run("import shop --json");
  expect(Object.keys(unzipSync(bodies[2]))).toEqual([...ZIPPED, "backlog.config.yml"]);
});
