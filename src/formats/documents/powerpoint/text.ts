import type { LengthCounter } from "../markdown.ts";
import type { ListItem, Paragraph } from "../office/blocks.ts";
import { formatNumber } from "../office/numerals.ts";
import { linkAddress, type Part } from "../office/parts.ts";
import { markdownOfSpans, type Span } from "../office/spans.ts";
import { isSymbolFont, type Symbols } from "../office/symbols.ts";
import { child, childrenNamed, integerOf, isTrue, type XmlElement } from "../office/xml.ts";
import type { Omissions } from "../omissions.ts";
import type { Template } from "./templates.ts";

/** A slide or its notes page, with what is needed to read it. */
export interface Slide {
  part: Part;
  template: Template;
  symbols: Symbols;
  omissions: Omissions;
  length: LengthCounter;
}

/** A scheme such as `alphaLcParenR` is a number format and then its punctuation. */
const SCHEME = /^(.*?)(ParenBoth|ParenR|Period|Plain|Minus)?$/;
const FORMATS = new Map([
  ["arabic", "decimal"],
  ["arabicDb", "decimalFullWidth"],
  ["alphaLc", "lowerLetter"],
  ["alphaUc", "upperLetter"],
  ["romanLc", "lowerRoman"],
  ["romanUc", "upperRoman"],
  ["circleNumDb", "decimalEnclosedCircle"],
  ["circleNumWdWhite", "decimalEnclosedCircle"],
  ["ea1Chs", "chineseCounting"],
  ["ea1Cht", "chineseCounting"],
  ["thaiNum", "thaiNumbers"],
  ["hindiNum", "hindiNumbers"],
]);
const PATTERNS = new Map([
  ["ParenBoth", "(%)"],
  ["ParenR", "%)"],
  ["Period", "%."],
  ["Minus", "%-"],
]);
const DEEPEST_LEVEL = 8;

/** A run of automatic numbers at one level. Another scheme or start begins a new run. */
interface Sequence {
  scheme: string;
  start: number;
  number: number;
}

/** The paragraphs of a shape or a cell. `listStyles` give the bullets of those that name none. */
export function readText(
  body: XmlElement | undefined,
  listStyles: (XmlElement | undefined)[],
  slide: Slide,
): Paragraph[] {
  const sequences: (Sequence | undefined)[] = [];
  return childrenNamed(body, "p").flatMap((paragraph) => {
    const markdown = markdownOfSpans(paragraph.children.flatMap((run) => spansOf(run, slide)));
    // An empty paragraph shows no number, and does not interrupt the count.
    if (markdown === "") return [];
    const own = child(paragraph, "pPr");
    const level = Math.min(Math.max(integerOf(own?.attributes.lvl) ?? 0, 0), DEEPEST_LEVEL);
    const sources = [own, ...listStyles.map((style) => child(style, `lvl${level + 1}pPr`))];
    const properties = sources.flatMap((source) => source?.children ?? []);
    const bullet = properties.find(({ name }) => /^bu(None|Char|AutoNum|Blip)$/.test(name));
    const font = properties.find(({ name }) => name === "buFont")?.attributes.typeface;

    const sequence = bullet?.name === "buAutoNum" ? advance(sequences[level], bullet) : undefined;
    sequences.length = level;
    sequences.push(sequence);
    let item: ListItem | undefined;
    if (sequence) {
      item = { level, isBullet: false, label: labelOf(sequence, slide.omissions) };
    } else if (bullet && bullet.name !== "buNone") {
      const tick = slide.symbols.tickOf(bullet.attributes.char ?? "", font);
      item = { level, isBullet: true, label: tick ?? "" };
    }
    slide.length.add(markdown.length + (item?.label.length ?? 0));
    return [{ markdown, item }];
  });
}

function advance(previous: Sequence | undefined, { attributes }: XmlElement): Sequence {
  const scheme = attributes.type ?? "arabicPeriod";
  const start = integerOf(attributes.startAt) ?? 1;
  const continues = previous?.scheme === scheme && previous.start === start;
  return { scheme, start, number: continues ? previous.number + 1 : start };
}

function labelOf({ scheme, number }: Sequence, omissions: Omissions): string {
  const [, format = "", punctuation = ""] = SCHEME.exec(scheme) ?? [];
  const numeral = formatNumber(number, FORMATS.get(format) ?? format, omissions);
  return (PATTERNS.get(punctuation) ?? "%").replace("%", numeral);
}

function spansOf(run: XmlElement, slide: Slide): Span[] {
  if (run.name === "br") return [{ text: "\n" }];
  if (run.name === "m") return [{ text: slide.omissions.placeholder("equation"), isMark: true }];
  const text = child(run, "t")?.text;
  if (text === undefined) return [];
  const properties = child(run, "rPr");
  const { b, i, strike = "noStrike", baseline } = properties?.attributes ?? {};
  return [
    {
      text: decodeSymbols(text, properties, slide.symbols).replace(/[\r\n]/g, " "),
      isBold: isTrue(b),
      isItalic: isTrue(i),
      isStruck: strike !== "noStrike",
      script: scriptOf(integerOf(baseline) ?? 0),
      link: linkAddress(slide.part, child(properties, "hlinkClick")),
    },
  ];
}

/** A run has one font for its letters, and another for characters in the private range. */
function decodeSymbols(text: string, properties: XmlElement | undefined, symbols: Symbols): string {
  const letterFont = child(properties, "latin")?.attributes.typeface;
  if (isSymbolFont(letterFont)) return symbols.decode(text, letterFont);
  const symbolFont = child(properties, "sym")?.attributes.typeface;
  return text.replace(/[\uf020-\uf0ff]/g, (symbol) => symbols.decode(symbol, symbolFont));
}

function scriptOf(baseline: number): Span["script"] {
  if (baseline === 0) return undefined;
  return baseline > 0 ? "superscript" : "subscript";
}
