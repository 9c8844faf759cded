import * as fc from "fast-check";
import { expect, it } from "vitest";
import { csvRows } from "../../src/formats/backlogs/csv.ts";
import { CSV_HEADER, csvRow } from "../../src/formats/backlogs/export.ts";
import { Refusal } from "../../src/model/failure.ts";
import { parse, strict } from "../../src/model/parse.ts";
import { isOpen, STATUSES } from "../../src/model/task.ts";
import { NEW_TASK_ARGUMENTS } from "../../src/model/task-fields.ts";
import { fold } from "../../src/model/text.ts";
import { BACKLOGS, backlogOf } from "../support/backlogs.ts";

const SEED = 7;

const awkward = fc.constantFrom(..."'\"=+-@,;|[]\\ \t\r\n\u0001\uFEFFaé🙂", "title", "none", "[1]");
const text = fc.oneof(
  fc.string({ unit: awkward }),
  fc.string({ unit: "binary" }).map((value) => value.replaceAll("\0", "")),
);
const line = text.map((value) => value.replace(/[\r\n]/g, " ").trim() || "x");
const time = fc.integer({ min: 0, max: 4e12 }).map((ms) => new Date(ms).toISOString());
const exported = fc.record({
  title: line,
  description: text,
  status: fc.constantFrom(...STATUSES),
  priority: fc.integer({ min: 1, max: 5 }),
  labels: fc.uniqueArray(line, { selector: fold, maxLength: 3 }),
  assignee: fc.option(line),
  due: fc.oneof(time, fc.constantFrom(null, "2026-03-04", "2026-03-04T00:00+0530")),
  docs: fc.uniqueArray(line, { selector: fold, maxLength: 2 }),
  own: fc.record({
    is_project: fc.boolean(),
    start: fc.constantFrom(null, "2026-03-04", "2026-03-04T09:00+05:30"),
    repeat: fc.constantFrom(null, "weekly", "*/5 9,17 * * 1"),
    links: fc.subarray(["https://example.com/?a=1,2;3", "log.txt"]),
    checks: fc.uniqueArray(line, { selector: fold, maxLength: 2 }),
    review: fc.constantFrom(null, "any", "person"),
    paths: fc.subarray(["src/{a,b}/*.ts", "docs/"]),
    ask: fc.option(line),
    evidence: fc.subarray(["", "Ran it; 3 pass", "[1]"]),
    waiting_for: fc.constantFrom(null, "review"),
    metadata: fc.dictionary(fc.constantFrom("=a", 'b,"c"'), line, { noNullPrototype: true }),
  }),
  created_at: time,
  updated_at: time,
  completed_at: fc.option(time),
  notes: fc.array(fc.record({ author: line, at: time, text: text.filter(Boolean) }), {
    maxLength: 2,
  }),
});

it("an exported CSV holds no formula, and reads back as the same tasks", async () => {
  const property = fc.asyncProperty(fc.array(exported, { maxLength: 5 }), async (fields) => {
    const tasks = fields.map((task, index) => ({
      ...task,
      completed_at: isOpen(task.status) ? null : task.completed_at,
      id: `T-${index + 1}`,
      parent_id: index > 0 ? "T-1" : null,
      blocked_by: index > 2 ? ["T-3", "T-2"] : [],
    }));
    const file = CSV_HEADER + tasks.map((task) => csvRow({ ...task, ...task.own })).join("");
    expect([...csvRows([file], ",")].flat().filter((cell) => /^\s*[=+\-@]/.test(cell))).toEqual([]);

    const backlog = await backlogOf(file, { timezone: "America/Chicago" });
    expect(backlog).toMatchObject({ absent: [] });
    expect(backlog.warnings).toHaveLength(tasks.length > 0 ? 0 : 1);
    expect(backlog.tasks).toEqual(
      tasks.map(({ id, parent_id, ...task }, index) => ({
        ...task,
        row: index + 2,
        key: id,
        number: index + 1,
        parent: parent_id,
        created_at: Date.parse(task.created_at),
        updated_at: Date.parse(task.updated_at),
        completed_at: task.completed_at ? Date.parse(task.completed_at) : undefined,
        notes: task.notes.map((note) => ({ ...note, at: Date.parse(note.at) })),
      })),
    );
  });
  await fc.assert(property, { seed: SEED, numRuns: 300 });
});

it("CSV gives the same rows wherever it is cut into pieces", async () => {
  const rowsOf = (pieces) => {
    try {
      return [...csvRows(pieces, ",")];
    } catch (error) {
      return error.message;
    }
  };
  const piece = fc.string({ unit: fc.constantFrom(...'a,," \r\n'), maxLength: 6 });
  const property = fc.asyncProperty(fc.array(piece), async (pieces) => {
    expect(rowsOf(pieces)).toEqual(rowsOf([pieces.join("")]));
  });
  await fc.assert(property, { seed: SEED, numRuns: 1000 });
});

it("whatever the links, every task can start and finish in some order", async () => {
  const id = fc.nat(7);
  const links = fc.array(fc.tuple(fc.option(id, { freq: 2 }), fc.array(id, { maxLength: 3 })), {
    minLength: 8,
    maxLength: 8,
  });
  const property = fc.asyncProperty(links, async (rows) => {
    const lines = rows.map(
      ([parent, blockers], n) => `${n},A,${parent ?? ""},${blockers.join(" ")}`,
    );
    const { tasks } = await backlogOf(`id,title,parent,blocked by\n${lines.join("\n")}`);
    const started = new Set([null]);
    const finished = new Set();
    for (let round = 0; round < 16; round++) {
      for (const { key, parent, blocked_by } of tasks) {
        if (started.has(parent) && blocked_by.every((other) => finished.has(other)))
          started.add(key);
        const subtasks = tasks.filter((task) => task.parent === key);
        if (started.has(key) && subtasks.every((task) => finished.has(task.key))) finished.add(key);
      }
    }
    expect(finished.size).toBe(8);
  });
  await fc.assert(property, { seed: SEED, numRuns: 300 });
});

it("a damaged file gives valid tasks in order, or a refusal", async () => {
  const Fields = strict(NEW_TASK_ARGUMENTS);
  const inserted = fc.constantFrom(
    "",
    '"',
    ",",
    "\n",
    "{",
    "]",
    "null",
    "9",
    "-",
    "\\u0000",
    "é",
    "/",
  );
  const edits = fc.array(fc.tuple(fc.nat(), fc.nat(12), inserted), { minLength: 1, maxLength: 3 });
  const files = fc.constantFrom(...Object.values(BACKLOGS));
  const property = fc.asyncProperty(files, edits, async (file, changes) => {
    const damaged = changes.reduce((whole, [place, length, insert]) => {
      const at = place % whole.length;
      return whole.slice(0, at) + insert + whole.slice(at + length);
    }, file);
    const backlog = await backlogOf(damaged, { timezone: "Europe/Paris" }).catch((error) => {
      if (!(error instanceof Refusal)) throw error;
    });
    const seen = new Set([null]);
    for (const task of backlog?.tasks ?? []) {
      const { title, description, priority, labels, assignee, due } = task;
      parse(Fields, {
        title,
        description,
        priority,
        labels,
        assignee: assignee ?? undefined,
        due: due ?? undefined,
      });
      expect([
        task.created_at,
        task.completed_at,
        ...task.notes.map((note) => note.at),
      ]).not.toContain(NaN);
      expect([task.parent, ...task.blocked_by].filter((key) => !seen.has(key))).toEqual([]);
      expect(seen.has(task.key)).toBe(false);
      seen.add(task.key);
    }
  });
  await fc.assert(property, { seed: SEED, numRuns: 1500 });
});
