import { formatNumber } from "../office/numerals.ts";
import { child, integerOf, isTrue, valueAt, type XmlElement } from "../office/xml.ts";
import type { Omissions } from "../omissions.ts";
import { numberFormatOf } from "./numbering.ts";
import { inherited } from "./styles.ts";

export const NOTE_KINDS = ["footnote", "endnote", "comment"] as const;
export type NoteKind = (typeof NOTE_KINDS)[number];

const DEFAULT_FORMATS = { footnote: "decimal", endnote: "lowerRoman" };

interface NoteSources {
  /** The settings of each section of the document, in order. */
  sections: XmlElement[];
  settings: XmlElement | undefined;
  comments: XmlElement[];
  omissions: Omissions;
}

/** Gives footnotes, endnotes and comments their marks, in the order in which the text refers to them. */
export class NoteMarks {
  /** For each kind, the marks of the notes that the text has referred to, by their ids. */
  readonly marks: Record<NoteKind, Map<string | undefined, string>> = {
    footnote: new Map(),
    endnote: new Map(),
    comment: new Map(),
  };
  readonly #sources: NoteSources;
  readonly #initials: Map<string | undefined, string | undefined>;
  readonly #counts = { footnote: 0, endnote: 0 };
  #section = 0;

  constructor(sources: NoteSources) {
    this.#sources = sources;
    this.#initials = new Map(
      sources.comments.map(({ attributes }) => [attributes.id, attributes.initials]),
    );
  }

  startNextSection(): void {
    this.#section += 1;
    for (const kind of ["footnote", "endnote"] as const) {
      if (valueAt(this.#setting(kind, "numRestart")) === "eachSect") this.#counts[kind] = 0;
    }
  }

  /** The mark to put in the text. There is none where the author typed one, later in the run. */
  refer(kind: NoteKind, reference: XmlElement, run: XmlElement): string | undefined {
    const { id, customMarkFollows } = reference.attributes;
    const marks = this.marks[kind];
    if (isTrue(customMarkFollows)) {
      marks.set(id, child(run, "t")?.text ?? "*");
      return undefined;
    }
    if (!marks.has(id))
      marks.set(id, kind === "comment" ? this.#commentMark(id) : this.#next(kind));
    return marks.get(id);
  }

  /** The author's initials keep it apart from a footnote's mark. */
  #commentMark(id: string | undefined): string {
    return `${this.#initials.get(id) || "C"}${this.marks.comment.size + 1}`;
  }

  #next(kind: "footnote" | "endnote"): string {
    const { omissions } = this.#sources;
    if (valueAt(this.#setting(kind, "numRestart")) === "eachPage") {
      omissions.warn(
        "The document numbers its footnotes anew on each page. The text counts them on.",
      );
    }
    const number = (integerOf(valueAt(this.#setting(kind, "numStart"))) ?? 1) + this.#counts[kind];
    this.#counts[kind] += 1;
    const format = numberFormatOf(this.#setting(kind, "numFmt")) ?? DEFAULT_FORMATS[kind];
    return formatNumber(number, format, omissions);
  }

  #setting(kind: NoteKind, name: string): XmlElement | undefined {
    const { sections, settings } = this.#sources;
    const sources = [sections[this.#section], settings].filter((source) => source !== undefined);
    return inherited(sources, `${kind}Pr`, name);
  }
}
