import { LIMITS } from "../../model/limits.ts";
import type { Overview } from "../../model/overview.ts";
import { taskId } from "../../model/task.ts";
import { dateIn } from "../../model/time.ts";
import { estimateJsonTokens } from "../../model/tokens.ts";
import type { Reading } from "../context.ts";
import { cappedCount } from "../paging.ts";
import { noticeUnreviewable } from "../review/reviewers.ts";
import { type Clause, clause } from "../sql.ts";
import { type Filter, planner, tasksWhere } from "../tasks/planner.ts";
import { readyAgain, readyByNow } from "../tasks/task.ts";
import { requireUnder, tasksUnder } from "../tasks/under.ts";
import { projectItem, type Request, type Section, sectionsOf } from "./sections.ts";

const MOST_TOKENS = 980;
/** At least what an item adds beside itself: a comma, or the name of its list. */
const LIST_TOKENS = 8;

/** Where things stand, in the whole workspace or under one task. */
export function overview(db: Reading, request: Request): Overview {
  const top = request.under === undefined ? undefined : requireUnder(db.sql, request.under);
  const sections = sectionsOf(db, { ...request, under: top && taskId(top.id) });
  const countOf = (name: Section["name"]) =>
    sections.find((section) => section.name === name)?.count;
  const filters = top ? [tasksUnder(db.sql, top)] : [];
  const counts = {
    ...countStates(db, filters),
    in_review: countOf("reviews") || undefined,
    overdue: countOf("overdue") ?? 0,
    finished: countOf("finished"),
  };
  const isCapped = Object.values(counts).some((count = 0) => count > LIMITS.exactTotal);
  const head = {
    today: dateIn(db.now, db.settings.timezone),
    under: top && projectItem(db, top),
    counts: capped(counts),
    counts_stop_at: isCapped ? LIMITS.exactTotal : undefined,
    notice: counts.in_review
      ? noticeUnreviewable(db, planner(db, filters)(clause("lane = 'review'")))
      : undefined,
  };
  return fill(head, sections);
}

function capped<Counts extends Record<string, number | undefined>>(counts: Counts): Counts {
  const entries = Object.entries(counts).map(([name, count]) => [
    name,
    count && Math.min(count, LIMITS.exactTotal),
  ]);
  return Object.fromEntries(entries);
}

/** Each open task that is no project is in one of these. */
function countStates(db: Reading, filters: Filter[]) {
  const { now } = db;
  const matching = planner(db, filters, true);
  const count = (from: Clause) => cappedCount(db, from.sql, from.values);
  const inLane = (lane: string, ...tests: Clause[]) =>
    count(matching(clause("lane = ? AND NOT is_project", lane), ...tests));
  const tests = filters.map(({ test }) => test);
  const started = count(tasksWhere("tasks_by_start", readyByNow(now), ...tests));
  const lapsed = tasksWhere("tasks_by_lease", readyAgain(now), ...tests);
  const isHeld = clause(`id NOT IN (SELECT id FROM ${lapsed.sql})`, ...lapsed.values);
  return {
    ready: inLane("ready") + started + count(lapsed),
    in_progress: inLane("in_progress", isHeld),
    waiting: inLane("waiting") + inLane("review"),
    blocked: inLane("pending"),
    scheduled: inLane("scheduled", clause("not_before > ?", now)),
  };
}

/** The sections take turns to add items, until nothing more fits beside the words that name what is left out. */
function fill(head: Overview, sections: Section[]): Overview {
  const shown = new Map<Section, unknown[]>(sections.map((section) => [section, []]));
  const growing = new Set(sections);
  let room = 0;
  while (growing.size > 0) {
    for (const section of growing) {
      const items = shown.get(section) ?? [];
      for (let turn = 0; turn < section.stride && growing.has(section); turn++) {
        const { done, value } = section.items.next();
        if (done) {
          growing.delete(section);
          break;
        }
        items.push(value);
        // Weighing the whole is slow, so it is put off while the item is sure to fit.
        room -= estimateJsonTokens(value) + LIST_TOKENS;
        if (room < 0) room = MOST_TOKENS - estimateJsonTokens(assemble(head, shown));
        if (room >= 0) continue;
        items.pop();
        growing.delete(section);
      }
    }
  }
  return assemble(head, shown);
}

function assemble(head: Overview, shown: Map<Section, unknown[]>): Overview {
  const lists = [...shown]
    .filter(([, items]) => items.length > 0)
    .map(([{ name }, items]) => [name, items]);
  const more = [...shown]
    .filter(([{ count, isPartial }, items]) => isPartial || items.length < count)
    .map(([{ name, count, isPartial, query }, items]) => ({
      what: name,
      left_out: isPartial ? undefined : count - items.length,
      list_tasks: query,
    }));
  return { ...head, ...Object.fromEntries(lists), more: more.length > 0 ? more : undefined };
}
