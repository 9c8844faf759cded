import { escapeText, LengthCounter } from "../markdown.ts";
import { checkCount, prefixed } from "./layout.ts";

export type Translate = (html: string) => string;

/** node-html-markdown's time grows with the square of what it gets at once. */
const PART_CHARACTERS = 4 * 1024;
/** A longer paragraph is split: at a line end, at a space if twice as long, or else anywhere. */
const PARAGRAPH_CHARACTERS = 16 * 1024;
const PARAGRAPH_MARKS = 500;
const DEEPEST_BLOCK = 100;

interface Tag {
  name: string;
  /** Opens the element again in the next part or paragraph. */
  html: string;
  /** What a quote or an item puts before each line after its first. */
  indent?: string;
}

/** The running text of a page or a cell, which is turned into Markdown a part at a time. */
export class Flow {
  readonly #translate: Translate;
  readonly #parts: string[] = [];
  readonly #blocks: Tag[] = [];
  readonly #marks: Tag[] = [];
  /** At each depth of list, the number and sign that Markdown would give to a next item. */
  readonly #expected: ({ number: number; sign: string } | undefined)[] = [];
  #depth = 0;
  readonly #length = new LengthCounter();
  #html = "";
  #paragraph = "";
  #paragraphTag = "p";
  #hasText = false;
  #markCount = 0;
  /** The text since the last tag, which is escaped as a whole. */
  #text = "";
  /** The paragraph's last character before that text. */
  #ending = "";

  constructor(translate: Translate) {
    this.#translate = translate;
  }

  text(text: string): void {
    const length = this.#paragraph.length + this.#text.length;
    const space = length > 2 * PARAGRAPH_CHARACTERS ? text.indexOf(" ") : -1;
    this.#text += text.slice(0, space + 1);
    if (space !== -1 || length > 3 * PARAGRAPH_CHARACTERS) this.#endParagraph();
    this.#text += text.slice(space + 1);
  }

  markdown(markdown: string): void {
    this.#write(encoded(markdown));
    this.#hasText = true;
    this.#ending = markdown.slice(-1);
  }

  lineBreak(): void {
    this.#write("<br>");
    if (this.#paragraph.length > PARAGRAPH_CHARACTERS) this.#endParagraph();
  }

  /** Adds a block that is Markdown already. */
  block(markdown: string): void {
    this.#endParagraph();
    this.#expected.length = this.#depth;
    // The block may be large, so the converter gets only a stand-in, to put any markers before.
    this.#html += "<p>?</p>";
    this.#endPart();
    const indent = this.#blocks.map((block) => block.indent ?? "").join("");
    const lines = prefixed(markdown, "", indent);
    const before = this.#parts.pop()?.slice(0, -1) ?? "";
    this.#length.add(lines.length);
    this.#parts.push(before + lines);
  }

  /** Like each `open` method, this returns the function that closes the element. */
  openMark(name: string, attributes = ""): () => void {
    const isIgnored = this.#marks.some(
      (mark) => mark.name === "code" || (mark.name === name && name !== "sup"),
    );
    if (isIgnored) return () => {};
    const isLong = this.#paragraph.length > 3 * PARAGRAPH_CHARACTERS;
    if (isLong || ++this.#markCount > PARAGRAPH_MARKS) this.#endParagraph();
    const html = `<${name}${attributes}>`;
    this.#write(html);
    // An exclamation mark would make an image of the link that follows it.
    if (name === "a" && this.#ending === "!")
      this.#paragraph = this.#paragraph.replace(/(?<!(?<!\\)\\)!(?=(<[^>]*>)*$)/, "\\!");
    this.#marks.push({ name, html });
    return () => {
      this.#write(`</${name}>`);
      this.#marks.pop();
    };
  }

  openParagraph(tag = this.#paragraphTag): () => void {
    const outer = this.#paragraphTag;
    this.#endParagraph();
    this.#paragraphTag = tag;
    return () => {
      this.#endParagraph();
      this.#paragraphTag = outer;
    };
  }

  openBlock(name: string, indent = "", attributes = ""): () => void {
    this.#endParagraph();
    this.#html += `<${name}${attributes}>`;
    this.#blocks.push({ name, html: `<${name} marker="${indent}">`, indent });
    checkCount(this.#blocks.length, DEEPEST_BLOCK, "levels of lists, items and quotes");
    return () => {
      this.#endParagraph();
      this.#html += `</${name}>`;
      this.#blocks.pop();
      if (this.#html.length > PART_CHARACTERS) this.#endPart();
    };
  }

  /** Takes the item's number, or a label that Markdown cannot count, such as `b.` */
  openItem(label: number | string): () => void {
    this.#endParagraph();
    const marker = typeof label === "number" ? this.#markerOf(label) : "- ";
    const words = typeof label === "string" ? label : "";
    const indent = " ".repeat(marker.length);
    const close = this.openBlock("li", indent, ` marker="${marker}" label="${words}"`);
    this.#expected.length = ++this.#depth;
    return () => {
      close();
      this.#depth--;
    };
  }

  finish(): string {
    this.#endParagraph();
    this.#endPart();
    return this.#parts.join("\n\n");
  }

  /** Markdown counts on from a list's first number. Changing `.` to `)`, or back, starts a new list. */
  #markerOf(number: number): string {
    const expected = this.#expected[this.#depth] ?? { number, sign: "." };
    const otherSign = expected.sign === "." ? ")" : ".";
    const sign = number === expected.number ? expected.sign : otherSign;
    this.#expected[this.#depth] = { number: number + 1, sign };
    return `${number}${sign} `;
  }

  #write(html: string): void {
    const isCode = this.#marks.at(-1)?.name === "code";
    const text = isCode ? this.#text : escapeRun(this.#text, this.#ending);
    this.#paragraph += encoded(text) + html;
    this.#hasText ||= text.trim() !== "";
    this.#ending = text.at(-1) ?? this.#ending;
    this.#text = "";
  }

  #endParagraph(): void {
    const tag = this.#paragraphTag;
    this.#write(closing(this.#marks));
    if (this.#hasText) {
      this.#html += `<${tag}>${this.#paragraph}</${tag}>`;
      this.#expected.length = this.#depth;
      if (this.#html.length > PART_CHARACTERS) this.#endPart();
    }
    this.#paragraph = opening(this.#marks);
    this.#hasText = false;
    this.#markCount = 0;
    this.#ending = "";
  }

  #endPart(): void {
    const markdown = this.#html && this.#translate(this.#html + closing(this.#blocks));
    this.#length.add(markdown.length);
    if (markdown.trim() !== "") this.#parts.push(markdown);
    this.#html = opening(this.#blocks);
  }
}

/** A note's mark such as `[1]` needs no escapes, as long as what follows cannot make it a link. */
function escapeRun(text: string, ending: string): string {
  const escaped = text.endsWith("]") ? escapeText(`${text} `).slice(0, -1) : escapeText(text);
  return ending === "]" ? escaped.replace(/^[(:]/, "\\$&") : escaped;
}

function opening(tags: Tag[]): string {
  return tags.map(({ html }) => html).join("");
}

function closing(tags: Tag[]): string {
  return tags.reduce((html, { name }) => `</${name}>${html}`, "");
}

function encoded(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
}
