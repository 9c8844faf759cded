import type { ImportPreview, ImportResult } from "../client/index.ts";
import { COLUMN_USES } from "../model/import-preview.ts";
import { Status } from "../model/task.ts";
import {
  columnTable,
  overwriteTable,
  priorityTable,
  rowTable,
  statusTable,
} from "./import-tables.ts";
import { oneLine, print, warn } from "./terminal.ts";
import { terminalWidth, wrap } from "./wrapped-table.ts";

// How the command shows an import, and its dry run, to a person.

const DATE_ORDERS = { dmy: "day first", mdy: "month first" };

function printWrapped(text: string, style?: "dim"): void {
  print(wrap(oneLine(text), terminalWidth()).join("\n"), style);
}

/** Prints a table and a sentence about it, or nothing if there are no rows. */
function printPart<Row>(rows: Row[], tableOf: (rows: Row[]) => string[], note: string): void {
  if (rows.length === 0) return;
  print(`\n${tableOf(rows).join("\n")}`);
  printWrapped(note, "dim");
}

function printSettings({ source, sources, encoding, date_order }: ImportPreview): void {
  const others = sources.filter((name) => name !== source);
  const earlier = others.length > 0 ? ` Other imports used: ${others.join(", ")}.` : "";
  print("");
  printWrapped(`Source: ${source} (change it with --source).${earlier}`);
  if (encoding) printWrapped(`Encoding: ${encoding} (change it with --charset).`);
  if (date_order) printWrapped(`Dates: ${DATE_ORDERS[date_order]} (change it with --date-order).`);
}

function printPreview(preview: ImportPreview, updated: number): void {
  const { columns, statuses, priorities, rows, overwrites } = preview;
  printSettings(preview);
  printPart(
    columns,
    columnTable,
    `Correct one with --column "HEADING=USE". The uses are ${COLUMN_USES.join(", ")}. An extra column is added to the description.`,
  );
  printPart(
    statuses,
    statusTable,
    `Correct one with --status "VALUE=STATUS". The statuses are ${Status.options.join(", ")}.`,
  );
  printPart(
    priorities,
    priorityTable,
    'Correct one with --priority "VALUE=NUMBER", from 1 to 5. The most urgent is 5.',
  );
  printPart(rows, rowTable, "These are the first rows, as they would be stored.");
  const listed = updated > overwrites.length ? ` The first ${overwrites.length} are listed.` : "";
  const tasks = updated === 1 ? "1 task" : `${updated} tasks`;
  printPart(overwrites, overwriteTable, `${tasks} would be overwritten.${listed}`);
}

function printWarnings({ warnings, warning_count }: ImportResult): void {
  for (const { row, message } of warnings) warn(`Row ${row}: ${message}`);
  if (warning_count > warnings.length)
    warn(`…and ${warning_count - warnings.length} more warnings.`);
}

export function printImport(result: ImportResult): void {
  const { created, updated, unchanged, documents, change, preview } = result;
  const counts = `${created} created, ${updated} updated, ${unchanged} unchanged`;
  print(`${result.format}: ${counts}${documents ? `; ${documents} documents` : ""}`);
  if (result.dry_run) print("This was a dry run: nothing was stored.");
  if (preview) {
    printPreview(preview, updated);
    print("");
  }
  printWarnings(result);
  if (preview) printWrapped(`Without --dry-run, the same command would give ${counts}.`);
  if (change) print(`To take it back: docket undo ${change}`, "dim");
}
