import { escapeText } from "../markdown.ts";
import { graphicDescription, graphicKind } from "../office/graphics.ts";
import { linkAddress, type Part } from "../office/parts.ts";
import type { Span } from "../office/spans.ts";
import {
  child,
  descendants,
  hasText,
  integerOf,
  isOn,
  valueAt,
  type XmlElement,
} from "../office/xml.ts";
import { contentOf } from "./content.ts";
import type { WordDocument } from "./document.ts";
import { Fields, withAnchor } from "./fields.ts";
import { NOTE_KINDS } from "./notes.ts";
import { fontOf, inherited } from "./styles.ts";

const CHARACTERS = new Map([
  ["tab", " "],
  ["ptab", " "],
  ["br", "\n"],
  ["cr", "\n"],
  ["noBreakHyphen", "\u2011"],
]);

/** What a drawing is made of, in today's markup and in the older VML. */
const SHAPES = [
  ...["wsp", "pic", "chart", "relIds", "contentPart"],
  ...["shape", "rect", "roundrect", "oval", "line", "polyline", "image"],
];

/** A power can also be made by raising a few characters by hand, by this many half points or more. */
const RAISED_POSITION = 4;
const RAISED_BY_HAND = /^[-+−]?\d{1,3}$/;

/** What a paragraph holds. Its text boxes are read after it. */
export interface ParagraphContent {
  spans: Span[];
  textBoxes: XmlElement[];
}

/** Where a run stands. */
interface Place {
  paragraphContent: ParagraphContent;
  paragraphStyles: XmlElement[];
  link?: string | undefined;
}

/** Reads what is inside the paragraphs of one part, in their order. */
export class RunReader {
  readonly #document: WordDocument;
  readonly #part: Part;
  readonly #fields: Fields;
  #isInHiddenText = false;

  constructor(document: WordDocument, part: Part) {
    this.#document = document;
    this.#part = part;
    this.#fields = new Fields(document.symbols, document.omissions);
  }

  /** Adds a paragraph's content to `paragraphContent`. */
  read(paragraph: XmlElement, paragraphContent: ParagraphContent): void {
    const paragraphStyles = this.#document.styles.ofParagraph(paragraph).slice(1);
    this.#isInHiddenText = false;
    this.#readContent(paragraph, { paragraphContent, paragraphStyles });
  }

  #readContent(parent: XmlElement | undefined, place: Place): void {
    for (const element of contentOf(parent)) {
      switch (element.name) {
        case "r":
          this.#readRun(element, place);
          break;
        case "hyperlink": {
          const link = withAnchor(linkAddress(this.#part, element), element.attributes.anchor);
          this.#readContent(element, { ...place, link });
          break;
        }
        case "fldSimple":
          this.#fields.begin();
          this.#fields.addInstruction(element.attributes.instr ?? "");
          this.#fields.startResult();
          this.#readContent(element, place);
          this.#add({ text: this.#fields.end() }, place);
          break;
        case "checkbox":
          this.#add({ text: element.text }, place);
          break;
        case "oMath":
        case "oMathPara":
          this.#addMark(this.#document.omissions.placeholder("equation"), place);
          break;
        case "subDoc":
          this.#addMark(this.#document.omissions.placeholder("embedded object"), place);
      }
    }
  }

  #readRun(run: XmlElement, place: Place): void {
    const ownStyles = this.#document.styles.ofRun(run);
    const styles = [...ownStyles, ...place.paragraphStyles];
    if (isOn(inherited(styles, "rPr", "vanish"))) {
      this.#skipHidden(run, place);
      return;
    }
    const format = formatOf(ownStyles, styles);
    for (const element of run.children) {
      const text = this.#textOf(element, fontOf(styles));
      if (text === undefined) this.#readObject(element, run, place);
      else this.#add({ ...format, text }, place);
    }
  }

  /** Hidden runs still open and close fields, and Word hides the references to comments. */
  #skipHidden(run: XmlElement, place: Place): void {
    for (const element of run.children) {
      if (element.name === "fldChar") this.#readFieldMark(element);
      if (element.name === "commentReference") this.#readObject(element, run, place);
    }
    const hasContent = hasText(run) || descendants(run, "drawing", "pict", "object").length > 0;
    if (!hasContent) return;
    if (!this.#isInHiddenText) this.#document.omissions.add("piece of hidden text");
    this.#isInHiddenText = true;
  }

  #textOf(element: XmlElement, font: string | undefined): string | undefined {
    const { symbols } = this.#document;
    switch (element.name) {
      case "t":
        return symbols.decode(element.text.replace(/[\r\n]/g, " "), font);
      case "sym": {
        const code = Number.parseInt(element.attributes.char ?? "", 16);
        return symbols.decode(String.fromCharCode(code), element.attributes.font);
      }
      case "fldChar":
        return this.#readFieldMark(element);
      case "instrText":
        this.#fields.addInstruction(element.text);
        return "";
      default:
        return CHARACTERS.get(element.name);
    }
  }

  #readFieldMark(mark: XmlElement): string {
    const type = mark.attributes.fldCharType;
    if (type === "begin") this.#fields.begin(child(mark, "ffData"));
    if (type === "separate") this.#fields.startResult();
    return type === "end" ? this.#fields.end() : "";
  }

  #readObject(element: XmlElement, run: XmlElement, place: Place): void {
    const noteKind = NOTE_KINDS.find((kind) => element.name === `${kind}Reference`);
    if (noteKind) {
      const mark = this.#document.notes.refer(noteKind, element, run);
      if (mark) this.#addMark(`[${escapeText(mark)}]`, place);
    } else if (element.name === "ruby") {
      // A guide to pronunciation, which stands above its word.
      this.#readContent(child(element, "rubyBase"), place);
      this.#add({ text: "(" }, place);
      this.#readContent(child(element, "rt"), place);
      this.#add({ text: ")" }, place);
    } else if (/^(drawing|pict|object|contentPart)$/.test(element.name)) {
      const shapes = element.name === "object" ? [] : descendants(element, ...SHAPES);
      if (shapes.length <= 1) this.#readShape(element, place);
      else for (const shape of shapes) this.#readShape(shape, place);
    }
  }

  #readShape(shape: XmlElement, place: Place): void {
    const { omissions } = this.#document;
    const textBoxes = descendants(shape, "txbxContent");
    const wordArt = descendants(shape, "textpath").find(({ attributes }) => attributes.string);
    const kind = graphicKind(shape);
    if (textBoxes.length > 0) place.paragraphContent.textBoxes.push(...textBoxes);
    else if (wordArt) this.#add({ text: ` ${wordArt.attributes.string} ` }, place);
    else if (kind) this.#addMark(omissions.placeholder(kind, graphicDescription(shape)), place);
    else omissions.add("shape without text");
  }

  #addMark(markdown: string, place: Place): void {
    this.#add({ text: markdown, isMark: true }, place);
  }

  #add(span: Span, place: Place): void {
    if (span.text === "" || !this.#fields.shows(span.text)) return;
    this.#isInHiddenText = false;
    place.paragraphContent.spans.push({ ...span, link: place.link ?? this.#fields.link() });
  }
}

/** Bold and italics that come from the paragraph's style are its look, and stress nothing. */
function formatOf(ownStyles: XmlElement[], styles: XmlElement[]): Omit<Span, "text"> {
  return {
    isBold: isOn(inherited(ownStyles, "rPr", "b")) || valueAt(ownStyles[1], "name") === "Strong",
    isItalic: isOn(inherited(ownStyles, "rPr", "i")),
    isStruck: ["strike", "dstrike"].some((name) => isOn(inherited(styles, "rPr", name))),
    script: scriptOf(styles),
  };
}

function scriptOf(styles: XmlElement[]): Span["script"] {
  const alignment = valueAt(inherited(styles, "rPr", "vertAlign"));
  if (alignment === "superscript" || alignment === "subscript") return alignment;
  const [run] = styles;
  const isRaised = (integerOf(valueAt(run, "rPr", "position")) ?? 0) >= RAISED_POSITION;
  return isRaised && RAISED_BY_HAND.test(child(run, "t")?.text ?? "") ? "superscript" : undefined;
}
