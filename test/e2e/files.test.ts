import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { BACKLOGS } from "../support/backlogs.ts";
import { cli } from "../support/cli.ts";
import { docxOf, gifOf, pdfOf, xlsxOf } from "../support/files.ts";
import { listen, startServer } from "../support/server.ts";

test("a folder and a backlog go in, and come out whole in another workspace", async () => {
  const server = await startServer();
  const [one, two] = [
    await server.admin("POST", "", { id: "one" }),
    await server.admin("POST", "", { id: "two" }),
  ];
  const { run, home } = cli({ DOCKET_URL: server.origin, DOCKET_KEY: one.key });
  const files = {
    "q3/report.pdf": pdfOf(["Revenue rose"]),
    "plan.docx": docxOf(["A plan"]),
    "budget.xlsx": xlsxOf({ Costs: [["Rent", 5]] }),
    "scan.pdf": pdfOf([""]),
    ".env": "SECRET=1",
  };
  mkdirSync(`${home}/in/q3`, { recursive: true });
  for (const [name, bytes] of Object.entries(files)) writeFileSync(`${home}/in/${name}`, bytes);

  expect(await run("docs push in --to team")).toEqual({
    code: 1,
    out: "team/budget.xlsx  version 1\nteam/plan.docx  version 1\nteam/q3/report.pdf  version 1\n3 stored, 1 refused\n",
    err: expect.stringMatching(/^in\/scan.pdf: .*text layer/),
  });
  writeFileSync(`${home}/jira.csv`, BACKLOGS.jira);
  expect((await run("import jira.csv --dry-run")).out).toMatch(/^jira: 4 created.*\n.*dry run/);
  expect((await run("import -", { input: BACKLOGS.jira })).out).toMatch(
    /4 created.*\n.*docket undo 4/,
  );
  expect((await run("export tasks.csv")).code).toBe(0);
  expect((await run("import tasks.csv")).out).toBe("csv: 0 created, 0 updated, 4 unchanged\n");

  await run("export backup.jsonl");
  const env = { DOCKET_KEY: two.key };
  expect((await run("import backup.jsonl", { env })).out).toBe(
    "docket: 4 created, 0 updated, 0 unchanged; 3 documents\n",
  );
  expect(await run("tasks --status all", { env })).toEqual(await run("tasks --status all"));
  await run("docs pull team/q3/report.pdf copy.pdf", { env });
  expect(new Uint8Array(readFileSync(`${home}/copy.pdf`))).toEqual(files["q3/report.pdf"]);
  await run("docs edit team/plan.docx plan scheme");
  writeFileSync(`${home}/plan.docx`, docxOf(["Another plan"]));
  expect((await run("docs push plan.docx --to team")).err).toContain("add --replace 2.");
  expect((await run("docs push plan.docx --to team --replace 2")).out).toContain("version 3");
  expect(await run("import absent.csv")).toMatchObject({
    code: 4,
    err: expect.stringMatching(/no file absent.csv/),
  });
});

test("push prints a file's warnings", async () => {
  const server = await startServer();
  const { key } = await server.admin("POST", "", { id: "one" });
  const { run, home } = cli({ DOCKET_URL: server.origin, DOCKET_KEY: key });
  writeFileSync(`${home}/menu.txt`, "Un café crème, s'il vous plaît", "latin1");
  expect(await run("docs push menu.txt")).toMatchObject({
    code: 0,
    err: expect.stringMatching(/^menu.txt: .*read as/),
  });
});

test("a screenshot is pushed with --keep, and any version of it is pulled", async () => {
  const server = await startServer();
  const { key } = await server.admin("POST", "", { id: "one" });
  const { run, home } = cli({ DOCKET_URL: server.origin, DOCKET_KEY: key });
  writeFileSync(`${home}/shot.gif`, gifOf(1));
  expect((await run("docs push shot.gif")).err).toMatch(/is an image.*add --keep\./);
  expect(await run("docs push shot.gif --keep")).toMatchObject({ code: 0, err: "" });
  writeFileSync(`${home}/shot.gif`, gifOf(2));
  expect((await run("docs push shot.gif --keep")).out).toContain("version 2");
  expect(await run("docs read shot.gif")).toMatchObject({
    out: "",
    err: expect.stringMatching(/image\/gif.*docket docs pull/),
  });
  await run("docs pull shot.gif first.gif --at 1");
  expect(new Uint8Array(readFileSync(`${home}/first.gif`))).toEqual(gifOf(1));

  await run("docs write shot.gif --append", { input: "Checkout" });
  expect((await run("docs write shot.gif --append", { input: "page" })).err).toMatch(/joined/);
  await run("call create_task -", { input: '{"title": "Mend", "links": ["shot.gif"]}' });
  await run("docs write other.md", { input: "Checkout" });
  const { out } = await run("search checko --under T-1");
  expect([out.includes("shot.gif"), out.includes("other.md")]).toEqual([true, false]);
});

test("an export that is cut short leaves no file", async () => {
  const url = await listen((_, response) =>
    response.write('{"docket":"export"}\n', () => response.destroy()),
  );
  const { run, home } = cli({ DOCKET_URL: url, DOCKET_KEY: "dk_x" });
  const { code, err } = await run("export backup.jsonl");
  expect([code, err]).toEqual([6, expect.stringMatching(/cut short/)]);
  expect(existsSync(`${home}/backup.jsonl`)).toBe(false);
});
