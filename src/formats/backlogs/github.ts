import type { ImportedField } from "../../model/import.ts";
import type { Status } from "../../model/task.ts";
import type { Collector } from "./collector.ts";
import { addLink, type Draft, keep, newDraft } from "./draft.ts";
import { type Entry, entryOf, type Found, hasOnly, listOf, plain, textAt, timeAt } from "./json.ts";
import { absentOf } from "./source.ts";
import { setStatus, statusNamed } from "./words.ts";

const ISSUE_URL = /\/([^/]{1,100}\/[^/]{1,100})\/(?:issues|pull)\/(\d+)$/;

const STATE = /^(open|closed|merged)$/i;

/** What `gh issue list --json` can name, but for `url`. */
const GH_FIELDS = `id number title body state stateReason closed closedAt createdAt updatedAt author
  assignees labels comments milestone issueType parent subIssues subIssuesSummary blockedBy blocking
  isPinned projectCards projectItems reactionGroups closedByPullRequestsReferences`;

export function isGitHubIssue(entry: Entry): boolean {
  if (!("title" in entry) || ("state" in entry && !STATE.test(textAt(entry, "state"))))
    return false;
  if (ISSUE_URL.test(urlOf(entry)) || ("number" in entry && "state" in entry)) return true;
  return ["number", "state", "body"].some((name) => name in entry) && hasOnly(entry, GH_FIELDS);
}

/** In the REST API, `url` is the issue's address in the API. */
function urlOf(issue: Entry): string {
  return textAt(issue, "html_url") || textAt(issue, "url");
}

export function readGitHub(found: Iterable<Found>, into: Collector): ImportedField[] {
  const asked = new Set<string>();
  for (const { row, entry } of found) {
    for (const name of FIELDS) if (name in entry) asked.add(name);
    const repository = ISSUE_URL.exec(textAt(entry, "url"))?.[1]?.toLowerCase() ?? "";
    const keyOf = (issue: unknown) => {
      const [, home, number = textAt(issue, "number") || plain(issue)] =
        ISSUE_URL.exec(textAt(issue, "url")) ?? [];
      return number && `${repository && (home?.toLowerCase() ?? repository)}#${number}`;
    };
    const [assignee = "", ...others] = namesIn(entry.assignees, "login");
    const draft = newDraft(row, {
      id: keyOf(entry),
      title: textAt(entry, "title"),
      description: textAt(entry, "body"),
      labels: namesIn(entry.labels, "name"),
      assignee,
      parent: keyOf(entry.parent),
      blocked_by: nodesOf(entry.blockedBy).map(keyOf).filter(Boolean),
      blocks: nodesOf(entry.blocking).map(keyOf).filter(Boolean),
      // The REST API, which `gh api` calls, spells these in another way.
      created_at: timeAt(entry, "createdAt") || timeAt(entry, "created_at"),
      updated_at: timeAt(entry, "updatedAt") || timeAt(entry, "updated_at"),
      completed_at: timeAt(entry, "closedAt") || timeAt(entry, "closed_at"),
      notes: nodesOf(entry.comments).map((comment) => ({
        author: textAt(entryOf(comment).author, "login"),
        at: timeAt(comment, "createdAt"),
        text: textAt(comment, "body"),
      })),
    });
    if (draft.id === "" && draft.title === "") {
      into.warn(row, "The row has neither a number nor a title, so it was left out.");
      continue;
    }
    setStatus(draft, textAt(entry, "state"), closedStatus(entry));
    // Why an issue was closed tells the two kinds of closed issue apart.
    if (closedStatus(entry) === "cancelled")
      draft.statusWord = { value: reasonOf(entry), known: true };
    keep(draft, "Also assigned", others.join(", "));
    keep(draft, "Author", textAt(entry.author, "login"));
    const type = textAt(entry.issueType ?? entry.type, "name");
    keep(draft, "Type", type);
    if (/^epic$/i.test(type)) draft.own = { is_project: true };
    else if (type !== "") into.ownDefaults = { is_project: false };
    keep(draft, "Milestone", textAt(entry.milestone, "title"));
    addLink(draft, "URL", urlOf(entry));
    warnOfMissingBlockers(draft, entry);
    into.add(draft);
  }
  into.addsBlockers = asked.has("blocking") && !asked.has("blockedBy");
  return absentOf({
    description: asked.has("body"),
    status: asked.has("state") || asked.has("closed"),
    priority: false,
    labels: asked.has("labels"),
    assignee: asked.has("assignees"),
    due: false,
    parent: asked.has("parent"),
    blocked_by: asked.has("blockedBy") || asked.has("blocking"),
    docs: false,
  });
}

/** An export has only the fields that `--json` named. */
const FIELDS = [
  "body",
  "state",
  "closed",
  "labels",
  "assignees",
  "parent",
  "blockedBy",
  "blocking",
];

function nodesOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : listOf(entryOf(value).nodes);
}

function namesIn(value: unknown, field: string): string[] {
  return nodesOf(value).map((node) => textAt(node, field) || plain(node));
}

function closedStatus(issue: Entry): Status | undefined {
  if (statusNamed(textAt(issue, "state")) !== "completed" && issue.closed !== true)
    return undefined;
  return /^(not_planned|duplicate)$/i.test(reasonOf(issue)) ? "cancelled" : "completed";
}

function reasonOf(issue: Entry): string {
  return textAt(issue, "stateReason") || textAt(issue, "state_reason");
}

function warnOfMissingBlockers(draft: Draft, issue: Entry): void {
  const total = Number(textAt(issue.blockedBy, "totalCount"));
  const listed = draft.blocked_by.length;
  if (total > listed)
    draft.warnings.push(`The file lists ${listed} of the issue's ${total} blockers.`);
}
