import { Refusal } from "../../model/failure.ts";
import { taskId, taskNumber } from "../../model/task.ts";
import { clip, didYouMean, listSome, quote } from "../../model/text.ts";
import { type Clause, clause, IN_LIST, type Sql } from "../sql.ts";
import type { Filter } from "./planner.ts";
import { isActive, loadSummary, requireTask, type TaskSummary, titleKey } from "./task.ts";

// The argument `under`: everything below one task, at any depth.

/** A longer list of titles would make an error slow to work out. */
const MOST_TITLES = 2000;

/** Finds a task by its id, or a project by its title. An open project comes before a closed one. */
export function requireUnder(sql: Sql, name: string): TaskSummary {
  const number = taskNumber(name);
  // A project may be called "2027". "T-2027" is always an id.
  const titled = /^t-\d+$/i.test(name) ? [] : projectsTitled(sql, name);
  const open = titled.filter(isActive);
  const [project, namesake] = open.length > 0 ? open : titled;
  if (project && !namesake) return project;
  if (project) {
    const ids = listSome((open.length > 0 ? open : titled).map(({ id }) => taskId(id)));
    throw new Refusal("ambiguous", `Several projects are called ${quote(name)}: ${ids}.`, {
      advice: "Give one of those ids as under.",
      argument: "under",
    });
  }
  if (number !== undefined) return requireTask(sql, number);
  throw noSuchProject(sql, name);
}

function projectsTitled(sql: Sql, title: string): TaskSummary[] {
  const key = titleKey(title);
  const open = sql.column<number>(
    "SELECT id FROM tasks INDEXED BY tasks_by_title WHERE open_title = ? AND is_project",
    key,
  );
  const ids =
    open.length > 0
      ? open
      : projectTitles(sql)
          .filter((row) => titleKey(row.title) === key)
          .map(({ id }) => id);
  return ids.flatMap((id) => loadSummary(sql, id) ?? []);
}

function projectTitles(sql: Sql) {
  return sql.all<{ id: number; title: string }>(
    `SELECT id, title FROM tasks INDEXED BY projects_by_lane WHERE is_project AND deleted_at IS NULL LIMIT ${MOST_TITLES}`,
  );
}

function noSuchProject(sql: Sql, name: string): Refusal {
  const titles = projectTitles(sql).map(({ title }) => title);
  const [namesake] = sql.column<number>(
    "SELECT id FROM tasks WHERE open_title = ? LIMIT 1",
    titleKey(name),
  );
  const known =
    titles.length > 0
      ? `The projects are ${listSome(titles.map((title) => quote(clip(title, 60))))}.`
      : "There are no projects.";
  const advice = namesake
    ? `${taskId(namesake)} has that title but is no project, so give its id.`
    : didYouMean(name, titles).trim() || known;
  return new Refusal(
    "not_found",
    `under takes a task's id or a project's title, and no project is called ${quote(name)}.`,
    {
      advice,
      summary: `No project is called ${quote(name)}.`,
      argument: "under",
    },
  );
}

const PROJECTS_AT_OR_BELOW = `
  WITH RECURSIVE within(id) AS (
    SELECT CAST(? AS INTEGER)
    UNION SELECT tasks.id FROM within CROSS JOIN tasks INDEXED BY projects_by_project ON project = within.id AND is_project
  ) SELECT id FROM within`;

/** Selects some parents, and every parent below them. It never meets a task without subtasks, which most are. */
export function parentsAtOrBelow(tops: Clause): Clause {
  const query = `WITH RECURSIVE within(id) AS (
    ${tops.sql}
    UNION SELECT tasks.id FROM within CROSS JOIN tasks INDEXED BY parents ON parent_id = within.id AND has_subtasks
  ) SELECT id FROM within`;
  return clause(query, ...tops.values);
}

export function tasksUnder(sql: Sql, top: TaskSummary): Filter {
  if (top.is_project) {
    const projects = sql.column<number>(PROJECTS_AT_OR_BELOW, top.id);
    return {
      test: clause(`project ${IN_LIST}`, JSON.stringify(projects)),
      index: { name: "tasks_by_project", tasks: top.below },
    };
  }
  const parents = sql.idList(parentsAtOrBelow(clause("SELECT CAST(? AS INTEGER)", top.id)));
  return {
    test: clause(`parent_id ${IN_LIST}`, parents),
    candidates: clause(`SELECT id FROM tasks WHERE parent_id ${IN_LIST}`, parents),
  };
}

/** The filter for an `under` that may not have been sent. */
export function underFilters(sql: Sql, under: string | undefined): Filter[] {
  return under === undefined ? [] : [tasksUnder(sql, requireUnder(sql, under))];
}
