import { Refusal } from "../../model/failure.ts";
import { formatBytes, LIMITS } from "../../model/limits.ts";
import { byteLength, storable } from "../../model/text.ts";
import { kindOf, unsupported } from "../kind.ts";
import { type Archive, openZip } from "../zip.ts";
import { readDocx, wordMainPath } from "./docx.ts";
import { checkLength, type Extract } from "./markdown.ts";
import { readPdf } from "./pdf.ts";
import { PRESENTATION_PATH, readPptx } from "./pptx.ts";
import { readText } from "./text.ts";
import { readXlsx } from "./xlsx.ts";

export interface Conversion extends Extract {
  /** The type of the file, not of the text. */
  mediaType: string;
}

const OFFICE = "application/vnd.openxmlformats-officedocument";

/** Zips that nothing here reads, by a part that gives them away. */
const OTHER_ZIPS = [
  ["xl/workbook.bin", "Binary workbooks (.xlsb) are not supported. Save it as .xlsx."],
  ["META-INF/container.xml", "EPUB books are not supported. Save it as PDF."],
  ["content.xml", "OpenDocument files are not supported. Save it as .docx, .xlsx, .pptx or PDF."],
  [
    "Index/Document.iwa",
    "Apple iWork files are not supported. Export it as .docx, .xlsx, .pptx or PDF.",
  ],
] as const;

/** The text of a file, judged by its content. Leaves `bytes` intact, and throws only refusals. */
export async function convertFile(bytes: Uint8Array, charset?: string): Promise<Conversion> {
  if (bytes.length > LIMITS.fileBytes) {
    throw new Refusal(
      "limit_exceeded",
      `The file is larger than the limit of ${formatBytes(LIMITS.fileBytes)}. Split it into smaller files.`,
    );
  }
  const { text, mediaType, warnings } = await read(bytes, charset);
  const clean = storable(text);
  checkLength(byteLength(clean));
  if (clean !== text) warnings.push("The file holds invalid characters, which show as \ufffd.");
  if (clean.trim() === "") warnings.push("The file holds no text.");
  return { text: clean, mediaType, warnings };
}

async function read(bytes: Uint8Array, charset: string | undefined): Promise<Conversion> {
  const kind = kindOf(bytes);
  if (kind === "text") return readText(bytes, charset);
  if (kind === "pdf") return parsed("PDF", "application/pdf", readPdf(bytes));
  if (kind !== "zip") throw unsupported(kind);
  const archive = await openZip(bytes);
  if (archive.has("xl/workbook.xml")) {
    return parsed("workbook", `${OFFICE}.spreadsheetml.sheet`, readXlsx(bytes, archive));
  }
  if (archive.has(PRESENTATION_PATH)) {
    return parsed("PowerPoint file", `${OFFICE}.presentationml.presentation`, readPptx(archive));
  }
  const wordPath = wordMainPath(archive);
  if (wordPath) {
    return parsed(
      "Word document",
      `${OFFICE}.wordprocessingml.document`,
      readDocx(archive, wordPath),
    );
  }
  throw otherZip(archive);
}

/** Parsers throw errors of every sort on a damaged file. */
async function parsed(name: string, mediaType: string, reading: Promise<Extract>) {
  try {
    return { ...(await reading), mediaType };
  } catch (error) {
    if (error instanceof Refusal) throw error;
    throw new Refusal(
      "invalid_argument",
      `The ${name} is corrupt. Open it in the program that made it, and save it again.`,
      { cause: error },
    );
  }
}

function otherZip(archive: Archive): Refusal {
  const known = OTHER_ZIPS.find(([part]) => archive.has(part));
  const general = "Zip archives are not supported. Unpack it and upload the files it holds.";
  return new Refusal("invalid_argument", known?.[1] ?? general);
}
