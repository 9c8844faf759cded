import { Refusal } from "../../model/failure.ts";
import type {
  BacklogFormat,
  ImportedField,
  ImportedTask,
  ImportOptions,
  ImportPlan,
  ImportWarning,
} from "../../model/import.ts";
import type { FileReading } from "../../model/import-preview.ts";
import { formatBytes, LIMITS } from "../../model/limits.ts";
import { listSome, quote } from "../../model/text.ts";
import { ARCHIVE_START } from "../archive.ts";
import { encodingWarnings, startOf } from "../encoding.ts";
import { kindOf } from "../kind.ts";
import { readSheets } from "../sheets.ts";
import { openZip } from "../zip.ts";
import { isTaskFile, readTaskFile, readTaskFolder } from "./backlog-md.ts";
import { Calendar } from "./calendar.ts";
import { Collector } from "./collector.ts";
import { Glossary } from "./glossary.ts";
import { JSON_FORMATS, readJson } from "./json-sources.ts";
import { type Text, textOf } from "./pieces.ts";
import { mismatch, type Reading } from "./source.ts";
import { csvTable, sheetTable } from "./table.ts";
import { readTable } from "./table-reader.ts";

export interface Backlog extends Pick<ImportPlan, "format" | "addsBlockers"> {
  count: number;
  /** About how much memory the tasks take. */
  heldBytes: number;
  /** The fields that the file has no column for. */
  absent: ImportedField[];
  /** The first few, by row. */
  warnings: ImportWarning[];
  warningCount: number;
  /** In file order, except that parents and blockers come before their tasks. */
  tasks(): Iterable<ImportedTask>;
  /** How the file was read, which a dry run shows. */
  reading: FileReading;
}

export interface BacklogOptions extends Omit<ImportOptions, "format"> {
  format?: BacklogFormat | undefined;
  timezone: string;
}

const ARCHIVE_LINE =
  /^\s*\{"type":"(task|document)","id":\d+,"version":\d+,"created_at":\d|^\s*\{"type":"end","lines":/;
const SOURCES =
  "CSV, TSV or XLSX, or an export of beads, Task Master, GitHub, Linear, Jira, Todoist, Asana, Trello or Backlog.md";

/** Reads and checks a whole file, emptying `chunks` on the way. */
export async function readBacklog(chunks: Uint8Array[], options: BacklogOptions): Promise<Backlog> {
  const calendar = new Calendar(options.timezone, options.date_order);
  const glossary = new Glossary(options);
  const into = new Collector(calendar, glossary);
  const kind = kindOf(startOf(chunks, 1024));
  if (kind !== "zip" && kind !== "text") {
    const name = kind === "ole" ? "an old or encrypted Office file" : `of the kind ${kind}`;
    throw invalid(`The file is ${name}, which holds no backlog that can be read. Send ${SOURCES}.`);
  }
  const text = kind === "text" ? await textOf(chunks, options.charset) : undefined;
  const { format, absent, columns } = text
    ? await readText(text, options, into)
    : await readZip(chunks, options, into);
  if (!columns && Object.keys(options.columns ?? {}).length > 0) {
    throw invalid(`columns is for a table, but the file is an export of ${format}. Leave it out.`);
  }
  const collected = into.finish();
  const reading = {
    encoding: text?.encoding,
    date_order: calendar.order,
    columns: columns ?? [],
    ...glossary.describe(),
  };
  return { format, absent, reading, ...collected };
}

async function readZip(
  chunks: Uint8Array[],
  options: BacklogOptions,
  into: Collector,
): Promise<Reading> {
  const { format, columns = {} } = options;
  if (format && JSON_FORMATS.includes(format)) throw mismatch(format, "a workbook or a zip");
  if (chunks.reduce((size, chunk) => size + chunk.length, 0) > LIMITS.fileBytes) {
    const message = `A workbook or a zip may be at most ${formatBytes(LIMITS.fileBytes)}. Save the sheet as CSV, or zip only the tasks.`;
    throw new Refusal("limit_exceeded", message);
  }
  const bytes = startOf(chunks.splice(0), LIMITS.fileBytes);
  const archive = await openZip(bytes);
  if (format === "backlog.md" || !archive.has("xl/workbook.xml"))
    return readTaskFolder(archive, format, into);
  const table = sheetTable(await readSheets(bytes), columns);
  if (table.others.length > 0) {
    const others = listSome(table.others.map(quote));
    into.warn(
      1,
      `Only the sheet ${quote(table.name)} was read. To import ${others}, save each as CSV.`,
    );
  }
  return readTable(table, format, columns, into);
}

async function readText(text: Text, options: BacklogOptions, into: Collector): Promise<Reading> {
  const { format, charset, columns = {} } = options;
  for (const warning of encodingWarnings(text.encoding, charset)) into.warn(1, warning);
  if (text.head.trim() === "") throw invalid(`The file is empty. Send ${SOURCES}.`);
  if (/^\s*(```|\/\/).*[\r\n]+(\[\s*)?\{\s*"/.test(text.head)) {
    throw invalid("The file is JSON after a comment or a code fence. Remove all but the JSON.");
  }
  if (ARCHIVE_START.test(text.head))
    throw invalid(
      "The file is a Docket export that was saved in another encoding. Save it as UTF-8, or export again.",
    );
  if (ARCHIVE_LINE.test(text.head))
    throw invalid("The file is a Docket export without its first line. Export again.");
  if (format === "backlog.md" || isTaskFile(text.head)) return readTaskFile(text, format, into);
  const isJson = /^\s*(\[\s*([{\]]|$)|\{\s*(["}]|$))/.test(text.head);
  if (format && JSON_FORMATS.includes(format) !== isJson) {
    throw mismatch(format, isJson ? "JSON" : "not a JSON export");
  }
  if (isJson) return readJson(text, format, into);
  return readTable(csvTable(text, columns), format, columns, into);
}

function invalid(message: string): Refusal {
  return new Refusal("invalid_argument", message);
}
