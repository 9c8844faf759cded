import { LANGUAGES } from "../../src/formats/backlogs/languages.ts";
import { COLUMN_USES } from "../../src/model/import-preview.ts";
import { BACKLOGS } from "./backlogs.ts";
import { zipOf } from "./files.ts";

const json = JSON.stringify;
const CARD = "6abe21100000000000000001";

const TRELLO = json(
  {
    name: "Shop",
    closed: false,
    lists: [
      { id: "doing", name: "Doing", pos: 1 },
      { id: "old", name: "Sprint 1", closed: true },
    ],
    cards: [
      {
        id: CARD,
        shortLink: "aB3dE5gH",
        name: "Take cards",
        desc: "Customers can pay.",
        idList: "doing",
        idMembers: ["a"],
        idLabels: ["pay"],
        start: "2026-11-01T08:00:00.000Z",
        due: "2026-11-20T17:00:00.000Z",
        dateLastActivity: "2026-10-04T10:00:00.000Z",
        attachments: [{ name: "flow.png", url: "https://example.com/flow.png" }],
        customFieldItems: [
          { idCustomField: "p", idValue: "high" },
          { idCustomField: "e", value: { number: "3" } },
        ],
        badges: { comments: 3 },
      },
      {
        id: "2",
        name: "Ticked",
        idList: "old",
        dueComplete: true,
        closed: true,
        isTemplate: false,
      },
    ],
    labels: [{ id: "pay", name: "payments", color: "green" }],
    members: [{ id: "a", fullName: "alice", username: "al" }],
    customFields: [
      { id: "p", name: "Priority", options: [{ id: "high", value: { text: "High" } }] },
      { id: "e", name: "Estimate" },
    ],
    checklists: ["Steps", "Acceptance criteria"].map((name) => ({
      idCard: CARD,
      name,
      checkItems: [{ name: "Build", state: "complete", pos: 2 }],
    })),
    actions: [
      {
        type: "commentCard",
        date: "2026-10-03T10:00:00.000Z",
        data: { text: "Keys are ready.", card: { id: CARD } },
        memberCreator: { fullName: "bob" },
      },
    ],
  },
  null,
  1,
);

const ASANA = `Task ID,Created At,Completed At,Name,Section/Column,Assignee,Start Date,Due Date,Tags,Notes,Parent task,Blocked By (Dependencies),Blocking (Dependencies),Priority
1,2026-10-01,,Launch checkout,Doing,alice,2026-11-01,2026-11-20,web,Customers can pay.,,,,High
2,2026-10-01,2026-10-02,Choose a provider,,,,,,,Launch checkout,,Take cards (ID: 3),Low
3,2026-10-01,,Take cards,Kitchen,bob,,,,,Launch checkout,2,,
`;

/** One export for each language, with the first spelling of each heading and word. */
const TRANSLATED_JIRA = LANGUAGES.map(({ jira, statuses, priorities, months }) => {
  const first = (spellings) => spellings.split(/, |\/| /)[0];
  const heading = (use) => jira[use].split(", ")[0];
  const uses = ["title", "id", "status", "priority", "created_at", "due", "parent", "notes"];
  const date = `04/${first(months)}/26 23:30`;
  const row = (n, status, parent) => [
    ...[`Task ${n}`, `AB-${n}`, statuses[status].split(", ")[0], priorities[n].split(", ")[0]],
    ...[date, date, parent, `${date};bob;Ready`],
  ];
  return [uses.map(heading), row(1, "in_progress", ""), row(2, "completed", "AB-1")].join("\n");
});

const BACKLOG_MD_TASK = `---
id: task-1
title: 'Cards: take them'
status: In Progress
assignee: [@alice, '@bob']
created_date: '2026-10-01 09:00'
due_date: 2026-11-20
labels:
  - payments
dependencies: [task-2]
parent_task_id: task-3
milestone: Launch
references: [src/pay.ts]
priority: high
ordinal: 1000
---

## Description

<!-- SECTION:DESCRIPTION:BEGIN -->
Customers can pay.
<!-- SECTION:DESCRIPTION:END -->

## Acceptance Criteria
<!-- AC:BEGIN -->
- [x] #1 A card is charged
<!-- AC:END -->

<!-- COMMENTS:BEGIN -->
author: @bob
created: 2026-10-03 10:15
---
Keys are ready.
---
<!-- COMMENTS:END -->
`;

const BACKLOG_MD_FOLDER = {
  "config.yml": "default_status: Offen\nstatuses: [Offen, In Progress, Ausgerollt]\n",
  "milestones/m-0 - launch.md": "---\nid: m-0\ntitle: Launch\n---\n",
  "tasks/task-1.md": BACKLOG_MD_TASK,
  "completed/task-2.md": "---\nid: task-2\ntitle: Lease\nstatus: Ausgerollt\n---\n",
  "tasks/task-3.md": "---\nid: task-3\ntitle: Shop\nstatus: Offen\ndependencies: []\n---\n",
};

/** Each has the format that it must be read as. A folder is an object of its files. */
export const SAMPLES = [
  ...Object.entries({ ...BACKLOGS, trello: TRELLO, asana: ASANA }),
  ...TRANSLATED_JIRA.map((file) => ["jira", file]),
  ["backlog.md", BACKLOG_MD_TASK],
  ["backlog.md", BACKLOG_MD_FOLDER],
];

export const bodyOf = (file) => (typeof file === "string" ? file : zipOf(file));

export const bentLine = (line, d) => json(d.bend(JSON.parse(line)));

/** Changes what follows the colon in one line of YAML or Markdown. */
function bentSetting(text, d) {
  const lines = text.split("\n");
  const at = d.below(lines.length);
  const value = d.pick([d.text(), json(d.odd()), d.pick(lines).split(": ").at(-1)]);
  return lines
    .with(
      at,
      lines[at].replace(/(?<=: ).*|^[^:]*$/, () => value),
    )
    .join("\n");
}

/** A backlog with one value changed, which leaves it readable more often than a cut would. */
export function bentBacklog(file, d) {
  if (typeof file !== "string") {
    const name = d.pick(Object.keys(file));
    return { ...file, [name]: bentSetting(file[name], d) };
  }
  if (d.oneIn(4)) return d.scramble(file);
  if (file.startsWith("---")) return bentSetting(file, d);
  if (file.startsWith("[") || file.startsWith("{\n")) return json(d.bend(JSON.parse(file)));
  const rows = file.trimEnd().split("\n");
  const at = d.below(rows.length);
  if (file.startsWith("{"))
    return rows.with(at, d.oneIn(9) ? "" : bentLine(rows[at], d)).join("\n");
  const cells = rows[at].split(",");
  const cell = d.oneIn(3) ? d.pick(d.pick(rows).split(",")) : d.pick([d.text, d.number])();
  return rows.with(at, cells.with(d.below(cells.length), cell).join(",")).join("\n");
}

/** Corrections, sensible or not, of some of what a dry run has shown. */
export function correctionsOf({ columns, statuses, priorities }, d) {
  const some = (shown, choices) =>
    shown?.length > 0 && d.oneIn(2)
      ? Object.fromEntries(
          [d.pick(shown), d.pick(shown)].map(({ name, value }) => [name ?? value, d.pick(choices)]),
        )
      : undefined;
  return {
    columns: some(columns, COLUMN_USES),
    statuses: some(statuses, ["pending", "in_progress", "waiting", "completed", "cancelled"]),
    priorities: some(priorities, [1, 3, 5]),
  };
}
