import { describe, expect, it } from "vitest";
import { BACKLOGS, backlogOf, jsonLines } from "../support/backlogs.ts";

const bead = (id, fields = {}) => ({
  id,
  title: id,
  status: "open",
  issue_type: "task",
  ...fields,
});
const readBead = async (fields) => (await backlogOf(jsonLines(bead("b-1", fields)))).tasks[0];

describe("telling JSON apart", () => {
  it.each(
    [
      { name: "shop", url: "https://example.com", labels: [] },
      { title: "Shop", url: "https://example.com" },
      [{ title: "A page", url: "https://example.com/a" }],
      [{ userId: 1, id: 1, title: "A post", body: "Text" }],
      [{ number: 1, title: "A chapter", pages: 3 }],
      [{ title: "An office", state: "CA" }],
      [{ number: 1, state: "OPEN" }],
      [{ id: "0f8fad5b-d9cb-469f-a165-70867728950e", title: "A", priority: 1 }],
      [{ id: "a-1", title: "A", done: true }],
      [{ id: "a-1", issue_type: "bug", summary: "A" }],
      { _type: "export", rows: [{ title: "A" }] },
      { version: "2.0.0", tasks: [{ label: "build" }] },
      { tasks: { build: { outputs: [] } } },
      { tasks: [{ id: 1, title: "A", completed: true }] },
      { tasks: [], items: [{ title: "A" }] },
      { a: { b: { tasks: [{ id: 1, title: "A" }] } } },
      { lists: [{ id: "l", name: "Done" }], cards: [{ title: "A" }] },
      { cards: [{ name: "A", idList: "l" }] },
      {},
      [{}],
    ].map((value) => [value]),
  )("refuses %j", async (value) => {
    for (const indent of [0, 2]) {
      const file = JSON.stringify(value, null, indent);
      await expect(backlogOf(file)).rejects.toThrow(/does not look like/);
    }
  });

  it.each([
    ["github", '[{"title":"A","body":"B","labels":[]}]', 1],
    ["github", '{"number":1,"title":"A"}\n{"number":2,"title":"B"}', 2],
    [
      "github",
      '[{"url":"https://api.github.com/repos/o/r/issues/1","title":"A","locked":false}]',
      1,
    ],
    ["github", "[]", 0],
    ["beads", jsonLines({ _type: "memory", key: "k", value: "v" }, bead("b-1")), 1],
    ["beads", jsonLines({ description: "x".repeat(200_000), ...bead("b-1") }), 1],
    ["beads", `\n${jsonLines({ metadata: { tasks: [] }, ...bead("b-1") })}`, 1],
    ["taskmaster", '{"master":{"tasks":[],"metadata":{}}}', 0],
  ])("knows an export of %s (%#)", async (format, file, count) => {
    expect(await backlogOf(file)).toMatchObject({ format, count });
  });

  it("takes a named format's word for tasks with titles, and for nothing else", async () => {
    const read = (value) => backlogOf(JSON.stringify(value), { format: "github" });
    expect((await read([{ title: "A", extra: 1 }])).count).toBe(1);
    await expect(read([{ name: "A" }])).rejects.toThrow(/does not look like/);
    await expect(read({ name: "A", url: "x" })).rejects.toThrow(/format is github/);
  });

  it("refuses deep nesting", async () => {
    await expect(backlogOf(`{"a":${"[".repeat(100_000)}`)).rejects.toThrow(/nested more than/);
  });
});

describe("projects, links and checks", () => {
  it("makes a project of an epic, and a link of an issue's URL", async () => {
    expect((await readBead({ issue_type: "epic" })).own.is_project).toBe(true);
    expect((await readBead({})).own.is_project).toBe(false);
    const [issue] = (await backlogOf(BACKLOGS.github)).tasks;
    expect(issue.own.links).toEqual(["https://github.com/example/shop/issues/4"]);
  });

  it.each([
    ["https://example.com/7", ["https://example.com/7"], ""],
    ["gh-7", [], "\nExternal reference: gh-7"],
    ["javascript://%0aalert(1)", [], "\nLinks: javascript://%0aalert(1)"],
  ])("puts the reference %s in links or in the description", async (external_ref, links, rest) => {
    const task = await readBead({ external_ref });
    expect(task).toMatchObject({ own: { links }, description: `Type: task${rest}` });
  });

  it.each([
    ["It loads", ["It loads"], false],
    ["It loads\nIt saves", ["It loads", "It saves"], false],
    ["1. It loads\n   at once\n2. -5 is refused", ["It loads at once", "-5 is refused"], false],
    ["- [ ] It loads\n- [x] It saves", ["It loads", "It saves"], true],
    ["On a phone:\n* It loads", ["It loads"], true],
  ])("makes checks of %j", async (acceptance_criteria, checks, isKept) => {
    const task = await readBead({ acceptance_criteria });
    expect(task.own.checks).toEqual(checks);
    expect(task.description.includes(acceptance_criteria)).toBe(isKept);
  });

  it("keeps in the description the checks that do not fit", async () => {
    const long = "x".repeat(501);
    const short = Array.from({ length: 51 }, (_, n) => `Case ${n}`);
    const task = await readBead({ acceptance_criteria: [long, ...short].join("\n") });
    expect(task.own.checks).toEqual(short.slice(0, 50));
    expect(task.description).toContain(`Checks: ${long}, Case 50`);
  });
});

describe("Trello", () => {
  const comment = (date, text) => ({
    type: "commentCard",
    date,
    data: { text, card: { id: "6abe21100000000000000001" } },
    memberCreator: { fullName: "bob" },
  });
  const board = {
    actions: [
      comment("2026-10-04T10:00:00.000Z", "Second"),
      { type: "updateCard", data: { card: { id: "6abe21100000000000000001" } } },
      comment("2026-10-03T10:00:00.000Z", "First"),
    ],
    name: "Shop",
    url: "https://trello.com/b/x/shop",
    closed: false,
    cards: [
      {
        id: "6abe21100000000000000001",
        shortLink: "aB3dE5gH",
        name: "Take cards",
        desc: "Customers can pay.",
        idList: "doing",
        idMembers: ["a", "b"],
        idLabels: ["pay", "red"],
        start: "2026-11-01T08:00:00.000Z",
        due: "2026-11-20T17:00:00.000Z",
        url: "https://trello.com/c/aB3dE5gH/1-take-cards",
        attachments: [{ name: "flow.png", url: "https://example.com/flow.png" }],
        customFieldItems: [
          { idCustomField: "p", idValue: "high" },
          { idCustomField: "e", value: { number: "3" } },
        ],
        badges: { comments: 3 },
      },
      { id: "2", name: "Ticked", idList: "todo", dueComplete: true },
      { id: "3", name: "Archived", idList: "todo", closed: true },
      { id: "4", name: "Done and archived", idList: "done", closed: true },
      { id: "5", name: "In an archived list", idList: "old" },
      { id: "6", name: "Template", idList: "todo", isTemplate: true },
      { id: "7", name: "Next", idList: "todo" },
    ],
    labels: [
      { id: "pay", name: "payments", color: "green" },
      { id: "red", name: "", color: "red" },
    ],
    lists: [
      { id: "todo", name: "To Do" },
      { id: "doing", name: "Doing" },
      { id: "done", name: "Done 🎉" },
      { id: "old", name: "Sprint 1", closed: true },
    ],
    members: [
      { id: "a", fullName: "alice" },
      { id: "b", username: "bob" },
    ],
    customFields: [
      { id: "p", name: "Priority", options: [{ id: "high", value: { text: "High" } }] },
      { id: "e", name: "Estimate" },
    ],
    checklists: [
      {
        idCard: "6abe21100000000000000001",
        name: "Steps",
        checkItems: [
          { name: "Build", state: "incomplete", pos: 2 },
          { name: "Design", state: "complete", pos: 1 },
        ],
      },
      {
        idCard: "6abe21100000000000000001",
        name: "Acceptance criteria",
        checkItems: [{ name: "A declined card is retried", state: "incomplete" }],
      },
    ],
  };
  const statuses = ({ tasks }) => tasks.map((task) => task.status).join(" ");

  it.each([
    ["on one line", JSON.stringify(board)],
    ["backwards", JSON.stringify(Object.fromEntries(Object.entries(board).reverse()), null, 2)],
  ])("reads a board %s", async (_, file) => {
    const backlog = await backlogOf(file);
    expect(backlog).toMatchObject({ format: "trello" });
    expect(statuses(backlog)).toBe(
      "in_progress completed cancelled completed cancelled waiting pending",
    );
    expect(backlog.tasks[0]).toMatchObject({
      key: "aB3dE5gH",
      description:
        "Customers can pay.\n\nAlso assigned: bob\nEstimate: 3\nSteps:\n- [x] Design\n- [ ] Build",
      priority: 4,
      labels: ["payments", "red"],
      assignee: "alice",
      due: "2026-11-20T17:00:00.000Z",
      created_at: Date.parse("2026-10-01T09:00:00Z"),
      own: {
        start: "2026-11-01T08:00:00.000Z",
        links: ["https://trello.com/c/aB3dE5gH/1-take-cards", "https://example.com/flow.png"],
        checks: ["A declined card is retried"],
      },
      notes: [
        { author: "bob", text: "First" },
        { author: "bob", text: "Second" },
      ],
    });
    expect(backlog.warnings).toEqual([
      { row: 1, message: expect.stringContaining("2 of the card's 3 comments") },
      { row: 3, message: expect.stringContaining("cancelled: 2 in all") },
      { row: 6, message: expect.stringContaining("template") },
    ]);
  });

  it("leaves nothing open on a closed board", async () => {
    const backlog = await backlogOf(JSON.stringify({ ...board, closed: true }));
    expect(statuses(backlog)).toMatch(/^((completed|cancelled) ?){7}$/);
  });

  it("finds the cards after more actions than one row may hold", async () => {
    const actions = Array(5000).fill({ type: "updateCard", data: { desc: "x".repeat(1000) } });
    expect((await backlogOf(JSON.stringify({ ...board, actions }))).count).toBe(7);
  });
});

describe("a caller's corrections", () => {
  const statusesOf = ({ tasks }) => tasks.map((task) => task.status);

  it("decide whether an archived card was finished", async () => {
    const board = JSON.stringify({
      lists: [{ id: "l", name: "Signed off" }],
      cards: [
        { id: "1", name: "Archived", idList: "l", closed: true },
        { id: "2", name: "On the board", idList: "l" },
      ],
    });
    const before = await backlogOf(board);
    expect(statusesOf(before)).toEqual(["cancelled", "pending"]);
    expect(before.reading.statuses).toEqual([
      { value: "Signed off", rows: 2, known: false, status: "pending" },
    ]);
    const after = await backlogOf(board, { statuses: { "Signed off": "completed" } });
    expect(statusesOf(after)).toEqual(["completed", "completed"]);
    expect(after.warnings).toEqual([]);
  });

  it("decide what a task holds back", async () => {
    const tasks = [
      { id: 1, title: "A", status: "binned", priority: "someday", dependencies: [] },
      { id: 2, title: "B", status: "pending", dependencies: [1] },
    ];
    const backlog = await backlogOf(JSON.stringify({ tasks }), {
      statuses: { binned: "cancelled" },
      priorities: { someday: 2 },
    });
    expect(statusesOf(backlog)).toEqual(["cancelled", "waiting"]);
    expect(backlog.tasks[0].priority).toBe(2);
  });

  it("reach a team's own status in beads, and its priorities", async () => {
    const file = jsonLines(bead("b-1", { status: "simmering", priority: 2 }));
    const corrections = { statuses: { simmering: "pending" }, priorities: { 2: 5 } } as const;
    const { tasks } = await backlogOf(file, corrections);
    expect(tasks).toMatchObject([{ status: "pending", priority: 5 }]);
  });

  it("tell GitHub's two kinds of closed issue apart", async () => {
    const backlog = await backlogOf(BACKLOGS.github, { statuses: { NOT_PLANNED: "waiting" } });
    expect(backlog.reading.statuses).toMatchObject([
      { value: "NOT_PLANNED", status: "waiting", rows: 1 },
      { value: "OPEN", status: "pending", rows: 2 },
      { value: "CLOSED", status: "completed", rows: 1 },
    ]);
  });
});
