import { expect, test } from "vitest";
import { times } from "../support/clients.ts";
import { filing } from "../support/transfer.ts";

// A list is read in one of several ways, by how common its matches are and where they lie. Each must
// give what filtering and sorting all the tasks would.

const SIZE = 6000;
const OLD = 4000;

/** Task 1 is a project and task 2 a plain parent. Each holds a third of the rest, partly through tasks 3 and 4. */
function taskAt(n) {
  const isOld = n > 4 && n <= OLD;
  return {
    n,
    status: isOld ? (n % 17 ? "completed" : "cancelled") : n % 11 ? "pending" : "waiting",
    priority: 1 + (((n * n) % 7) % 5),
    labels: [n % 2 && "odd", isOld && "old", n % 500 === 7 && "rare"].filter(Boolean),
    assignee: n % 5 < 2 ? "Ana" : "",
    due: n % 3 ? `2030-01-${10 + (n % 19)}` : "",
    parent: n <= 2 ? 0 : n <= 4 ? n - 2 : [1, 2, 3, 4, 0, 0][n % 6],
    metadata: n % 4 ? { team: isOld ? "old" : "new" } : {},
    docs: n === 3 || n % 7 === 0 ? "spec.md" : "",
  };
}

async function backlog() {
  const w = await filing();
  await w.call("write_document", { doc_id: "spec.md", content: "Text" });
  const tasks = times(SIZE, (index) => taskAt(index + 1));
  const rows = tasks.map((task) =>
    [
      ...[`T-${task.n}`, "Task", task.status, task.priority, `"${task.labels}"`, task.assignee],
      ...[task.due, task.parent ? `T-${task.parent}` : "", "", task.docs, task.n === 1],
      `"${JSON.stringify(task.metadata).replaceAll('"', '""')}"`,
    ].join(),
  );
  const header =
    "id,title,status,priority,labels,assignee,due,parent_id,blocked_by,docs,is_project,metadata";
  expect((await w.import([header, ...rows].join("\n"))).warnings).toEqual([]);
  // Some old tasks are touched again, and then enough new ones that those are far back in the log.
  for (const first of [101, 2001, 5001, 5201, 5401])
    await w.call("update_tasks", { task_ids: times(200, (n) => first + n), note: "Seen" });
  for (const { id, last_entry } of await w.sql("SELECT id, last_entry FROM tasks"))
    tasks[id - 1].last_entry = last_entry;
  return { w, tasks };
}

const isOpen = ({ status }) => status === "pending" || status === "waiting";
const FILTERS = [
  [{}, () => true],
  [{ status_filter: "completed" }, ({ status }) => status === "completed"],
  [{ label: "old" }, ({ labels }) => labels.includes("old")],
  [{ label: "rare" }, ({ labels }) => labels.includes("rare")],
  [{ assignee: "Ana" }, ({ assignee }) => assignee === "Ana"],
  [{ under: "T-1" }, ({ parent }) => parent === 1 || parent === 3],
  [{ under: "T-2" }, ({ parent }) => parent === 2 || parent === 4],
  [{ metadata: { team: "new" } }, ({ metadata }) => metadata.team === "new"],
  [{ metadata: { team: "" } }, ({ metadata }) => !metadata.team],
  [{ doc: "spec.md" }, ({ docs, parent }) => docs !== "" || parent === 3],
  [{ due_before: "2030-01-20" }, ({ due }) => due !== "" && due < "2030-01-20"],
];
const KEYS = {
  priority: (task) => Number(!isOpen(task)),
  due: ({ due }) => (due ? Date.parse(due) : 9e15),
  created: ({ n }) => -n,
  updated: ({ last_entry }) => -last_entry,
};

/** The ids on the first pages of a list, and its total. */
async function listed(w, query, pages, limit) {
  const ids = [];
  let page = {};
  do {
    page = await w.call("list_tasks", { ...query, limit, brief: true, cursor: page.next_cursor });
    ids.push(...page.lines.map((line) => Number(/T-(\d+)/.exec(line)[1])));
  } while (page.next_cursor && --pages > 0);
  return { ids, total: page.total };
}

test("every sort of every filter and pair gives what sorting all the tasks would", async () => {
  const { w, tasks } = await backlog();
  for (const [first, [one, passesOne]] of FILTERS.entries()) {
    for (const [other, passesOther] of FILTERS.slice(first + 1)) {
      if (Object.keys(one)[0] === Object.keys(other)[0]) continue;
      const matches = tasks.filter((task) => passesOne(task) && passesOther(task));
      for (const [sort, key] of Object.entries(KEYS)) {
        const query = { ...one, ...other, sort };
        const sorted = matches
          .toSorted((a, b) => key(a) - key(b) || b.priority - a.priority || a.n - b.n)
          .map(({ n }) => n);
        // One filter alone is followed to its end.
        const [pages, limit] = first === 0 && other.label === "old" ? [99, 200] : [2, 20];
        expect(await listed(w, query, pages, limit), JSON.stringify(query)).toEqual({
          ids: sorted.slice(0, pages * limit),
          total: Math.min(sorted.length, 1000),
        });
      }
    }
  }

  // No sort reads every match, and a claim does not climb from each ready task to look for a label.
  const read = async (...call) => (await w.rowsOf(() => w.call(...call))).read;
  for (const sort of Object.keys(KEYS))
    expect.soft(await read("list_tasks", { sort }), sort).toBeLessThan(SIZE * 0.75);
  const finished = { with_label: "old" };
  expect((await w.call("claim_task", finished)).task).toBeUndefined();
  expect(await read("claim_task", finished)).toBeLessThan(3 * SIZE);
});
