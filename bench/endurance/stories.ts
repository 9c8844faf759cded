import assert from "node:assert/strict";
import type { DocketClient, ToolArguments } from "../../src/client/index.ts";
import { docxOf } from "../../test/support/files.ts";
import type { Ledger } from "./ledger.ts";

// The work that goes on while the server is killed. A story fails at once if a step is refused, and
// leaves in the ledger what must be true at the end.

interface Stage {
  author: DocketClient;
  /** Has another key, and so may review the author's work. */
  reviewer: DocketClient;
  ledger: Ledger;
  /** Is in no other story. */
  word: string;
}
export type Story = (stage: Stage) => Promise<void>;

async function create({ author, ledger }: Stage, fields: ToolArguments<"create_task">) {
  const { task } = await ledger.write(author, "create_task", fields);
  ledger.titles.push(task.title);
  return task.id;
}

async function claim({ ledger, word }: Stage, by: DocketClient, args: ToolArguments<"claim_task">) {
  const { task, claim, reason } = await ledger.write(by, "claim_task", { agent: word, ...args });
  assert(task?.id && claim, `${word} could claim nothing: ${reason}`);
  return { task_id: task.id, claim };
}

/** All writers share one queue and one document. */
async function chain(stage: Stage) {
  const { author, ledger, word } = stage;
  const labels = ["chain"];
  const first = await create(stage, { title: `${word} first`, labels });
  const second = await create(stage, { title: `${word} second`, labels, blocked_by: [first] });
  ledger.expectTask(second, word, { blocked_by: [first] });

  const line = { doc_id: "log.md", mode: "append", content: `${word}\n` } as const;
  await ledger.write(author, "write_document", line);
  ledger.lines.push(word);

  const held = await claim(stage, author, { with_label: "chain" });
  await ledger.write(author, "update_task", { ...held, status: "completed", note: word });
  ledger.expectTask(held.task_id, word, { status: "completed", completed_by: word });
}

/** A project's task is rejected once and then approved. Its spec changes while it is held, and again afterwards. */
async function reviewedPlan(stage: Stage) {
  const { author, reviewer, ledger, word } = stage;
  const doc_id = `specs/${word}.md`;
  await ledger.write(author, "write_document", { doc_id, content: "# Fees\n\nThe fee is one.\n" });
  const fields = { paths: [`src/${word}/**`], metadata: { story: word }, links: [doc_id] };
  const plan: ToolArguments<"create_tasks">["tasks"] = [
    { ref: "top", title: `${word} project`, is_project: true, review: "any" },
    {
      title: `${word} build`,
      parent_id: "top",
      checks: ["It is paid"],
      docs: [`${doc_id}#Fees`],
      ...fields,
    },
    { title: `${word} later`, parent_id: "top", start: "2999-01-01" },
  ];
  const { tasks } = await ledger.write(author, "create_tasks", { tasks: plan });
  ledger.titles.push(...plan.map(({ title }) => title));
  const [under = "", build = "", later = ""] = tasks.map(({ id }) => id);

  for (const [verdict, old_str, new_str] of [
    ["reject", "one", "two"],
    ["approve", "two", "three"],
  ] as const) {
    const held = await claim(stage, author, { under });
    await ledger.write(reviewer, "edit_document", { doc_id, old_str, new_str });
    const done = { ...held, status: "completed" as const, evidence: [new_str] };
    await assert.rejects(author.call("update_task", done), /spec of \S+ has changed/);
    await ledger.write(author, "update_task", { ...done, accept_doc_changes: true });
    const review = await claim(stage, reviewer, { under, review: true });
    await ledger.write(reviewer, "update_task", { ...review, verdict, note: `${word} ${verdict}` });
  }
  await ledger.write(reviewer, "edit_document", { doc_id, old_str: "three", new_str: "four" });

  ledger.expectTask(under, word, { progress: { done: 1, total: 2 } });
  ledger.expectTask(build, word, { status: "completed", evidence: ["three"], outdated: true });
  ledger.expectTask(build, word, fields);
  ledger.expectTask(later, word, { project_id: under, ready: false, start: "2999-01-01" });
}

/** The holder asks, is answered, and finishes a task that repeats. */
async function questionAndRepeat(stage: Stage) {
  const { author, reviewer, ledger, word } = stage;
  const task_id = await create(stage, { title: word, repeat: "weekly", due: "2999-01-01" });
  const asking = await claim(stage, author, { task_id });
  await ledger.write(author, "update_task", { ...asking, status: "waiting", note: `${word}?` });
  await ledger.write(reviewer, "update_task", { task_id, status: "pending", note: `${word}.` });
  const held = await claim(stage, author, { task_id });
  const { task } = await ledger.write(author, "update_task", { ...held, status: "completed" });
  assert(task.next_occurrence, `${task_id} did not repeat`);
  ledger.titles.push(word);

  ledger.expectTask(task_id, word, { status: "completed" });
  ledger.expectTask(task.next_occurrence, word, { status: "pending", due: "2999-01-08" });
}

/** Mistakes are made and taken back. */
async function mistakes(stage: Stage) {
  const { author, ledger, word } = stage;
  const task_id = await create(stage, { title: word, metadata: { size: "small" } });
  await ledger.write(author, "delete_task", { task_id });
  await ledger.write(author, "restore", { id: task_id });
  const mistake = { task_id, title: "A mistake", metadata: { size: "large" } };
  const { change = 0 } = await ledger.write(author, "update_task", mistake);
  const { undone_count } = await ledger.write(author, "undo", { change_ids: [change] });
  assert.equal(undone_count, 1);
  ledger.expectTask(task_id, word, { title: word, metadata: { size: "small" }, version: 5 });
}

/** A Word file is uploaded, deleted and brought back. */
async function upload({ author, ledger, word }: Stage) {
  const doc_id = `files/${word}.docx`;
  const file = new Uint8Array(docxOf([{ heading: word }]));
  await author.upload(doc_id, new Blob([file]));
  // The repeat of an upload finds the file there, and names no change.
  const { changes } = await author.call("list_changes", { target: doc_id });
  assert.equal(changes.length, 1, `${doc_id} was stored more than once`);
  ledger.changes.push(...changes.map(({ id }) => id));
  await ledger.write(author, "delete_document", { doc_id });
  await ledger.write(author, "restore", { id: doc_id });

  ledger.checks.push(async (docket) => {
    assert.deepEqual(await (await docket.download(doc_id)).bytes(), file);
    const { results } = await docket.call("search", { query: word });
    assert.partialDeepStrictEqual(results, [{ id: doc_id }]);
  });
}

/** Imports a backlog, and then the same one with a row changed. */
export async function importTwice({ author, ledger, word }: Stage, rows: number) {
  const titles = Array.from({ length: rows }, (_, row) => `Row ${row} of ${word}`);
  const sheet = (priority: number) => {
    const lines = titles.map((title, row) => `${word}-${row},${title},${row ? 1 : priority}`);
    return new Blob([["id,title,priority", ...lines].join("\n")]);
  };
  for (const priority of [2, 5]) {
    const { change } = await author.import(sheet(priority), { source: word });
    assert(change, `An import of ${word} names no change`);
    ledger.changes.push(change);
  }
  ledger.titles.push(...titles);

  ledger.checks.push(async (docket) => {
    const source_id = `${word}-0`;
    const { results } = await docket.call("search", { query: source_id });
    const { task } = await docket.call("get_task", { task_id: `${results[0]?.id}` });
    assert.partialDeepStrictEqual(task, { title: titles[0], source_id, priority: 5, version: 2 });
  });
}

export const STORIES: Story[] = [chain, reviewedPlan, questionAndRepeat, mistakes, upload];
