import { loadParsers } from "../../../lazy/load.ts";

/** Names have no namespace prefix, except that an attribute naming a relationship starts with `r:`. */
export interface XmlElement {
  name: string;
  attributes: Record<string, string | undefined>;
  children: XmlElement[];
  text: string;
}

const MAX_DEPTH = 200;
const CHUNK_BYTES = 65_536;

/** Spacing, borders, colours and outlines are most of what Office writes. None is kept in memory. */
const UNUSED_ELEMENTS =
  /^(sz|szCs|bCs|iCs|color|lang|noProof|kern|spacing|ind|jc|shd|tabs|proofErr|lastRenderedPageBreak|latentStyles|rsids|tcW|tblGrid|tblPr|tblStylePr|tcBorders|tcMar|vAlign|cnfStyle|top|left|bottom|right|custGeom|solidFill|gradFill|ln[LRTB]?|effectLst|timing|\w+PrChange)$/;
const UNUSED_ATTRIBUTES = /^(xmlns|xml:space|\w+:(rsid|paraId|textId)|o:gfxdata)/;
const ELEMENTS_WITH_TEXT = /^(t|instrText)$/;

/** The extensions of the format that the converters read. For any other, a file has a fallback. */
const KNOWN_EXTENSIONS = /^(wp[scgi]|w14|wp14|a14|p14|cx\d*|v)$/;

/** Parses one part of an Office file. `onElement` may throw, to stop a part that is too large. */
export async function parseXml(bytes: Uint8Array, onElement: () => void): Promise<XmlElement> {
  const { Parser } = await loadParsers();
  const builder = new TreeBuilder(onElement);
  const parser = new Parser(builder, { xmlMode: true });
  const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: false });
  for (let start = 0; start < bytes.length; start += CHUNK_BYTES) {
    parser.write(decoder.decode(bytes.subarray(start, start + CHUNK_BYTES), { stream: true }));
  }
  return builder.root();
}

class TreeBuilder {
  /** The elements that are open, outermost first. An unused one is `undefined`. */
  readonly #open: (XmlElement | undefined)[] = [];
  readonly #relationshipPrefixes = new Set(["r"]);
  readonly #onElement: () => void;
  #root: XmlElement | undefined;

  constructor(onElement: () => void) {
    this.#onElement = onElement;
  }

  onopentag(tag: string, attributes: Record<string, string>): void {
    if (this.#open.length >= MAX_DEPTH) throw new Error("The XML is nested too deeply.");
    const name = tag.slice(tag.indexOf(":") + 1);
    const isInsideUnused = this.#open.length > 0 && !this.#open.at(-1);
    if (isInsideUnused || UNUSED_ELEMENTS.test(name)) {
      this.#open.push(undefined);
      return;
    }
    this.#onElement();
    this.#open.push({ name, attributes: this.#renamed(attributes), children: [], text: "" });
  }

  ontext(text: string): void {
    const element = this.#open.at(-1);
    if (element && ELEMENTS_WITH_TEXT.test(element.name)) element.text += text;
  }

  onclosetag(): void {
    const element = this.#open.pop();
    if (!element) return;
    // An array that was pushed to has room to spare, which would double the size of the tree.
    element.children = element.children.slice();
    const parent = this.#open.at(-1);
    if (!parent) this.#root = element;
    else if (element.name !== "AlternateContent") parent.children.push(element);
    else for (const chosen of chosenContent(element)) parent.children.push(chosen);
  }

  root(): XmlElement {
    if (!this.#root) throw new Error("The XML is incomplete.");
    return this.#root;
  }

  #renamed(attributes: Record<string, string>): XmlElement["attributes"] {
    const renamed: XmlElement["attributes"] = {};
    for (const [key, value] of Object.entries(attributes)) {
      const [name = key, prefix = ""] = key.split(":").reverse();
      if (prefix === "xmlns" && value.endsWith("/relationships")) {
        this.#relationshipPrefixes.add(name);
      }
      if (UNUSED_ATTRIBUTES.test(key)) continue;
      renamed[this.#relationshipPrefixes.has(prefix) ? `r:${name}` : name] = value;
    }
    return renamed;
  }
}

/** Office writes some content twice, for newer and for older programs. Only one may be read. */
function chosenContent({ children }: XmlElement): XmlElement[] {
  const known = children.find(({ attributes }) => KNOWN_EXTENSIONS.test(attributes.Requires ?? ""));
  return (known ?? children.at(-1))?.children ?? [];
}

/** The element at a path of names below `parent`. */
export function child(parent: XmlElement | undefined, ...path: string[]): XmlElement | undefined {
  let found = parent;
  for (const name of path) found = found?.children.find((element) => element.name === name);
  return found;
}

export function childrenNamed(parent: XmlElement | undefined, name: string): XmlElement[] {
  return parent?.children.filter((element) => element.name === name) ?? [];
}

/** The elements of these names at any depth, in order. It does not look inside those it finds. */
export function descendants(parent: XmlElement | undefined, ...names: string[]): XmlElement[] {
  return (parent?.children ?? []).flatMap((element) =>
    names.includes(element.name) ? [element] : descendants(element, ...names),
  );
}

export function hasText(element: XmlElement | undefined): boolean {
  return descendants(element, "t").some(({ text }) => text.trim() !== "");
}

/** The `val` attribute of the element at a path, where Word keeps most settings. */
export function valueAt(parent: XmlElement | undefined, ...path: string[]): string | undefined {
  return child(parent, ...path)?.attributes.val;
}

export function integerOf(value: string | undefined): number | undefined {
  const number = Number.parseInt(value ?? "", 10);
  return Number.isSafeInteger(number) ? number : undefined;
}

export function isTrue(value: string | undefined): boolean {
  return value === "1" || value === "true" || value === "on";
}

/** A switch such as `<w:b/>` is on unless its value says otherwise. */
export function isOn(element: XmlElement | undefined): boolean {
  return element !== undefined && isTrue(element.attributes.val ?? "1");
}
