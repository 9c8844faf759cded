import { loadParsers } from "../../lazy/load.ts";
import { LIMITS } from "../../model/limits.ts";
import { Flow, type Translate } from "./html/flow.ts";
import { type Attributes, type Cell, checkCount, fenced, gridOf, List } from "./html/layout.ts";
import { OPTIONS, TRANSLATORS } from "./html/translators.ts";
import { type Extract, LengthCounter, tableOf, targetOf } from "./markdown.ts";
import { type Omission, Omissions } from "./omissions.ts";

// node-html-markdown writes the Markdown. It cannot be given a page as it comes: it builds a tree of
// all that it gets, and misreads a page that leaves out closing tags such as </tr>. So htmlparser2
// reads the page as a stream, and a `Flow` hands it on as small, well-formed parts.

type Closer = (() => void) | undefined;

const MOST_REVERSED_ITEMS = 20_000;
const UNSEEN = /^(script|style|template|title|xml|datalist|rp)$/;
const PARAGRAPH =
  /^(p|div|section|article|aside|header|footer|main|nav|figure|figcaption|caption|dl|dt|dd|hr|form|fieldset|legend|address|details|summary|center|textarea|tr|td|th)$/;

/** What cannot be text, by its tag. */
const OMITTED = new Map<string, Omission>([
  ["img", "image"],
  ["svg", "drawing"],
  ["canvas", "drawing"],
  ["math", "equation"],
  ["video", "audio or video clip"],
  ["audio", "audio or video clip"],
  ["iframe", "embedded page"],
  ["frame", "embedded page"],
  ["object", "embedded object"],
  ["embed", "embedded object"],
  ["select", "drop-down list"],
]);

/** The tags that mark text, and the one name that each mark has from here on. */
const MARKS = new Map([
  ["b", "b"],
  ["strong", "b"],
  ["i", "i"],
  ["em", "i"],
  ["s", "s"],
  ["del", "s"],
  ["strike", "s"],
  ["code", "code"],
  ["sup", "sup"],
  ["sub", "sub"],
]);

export async function readHtml(pieces: Iterable<string>): Promise<Extract> {
  const { NodeHtmlMarkdown, Parser } = await loadParsers();
  const converter = new NodeHtmlMarkdown(OPTIONS, TRANSLATORS);
  const reader = new PageReader((html) => converter.translate(html));
  const parser = new Parser(reader);
  for (const piece of pieces) parser.write(piece);
  parser.end();
  return reader.finish();
}

class PageReader {
  readonly #translate: Translate;
  /** For each open tag, what to do when it closes. */
  readonly #closers: Closer[] = [];
  readonly #omissions = new Omissions();
  /** Labels that are known only when their list has ended. The text holds their places here. */
  readonly #labels: (() => string)[] = [];
  /** The page's own, or that of the open cell. */
  #flow: Flow;
  #list = new List("ul", {});
  #rows: Cell[][] | undefined;
  /** The text of the open `<pre>`. */
  #code: string | undefined;
  #isHidden = false;
  readonly #length = new LengthCounter();
  #nodes = 0;
  #cells = 0;

  constructor(translate: Translate) {
    this.#translate = translate;
    this.#flow = new Flow(translate);
  }

  onopentag(tag: string, attributes: Attributes): void {
    this.#countNode();
    this.#closers.push(this.#isHidden ? undefined : this.#open(tag, attributes));
    checkCount(this.#closers.length, LIMITS.htmlDepth, "levels of nesting");
  }

  onclosetag(): void {
    this.#closers.pop()?.();
  }

  ontext(text: string): void {
    if (this.#isHidden) return;
    this.#countNode();
    const shown = this.#code === undefined ? text.replace(/[ \t\r\n]+/g, " ") : text;
    // Indentation between tags is not text, and must not count towards the limit.
    if (shown !== " ") this.#count(shown);
    if (this.#code === undefined) this.#flow.text(shown);
    else this.#code += shown;
  }

  finish(): Extract {
    const text = this.#flow
      .finish()
      .replace(/\0(\d+)\0/g, (_, index) => this.#labels[index]?.() ?? "");
    return { text: text && `${text}\n`, warnings: this.#omissions.warnings() };
  }

  #open(tag: string, attributes: Attributes): Closer {
    const flow = this.#flow;
    const omission = OMITTED.get(tag);
    if (omission) this.#omit(omission, attributes);
    if (omission || UNSEEN.test(tag)) return this.#hide();
    if (this.#code !== undefined) {
      if (tag === "br" || (tag === "div" && !this.#code.endsWith("\n"))) this.#code += "\n";
      if (tag === "sup") this.#code += "^";
      return undefined;
    }
    if (tag === "pre") return this.#openCode();
    if (tag === "table") return this.#openTable();
    if (this.#rows && /^t[dh]$/.test(tag)) return this.#openCell(this.#rows, attributes);
    if (/^(ul|ol|menu)$/.test(tag)) return this.#openList(tag, attributes);
    if (tag === "li") return this.#openItem(attributes);
    if (tag === "blockquote") return flow.openBlock(tag, "> ");
    if (/^h[1-6]$/.test(tag)) return flow.openParagraph(tag);
    if (tag === "tr") this.#rows?.push([]);
    if (PARAGRAPH.test(tag)) return flow.openParagraph();
    if (tag === "br") flow.lineBreak();
    if (tag === "input") this.#writeInput(attributes);

    const href = tag === "a" && targetOf(attributes.href);
    if (href) return flow.openMark(tag, ` href="${this.#count(href).replaceAll("&", "&amp;")}"`);
    const mark = MARKS.get(tag) ?? /vertical-align:\s*(sup|sub)/.exec(attributes.style ?? "")?.[1];
    return mark ? flow.openMark(mark) : undefined;
  }

  #hide(): Closer {
    this.#isHidden = true;
    return () => {
      this.#isHidden = false;
    };
  }

  /** An image leaves its description, with its address if it has one outside the file. */
  #omit(kind: Omission, { alt, alttext, src }: Attributes): void {
    if (kind !== "image" && kind !== "equation") {
      this.#omissions.add(kind);
      return;
    }
    const note = this.#omissions.placeholder(kind, alt ?? alttext);
    const target = targetOf(src);
    const markdown = target ? `${note.replace(/^\[Image(: )?/, "![")}(${target})` : note;
    this.#flow.markdown(this.#count(markdown));
  }

  #writeInput({ type = "", value, checked }: Attributes): void {
    const isBox = /^(checkbox|radio)$/i.test(type);
    if (isBox) this.#flow.markdown(checked === undefined ? "[ ] " : "[x] ");
    else if (value && !/^(hidden|password)$/i.test(type)) this.ontext(` ${value} `);
  }

  #openCode(): Closer {
    this.#code = "";
    return () => {
      if (this.#code?.trim()) this.#flow.block(fenced(this.#code));
      this.#code = undefined;
    };
  }

  #openList(tag: string, attributes: Attributes): Closer {
    const outer = this.#list;
    this.#list = new List(tag, attributes);
    const close = this.#flow.openBlock("ul");
    return () => {
      close();
      this.#list = outer;
    };
  }

  #openItem(attributes: Attributes): Closer {
    const label = this.#list.next(attributes);
    if (typeof label !== "function") return this.#flow.openItem(label);
    checkCount(this.#labels.length, MOST_REVERSED_ITEMS, "items in reversed lists");
    // No text holds a NUL, so it can stand around the label's place.
    return this.#flow.openItem(`\0${this.#labels.push(label) - 1}\0`);
  }

  #openTable(): Closer {
    const outer = this.#rows;
    const rows: Cell[][] = [];
    this.#rows = rows;
    return () => {
      this.#rows = outer;
      const texts = rows.flatMap((row) => row.map((cell) => cell.text));
      const filled = texts.filter((text) => text !== "");
      // A table of one cell, or with a table inside, only lays out a page.
      const isLayout = texts.length === 1 || filled.some((text) => text.includes("\n| --- |"));
      if (filled.length === 0) return;
      this.#flow.block(isLayout ? filled.join("\n\n") : tableOf(gridOf(rows)));
    };
  }

  #openCell(rows: Cell[][], { colspan, rowspan }: Attributes): Closer {
    checkCount(++this.#cells, LIMITS.htmlCells, "table cells");
    const outer = this.#flow;
    this.#flow = new Flow(this.#translate);
    return () => {
      if (rows.length === 0) rows.push([]);
      rows.at(-1)?.push({ text: this.#flow.finish(), colspan, rowspan });
      this.#flow = outer;
    };
  }

  #countNode(): void {
    checkCount(++this.#nodes, LIMITS.htmlNodes, "tags and pieces of text");
  }

  #count(text: string): string {
    this.#length.add(text.length);
    return text;
  }
}
