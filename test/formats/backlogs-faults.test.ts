import { describe, expect, it } from "vitest";
import { LIMITS } from "../../src/model/limits.ts";
import { BACKLOGS, backlogOf, jsonLines } from "../support/backlogs.ts";

const LINKED = "id,title,parent,blocked by\n";
const withoutRows = ({ tasks }) => tasks.map((task) => ({ ...task, row: 0 }));
const dues = async (values, options?) => {
  const file = `title,due\n${values.map((value) => `A,"${value}"`).join("\n")}`;
  return (await backlogOf(file, options)).tasks.map((task) => task.due);
};

describe("a file as people save it", () => {
  const rows = [
    ["Title", "Description", "Status", "Due date"],
    ["Café menu", "One, two; three\nand more", "In progress", "2026-03-25"],
    ["Price list", "", "Done", ""],
  ];
  const saved = (separator, end = "\n", table = rows) =>
    table
      .map((cells) =>
        cells.map((cell) => (cell.includes("\n") ? `"${cell}"` : cell)).join(separator),
      )
      .join("\n")
      .replaceAll("\n", end);
  const units = (text) => [...text].map((character) => character.charCodeAt(0));

  it.each([
    ["semicolons", saved(";")],
    ["tabs", saved("\t")],
    ["a sep line", `sep=;\r\n${saved(";")}`],
    ["a BOM", `\uFEFF${saved(",")}`],
    ["UTF-16", new Uint8Array(new Uint16Array(units(`\uFEFF${saved("\t")}`)).buffer)],
    ["Windows-1252", new Uint8Array(units(saved(";")))],
    ["CRLF", saved(",", "\r\n")],
    ["CR", saved(",", "\r")],
    ["title rows", `Task\nExported on Monday, by hand\n\n${saved(";")}`],
    ["empty rows", `\n${saved(",")}\n,,,\n\n`],
    [
      "empty columns",
      saved(
        ",",
        "\n",
        rows.map((cells) => ["", ...cells, ""]),
      ),
    ],
    ["padding", saved(" , ")],
    [
      "other headings",
      saved(",", "\n", [["TASK NAME", "notes", "State", "Deadline"], ...rows.slice(1)]),
    ],
  ])("gives the same tasks with %s", async (variant, file) => {
    const backlog = await backlogOf(file);
    expect(withoutRows(backlog)).toEqual(withoutRows(await backlogOf(saved(","))));
    const guessed = { row: 1, message: expect.stringContaining("read as Windows-1252") };
    expect(backlog.warnings).toEqual(variant === "Windows-1252" ? [guessed] : []);
  });

  it("warns if the rows above the header may be tasks", async () => {
    const { warnings } = await backlogOf("Buy milk,Bug\nCall home,Task\nPay rent,Bug");
    expect(warnings).toEqual([
      { row: 2, message: expect.stringContaining("taken for the header") },
    ]);
  });

  it("does not split the titles of a single column at their commas", async () => {
    const { tasks } = await backlogOf('Title\nBuy milk, eggs\n"Quoted" words');
    expect(tasks.map((task) => task.title)).toEqual(["Buy milk, eggs", '"Quoted" words']);
  });
});

describe("dates", () => {
  it.each([
    "25/03/2026",
    "3/25/26",
    "25.03.2026",
    "2026/3/25",
    "20260325",
    "25-Mar-26",
    "March 25th, 2026",
    "Wednesday, 25 March 2026",
    "2026-03-25 00:00:00",
    "46106",
  ])("%s is understood", async (value) => {
    expect(await dues([value])).toEqual(["2026-03-25"]);
  });

  it("reads a time without an offset in the workspace's zone", async () => {
    expect(
      await dues(["2026-03-25 5:30 PM", "2026-03-25T17:30+02:00"], { timezone: "Asia/Tokyo" }),
    ).toEqual(["2026-03-25T17:30:00+09:00", "2026-03-25T17:30+02:00"]);
  });

  it("settles day and month by the option, the column, or the other columns", async () => {
    expect(await dues(["03/04/2026"], { date_order: "mdy" })).toEqual(["2026-03-04"]);
    expect(await dues(["03/04/2026", "25/04/2026"])).toEqual(["2026-04-03", "2026-04-25"]);
    const { tasks } = await backlogOf("title,due,created\nA,03/04/2026,01/25/2026");
    expect(tasks[0].due).toBe("2026-03-04");
  });

  it.each([[["04/04/2026", "03/04/2026"]], [["25/04/2026", "03/04/2026", "04/25/2026"]]])(
    "asks about %j",
    async (values) => {
      await expect(dues(values)).rejects.toMatchObject({
        code: "ambiguous",
        message: expect.stringMatching(/Row 3.*03\/04\/2026.*date_order/),
      });
    },
  );

  it.each(["soon", "2026-02-30"])("keeps %s in the description", async (value) => {
    const { tasks, warnings } = await backlogOf(`title,due\nA,${value}`);
    expect(tasks).toMatchObject([{ due: null, description: `Due: ${value}` }]);
    expect(warnings).toMatchObject([{ row: 2 }]);
  });
});

describe("a bad link", () => {
  it.each([
    ["a task that blocks itself", "a,A,,a", 2, /cycle/],
    ["tasks that block each other", "a,A,,b\nb,B,,a", 3, /row 2 would make a cycle/],
    ["tasks inside each other", "a,A,b,\nb,B,a,", 3, /cycle/],
    ["a subtask blocked by its parent", "a,A,,\nb,B,a,a", 3, /cycle/],
    ["a parent blocked by its subtask", "a,A,,b\nb,B,a,", 2, /cycle/],
    ["a cycle through a subtask", "a,A,,\nb,B,a,c\nc,C,,a", 4, /cycle/],
    ["a repeated id", "a,A,,\na,B,,", 3, /also that of row 2/],
  ])("is dropped, and the tasks kept: %s", async (_, rows, row, message) => {
    const { tasks, warnings } = await backlogOf(LINKED + rows);
    expect(new Set(tasks.map((task) => task.key)).size).toBe(rows.split("\n").length);
    expect(warnings).toEqual([{ row, message: expect.stringMatching(message) }]);
  });

  it("is found at the end of a very long chain", async () => {
    const rows = Array.from({ length: 30_000 }, (_, n) => `${n},A,,${(n + 1) % 30_000}`);
    const { tasks, warningCount } = await backlogOf(LINKED + rows.join("\n"));
    expect([tasks[0].key, warningCount]).toEqual(["29999", 1]);
  });

  it("is counted, though only the first warnings are listed", async () => {
    const rows = Array.from({ length: 300 }, (_, n) => `${n},,,${n}`);
    const { warnings, warningCount } = await backlogOf(LINKED + rows.join("\n"));
    expect([warnings.length, warningCount]).toEqual([LIMITS.importWarnings, 600]);
    expect(warnings.at(-1).row).toBe(1 + LIMITS.importWarnings / 2);
  });
});

describe("what does not fit", () => {
  const read = async (fields) => {
    const { tasks, warningCount } = await backlogOf(
      jsonLines({ id: "a-1", title: "A", ...fields }),
    );
    expect(warningCount).toBe(1);
    return tasks[0];
  };

  it("continues a title in the description", async () => {
    const title = "🙂".repeat(600);
    const task = await read({ title });
    expect((task.title + task.description).replaceAll("…", "")).toBe(title);
  });

  it("continues a description in notes", async () => {
    const description = "é🙂".repeat(30_000);
    const task = await read({ description });
    expect(task.notes).toHaveLength(2);
    expect(task.description + task.notes.map((note) => note.text).join("")).toBe(description);
  });

  it("moves labels to the description", async () => {
    const task = await read({ labels: Array.from({ length: 51 }, (_, n) => `l${n}`) });
    expect([task.labels.length, task.description]).toEqual([50, "Labels: l50"]);
  });

  it("replaces characters that cannot be stored", async () => {
    expect((await read({ title: "a\0b\ud800" })).title).toBe("a\uFFFDb\uFFFD");
  });
});

describe("a file that cannot be read", () => {
  it.each([
    ["empty", " \n", /empty/],
    ["no title", "Colour;Size\nred;4", /no title column.*"Colour", "Size"/],
    ["a title only among the values", "id,type,status\n1,Task,x", /no title column/],
    ["an unclosed quote", 'title,x\nA,1\n"B,2\nC,3', /Row 3 opens a quote/],
    ["a quote that a later cell closes", 'title,x\n"A,1\nB,"2"', /Row 2 opens a quote/],
    ["a cut list", BACKLOGS.github.slice(0, -1), /not valid JSON at task 5/],
    ["cut tasks", BACKLOGS.taskmaster.slice(0, -2), /not valid JSON/],
    ["a cut line", BACKLOGS.beads.slice(0, -5), /not valid JSON in row 6/],
    ["other JSON", '[{"title":"A","priority":1}]', /name it in format/],
    ["a PDF", "%PDF-1.7", /pdf/],
    [
      "too many tasks",
      `title\n${"A\n".repeat(LIMITS.importTasks + 1)}`,
      /Split it before row 100002/,
    ],
  ])("is refused with the cause: %s", async (_, file, message) => {
    await expect(backlogOf(file)).rejects.toThrow(message);
  });

  it("is refused if it is not of the format named", async () => {
    await expect(backlogOf(BACKLOGS.csv, { format: "jira" })).rejects.toThrow(/no Summary column/);
    await expect(backlogOf(BACKLOGS.csv, { format: "beads" })).rejects.toThrow(/not a JSON/);
  });
});
