import { describe, expect, it } from "vitest";
import { convertFile } from "../../src/formats/documents/convert.ts";
import { LIMITS } from "../../src/model/limits.ts";
import { relationships, zipOf } from "../support/files.ts";

const paragraph = (text, format = "") => `<a:p>${format}<a:r><a:t>${text}</a:t></a:r></a:p>`;
const place = (x, y, width = 10) =>
  `<a:xfrm><a:off x="${x}" y="${y}"/><a:ext cx="${width}" cy="10"/></a:xfrm>`;
const shape = (content, transform = "", placeholder = "") =>
  `<p:sp><p:nvSpPr><p:nvPr>${placeholder}</p:nvPr></p:nvSpPr><p:spPr>${transform}</p:spPr><p:txBody>${content}</p:txBody></p:sp>`;
const box = (text, x, y, width = 10) => shape(paragraph(text), place(x, y, width));
const frame = (content) =>
  `<p:graphicFrame><a:graphic><a:graphicData>${content}</a:graphicData></a:graphic></p:graphicFrame>`;
const slide = (shapes, attributes = "") =>
  `<p:sld ${attributes}><p:cSld><p:spTree>${shapes}</p:spTree></p:cSld></p:sld>`;
const BODY = '<p:ph idx="1"/>';

/** The slides' files are numbered backwards, as after reordering. The last slide has the notes. */
function convert(slides: string[], notes = "") {
  const names = slides.map((_, index) => `slide${slides.length - index}.xml`);
  const ids = slides.map((_, index) => `<p:sldId id="${256 + index}" r:id="r${index}"/>`);
  const bullets = '<p:bodyStyle><a:lvl1pPr><a:buChar char="•"/></a:lvl1pPr></p:bodyStyle>';
  const file = zipOf({
    "ppt/presentation.xml": `<p:presentation><p:sldIdLst>${ids.join("")}</p:sldIdLst></p:presentation>`,
    "ppt/_rels/presentation.xml.rels": relationships(
      names.map((name) => ["slide", `slides/${name}`]),
    ),
    ...Object.fromEntries(names.map((name, index) => [`ppt/slides/${name}`, slides[index]])),
    "ppt/slides/_rels/slide1.xml.rels": relationships([
      ["hyperlink", "https://example.com/a"],
      ["slideLayout", "../layout.xml"],
      ["notesSlide", "/ppt/notes.xml"],
    ]),
    "ppt/layout.xml": slide(shape(paragraph("Click to edit"), place(0, 50), BODY)),
    "ppt/_rels/layout.xml.rels": relationships([["slideMaster", "master.xml"]]),
    "ppt/master.xml": `<p:sldMaster><p:txStyles>${bullets}</p:txStyles></p:sldMaster>`,
    "ppt/notes.xml": slide(notes),
  });
  return convertFile(file);
}

async function blocksOf(...shapes: string[]) {
  const { text } = await convert([slide(shapes.join(""))]);
  return text.trim().split("\n\n").slice(1);
}

describe("a presentation", () => {
  it("has a section for each slide, with its title first and its notes last", async () => {
    const title = shape(paragraph("Plan"), place(0, 90), '<p:ph type="title"/>');
    const notes =
      shape(paragraph("Say hello"), "", '<p:ph type="body"/>') +
      shape(paragraph("2"), "", '<p:ph type="sldNum"/>');
    const slides = [slide(box("Old", 0, 0), 'show="0"'), slide(box("2*3*4", 0, 0) + title)];
    expect(await convert(slides, notes)).toEqual({
      text: "## Slide 1 (hidden)\n\nOld\n\n## Slide 2\n\n### Plan\n\n2\\*3\\*4\n\n### Speaker notes\n\nSay hello\n",
      mediaType: "application/vnd.openxmlformats-officedocument.presentationml.presentation",
      warnings: [],
    });
  });

  it("takes a placeholder's place and bullets from the template", async () => {
    const content = paragraph("point") + paragraph("plain", "<a:pPr><a:buNone/></a:pPr>");
    const blocks = await blocksOf(shape(content, "", BODY), box("above", 0, 20));
    expect(blocks).toEqual(["above", "- point", "plain"]);
  });

  it("is read by rows, unless it was made in columns", async () => {
    const [a, b] = [box("a", 0, 20), box("b", 20, 21)];
    const [c, d] = [box("c", 0, 40), box("d", 20, 40)];
    const wide = box("wide", 0, 0, 30);
    expect(await blocksOf(d, a, b, c, wide)).toEqual(["wide", "a", "b", "c", "d"]);
    expect(await blocksOf(a, c, b, d, wide)).toEqual(["wide", "a", "c", "b", "d"]);
  });

  it("keeps a group together", async () => {
    const group = `<p:grpSp><p:grpSpPr>${place(0, 0)}</p:grpSpPr>${box("b", 0, 99)}${box("a", 0, 0)}</p:grpSp>`;
    expect(await blocksOf(box("c", 0, 50), group)).toEqual(["a", "b", "c"]);
  });

  it("counts automatic numbers at each level", async () => {
    const item = (text, level, scheme) =>
      paragraph(text, `<a:pPr lvl="${level}"><a:buAutoNum ${scheme}/></a:pPr>`);
    const outer = (text) => item(text, 0, 'type="arabicPeriod" startAt="3"');
    const inner = (text) => item(text, 1, 'type="alphaLcParenBoth"');
    const content = [outer("a"), inner("b"), inner("c"), outer(""), outer("d"), inner("e")];
    const blocks = await blocksOf(shape(content.join("")));
    expect(blocks).toEqual(["3. a", "   (a) b", "   (b) c", "4. d", "   (a) e"]);
  });

  it("keeps ticks, powers, strikes and links", async () => {
    const run = (text, format) => `<a:r>${format}<a:t>${text}</a:t></a:r>`;
    const content = [
      '<a:pPr><a:buFont typeface="Wingdings"/><a:buChar char="þ"/></a:pPr>',
      run("10", "") + run("6 ", '<a:rPr baseline="30000"/>'),
      run("old ", '<a:rPr strike="sngStrike"/>'),
      run("site", '<a:rPr><a:hlinkClick r:id="r0"/></a:rPr>'),
    ];
    expect(await blocksOf(shape(`<a:p>${content.join("")}</a:p>`))).toEqual([
      "- ☑ 10^6 ~~old~~ [site](https://example.com/a)",
    ]);
  });

  it("keeps merged cells in their columns", async () => {
    const cell = (text, merge = "") =>
      `<a:tc ${merge}><a:txBody>${paragraph(text)}</a:txBody></a:tc>`;
    const rows = [
      cell("a", 'rowSpan="2"') + cell("b", 'gridSpan="2"') + cell("", 'hMerge="1"'),
      cell("", 'vMerge="1"') + cell("1") + cell("2"),
    ];
    expect(
      await blocksOf(frame(`<a:tbl><a:tr>${rows.join("</a:tr><a:tr>")}</a:tr></a:tbl>`)),
    ).toEqual(["| a | b |  |\n| --- | --- | --- |\n|  | 1 | 2 |"]);
  });

  it("counts what it leaves out, and not a preview as an image", async () => {
    const shapes = [
      "<p:pic><a:blip/></p:pic>",
      "<p:pic><a:videoFile/><a:blip/></p:pic>",
      frame("<c:chart/>"),
      `<mc:AlternateContent><mc:Choice Requires="a14">${shape("<a:p><a14:m/></a:p>")}</mc:Choice><mc:Fallback><p:pic><a:blip/></p:pic></mc:Fallback></mc:AlternateContent>`,
      shape("", "", BODY),
    ];
    const { warnings } = await convert([slide(shapes.join(""))]);
    expect(warnings).toEqual([
      expect.stringContaining("images (1), audio or video clips (1), charts (1), equations (1)."),
    ]);
  });

  it("is refused if a slide is cut short or too large", async () => {
    await expect(convert(["<p:sld><p:cSld>"])).rejects.toThrow(/PowerPoint file is corrupt/);
    await expect(convert([" ".repeat(LIMITS.wordXmlBytes + 1)])).rejects.toThrow(/Slide 1.*4 MiB/);
  });
});
