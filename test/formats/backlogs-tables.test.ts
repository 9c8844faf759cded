import { describe, expect, it } from "vitest";
import { BACKLOGS, backlogOf } from "../support/backlogs.ts";
import { xlsxOf } from "../support/files.ts";

const field = async (name, file, options?) =>
  (await backlogOf(file, options)).tasks.map((task) => task[name]);

describe("the reading of a table", () => {
  it("lists the columns, statuses and priorities, and the order of dates", async () => {
    const { reading } = await backlogOf(
      "Task,Tag,Tag,State,Prio,Due,Cost,\nA,,x,Done,High,03/04/2026,,\nB,,,Simmering,Z,25/04/2026,5,\nC,,,done,,,,",
    );
    expect(reading).toEqual({
      encoding: "utf-8",
      date_order: "dmy",
      columns: [
        { name: "Task", use: "title", example: "A" },
        { name: "Tag", use: "labels", example: "x" },
        { name: "State", use: "status", example: "Done" },
        { name: "Prio", use: "priority", example: "High" },
        { name: "Due", use: "due", example: "03/04/2026" },
        { name: "Cost", use: "extra", example: "5" },
      ],
      statuses: [
        { value: "Done", status: "completed", rows: 2, known: true },
        { value: "Simmering", status: "pending", rows: 1, known: false },
      ],
      priorities: [
        { value: "High", priority: 4, rows: 1, known: true },
        { value: "Z", priority: 1, rows: 1, known: false },
      ],
    });
  });

  const rows = [
    ["Plán"],
    ["Úkol", "Stav", "Váha"],
    ["Koupit a, b, c, d", "Hotovo", "A"],
    ["Prodat", "", ""],
  ];
  it.each([
    ["CSV", rows.map((cells) => cells.join(";")).join("\n")],
    ["a workbook", xlsxOf({ List: rows })],
  ])("asks for the title column of %s in an unknown language", async (_, file) => {
    await expect(backlogOf(file)).rejects.toMatchObject({
      details: {
        needs_option: "columns",
        columns: [
          { name: "Úkol", example: "Koupit a, b, c, d" },
          { name: "Stav" },
          { name: "Váha" },
        ],
      },
    });
    const { tasks, warnings } = await backlogOf(file, {
      columns: { Úkol: "title", stav: "status", Váha: "priority" },
      statuses: { Hotovo: "completed" },
      priorities: { A: 5 },
    });
    expect(warnings).toEqual([]);
    expect(tasks).toMatchObject([
      { title: "Koupit a, b, c, d", status: "completed", priority: 5 },
      { title: "Prodat", status: "pending", priority: 1 },
    ]);
  });

  it("warns if Name may be people, and takes a correction", async () => {
    const file = "Name,Work package,Status\nAda King,Wire the hall,Done\nBo,Paint,Open";
    expect((await backlogOf(file)).warnings).toEqual([
      { row: 1, message: expect.stringContaining('{"Work package":"title","Name":"assignee"}') },
    ]);
    const columns = { "Work package": "title", Name: "assignee" } as const;
    const { tasks, warnings } = await backlogOf(file, { columns });
    expect(tasks[0]).toMatchObject({ title: "Wire the hall", assignee: "Ada King" });
    expect(warnings).toEqual([]);
  });

  it.each([
    ["Name,Arbeitspaket\nanna,Halle streichen", 1],
    ["Name,Thema\nAnna von Berg,Halle", 1],
    ["Name,Room\nWire the hall,East wing", 0],
    ["Name,Task type\nLogin,Bug", 0],
  ])("doubts the Name of %j only if it could be people", async (file, count) => {
    expect((await backlogOf(file)).warningCount).toBe(count);
  });

  it("leaves out a column that is ignored, and makes projects of one that names them", async () => {
    const columns = { Notes: "ignore", Area: "project" } as const;
    const { tasks } = await backlogOf("Title,Notes,Area\nA,secret,Shop\nB,,Shop", { columns });
    expect(tasks).toMatchObject([
      { title: "Shop", own: { is_project: true } },
      { title: "A", description: "", parent: tasks[0].key },
      { title: "B", parent: tasks[0].key },
    ]);
  });

  it.each([
    ["a missing column", "A,B\n1,2", { C: "title" }, /names "C", but .* are "A", "B"/],
    ["two titles", "A,B\n1,2", { A: "title", B: "title" }, /both "A" and "B"/],
    ["no title", "Title,B\n1,2", { Title: "extra" }, /no title column/],
    ["JSON", BACKLOGS.beads, { title: "title" }, /columns is for a table/],
  ])("refuses a correction with %s", async (_, file, columns, message) => {
    await expect(backlogOf(file, { columns })).rejects.toThrow(message);
  });

  it("corrects the words of JSON too, and warns of a correction that does nothing", async () => {
    const statuses = { deferred: "cancelled", nowhere: "waiting" } as const;
    const { tasks, warnings } = await backlogOf(BACKLOGS.beads, { statuses, priorities: { 4: 3 } });
    expect(tasks[3]).toMatchObject({ status: "cancelled", priority: 3 });
    expect(warnings).toEqual([{ row: 1, message: expect.stringContaining('"nowhere"') }]);
  });
});

describe("work that is not ready", () => {
  it("waits, is cancelled or starts later, with what is under it", async () => {
    const { tasks } = await backlogOf(
      `Title,Status,Parent,Archived,Start date
      A,Waiting for customer,,no,
      B,Open,A,,
      C,Open,,yes,
      D,Done,,2026-01-05,
      E,Open,,,2099-01-05`,
    );
    expect(tasks.map((task) => task.status)).toEqual([
      "waiting",
      "waiting",
      "cancelled",
      "completed",
      "pending",
    ]);
    expect(tasks[4].own.start).toBe("2099-01-05");
  });

  it("is cancelled if Linear has archived it", async () => {
    const file = "ID,Title,Status,Canceled,Archived\nA-1,A,Todo,,2026-01-05T10:00:00Z";
    expect(await field("status", file)).toEqual(["cancelled"]);
  });
});

it("a sheet gives acceptance criteria and links", async () => {
  const { tasks } = await backlogOf(
    'Title,Acceptance criteria,Links\nA,"- Loads\n- Saves","https://example.com/a,b, https://example.com/c"',
  );
  expect(tasks[0].own).toEqual({
    checks: ["Loads", "Saves"],
    links: ["https://example.com/a,b", "https://example.com/c"],
  });
});

describe("Asana", () => {
  const HEADER =
    "Task ID,Completed At,Name,Section/Column,Parent task,Blocked By (Dependencies),Task Progress\n";

  it("takes a status from the date of completion, the progress or the section", async () => {
    const rows = "1,2026-01-05,A,Doing,,,\n2,,B,To do,,,Deferred\n3,,C,Done,,,\n4,,D,Kitchen,,,";
    const backlog = await backlogOf(HEADER + rows);
    expect(backlog).toMatchObject({ format: "asana", warnings: [] });
    expect(backlog.tasks.map((task) => task.status)).toEqual([
      "completed",
      "waiting",
      "completed",
      "pending",
    ]);
    const statuses = { Kitchen: "waiting", Doing: "in_progress" };
    expect(await field("status", HEADER + rows, { statuses })).toEqual([
      "completed",
      "waiting",
      "completed",
      "waiting",
    ]);
  });

  it("links by ids, and by names that repeat or hold commas", async () => {
    const { tasks, warnings } = await backlogOf(
      `${HEADER}1,,Review,,,,\n2,,"Cut, fold",,Review,,\n3,,Review,,,,\n4,,Send,,Review,"Cut, fold,1",`,
    );
    expect(warnings).toEqual([]);
    expect(tasks.map((task) => task.parent)).toEqual([null, "1", null, "3"]);
    expect(tasks[3].blocked_by).toEqual(["2", "1"]);
  });
});

describe("Jira", () => {
  it.each([
    [
      "Resumen,Clave de incidencia,Estado,Prioridad,Creada",
      "Finalizada,Alta,04/ago/26 11:30 p. m.",
    ],
    ["Zusammenfassung,Vorgangsschlüssel,Status,Priorität,Erstellt", "Fertig,Hoch,04/Aug/26 23:30"],
    ["Résumé,Clé de ticket,État,Priorité,Création", "Terminé(e),Élevée,04/août/26 11:30 PM"],
    ["Riepilogo,Chiave ticket,Stato,Priorità,Creato", "Completato,Alta,04/ago/26 11:30 PM"],
    ["Resumo,Chave da item,Status,Prioridade,Criado", "Concluído,Alta,4 de agosto de 2026 23:30"],
    ["Samenvatting,Issuecode,Status,Prioriteit,Aangemaakt", "Gereed,Hoog,04/aug./26 23:30"],
    ["Podsumowanie,Klucz zgłoszenia,Status,Priorytet,Utworzono", "Gotowe,Wysoki,04/sie/26 23:30"],
    ["Тема,Ключ проблемы,Статус,Приоритет,Создано", "Готово,Высокий,04/авг/26 11:30 PM"],
  ])("is read with the headings %s", async (header, cells) => {
    const backlog = await backlogOf(`${header}\nLogin,AB-1,${cells}`);
    expect(backlog).toMatchObject({ format: "jira", warnings: [] });
    expect(backlog.tasks).toMatchObject([
      {
        key: "AB-1",
        title: "Login",
        status: "completed",
        priority: 4,
        created_at: Date.parse("2026-08-04T23:30Z"),
      },
    ]);
  });

  it("reads translated links, epics, resolutions and custom fields", async () => {
    const { tasks } = await backlogOf(
      `Résumé,Clé de ticket,Type de ticket,État,Résolution,Lien du ticket entrant (Blocks),Lien de ticket sortant (Blocks),Champs personnalisés (Start date)
      A,X-1,Epic,Fermé,Doublon,,X-2,
      B,X-2,Story,À faire,,,,01/déc./26
      C,X-3,Story,À faire,,X-2,,`,
    );
    expect(tasks).toMatchObject([
      { status: "cancelled", own: { is_project: true } },
      { blocked_by: ["X-1"], own: { is_project: false, start: "2026-12-01" } },
      { blocked_by: ["X-2"] },
    ]);
  });

  it("warns of links whose direction it cannot tell", async () => {
    const { warnings } = await backlogOf("Summary,Issue key,Linkki (Blocks)\nA,X-1,X-2");
    expect(warnings).toEqual([
      { row: 1, message: expect.stringContaining("blocked_by or blocks") },
    ]);
  });

  it("reads a team's own priorities by their words", async () => {
    const rows = ["P1-Immediate", "P2-High", "3 - Medium", "Low (P4)"].map(
      (word, n) => `A,X-${n},${word}`,
    );
    expect(await field("priority", `Summary,Issue key,Priority\n${rows.join("\n")}`)).toEqual([
      5, 4, 3, 2,
    ]);
  });

  it("does not guess at a month that could be two", async () => {
    expect(await field("due", "Title,Due\nA,04/jui/26\nB,04/juil./26")).toEqual([
      null,
      "2026-07-04",
    ]);
  });
});
