import {
  child,
  childrenNamed,
  integerOf,
  isTrue,
  valueAt,
  type XmlElement,
} from "../office/xml.ts";

/** Styles can be based on each other in a circle. */
const MAX_ANCESTORS = 20;
const BODY_TEXT_OUTLINE_LEVEL = 9;

/** The styles of a Word document. */
export class Styles {
  readonly #byId: Map<string | undefined, XmlElement>;
  readonly #defaultParagraphStyle: string | undefined;

  constructor(root: XmlElement | undefined) {
    const styles = childrenNamed(root, "style").filter(({ attributes }) => attributes.styleId);
    this.#byId = new Map(styles.map((style) => [style.attributes.styleId, style]));
    this.#defaultParagraphStyle = styles.find(
      ({ attributes }) => attributes.type === "paragraph" && isTrue(attributes.default),
    )?.attributes.styleId;
  }

  /** A style and those that it is based on, nearest first. */
  chain(id: string | undefined): XmlElement[] {
    const chain: XmlElement[] = [];
    let style = this.#byId.get(id);
    while (style && chain.length < MAX_ANCESTORS) {
      chain.push(style);
      style = this.#byId.get(valueAt(style, "basedOn"));
    }
    return chain;
  }

  /** The paragraph itself and then its styles. The first that has a property decides it. */
  ofParagraph(paragraph: XmlElement): XmlElement[] {
    const id = valueAt(paragraph, "pPr", "pStyle") ?? this.#defaultParagraphStyle;
    return [paragraph, ...this.chain(id)];
  }

  /** The run itself and then its character styles. */
  ofRun(run: XmlElement): XmlElement[] {
    return [run, ...this.chain(valueAt(run, "rPr", "rStyle"))];
  }

  headingLevel(paragraph: XmlElement): number | undefined {
    for (const name of this.#names(paragraph)) {
      const heading = /^(?:title|heading ?([1-9])?)$/i.exec(name);
      if (heading) return Number(heading[1] ?? 1);
    }
    const outline = inherited(this.ofParagraph(paragraph), "pPr", "outlineLvl");
    const level = integerOf(outline?.attributes.val) ?? BODY_TEXT_OUTLINE_LEVEL;
    return level >= 0 && level < BODY_TEXT_OUTLINE_LEVEL ? level + 1 : undefined;
  }

  isQuote(paragraph: XmlElement): boolean {
    return this.#names(paragraph).includes("Quote");
  }

  /** A built-in style has an English name in every language, and a translated id. */
  #names(paragraph: XmlElement): string[] {
    const id = valueAt(paragraph, "pPr", "pStyle");
    return [valueAt(this.#byId.get(id), "name") ?? "", id ?? ""];
  }
}

/** The property at a path, from the first of `sources` that has it. */
export function inherited(sources: XmlElement[], ...path: string[]): XmlElement | undefined {
  return child(
    sources.find((source) => child(source, ...path)),
    ...path,
  );
}

export function fontOf(sources: XmlElement[]): string | undefined {
  const fonts = sources.map((source) => child(source, "rPr", "rFonts")?.attributes ?? {});
  const named = fonts.find(({ ascii, hAnsi, asciiTheme }) => ascii ?? hAnsi ?? asciiTheme);
  return named?.ascii ?? named?.hAnsi;
}
