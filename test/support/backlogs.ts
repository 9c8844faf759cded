import { readBacklog } from "../../src/formats/backlogs/read.ts";

const lines = (...rows: string[]) => `${rows.join("\n")}\n`;
export const jsonLines = (...rows: unknown[]) => lines(...rows.map((row) => JSON.stringify(row)));

const ISSUES = "https://github.com/example/shop/issues";

/** One small project as each tool exports it: four tasks, among them a parent and a blocker. */
export const BACKLOGS = {
  beads: jsonLines(
    {
      id: "shop-a1",
      title: "Launch checkout",
      description: "Customers can pay.",
      design: "One page.",
      status: "open",
      priority: 0,
      issue_type: "epic",
      created_at: "2026-10-01T09:00:00.123456-07:00",
    },
    {
      id: "shop-a1.2",
      title: "Take card payments",
      status: "in_progress",
      priority: 1,
      assignee: "alice",
      labels: ["backend", "payments"],
      due_at: "2026-11-20T17:00:00Z",
      dependencies: [
        { issue_id: "shop-a1.2", depends_on_id: "shop-a1", type: "parent-child" },
        { issue_id: "shop-a1.2", depends_on_id: "shop-a1.1", type: "blocks" },
        { issue_id: "shop-a1.2", depends_on_id: "shop-b7", type: "related" },
      ],
      comments: [{ author: "bob", text: "Keys are ready.", created_at: "2026-10-03T10:15:00Z" }],
    },
    {
      id: "shop-a1.1",
      title: "Choose a provider",
      status: "closed",
      priority: 2,
      closed_at: "2026-10-02T12:00:00Z",
      dependencies: [{ issue_id: "shop-a1.1", depends_on_id: "shop-a1", type: "parent-child" }],
    },
    { id: "shop-b7", title: "Tidy the café page", status: "deferred", priority: 4 },
    { id: "shop-c3", title: "Deleted", status: "tombstone", priority: 2 },
    { _type: "memory", key: "deploys", value: "Never on a Friday." },
  ),
  taskmaster: JSON.stringify(
    {
      master: {
        tasks: [
          {
            id: 1,
            title: "Launch checkout",
            description: "Customers can pay.",
            details: "One page.",
            testStrategy: "Pay with a test card.",
            status: "pending",
            priority: "critical",
            dependencies: [],
            subtasks: [
              { id: 1, title: "Choose a provider", status: "done", dependencies: [] },
              { id: 2, title: "Take card payments", status: "in-progress", dependencies: [1] },
            ],
          },
        ],
        metadata: { created: "2026-10-01T09:00:00.000Z" },
      },
      polish: {
        tasks: [{ id: "1", title: "Tidy the café page", status: "deferred", priority: "low" }],
      },
    },
    null,
    2,
  ),
  github: JSON.stringify([
    {
      number: 4,
      title: "Tidy the café page",
      body: "",
      state: "CLOSED",
      stateReason: "NOT_PLANNED",
      url: `${ISSUES}/4`,
    },
    {
      number: 3,
      title: "Take card payments",
      body: "",
      state: "OPEN",
      labels: [{ name: "backend" }, { name: "payments" }],
      assignees: [{ login: "alice" }, { login: "bob" }],
      comments: [
        { author: { login: "bob" }, body: "Keys are ready.", createdAt: "2026-10-03T10:15:00Z" },
      ],
      parent: { number: 1, url: `${ISSUES}/1` },
      blockedBy: { nodes: [{ number: 2, url: `${ISSUES}/2` }], totalCount: 1 },
      url: `${ISSUES}/3`,
    },
    {
      number: 2,
      title: "Choose a provider",
      body: "",
      state: "CLOSED",
      stateReason: "COMPLETED",
      closedAt: "2026-10-02T12:00:00Z",
      parent: { number: 1, url: `${ISSUES}/1` },
      url: `${ISSUES}/2`,
    },
    {
      number: 1,
      title: "Launch checkout",
      body: "Customers can pay.",
      state: "OPEN",
      parent: null,
      url: `${ISSUES}/1`,
    },
  ]),
  linear: lines(
    "ID,Team,Title,Description,Status,Priority,Assignee,Labels,Created,Started,Completed,Canceled,Due Date,Parent issue,Blocked by",
    "SHOP-1,Shop,Launch checkout,'- Customers can pay.,Todo,Urgent,,,Wed May 13 2026 11:21:41 GMT+0000 (GMT+00:00),,,,,,",
    'SHOP-3,Shop,Take card payments,,Cooking,High,alice,"backend, payments",2026-10-01T09:00:00.000Z,2026-10-02T13:00:00.000Z,,,2026-11-20,SHOP-1,SHOP-2',
    "SHOP-2,Shop,Choose a provider,,Landed,Low,,,2026-10-01T09:00:00.000Z,,2026-10-02T12:00:00.000Z,,,SHOP-1,",
    "SHOP-4,Shop,Tidy the café page,,Binned,No priority,,,2026-10-01T09:00:00.000Z,,,2026-10-05T08:00:00.000Z,,,",
  ),
  jira: lines(
    "Summary,Issue key,Issue id,Issue Type,Status,Status Category,Resolution,Priority,Assignee,Description,Labels,Labels,Comment,Comment,Due date,Resolved,Parent,Inward issue link (Blocks),Outward issue link (Blocks)",
    "Launch checkout,SHOP-1,10001,Epic,To Do,To Do,,Highest,,Customers can pay.,,,,,,,,,",
    "Take card payments,SHOP-3,10003,Task,Cooking,In Progress,,High,alice,,backend,payments,03/Oct/26 10:15 AM;bob;Keys are ready.,04/Oct/26 2:30 PM;alice;Thanks; trying them.,20/Nov/26 12:00 AM,,10001,SHOP-2,",
    "Choose a provider,SHOP-2,10002,Task,Done,Done,Done,Medium,,,,,,,,02/Oct/26 12:00 PM,10001,,SHOP-3",
    "Tidy the café page,SHOP-4,10004,Task,Done,Done,Won't Do,Lowest,,,,,,,,05/Oct/26 8:00 AM,,,",
  ),
  todoist: lines(
    "TYPE,CONTENT,DESCRIPTION,PRIORITY,INDENT,AUTHOR,RESPONSIBLE,DATE,DATE_LANG,TIMEZONE,DEADLINE",
    "meta,view_style=list,,,,,,,,,",
    "task,Launch checkout,Customers can pay.,1,1,alice (101),,,en,UTC,",
    "task,Choose a provider,,3,2,alice (101),,,en,UTC,",
    "task,Take card payments @backend @payments,,2,2,alice (101),alice (101),every monday,en,UTC,2026-11-20",
    "note,Keys are ready.,,,,bob (102),,2026-10-03T10:15:00Z,,,",
    ",,,,,,,,,,",
    "section,Later,,,,,,,,,",
    "task,Tidy the café page,,4,1,alice (101),,,en,UTC,",
  ),
  csv: lines(
    "ID,Task,Details,Status,Priority,Tags,Owner,Deadline,Parent,Depends on,Estimate",
    '1,Launch checkout,"Customers can pay.\nOne page, no account.",To do,5,,,2026-12-01,,,',
    '3,Take card payments,,In progress,High,"backend, payments",alice,2026-11-20,1,2,3 days',
    "2,Choose a provider,,Done,3,,bob,,1,,",
    "4,Tidy the café page,,On hold,1,,,,,,",
  ),
};

type Options = Partial<Parameters<typeof readBacklog>[1]>;

/** Reads a file that arrives in chunks of `size` bytes, and lists its tasks. */
export async function backlogOf(file: string | Uint8Array, options: Options = {}, size = 65_536) {
  const bytes = typeof file === "string" ? new TextEncoder().encode(file) : file;
  const chunks = [];
  for (let at = 0; at < bytes.length; at += size) chunks.push(bytes.slice(at, at + size));
  const backlog = await readBacklog(chunks, { timezone: "UTC", ...options });
  return { ...backlog, tasks: [...backlog.tasks()] };
}
