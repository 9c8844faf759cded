// A backlog as one looks after years: mostly finished, with a few labels, people and parents holding most of it.
import type { DocketClient } from "../src/client/index.ts";
import { DAY, LIMITS } from "../src/model/limits.ts";
import { taskAt } from "./backlog.ts";

/** The ids of the tasks that hold others. */
export const TOPS = { largeProject: 1, smallProject: 2, largeParent: 3 };
const FIRST_TASKS = [
  { title: "Platform", is_project: true, docs: "spec.md#Goals" },
  { title: "Website", is_project: true },
  { title: "Migration" },
];
const SPEC = "# Goals\nShip it.\n\n# Prices\nTen.\n\n# Style\nPlain.\n";
const CHINESE = ["修复登录页面的错误", "更新用户的设置", "测试支付的流程"];
const COLUMNS = [
  ...["id", "title", "description", "status", "priority", "labels", "assignee", "due", "start"],
  ...["parent_id", "blocked_by", "docs", "metadata", "is_project", "waiting_for"],
  ...["created_at", "updated_at", "completed_at"],
] as const;

/** A number from 0 to 1 that looks random, and is the same in every run. */
function chance(n: number, salt: number): number {
  const mixed = Math.imul(n ^ Math.imul(salt, 0x9e3779b1), 0x85ebca6b);
  return (Math.imul(mixed ^ (mixed >>> 15), 0xc2b2ae35) >>> 0) / 2 ** 32;
}

/** Picks by weights that add up to at most 1. What is left over is "". */
function pick(at: number, weights: Record<string, number>): string {
  let sum = 0;
  for (const [value, weight] of Object.entries(weights)) {
    sum += weight;
    if (at < sum) return value;
  }
  return "";
}

/** Of each 100 tasks, the first is an epic of Platform and holds the next 39. The next 20 are directly under Migration. */
function parentOf(n: number): number | undefined {
  const place = n % 100;
  if (n < 100) return TOPS.smallProject;
  if (place === 0) return TOPS.largeProject;
  if (place < 40) return n - place;
  return place < 60 ? TOPS.largeParent : undefined;
}

function rowAt(n: number, size: number, now: number): Record<(typeof COLUMNS)[number], unknown> {
  const age = 1 - n / size;
  const isOld = age > 0.3;
  const isEpic = n % 100 === 0;
  const state = isOld
    ? pick(chance(n, 1), { completed: 0.96, cancelled: 0.04 })
    : pick(chance(n, 1), { in_progress: 0.1, waiting: 0.04, review: 0.02, completed: 0.1 });
  const status = isEpic && !isOld ? "" : state;
  // Nothing that is Ana's has the commonest label, so that pair of filters finds nothing.
  const assignee = pick(chance(n, 2), { Ana: 0.4, Bo: 0.1, Cy: 0.001 });
  const labels = [
    assignee !== "Ana" && chance(n, 3) < 0.85 && "backend",
    age > 0.7 && "legacy",
    `area-${Math.floor(200 ** chance(n, 4))}`,
  ];
  const created = now - Math.round((1 + 900 * age) * DAY);
  const day = (days: number) => new Date(created + days * DAY).toISOString();
  const { title, description } = taskAt(n);
  return {
    id: `T-${n}`,
    title: n % 5 === 0 ? `${title} ${CHINESE[n % 3]}` : title,
    description,
    status: status === "review" ? "waiting" : status || "pending",
    priority: pick(chance(n, 5), { 5: 0.02, 4: 0.08, 3: 0.2, 2: 0.1, 1: 0.6 }) || 1,
    labels: labels.filter(Boolean).join(),
    assignee,
    due: chance(n, 6) < 0.3 ? day(200 * chance(n, 7)).slice(0, 10) : "",
    start: !status && !isEpic && chance(n, 8) < 0.1 ? day(1000).slice(0, 10) : "",
    parent_id: parentOf(n) ? `T-${parentOf(n)}` : "",
    blocked_by: !status && n % 100 > 1 && chance(n, 9) < 0.25 ? `T-${n - 1}` : "",
    docs: n % 40 === 1 ? "spec.md#Prices" : n % 5000 === 2 ? "spec.md#Style" : "",
    metadata: chance(n, 10) < 0.5 ? { team: isOld ? "old" : "new", ticket: `${n}` } : "",
    is_project: false,
    waiting_for: status === "review" ? status : "",
    created_at: day(0),
    updated_at: day(1),
    completed_at: status === "completed" ? day(1) : "",
  };
}

function sheetOf(rows: Record<string, unknown>[]): Blob {
  const cell = (value: unknown = "") =>
    `"${(typeof value === "object" ? JSON.stringify(value) : `${value}`).replaceAll('"', '""')}"`;
  const lines = rows.map((row) => COLUMNS.map((name) => cell(row[name])).join());
  return new Blob([[COLUMNS.join(), ...lines].join("\n")]);
}

/** Fills an empty workspace with `size` tasks, a thousand documents, claims, a trash and outdated work. */
export async function fillSkewed(docket: DocketClient, size: number): Promise<void> {
  const now = Date.now();
  await docket.call("write_document", { doc_id: "spec.md", content: SPEC });
  for (let first = 1; first <= size; first += LIMITS.importTasks) {
    const length = Math.min(LIMITS.importTasks, size - first + 1);
    const rows = Array.from({ length }, (_, index) => {
      const top = FIRST_TASKS[first + index - 1];
      return top ? { id: `T-${first + index}`, ...top } : rowAt(first + index, size, now);
    });
    const { created, warnings } = await docket.import(sheetOf(rows), { source: "years" });
    if (created !== length || warnings.length > 0)
      throw new Error(`${created} of ${length} were imported: ${JSON.stringify(warnings[0])}`);
  }

  for (let n = 0; n < 1000; n++) {
    const content = `# Notes\n${taskAt(n, 200).description}\n`;
    await docket.call("write_document", { doc_id: `notes/${n % 30}/${n}.md`, content });
  }
  for (let n = 0; n < 1200; n++)
    await docket.call("delete_task", { task_id: `T-${size - 3 * n - 1}` });
  await docket.call("edit_document", { doc_id: "spec.md", old_str: "Ten", new_str: "Twelve" });
  for (let n = 0; n < 200; n++) await docket.call("claim_task", { agent: `agent-${n % 20}` });
  // Work that is more recent than any of that.
  for (let n = 0; n < 10; n++) {
    const tasks = Array.from({ length: LIMITS.batch }, (_, index) => taskAt(n * 1000 + index));
    await docket.call("create_tasks", { tasks });
  }
}
