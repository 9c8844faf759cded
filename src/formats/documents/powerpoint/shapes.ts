import type { Block, Table } from "../office/blocks.ts";
import { graphicDescription, graphicKind } from "../office/graphics.ts";
import { linkAddress } from "../office/parts.ts";
import { markdownOfSpans } from "../office/spans.ts";
import {
  child,
  childrenNamed,
  hasText,
  integerOf,
  isTrue,
  type XmlElement,
} from "../office/xml.ts";
import { type Box, inReadingOrder } from "./reading-order.ts";
import { ancestry, identityOf, listStylesOf, placeholderOf } from "./templates.ts";
import { readText, type Slide } from "./text.ts";

const SHAPE = /^(sp|grpSp|pic|graphicFrame|cxnSp|contentPart)$/;
const TITLE_LEVEL = 3;

/** The content of a slide's shapes or of a group's: the title, and then the rest in reading order. */
export function readShapes(group: XmlElement | undefined, slide: Slide): Block[] {
  const shapes = (group?.children ?? [])
    .filter(({ name }) => SHAPE.test(name))
    .map((shape) => ({
      ...boxOf(shape, slide),
      isTitle: placeholderOf(shape)?.type === "title",
      blocks: readShape(shape, slide),
    }))
    .filter(({ blocks }) => blocks.length > 0);
  const titles = shapes.filter(({ isTitle }) => isTitle);
  const others = inReadingOrder(shapes.filter(({ isTitle }) => !isTitle));
  return [...titles, ...others].flatMap(({ blocks }) => blocks);
}

function readShape(shape: XmlElement, slide: Slide): Block[] {
  const properties = child(identityOf(shape), "cNvPr");
  if (isTrue(properties?.attributes.hidden)) {
    slide.omissions.add("hidden shape");
    return [];
  }
  if (shape.name === "grpSp") return readShapes(shape, slide);
  const table = child(shape, "graphic", "graphicData", "tbl");
  if (table) return [readTable(table, slide)];
  const blocks = readShapeText(shape, slide);
  if (blocks.length === 0) blocks.push(...markGraphic(shape, slide));
  else if (child(shape, "spPr", "blipFill")) slide.omissions.add("image");
  // A whole shape can be a link, as a button is.
  const link = linkAddress(slide.part, child(properties, "hlinkClick"));
  if (!link) return blocks;
  slide.length.add(link.length);
  return [...blocks, { markdown: markdownOfSpans([{ text: "Link", link }]) }];
}

function readShapeText(shape: XmlElement, slide: Slide): Block[] {
  const type = placeholderOf(shape)?.type;
  // The slide's heading has its number.
  if (type === "sldNum") return [];
  const paragraphs = readText(child(shape, "txBody"), listStylesOf(shape, slide.template), slide);
  if (type !== "title" || paragraphs.length === 0) return paragraphs;
  const title = paragraphs.map(({ markdown }) => markdown).join(" ");
  return [{ markdown: title, headingLevel: TITLE_LEVEL }];
}

function markGraphic(shape: XmlElement, { omissions }: Slide): Block[] {
  const kind =
    graphicKind(shape) ?? (shape.name === "graphicFrame" ? "embedded object" : undefined);
  if (kind) return [{ markdown: omissions.placeholder(kind, graphicDescription(shape)) }];
  // An empty placeholder or text box shows nothing.
  const isTextBox = isTrue(child(identityOf(shape), "cNvSpPr")?.attributes.txBox);
  if (!placeholderOf(shape) && !isTextBox) omissions.add("shape without text");
  return [];
}

/** Every row has a cell for each column, even where a merged cell covers it. */
function readTable(table: XmlElement, slide: Slide): Table {
  const readCell = (cell: XmlElement) => {
    const isCovered = isTrue(cell.attributes.hMerge) || isTrue(cell.attributes.vMerge);
    if (!isCovered) return readText(child(cell, "txBody"), [], slide);
    if (hasText(cell)) slide.omissions.add("piece of hidden text");
    return [];
  };
  return { rows: childrenNamed(table, "tr").map((row) => childrenNamed(row, "tc").map(readCell)) };
}

function boxOf(shape: XmlElement, { template }: Slide): Box {
  const transform = ancestry(shape, template)
    .map((source) => child(child(source, "spPr") ?? child(source, "grpSpPr") ?? source, "xfrm"))
    .find((found) => found !== undefined);
  const measure = (element: string, name: string) =>
    integerOf(child(transform, element)?.attributes[name]) ?? 0;
  const left = measure("off", "x");
  const top = measure("off", "y");
  return { left, top, right: left + measure("ext", "cx"), bottom: top + measure("ext", "cy") };
}
