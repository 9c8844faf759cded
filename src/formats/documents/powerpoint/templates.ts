import { type Part, type PartReader, relatedPath } from "../office/parts.ts";
import { child, childrenNamed, descendants, hasText, type XmlElement } from "../office/xml.ts";
import type { Omissions } from "../omissions.ts";

/** A slide's placeholders take their places and bullets from its layout, and then from the master. */
export interface Template {
  layoutPlaceholders: XmlElement[];
  masterPlaceholders: XmlElement[];
  bodyStyle: XmlElement | undefined;
}

const MAX_PLACEHOLDERS = 200;

/** Reads each layout and master once, however many slides use it. */
export class Templates {
  readonly #read = new Map<string | undefined, Part | undefined>();
  readonly #parts: PartReader;
  readonly #omissions: Omissions;

  constructor(parts: PartReader, omissions: Omissions) {
    this.#parts = parts;
    this.#omissions = omissions;
  }

  async of(slide: Part): Promise<Template> {
    const layout = await this.#part(relatedPath(slide, "slideLayout"));
    const master = await this.#part(relatedPath(layout, "slideMaster"));
    return {
      layoutPlaceholders: placeholdersIn(layout),
      masterPlaceholders: placeholdersIn(master),
      bodyStyle: child(master?.root, "txStyles", "bodyStyle"),
    };
  }

  async #part(path: string | undefined): Promise<Part | undefined> {
    if (this.#read.has(path)) return this.#read.get(path);
    const part = await this.#parts.readIfPresent(path);
    this.#read.set(path, part);
    const fixedTexts = descendants(part?.root, "sp").filter(
      (shape) => !placeholderOf(shape) && hasText(shape),
    );
    this.#omissions.add("text box of the slide template", fixedTexts.length);
    return part;
  }
}

function placeholdersIn(part: Part | undefined): XmlElement[] {
  const shapes = childrenNamed(child(part?.root, "cSld", "spTree"), "sp");
  return shapes.filter(placeholderOf).slice(0, MAX_PLACEHOLDERS);
}

/** The type and index of the placeholder that a shape fills, if any. */
export function placeholderOf(shape: XmlElement): { type: string; index: string } | undefined {
  const placeholder = child(identityOf(shape), "nvPr", "ph");
  if (!placeholder) return undefined;
  const { type = "obj", idx = "0" } = placeholder.attributes;
  return { type: type === "ctrTitle" ? "title" : type, index: idx };
}

/** Each kind of shape has its own name for these properties: `nvSpPr`, `nvPicPr` and so on. */
export function identityOf(shape: XmlElement): XmlElement | undefined {
  return shape.children.find(({ name }) => name.startsWith("nv"));
}

/** A shape, and then the placeholders that it inherits from. */
export function ancestry(shape: XmlElement, template: Template): XmlElement[] {
  const placeholder = placeholderOf(shape);
  if (!placeholder) return [shape];
  const { type, index } = placeholder;
  const hasType = (wanted: string) => (other: XmlElement) => placeholderOf(other)?.type === wanted;
  const hasIndex = (other: XmlElement) => placeholderOf(other)?.index === index;
  const sameType = template.layoutPlaceholders.filter(hasType(type));
  // The index 0 is the title's, and also that of any placeholder that names none.
  const byIndex = index === "0" ? undefined : template.layoutPlaceholders.find(hasIndex);
  const inLayout = sameType.find(hasIndex) ?? byIndex ?? sameType[0];
  const inMaster = template.masterPlaceholders.find(hasType(masterTypeOf(type)));
  return [shape, inLayout, inMaster].filter((source) => source !== undefined);
}

/** The styles for the levels of a shape's text, nearest first. */
export function listStylesOf(shape: XmlElement, template: Template): (XmlElement | undefined)[] {
  const own = ancestry(shape, template).map((source) => child(source, "txBody", "lstStyle"));
  const type = placeholderOf(shape)?.type;
  const isBody = type !== undefined && masterTypeOf(type) === "body";
  return isBody ? [...own, template.bodyStyle] : own;
}

/** A master has one placeholder for all kinds of content. */
function masterTypeOf(type: string): string {
  return /^(title|dt|ftr|hdr|sldNum)$/.test(type) ? type : "body";
}
