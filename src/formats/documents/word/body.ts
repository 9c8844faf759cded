import type { Block, Table } from "../office/blocks.ts";
import type { Part } from "../office/parts.ts";
import { markdownOfSpans } from "../office/spans.ts";
import { child, hasText, integerOf, isOn, valueAt, type XmlElement } from "../office/xml.ts";
import { contentOf, isDeleted } from "./content.ts";
import type { WordDocument } from "./document.ts";
import { Numbering } from "./numbering.ts";
import { type ParagraphContent, RunReader } from "./runs.ts";
import { inherited } from "./styles.ts";

const MAX_SPAN = 1000;

/** Reads the paragraphs and tables of one part: the main text, or the notes of one kind. */
export class BodyReader {
  readonly #document: WordDocument;
  readonly #runs: RunReader;
  readonly #numbering: Numbering;

  constructor(document: WordDocument, part: Part) {
    this.#document = document;
    this.#runs = new RunReader(document, part);
    this.#numbering = new Numbering(document);
  }

  /** The content of the body, a cell, a text box or a note. */
  read(container: XmlElement): Block[] {
    const { omissions } = this.#document;
    const content = contentOf(container).filter(({ name }) =>
      /^(p|tbl|altChunk|oMath\w*)$/.test(name),
    );
    let paragraphContent: ParagraphContent = { spans: [], textBoxes: [] };
    return content.flatMap((element, index): Block[] => {
      if (element.name === "tbl") return [this.#readTable(element)];
      if (element.name === "altChunk")
        return [{ markdown: omissions.placeholder("embedded object") }];
      if (element.name !== "p") return [{ markdown: omissions.placeholder("equation") }];
      this.#runs.read(element, paragraphContent);
      if (child(element, "pPr", "sectPr")) this.#document.notes.startNextSection();
      const isEmpty =
        paragraphContent.spans.length === 0 && paragraphContent.textBoxes.length === 0;
      const isFollowed = content[index + 1]?.name === "p";
      // A paragraph whose end is deleted runs on into the next, and has no number of its own.
      if (isDeleted(child(element, "pPr", "rPr")) && (isEmpty || isFollowed)) return [];
      if (isEmpty && this.#showsNoNumber(element)) return [];
      const blocks = this.#blocksOf(element, paragraphContent);
      paragraphContent = { spans: [], textBoxes: [] };
      return blocks;
    });
  }

  /** An empty paragraph shows its number, unless it is hidden or only ends a section. */
  #showsNoNumber(paragraph: XmlElement): boolean {
    const styles = this.#document.styles.ofParagraph(paragraph);
    const hidden = child(paragraph, "pPr", "rPr", "vanish") ?? inherited(styles, "rPr", "vanish");
    return isOn(hidden) || child(paragraph, "pPr", "sectPr") !== undefined;
  }

  #blocksOf(paragraph: XmlElement, { spans, textBoxes }: ParagraphContent): Block[] {
    const { styles, length } = this.#document;
    const item = this.#numbering.next(styles.ofParagraph(paragraph));
    const markdown = markdownOfSpans(spans);
    length.add(markdown.length + (item?.label.length ?? 0));
    const boxed = textBoxes.flatMap((textBox) => this.read(textBox));
    if (markdown === "" && !item?.label) return boxed;
    const headingLevel = styles.headingLevel(paragraph);
    return [{ markdown, item, headingLevel, isQuote: styles.isQuote(paragraph) }, ...boxed];
  }

  #readTable(table: XmlElement): Table {
    const rows: Table["rows"] = [];
    for (const row of contentOf(table)) {
      if (row.name !== "tr" || isDeleted(child(row, "trPr"))) continue;
      rows.push(this.#readRow(row, rows.length === 0));
    }
    return { rows };
  }

  /** A row has a place for each column of the table's grid, up to its last cell. */
  #readRow(row: XmlElement, isFirstRow: boolean): Block[][] {
    const places = this.#emptyPlaces(integerOf(valueAt(row, "trPr", "gridBefore")) ?? 0);
    for (const cell of contentOf(row)) {
      if (cell.name !== "tc") continue;
      const isCovered = continuesCellAbove(cell) && !isFirstRow;
      if (isCovered && hasText(cell)) this.#document.omissions.add("piece of hidden text");
      const isShown = !isCovered && !child(cell, "tcPr", "cellDel");
      const span = integerOf(valueAt(cell, "tcPr", "gridSpan")) ?? 1;
      places.push(isShown ? this.read(cell) : [], ...this.#emptyPlaces(span - 1));
    }
    return places;
  }

  #emptyPlaces(count: number): Block[][] {
    const length = Math.min(Math.max(count, 0), MAX_SPAN);
    this.#document.length.add(length * " | ".length);
    const empty: Block[] = [];
    return Array.from({ length }, () => empty);
  }
}

function continuesCellAbove(cell: XmlElement): boolean {
  const merge = child(cell, "tcPr", "vMerge");
  return merge !== undefined && merge.attributes.val !== "restart";
}
