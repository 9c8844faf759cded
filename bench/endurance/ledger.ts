import assert from "node:assert/strict";
import type { DocketClient, ToolArguments, ToolName } from "../../src/client/index.ts";

/** What the server has said that it stored. Each title, note and line holds a word that no other story has. */
export class Ledger {
  readonly titles: string[] = [];
  readonly notes: string[] = [];
  /** Of the document that all writers append to. */
  readonly lines: string[] = [];
  readonly changes: number[] = [];
  /** How each story must have ended. */
  readonly checks: ((docket: DocketClient) => Promise<void>)[] = [];

  /** Calls a tool, and records its change and its note. */
  async write<Name extends ToolName>(docket: DocketClient, name: Name, args: ToolArguments<Name>) {
    const result = await docket.call(name, args);
    const { change } = Object(result);
    const { note } = Object(args);
    if (change) this.changes.push(change);
    if (note) this.notes.push(note);
    return result;
  }

  /** In the end, the task must have these fields, and search must find it by `word`. */
  expectTask(task_id: string, word: string, fields: object): void {
    this.checks.push(async (docket) => {
      assert.partialDeepStrictEqual((await docket.call("get_task", { task_id })).task, fields);
      const { results } = await docket.call("search", { query: word });
      assert(
        results.some(({ id }) => id === task_id),
        `Search does not find ${task_id} by ${word}`,
      );
    });
  }

  /** Fails unless the workspace holds all of this, once, and nothing else. */
  async verify(docket: DocketClient): Promise<void> {
    const tasks = await Array.fromAsync(docket.tasks());
    const entries = await Array.fromAsync(docket.changes());
    const { content } = await docket.readDocument({ doc_id: "log.md" });
    const titles = tasks.map(({ title }) => title);
    const notes = entries.flatMap(({ note }) => note ?? []);
    assertSame("tasks", titles, this.titles);
    assertSame("notes", notes, this.notes);
    assertSame("lines", content.split("\n").filter(Boolean), this.lines);
    assertSame("changes", [...new Set(entries.map(({ id }) => id))], this.changes);

    const chained = tasks.filter(({ labels }) => labels.includes("chain"));
    const done = new Set(chained.flatMap(({ id, status }) => (status === "completed" ? id : [])));
    const free = chained.filter(
      ({ status, blocked_by }) => status === "pending" && blocked_by.every((id) => done.has(id)),
    );
    const ready = await Array.fromAsync(docket.tasks({ ready: true, label: "chain" }));
    assertSame("ready tasks", ready.map(idOf), free.map(idOf));

    const pending = this.checks.values();
    const checker = async () => {
      for (const check of pending) await check(docket);
    };
    await Promise.all(Array.from({ length: 4 }, checker));
  }
}

const idOf = ({ id }: { id: string }) => id;

function assertSame(what: string, found: unknown[], acknowledged: unknown[]): void {
  const surplus = new Map<unknown, number>();
  for (const value of found) surplus.set(value, (surplus.get(value) ?? 0) + 1);
  for (const value of acknowledged) surplus.set(value, (surplus.get(value) ?? 0) - 1);
  const wrong = [...surplus].filter(([, count]) => count !== 0).slice(0, 10);
  assert.deepEqual(wrong, [], `Some ${what} are there more or less often than was acknowledged`);
}
