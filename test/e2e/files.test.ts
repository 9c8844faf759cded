import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { BACKLOGS } from "../support/backlogs.ts";
import { cli } from "../support/cli.ts";
import { docxOf, pdfOf, xlsxOf } from "../support/files.ts";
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

test("an export that is cut short leaves no file", async () => {
  const url = await listen((_, response) =>
    response.write('{"docket":"export"}\n', () => response.destroy()),
  );
  const { run, home } = cli({ DOCKET_URL: url, DOCKET_KEY: "dk_x" });
  const { code, err } = await run("export backup.jsonl");
  expect([code, err]).toEqual([6, expect.stringMatching(/cut short/)]);
  expect(existsSync(`${home}/backup.jsonl`)).toBe(false);
});
