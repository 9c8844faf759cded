import { loadParsers } from "../../lazy/load.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Archive } from "../zip.ts";
import { type Extract, LengthCounter } from "./markdown.ts";
import { type Block, markdownOfBlocks } from "./office/blocks.ts";
import { type Part, PartReader, relatedPath } from "./office/parts.ts";
import { Symbols } from "./office/symbols.ts";
import { child, childrenNamed, descendants, isTrue } from "./office/xml.ts";
import { Omissions } from "./omissions.ts";
import { readShapes } from "./powerpoint/shapes.ts";
import { placeholderOf, Templates } from "./powerpoint/templates.ts";
import { readText, type Slide } from "./powerpoint/text.ts";

export const PRESENTATION_PATH = "ppt/presentation.xml";

/** A section for each slide, in the order of the show. One slide is in memory at a time. */
export async function readPptx(archive: Archive): Promise<Extract> {
  const { dingbatOf } = await loadParsers();
  const sharedParts = new PartReader(archive, "The presentation's template");
  const presentation = await sharedParts.read(PRESENTATION_PATH);
  if (presentation.root.name !== "presentation") throw new Error("The presentation is missing.");
  const omissions = new Omissions();
  const templates = new Templates(sharedParts, omissions);
  const shared = {
    omissions,
    symbols: new Symbols(dingbatOf, omissions),
    length: new LengthCounter(),
  };

  const sections: string[] = [];
  let bytesRead = 0;
  const slideIds = childrenNamed(child(presentation.root, "sldIdLst"), "sldId");
  for (const [index, id] of slideIds.entries()) {
    const name = `Slide ${index + 1}`;
    const parts = new PartReader(archive, name);
    const path = presentation.relationships.get(id.attributes["r:id"])?.target ?? "";
    const part = await parts.read(path);
    const slide = { ...shared, part, template: await templates.of(part) };
    const notes = await parts.readIfPresent(relatedPath(part, "notesSlide"));
    const comments = await parts.readIfPresent(relatedPath(part, "comments"));
    bytesRead += parts.bytesRead;
    // No archive holds this much, so this one lists the same parts again and again.
    if (bytesRead > LIMITS.unzippedBytes) throw new Error("The slides repeat.");
    omissions.add("comment", childrenNamed(comments?.root, "cm").length);
    omissions.add("image", descendants(child(part.root, "cSld", "bg"), "blip").length);
    const isShown = isTrue(part.root.attributes.show ?? "1");
    const blocks = [
      { markdown: isShown ? name : `${name} (hidden)`, headingLevel: 2 },
      ...readShapes(child(part.root, "cSld", "spTree"), slide),
      ...(notes ? readSpeakerNotes(notes, slide) : []),
    ];
    sections.push(`${markdownOfBlocks(blocks)}\n`);
  }
  return { text: sections.join("\n"), warnings: omissions.warnings() };
}

/** A notes page also has placeholders for a picture of the slide, its number and so on. */
function readSpeakerNotes(part: Part, slide: Slide): Block[] {
  const paragraphs = descendants(part.root, "sp")
    .filter((shape) => (placeholderOf(shape)?.type ?? "body") === "body")
    .flatMap((shape) => readText(child(shape, "txBody"), [], { ...slide, part }));
  if (paragraphs.length === 0) return [];
  return [{ markdown: "Speaker notes", headingLevel: 3 }, ...paragraphs];
}
