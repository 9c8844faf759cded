import { loadParsers } from "../lazy/load.ts";
import { Refusal } from "../model/failure.ts";
import { formatBytes, LIMITS, SECOND } from "../model/limits.ts";
import { durationStyles, withDurations } from "./sheet-durations.ts";
import { openZip, readParts } from "./zip.ts";

export interface Sheet {
  name: string;
  /** A row's index is its number in the sheet, less one. An empty cell is "". */
  rows: string[][];
}

const PARTS = /^xl\/(_rels\/workbook\.xml\.rels|[^/]+\.xml|(work|chart|dialog)sheets\/[^/]+\.xml)$/;
const REMEDY = "Split the workbook, or save the sheet as CSV.";

/** Every sheet of an XLSX file, with formulas as their last computed values. */
export async function readSheets(bytes: Uint8Array): Promise<Sheet[]> {
  const { readWorkbook } = await loadParsers();
  try {
    const sheets = await readWorkbook(await checkedWorkbook(bytes), { trim: false });
    return sheets.map(({ sheet, data }) => ({
      name: sheet,
      rows: data.map((row) => row.map(cellText)),
    }));
  } catch (error) {
    if (error instanceof Refusal) throw error;
    throw new Refusal(
      "invalid_argument",
      "The workbook is corrupt. Open it in a spreadsheet program and save it again as .xlsx or CSV.",
    );
  }
}

/**
 * The parts that hold cells, zipped again without compression: the library trusts declared sizes,
 * and inflates large parts on threads, which a Worker does not have.
 */
async function checkedWorkbook(bytes: Uint8Array): Promise<Uint8Array> {
  const archive = await openZip(bytes);
  if (!archive.has("xl/workbook.xml")) {
    throw new Refusal(
      "invalid_argument",
      "The file is a zip but not an Excel workbook. Unpack it, or save it as .xlsx or CSV.",
    );
  }
  archive.delete("xl/calcChain.xml");
  const tooLarge = new Refusal(
    "limit_exceeded",
    `The workbook's sheets unzip to more than the limit of ${formatBytes(LIMITS.workbookXmlBytes)}. ${REMEDY}`,
  );
  const parts = await readParts(archive, PARTS, LIMITS.workbookXmlBytes, tooLarge);
  const durations = durationStyles(new TextDecoder().decode(parts.get("xl/styles.xml")));
  let cells = 0;
  for (const [path, part] of parts) {
    const xml = withDurations(tidy(new TextDecoder().decode(part)), durations);
    cells += areaOf(xml);
    parts.set(path, new TextEncoder().encode(xml));
  }
  if (cells > LIMITS.workbookCells) {
    throw new Refusal(
      "limit_exceeded",
      `The workbook spans more than the limit of ${LIMITS.workbookCells} cells, counting the empty ones before the last value. Delete stray cells far from the data. ${REMEDY}`,
    );
  }
  const { zipSync } = await loadParsers();
  return zipSync(Object.fromEntries(parts), { level: 0 });
}

/** A cell with a formula and no value, as programs other than spreadsheets write it. */
const UNCOMPUTED =
  /<((?:\w+:)?)c\s([^<>]*)>\s*<\1f(?:\s[^<>]*)?(?:\/>|>([^<]*)<\/\1f>)\s*(<\1v\s*\/>|<\1v><\/\1v>)?\s*<\/\1c>/g;

function asFormula(
  cell: string,
  prefix: string,
  attributes: string,
  formula = "…",
  empty?: string,
) {
  // An empty value is a result where the cell is text.
  if (empty && /\bt="str"/.test(attributes)) return cell;
  const rest = attributes.replace(/\bt="\w*"/, "");
  return `<${prefix}c ${rest} t="str"><${prefix}v>=${formula}</${prefix}v></${prefix}c>`;
}

/** The start of a superscript, up to its first digit. */
const POWER =
  /<(?:\w+:)?vertAlign\s+val="superscript"\s*\/>(?:<[^<>]*>|\s){0,20}?<(?:\w+:)?t(?:\s[^<>]*)?>(?=[-+−]?\d)/g;

/** Drops cells and rows that have only a format. Keeps errors, and formulas without a value, as text. Writes a power as `10^6`. */
function tidy(xml: string): string {
  return xml
    .replace(UNCOMPUTED, asFormula)
    .replace(POWER, "$&^")
    .replace(/<(?:\w+:)?c\s[^<>]*(?:\/>|><\/(?:\w+:)?c>)/g, "")
    .replace(/<(?:\w+:)?row\s[^<>]*(?:\/>|><\/(?:\w+:)?row>)/g, "")
    .replace(/(<(?:\w+:)?c\s[^<>]*\bt=)"e"/g, '$1"str"');
}

/** The library fills in the whole rectangle up to the last row and column, however empty. */
function areaOf(xml: string): number {
  let rows = 0;
  let columns = 0;
  const addresses = /<(?:[^\s<>:]+:)?(?:c|row)\s(?:[^<>]*?\s)?r\s*=\s*["']([^"'<]*)/g;
  for (const [, address = ""] of xml.matchAll(addresses)) {
    const [, letters, digits] = /^([A-Z]{0,3})(\d+)$/.exec(address) ?? [];
    if (letters === undefined) throw new Error(`No cell has the address ${address}`);
    const column = [...letters].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0);
    rows = Math.max(rows, Number(digits));
    columns = Math.max(columns, column);
  }
  // An empty row takes as much memory as several cells.
  return rows * Math.max(columns, 8);
}

function cellText(value: unknown): string {
  if (value instanceof Date) return dateText(value);
  if (typeof value === "boolean") return value ? "TRUE" : "FALSE";
  // Excel shows 15 digits; the rest is the noise of binary fractions.
  if (typeof value === "number" && !Number.isInteger(value)) {
    return String(Number(value.toPrecision(15)));
  }
  return String(value ?? "");
}

/** A sheet's times have no zone. One without a date falls on Excel's day zero. */
function dateText(date: Date): string {
  const rounded = new Date(Math.round(date.getTime() / SECOND) * SECOND);
  if (Number.isNaN(rounded.getTime())) return "#NUM!";
  const [day = "", time = ""] = rounded.toISOString().slice(0, -".000Z".length).split("T");
  if (day === "1899-12-30") return time;
  return time === "00:00:00" ? day : `${day}T${time}`;
}
