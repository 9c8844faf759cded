import { LIMITS } from "../../src/model/limits.ts";

const names = (count: number, prefix: string) =>
  Array.from({ length: count }, (_, n) => `${prefix}${n + 1}`);

/** The call with the most JSON values: a full batch of tasks, each with every field set and every list full. */
export function largestPlan() {
  return names(LIMITS.batch, "task").map((ref) => ({
    ref,
    title: ref,
    description: "Text",
    priority: 3,
    assignee: "ada",
    due: "2040-01-01",
    start: "2039-01-01",
    parent_id: "T-1",
    is_project: false,
    labels: names(LIMITS.labels, "label"),
    blocked_by: names(LIMITS.blocked_by, "T-"),
    docs: names(LIMITS.docs, "doc"),
    links: names(LIMITS.links, "https://example.com/"),
    checks: names(LIMITS.checks, "Check "),
    paths: names(LIMITS.paths, "src/"),
    metadata: Object.fromEntries(names(LIMITS.metadataKeys, "key").map((key) => [key, "x"])),
  }));
}
