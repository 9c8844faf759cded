import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";

/** A sheet whose first column holds people, with statuses and priorities that are a team's own. */
export const PLAN = [
  "Name,Work package,Status,Priority",
  "Jana,Pour the foundation,Zabetonováno,Alfa",
  "Petr,Raise the walls,Open,Beta",
  "Eva,Lay the roof,Open,High",
].join("\n");

/** A sheet with ids, in which each task is called by a word and its number. */
export function sheetOf(count, word = "Task", priority = 1) {
  const rows = Array.from(
    { length: count },
    (_, at) => `W-${at + 1},${word} ${at + 1},${priority}`,
  );
  return ["id,title,priority", ...rows].join("\n");
}

const taskOf = (id, title, status) =>
  `---\nid: ${id}\ntitle: ${title}\nstatus: ${status}\n---\n\n## Description\n\nAbout it.\n`;

/** Writes a repository that has a Backlog.md backlog of two tasks, among files that are no part of it. */
export function writeRepository(folder) {
  const files = {
    "backlog/config.yml": 'project_name: "Shop"\nstatuses: ["To Do", "In Progress", "Done"]\n',
    "backlog/tasks/task-1 - Café.md": taskOf("task-1", "Open the café", "To Do"),
    "backlog/completed/task-2 - Lease.md": taskOf("task-2", "Sign the lease", "Done"),
    "backlog/assets/plan.png": "not text",
    "backlog/.cache/old.md": "hidden",
    "node_modules/other/backlog/tasks/task-9.md": taskOf("task-9", "Not ours", "To Do"),
    "README.md": "# Shop",
    ".env": "SECRET=1",
  };
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    writeFileSync(path.join(folder, name), text);
  }
}

/** What is sent of that repository. */
export const ZIPPED = [
  "backlog/completed/task-2 - Lease.md",
  "backlog/config.yml",
  "backlog/tasks/task-1 - Café.md",
];
