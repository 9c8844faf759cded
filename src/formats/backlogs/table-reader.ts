import { Refusal } from "../../model/failure.ts";
import type { BacklogFormat } from "../../model/import.ts";
import { listSome, quote } from "../../model/text.ts";
import { ASANA } from "./asana.ts";
import type { Collector } from "./collector.ts";
import { type ChosenUses, Columns, Row } from "./columns.ts";
import { newDraft } from "./draft.ts";
import { JIRA } from "./jira.ts";
import { LINEAR } from "./linear.ts";
import { OWN_SHEET, SHEET } from "./sheet.ts";
import { absentOf, mismatch, type Reading } from "./source.ts";
import type { Table } from "./table.ts";
import type { TableFormat } from "./table-format.ts";
import { TODOIST } from "./todoist.ts";

/** The tools whose exports are tables. A table is of the first that its header matches. */
const TOOLS = [JIRA, TODOIST, LINEAR, ASANA];

/** Reads any table: finds its format, maps its columns, and makes a task of each row. */
export function readTable(
  table: Table,
  named: BacklogFormat | undefined,
  chosen: ChosenUses,
  into: Collector,
): Reading {
  const { header, headerRow } = table;
  const format = formatOf(header, named);
  const columns = new Columns(header, format, chosen);
  for (const cells of table.firstRows) columns.noteExamples(cells);
  if (!columns.has("title")) {
    if (!format.name || format.matches(header)) throw noTitle(columns);
    throw mismatch(format.name, `a table with no ${format.headings.title?.split(",")[0]} column`);
  }

  if (table.isHeaderDoubtful) {
    const message =
      "This row was taken for the header, and those above it were left out. If they are tasks, add a header row above them.";
    into.warn(headerRow, message);
  }
  const doubt = format.doubt?.(columns, table.firstRows, chosen);
  if (doubt) into.warn(headerRow, doubt);

  into.linksByTitle = !format.linksByIdOnly && columns.has("parent", "blocked_by", "blocks");
  // An export that has both columns names each link in both of its rows.
  into.addsBlockers = columns.has("blocks") && !(format.linksByIdOnly && columns.has("blocked_by"));
  function* rows() {
    for (const { row, cells } of table.rows) {
      columns.noteExamples(cells);
      yield new Row(row, cells, columns);
    }
  }

  /** The key of the task that was made for each name in a column of projects. */
  const projects = new Map<string, string>();
  const projectKey = (title: string, row: number) => {
    const key =
      projects.get(title) ?? into.add(newDraft(row, { title, own: { is_project: true } }));
    projects.set(title, key);
    return key;
  };
  format.read(rows(), {
    add(draft, row) {
      const project = row.one("project");
      if (project && !draft.parent) draft.parent = projectKey(project, row.number);
      columns.keepRest(draft, row.cells);
      return into.add(draft);
    },
    warn: (row, message) => into.warn(row, message),
  });
  return {
    format: format.name ?? table.kind,
    absent: absentIn(columns, format.name),
    columns: columns.describe(),
  };
}

function formatOf(header: string[], named: BacklogFormat | undefined): TableFormat {
  const tool = TOOLS.find(({ name, matches }) => (named ? name === named : matches(header)));
  return tool ?? (OWN_SHEET.matches(header) ? OWN_SHEET : SHEET);
}

function absentIn(columns: Columns, format: BacklogFormat | undefined) {
  return absentOf({
    description: columns.has("description"),
    status: columns.has("status", "status_category", "section", "completed", "completed_at"),
    priority: columns.has("priority"),
    // Todoist writes labels in the title.
    labels: columns.has("labels") || format === "todoist",
    assignee: columns.has("assignee"),
    due: columns.has("due", "date"),
    parent: columns.has("parent", "project", "indent"),
    blocked_by: columns.has("blocked_by", "blocks"),
    docs: columns.has("docs"),
  });
}

function noTitle(mapping: Columns): Refusal {
  const columns = mapping.describe();
  const found = listSome(columns.map(({ name }) => quote(name))) || "nothing";
  const example = JSON.stringify({ [columns[0]?.name.slice(0, 60) ?? "Work"]: "title" });
  return new Refusal("invalid_argument", `The file has no title column; found ${found}.`, {
    advice: `Name the column of task names with columns, such as ${example}, or add a header row that calls it Title.`,
    needs_option: "columns",
    columns,
  });
}
