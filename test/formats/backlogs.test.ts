import { describe, expect, it } from "vitest";
import { BACKLOGS, backlogOf, jsonLines } from "../support/backlogs.ts";
import { xlsxOf } from "../support/files.ts";

const at = Date.parse;
const field = async (name, file, options?) =>
  (await backlogOf(file, options)).tasks.map((task) => task[name]);

describe("every source", () => {
  it.each(Object.entries(BACKLOGS))("%s is detected, with its links", async (format, file) => {
    const backlog = await backlogOf(file);
    expect(backlog).toMatchObject({ format, count: 4, warnings: [] });
    const task = (title) => backlog.tasks.find((one) => one.title === title);
    const card = task("Take card payments");
    expect(card.parent).toBe(task("Launch checkout").key);
    if (format !== "todoist") expect(card.blocked_by).toEqual([task("Choose a provider").key]);
    if (format !== "taskmaster") {
      expect(card).toMatchObject({ labels: ["backend", "payments"], assignee: "alice" });
    }
  });

  it.each(Object.entries(BACKLOGS))("%s reads the same a byte at a time", async (_, file) => {
    const whole = await backlogOf(file);
    expect(await backlogOf(file, {}, 1)).toEqual(whole);
  });

  it.each([
    [
      "beads",
      jsonLines(...[0, 1, 2, 3, 4].map((n) => ({ id: `a-${n}`, title: "A", priority: n }))),
      [5, 4, 3, 2, 1],
    ],
    [
      "Task Master",
      JSON.stringify({
        tasks: ["critical", "high", "medium", "low"].map((priority, id) => ({
          id,
          title: "A",
          priority,
        })),
      }),
      [5, 4, 3, 2],
    ],
    [
      "Linear",
      "ID,Title,Canceled,Priority\nA-1,A,,Urgent\nA-2,A,,Low\nA-3,A,,No priority",
      [5, 2, 1],
    ],
    ["Jira", "Issue key,Summary,Priority\nA-1,A,Highest\nA-2,A,Lowest", [5, 1]],
    [
      "older Jira",
      "Issue key,Summary,Priority\nA-1,A,Blocker\nA-2,A,Critical\nA-3,A,Trivial",
      [5, 4, 1],
    ],
    ["Todoist", "TYPE,CONTENT,PRIORITY\ntask,A,1\ntask,B,2\ntask,C,4", [5, 4, 1]],
    ["a sheet", "Title,Priority\nA,5\nB,1\nC,URGENT\nD,P0\nE,3.0\nF,", [5, 1, 5, 5, 3, 1]],
  ])("the priorities of %s are put on our scale", async (_, file, priorities) => {
    expect(await field("priority", file)).toEqual(priorities);
  });
});

describe("beads", () => {
  it("keeps comments, dates and the text that has no field", async () => {
    const { tasks, absent } = await backlogOf(BACKLOGS.beads);
    expect(tasks.map(({ key, status }) => [key, status])).toEqual([
      ["shop-a1", "pending"],
      ["shop-a1.1", "completed"],
      ["shop-a1.2", "in_progress"],
      ["shop-b7", "waiting"],
    ]);
    expect(tasks[0].description).toBe("Customers can pay.\n\nDesign: One page.\nType: epic");
    expect(tasks[0].created_at).toBe(at("2026-10-01T16:00:00.123Z"));
    expect(tasks[2]).toMatchObject({
      row: 2,
      due: "2026-11-20T17:00:00Z",
      description: "Link (related): shop-b7",
      notes: [{ author: "bob", at: at("2026-10-03T10:15:00Z"), text: "Keys are ready." }],
    });
    expect(absent).toEqual(["docs"]);
  });
});

describe("Task Master", () => {
  it("keeps the ids of each tag apart", async () => {
    const keys = await field("key", BACKLOGS.taskmaster);
    expect(keys).toEqual(["master/1", "master/1.1", "master/1.2", "polish/1"]);
  });

  it("reads a subtask's bare number as a sibling, and a dotted one from the top", async () => {
    const subtasks = [
      { id: 1, title: "B1" },
      { id: 2, title: "B2", dependencies: ["1", "1.1"] },
    ];
    const tasks = [
      { id: 1, title: "A", subtasks: [{ id: 1, title: "A1" }] },
      { id: "2", title: "B", dependencies: [1], subtasks },
    ];
    const blockers = await field("blocked_by", JSON.stringify({ tasks }));
    expect(blockers).toEqual([[], [], ["master/1"], [], ["master/2.1", "master/1.1"]]);
  });
});

describe("GitHub", () => {
  it("tells cancelled from completed, and keeps further assignees", async () => {
    const { tasks } = await backlogOf(BACKLOGS.github);
    expect(tasks.map(({ key, status }) => [key, status])).toEqual([
      ["example/shop#4", "cancelled"],
      ["example/shop#1", "pending"],
      ["example/shop#2", "completed"],
      ["example/shop#3", "pending"],
    ]);
    expect(tasks[3].description).toContain("Also assigned: bob");
    expect(tasks[3].notes).toMatchObject([{ author: "bob", text: "Keys are ready." }]);
  });

  it("does not take another repository's issue for one of the same number", async () => {
    const issue = (repository, number) => ({
      number,
      title: "A",
      url: `https://github.com/example/${repository}/issues/${number}`,
    });
    const blockedBy = { nodes: [issue("other", 1)], totalCount: 1 };
    const file = JSON.stringify([issue("shop", 1), { ...issue("shop", 2), blockedBy }]);
    const { tasks } = await backlogOf(file);
    expect(tasks[1].blocked_by).toEqual([]);
    expect(tasks[1].loose).toMatchObject([{ role: "blocker", name: "example/other#1" }]);
  });

  it("says nothing about fields that were not exported", async () => {
    const { absent } = await backlogOf('[{"number":1,"title":"A","state":"OPEN"}]');
    expect(absent).toEqual(expect.arrayContaining(["description", "labels", "priority"]));
    expect(absent).not.toContain("status");
  });
});

describe("Linear", () => {
  it("trusts the dates over a team's own statuses, and removes the formula guard", async () => {
    const { tasks } = await backlogOf(BACKLOGS.linear);
    expect(tasks.map((task) => task.status)).toEqual([
      "pending",
      "completed",
      "in_progress",
      "cancelled",
    ]);
    expect(tasks[0].description).toBe("- Customers can pay.\n\nTeam: Shop");
    expect(tasks[0].created_at).toBe(at("2026-05-13T11:21:41Z"));
    expect(tasks[2].description).toContain("Status: Cooking");
  });
});

describe("Jira", () => {
  it("reads repeated columns, and times in the workspace's zone", async () => {
    const { tasks } = await backlogOf(BACKLOGS.jira, { timezone: "Europe/Paris" });
    expect(tasks.map((task) => task.status)).toEqual([
      "pending",
      "completed",
      "in_progress",
      "cancelled",
    ]);
    expect(tasks[2].due).toBe("2026-11-20");
    expect(tasks[2].notes).toEqual([
      { author: "bob", at: at("2026-10-03T08:15:00Z"), text: "Keys are ready." },
      { author: "alice", at: at("2026-10-04T12:30:00Z"), text: "Thanks; trying them." },
    ]);
  });

  it("reads an outward link as blocking the other issue", async () => {
    const file = "Summary,Issue key,Outward issue link (Blocks)\nA,X-1,\nB,X-2,X-1";
    expect(await field("blocked_by", file)).toEqual([[], ["X-2"]]);
  });
});

describe("Todoist", () => {
  it("puts a note on the task above, and keeps sections and free-text dates", async () => {
    const { tasks, absent } = await backlogOf(BACKLOGS.todoist);
    expect(tasks[2]).toMatchObject({
      due: "2026-11-20",
      description: "Date: every monday",
      notes: [{ author: "bob", text: "Keys are ready." }],
    });
    expect(tasks[3]).toMatchObject({ parent: null, description: "Section: Later" });
    expect(absent).toContain("status");
  });

  it("gives tasks keys that outlast reordering, though their titles repeat", async () => {
    const [a, b] = ["task,A,1\ntask,Test,2\n", "task,B,1\ntask,Test,2\ntask,Test,2\n"];
    const keys = await field("key", `TYPE,CONTENT,INDENT\n${a}${b}`);
    const moved = await field("key", `TYPE,CONTENT,INDENT\n${b}${a}`);
    expect(new Set(keys).size).toBe(5);
    expect(moved).toEqual([...keys.slice(2), ...keys.slice(0, 2)]);
  });
});

describe("any table", () => {
  it("keeps unknown columns in the description, and lists the fields it lacks", async () => {
    const { tasks, absent } = await backlogOf("Name,Estimate,Done\nA,3 days,x\nB,,");
    expect(tasks).toMatchObject([
      { description: "Estimate: 3 days", status: "completed" },
      { description: "", status: "pending" },
    ]);
    expect(absent).toEqual([
      "description",
      "priority",
      "labels",
      "assignee",
      "due",
      "parent",
      "blocked_by",
      "docs",
    ]);
  });

  it("links by title where there are no ids", async () => {
    const { tasks } = await backlogOf(
      "Task,Parent,Depends on\nPack,Move house,Buy boxes\nMove house,,\nBuy boxes,,",
    );
    expect(tasks[2]).toMatchObject({ parent: tasks[0].key, blocked_by: [tasks[1].key] });
  });

  it("keeps a status or priority that it does not know, with a warning", async () => {
    const { tasks, warningCount } = await backlogOf("Title,Status,Priority\nA,Simmering,9");
    expect(tasks).toMatchObject([
      { status: "pending", description: "Status: Simmering\nPriority: 9" },
    ]);
    expect(warningCount).toBe(2);
  });

  it("finds the backlog in a workbook, and says which sheets it left", async () => {
    const rows = [["Plan"], [], ["Task", "Due", "Priority"], ["A", new Date("2026-03-04"), 4]];
    const backlog = await backlogOf(xlsxOf({ Budget: [["Rent", 5]], Work: rows }));
    expect(backlog.format).toBe("xlsx");
    expect(backlog.tasks).toMatchObject([{ row: 4, title: "A", due: "2026-03-04", priority: 4 }]);
    expect(backlog.warnings[0].message).toContain('"Budget"');
  });
});
