import { loadParsers } from "../../lazy/load.ts";
import { Refusal } from "../../model/failure.ts";
import { LIMITS } from "../../model/limits.ts";
import { blocksOf, type Element, imageOf, inlineOf, isInline } from "./html-blocks.ts";
import { checkLength, escapeStructure } from "./markdown.ts";

const HIDDEN = /^(script|style|template|svg|iframe|select|title|xml)$/;
/** Elements whose content is rewritten when they close. */
const SHAPED = /^(h[1-6]|ul|ol|li|blockquote|pre|table|td|th)$/;
/** Elements that only end a paragraph. */
const BREAKING =
  /^(p|div|section|article|aside|header|footer|main|nav|figure|figcaption|caption|dl|dt|dd|hr|form|fieldset|address|details|summary|center|tr)$/;

/** Reads the page as a stream: a DOM of the largest allowed file would not fit in memory. */
export async function markdownOfHtml(pieces: Iterable<string>): Promise<string> {
  const { Parser } = await loadParsers();
  const writer = new MarkdownWriter();
  const parser = new Parser(writer);
  for (const piece of pieces) parser.write(piece);
  parser.end();
  return writer.finish();
}

class MarkdownWriter {
  #current: Element = { tag: "body", attributes: {}, blocks: [], line: "" };
  /** For each open tag, what to do when it closes. */
  readonly #closers: (() => void)[] = [];
  #hidden = false;
  #length = 0;
  #nodes = 0;
  #cells = 0;

  onopentag(tag: string, attributes: Record<string, string>): void {
    this.#countNode();
    this.#closers.push(this.#open(tag, attributes));
    checkCount(this.#closers.length, LIMITS.htmlDepth, "levels of nesting");
  }

  onclosetag(): void {
    this.#closers.pop()?.();
  }

  ontext(text: string): void {
    if (this.#hidden) return;
    this.#countNode();
    if (this.#current.tag === "pre") this.#write(text);
    else if (/[^ \t\r\n]/.test(text)) this.#write(text.replace(/[ \t\r\n]+/g, " "));
    // Indentation between tags is not text, and must not count towards the limit.
    else if (this.#current.line !== "" || isInline(this.#current.tag)) this.#current.line += " ";
  }

  finish(): string {
    this.#endParagraph();
    const text = this.#current.blocks.join("\n\n");
    return text && `${text}\n`;
  }

  #open(tag: string, attributes: Record<string, string>): () => void {
    const parent = this.#current;
    if (this.#hidden) return nothing;
    if (HIDDEN.test(tag)) {
      this.#hidden = true;
      return () => {
        this.#hidden = false;
      };
    }
    if (tag === "br") this.#write("\n");
    if (parent.tag === "pre") return nothing;
    if (tag === "img") this.#write(imageOf(attributes));
    if (attributes.type === "checkbox") this.#write("checked" in attributes ? "[x] " : "[ ] ");
    if (tag === "tr") parent.rows?.push([]);
    if (BREAKING.test(tag)) {
      this.#endParagraph();
      return () => this.#endParagraph();
    }
    if (!SHAPED.test(tag) && !isInline(tag)) return nothing;
    this.#current = { tag, attributes, blocks: [], line: "" };
    if (tag === "table") this.#current.rows = [];
    return () => this.#close(parent);
  }

  #close(parent: Element): void {
    const element = this.#current;
    if (isInline(element.tag) && element.blocks.length === 0) {
      const text = inlineOf(element);
      this.#current = parent;
      this.#count(text.length - element.line.length);
      parent.line += text;
      return;
    }
    if (element.tag !== "pre") this.#endParagraph();
    this.#current = parent;
    this.#endParagraph();
    const row = parent.rows?.at(-1);
    if (row && /^t[dh]$/.test(element.tag)) {
      const { colspan, rowspan } = element.attributes;
      row.push({ text: element.blocks.join("\n\n"), columns: span(colspan), rows: span(rowspan) });
      checkCount(++this.#cells, LIMITS.htmlCells, "table cells");
      return;
    }
    for (const block of blocksOf(element)) {
      checkLength(block.length);
      parent.blocks.push(block);
    }
  }

  #write(text: string): void {
    this.#count(text.length);
    this.#current.line += text;
  }

  #count(characters: number): void {
    this.#length += characters;
    checkLength(this.#length);
  }

  #countNode(): void {
    checkCount(++this.#nodes, LIMITS.htmlNodes, "tags and pieces of text");
  }

  #endParagraph(): void {
    const element = this.#current;
    const text = element.line
      .replace(/ {2,}/g, " ")
      .replace(/ ?\n ?/g, "\n")
      .trim();
    element.line = "";
    if (text === "") return;
    this.#count("\n\n".length);
    // In a cell, a lone "-" or "#" is only a value.
    element.blocks.push(/^t[dh]$/.test(element.tag) ? text : escapeStructure(text));
  }
}

function checkCount(count: number, limit: number, what: string): void {
  if (count <= limit) return;
  throw new Refusal(
    "limit_exceeded",
    `The file has more than the limit of ${limit} ${what}. Split it, or save it as plain text.`,
  );
}

function nothing(): void {}

function span(attribute: string | undefined): number {
  return Math.min(Math.max(Number.parseInt(attribute ?? "", 10) || 1, 1), 1000);
}

export async function readHtml(pieces: Iterable<string>) {
  return { text: await markdownOfHtml(pieces), warnings: [] as string[] };
}
