import type { Omission } from "../omissions.ts";
import { descendants, type XmlElement } from "./xml.ts";

/** The elements that give away what a graphic is. Many come with an image, as their preview. */
const KINDS: [Omission, ...elements: string[]][] = [
  ["embedded object", "OLEObject", "oleObj", "objectEmbed", "control"],
  ["audio or video clip", "videoFile", "audioFile", "wavAudioFile", "quickTimeFile", "media"],
  ["chart", "chart"],
  ["SmartArt diagram", "relIds"],
  ["ink drawing", "contentPart"],
  ["image", "blip", "imagedata"],
];

export function graphicKind(graphic: XmlElement): Omission | undefined {
  const isOfKind = (names: string[]) =>
    names.includes(graphic.name) || descendants(graphic, ...names).length > 0;
  return KINDS.find(([, ...names]) => isOfKind(names))?.[0];
}

/** The alternative text that the author gave a graphic. */
export function graphicDescription(graphic: XmlElement): string | undefined {
  const [properties = graphic] = descendants(graphic, "docPr", "cNvPr");
  const { descr, title, alt } = properties.attributes;
  return descr || title || alt;
}
