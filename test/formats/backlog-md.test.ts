import { strToU8, zipSync } from "fflate";
import { describe, expect, it } from "vitest";
import { backlogOf } from "../support/backlogs.ts";

const task = (id, status, more = "") =>
  `---\nid: ${id}\ntitle: ${id}\nstatus: ${status}\n${more}---\n`;
const zipOf = (files: Record<string, string>, folder = "") =>
  zipSync(
    Object.fromEntries(Object.entries(files).map(([path, text]) => [folder + path, strToU8(text)])),
  );

const FULL = `---
id: task-1.10
title: 'Cards: take them'
status: In Progress
assignee: [@alice, '@bob']
created_date: '2026-10-01 09:00'
due_date: 2026-11-20
labels:
  - payments
dependencies: []
references: [https://example.com/7, src/pay.ts]
priority: high
reporter: @bob
ordinal: 1000
---

## Description

<!-- SECTION:DESCRIPTION:BEGIN -->
Customers can pay.

## Acceptance Criteria
- [ ] An example
<!-- SECTION:DESCRIPTION:END -->

## Acceptance Criteria
<!-- AC:BEGIN -->
- [x] #1 A card is charged
- [ ] #2 A declined card is retried
<!-- AC:END -->

## Definition of Done

- [ ] Tests pass

## Implementation Plan

\`\`\`md
## Definition of Done
\`\`\`

## Comments

<!-- COMMENTS:BEGIN -->
author: @bob
created: 2026-10-03 10:15
---
Keys are ready.
---
<!-- COMMENTS:END -->
`;

describe("one task's file", () => {
  it.each([FULL, `\uFEFF${FULL.replaceAll("\n", "\r\n")}`])("is read whole (%#)", async (file) => {
    const backlog = await backlogOf(file, { timezone: "Asia/Tokyo" });
    expect(backlog).toMatchObject({ format: "backlog.md", warnings: [] });
    expect(backlog.tasks).toMatchObject([
      {
        key: "TASK-1.10",
        title: "Cards: take them",
        status: "in_progress",
        priority: 4,
        assignee: "alice",
        labels: ["payments"],
        due: "2026-11-20",
        created_at: Date.parse("2026-10-01T09:00Z"),
        own: {
          links: ["https://example.com/7"],
          checks: ["A card is charged", "A declined card is retried", "Tests pass"],
        },
        notes: [{ author: "bob", at: Date.parse("2026-10-03T10:15Z"), text: "Keys are ready." }],
        description: [
          "Customers can pay.",
          "## Acceptance Criteria\n- [ ] An example",
          "## Implementation Plan",
          "```md\n## Definition of Done\n```",
          "Acceptance Criteria:\n- [x] #1 A card is charged\n- [ ] #2 A declined card is retried",
          "Also assigned: bob\nReference: src/pay.ts\nreporter: @bob",
        ].join("\n\n"),
      },
    ]);
  });

  it.each([
    ["---\nid: doc-1\ntitle: Guide\n---\nText", /no status/],
    ["---\nid: task-1\ntitle: [\n---\n", /not plain YAML/],
    [`---\nid: task-1\ntitle: ${"[".repeat(30_000)}\n---\n`, /not plain YAML/],
  ])("is refused with the cause (%#)", async (file, cause) => {
    await expect(backlogOf(file)).rejects.toThrow(cause);
  });
});

describe("a folder", () => {
  const files = {
    "config.yml": "default_status: Offen\nstatuses: [Offen, In Progress, Ausgerollt]",
    "milestones/m-0 - launch.md": "---\nid: m-0\ntitle: Launch\n---\n",
    "tasks/task-001.md": task("task-001", "Offen", "milestone: Launch\n"),
    "tasks/task-10.md": task("TASK-10", "Offen", "dependencies: [task-1, 3]\n"),
    "tasks/task-2.md": task("TASK-2", "Ausgerollt", "parent_task_id: task-001\n"),
    "tasks/task-11.md": task("TASK-11", "Offen", "dependencies: [TASK-5]\n"),
    "tasks/task-12.md": "No front matter",
    "tasks/readme.md": "Tasks go here.",
    "tasks/._task-2.md": "\0",
    "completed/task-3.md": task("TASK-3", "Done"),
    "drafts/draft-1.md": task("DRAFT-1", "Draft"),
    "archive/tasks/task-1.md": task("TASK-1", "To Do"),
    "archive/tasks/task-5.md": task("TASK-5", "To Do"),
    "docs/guide.md": "# Guide",
  };

  it.each(["", "backlog/", "shop\\backlog\\"])("is read from a zip, under %j", async (folder) => {
    const { tasks, warnings } = await backlogOf(zipOf(files, folder));
    const rows = tasks.map((one) => [one.key, one.status, one.parent, ...one.blocked_by]);
    expect(rows).toEqual([
      ["M-0", "pending", null],
      ["TASK-001", "pending", "M-0"],
      ["TASK-2", "completed", "TASK-001"],
      ["TASK-3", "completed", null],
      ["TASK-10", "pending", null, "TASK-001", "TASK-3"],
      ["TASK-5", "cancelled", null],
      ["TASK-11", "waiting", null, "TASK-5"],
      ["DRAFT-1", "waiting", null],
      ["TASK-1 (archived)", "cancelled", null],
    ]);
    expect(tasks[0].own.is_project).toBe(true);
    expect(warnings.map(({ message }) => message)).toEqual([
      expect.stringMatching(/task-11.md.*waiting, not pending/),
      expect.stringMatching(/task-12.md.*left out: it has no front matter/),
      expect.stringMatching(/cancelled: 2 in all/),
      expect.stringMatching(/not tasks.*guide.md/),
    ]);
  });

  it("follows links that were written before the project chose its prefix", async () => {
    const { tasks } = await backlogOf(
      zipOf({
        "config.yml": "statuses: [To Do, Done]\ntask_prefix: shop",
        "tasks/shop-1.md": task("SHOP-1", "Won't Do"),
        "tasks/shop-2.md": task("SHOP-2", "To Do", "dependencies: [task-1]\n"),
        "drafts/draft-1.md": task("DRAFT-1", "Draft", "dependencies: [2]\n"),
      }),
    );
    expect(tasks.map((one) => [one.status, ...one.blocked_by])).toEqual([
      ["cancelled"],
      ["waiting", "SHOP-1"],
      ["waiting", "SHOP-2"],
    ]);
  });

  it("takes corrections of statuses, which leave a draft waiting", async () => {
    const zip = zipOf({
      "tasks/task-1.md": task("TASK-1", "Shaping", "priority: P9\n"),
      "drafts/draft-1.md": task("DRAFT-1", "Shaping"),
    });
    const { tasks } = await backlogOf(zip, {
      statuses: { Shaping: "in_progress" },
      priorities: { P9: 3 },
    });
    expect(tasks).toMatchObject([{ status: "in_progress", priority: 3 }, { status: "waiting" }]);
  });

  it("is refused if it holds no task", async () => {
    await expect(backlogOf(zipOf({ "tasks/a.md": "# A" }))).rejects.toThrow(/holds no task/);
  });
});
