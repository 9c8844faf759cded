import { setTimeout as sleep } from "node:timers/promises";
import { median, printTable } from "./report.ts";
import type { Docket } from "./servers.ts";

// What many agents on one workspace cost it: drift, waiting for work, and undo.

const times = <Item>(count: number, make: (index: number) => Item) =>
  Array.from({ length: count }, (_, index) => make(index));

async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

async function medianOf(count: number, work: (index: number) => Promise<unknown>): Promise<string> {
  const samples = [];
  for (let index = 0; index < count; index++) samples.push(await timed(() => work(index)));
  return median(samples).toFixed(1);
}

async function driftRows(server: Docket): Promise<string[][]> {
  const { docket } = await server.newWorkspace();
  const sections = times(
    250,
    (n) => `# Part ${n}\n${"The system shall do as it is told.\n".repeat(120)}`,
  );
  await docket.call("write_document", {
    doc_id: "spec.md",
    content: `${sections.join("")}# Log\nEntry 0.\n`,
  });
  await docket.call("create_tasks", {
    tasks: times(25, (n) => ({ title: `Task ${n}`, docs: [`spec.md#Part ${n}`] })),
  });
  for (let count = 0; count < 25; count++) await docket.call("claim_task", {});

  const list = () => medianOf(200, () => docket.call("list_tasks", {}));
  const before = await list();
  const edit = await medianOf(300, (n) =>
    docket.call("edit_document", {
      doc_id: "spec.md",
      old_str: `Entry ${n}.`,
      new_str: `Entry ${n + 1}.`,
    }),
  );
  return [
    ["List 25 claimed tasks that link to a 1 MiB spec", before],
    ["Edit a section of it that none links to", edit],
    ["The same list after 300 such edits", await list()],
  ];
}

async function waitRow(server: Docket, waiters: number): Promise<string[]> {
  const { docket } = await server.newWorkspace();
  const waits = [];
  for (let index = 0; index < waiters; index++) {
    waits.push(docket.call("claim_task", { wait_seconds: 25, agent: `agent ${index}` }));
    await sleep(10);
  }
  await sleep(1000);
  const unanswered = new Set(waits);
  for (const wait of waits) wait.then(() => unanswered.delete(wait));
  const handedOut = await medianOf(20, () =>
    Promise.all([Promise.race(unanswered), docket.call("create_task", { title: "Job" })]),
  );
  if (unanswered.size > 0)
    await docket.call("create_tasks", { tasks: times(unanswered.size, () => ({ title: "Job" })) });
  await Promise.all(waits);
  return [`From creating a task to its claim, with ${waiters} waiting`, handedOut];
}

async function undoRow(server: Docket): Promise<string[]> {
  const { docket } = await server.newWorkspace();
  await docket.call("create_task", { title: "Contested" });
  for (let turn = 0; turn < 2000; turn++)
    await docket.call("update_task", {
      task_id: "T-1",
      description: `${turn}`,
      agent: turn % 2 ? "b" : "a",
    });
  const undo = await medianOf(5, () => docket.call("undo", { actor: "a", since: "yesterday" }));
  return ["Undo one of two agents that each set a description 1,000 times", undo];
}

export async function measureAgents(server: Docket): Promise<void> {
  const rows = [
    ...(await driftRows(server)),
    await waitRow(server, 20),
    await waitRow(server, 200),
    await undoRow(server),
  ];
  printTable("Many agents", ["Work", "Median ms"], rows);
}
