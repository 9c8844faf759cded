import type { PDFPageProxy } from "unpdf/pdfjs";
import type { DrawnText } from "./layout.ts";

/** The part of what pdf.js says of an annotation that is read here. */
interface Annotation {
  subtype: string;
  rect: [left: number, bottom: number, right: number, top: number];
  rotation?: number;
  contentsObj?: { str: string };
  url?: string;
  hidden?: boolean;
  password?: boolean;
  fieldType?: string;
  fieldValue?: string | string[] | null;
  options?: { exportValue: string; displayValue: string }[];
  checkBox?: boolean;
  radioButton?: boolean;
  exportValue?: string;
  buttonValue?: string;
}

export interface Annotations {
  /** The values of form fields, each where its field is. */
  values: DrawnText[];
  comments: string[];
  links: string[];
  /** How many say something that isn't text: highlights, strike-outs, stamps, signatures. */
  marks: number;
}

const FIELD_TEXT_SIZE = 10;
const NOT_MARKS = ["Link", "Popup", "Widget", "Text", "FreeText"];

export async function readAnnotations(page: PDFPageProxy): Promise<Annotations> {
  const all: Annotation[] = await page.getAnnotations();
  const fields = all.filter(({ subtype, hidden }) => subtype === "Widget" && !hidden);
  // A pop-up repeats the text of the annotation that opens it.
  const notes = all.filter(({ subtype }) => !["Link", "Popup", "Widget"].includes(subtype));
  const marks = all.filter(
    ({ subtype, fieldType }) => !NOT_MARKS.includes(subtype) || fieldType === "Sig",
  );
  return {
    values: fields.map(drawnValueOf).filter(({ text }) => text !== ""),
    comments: notes.flatMap(({ contentsObj }) => contentsObj?.str.trim() || []),
    links: [...new Set(all.flatMap(({ url }) => url ?? []))],
    marks: marks.length,
  };
}

function drawnValueOf(field: Annotation): DrawnText {
  const [left, bottom, right, top] = field.rect;
  const text = textOf(field).replace(/\s+/g, " ").trim();
  // The text is centred in a field of one line, and starts at the top of a taller one.
  const baseline = Math.max((top + bottom) / 2, top - 12) - FIELD_TEXT_SIZE / 3;
  const length = Math.min(right - left - 2, (text.length * FIELD_TEXT_SIZE) / 2);
  return {
    text,
    origin: [left + 2, baseline],
    angle: field.rotation ?? 0,
    length: length - 2,
    size: FIELD_TEXT_SIZE,
  };
}

function textOf(field: Annotation): string {
  if (field.checkBox || field.radioButton) {
    const ticked = field.checkBox ? field.exportValue : field.buttonValue;
    return field.fieldValue === ticked && ticked !== "Off" ? "☒" : "☐";
  }
  if (field.password || field.fieldType === "Btn") return "";
  const shown = (value: string) =>
    field.options?.find(({ exportValue }) => exportValue === value)?.displayValue ?? value;
  return [field.fieldValue ?? []].flat().map(shown).join(", ");
}
