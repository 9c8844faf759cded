import { strFromU8, unzipSync, zlibSync } from "fflate";
import { bytesOf, docxOf, pdfOfObjects, relationships, xlsxOf, zipOf } from "./files.ts";

// Small files that use much of what the converters read, as text parts that can be damaged one at a time.

const val = (name, value) => `<w:${name} w:val="${value}"/>`;
const run = (text, format = "") => `<w:r><w:rPr>${format}</w:rPr><w:t>${text}</w:t></w:r>`;
const paragraph = (content, format = "") => `<w:p><w:pPr>${format}</w:pPr>${content}</w:p>`;
const inList = (list, depth) => `<w:numPr>${val("ilvl", depth)}${val("numId", list)}</w:numPr>`;
const cell = (content, format = "") => `<w:tc><w:tcPr>${format}</w:tcPr>${content}</w:tc>`;
const mark = (type, form = "") =>
  `<w:r><w:fldChar w:fldCharType="${type}"><w:ffData>${form}</w:ffData></w:fldChar></w:r>`;
const field = (instruction, form) =>
  `${mark("begin", form)}<w:r><w:instrText>${instruction}</w:instrText></w:r>${mark("separate")}${run("3")}${mark("end")}`;

const NUMBER_FORMATS = [
  ...["decimal", "lowerLetter", "upperRoman", "ordinalText"],
  ...["cardinalText", "chineseCounting", "bullet"],
];
const levels = NUMBER_FORMATS.map(
  (format, depth) =>
    `<w:lvl w:ilvl="${depth}">${val("start", 1)}${val("numFmt", format)}${val("lvlRestart", depth)}${val("lvlText", `%1.%${depth + 1}`)}</w:lvl>`,
);

const WORD_BODY = [
  paragraph(run("Plan"), val("pStyle", "Heading1") + val("outlineLvl", 0)),
  ...NUMBER_FORMATS.map((_, depth) => paragraph(run("Item"), inList(1, depth))),
  paragraph(run("Clause"), val("pStyle", "Sub")),
  paragraph(run("Again"), inList(2, 0)),
  paragraph(run("10", "<w:b/>") + run("6", val("vertAlign", "superscript"))),
  paragraph(
    `${run("þ", '<w:rFonts w:ascii="Wingdings"/>')}<w:r><w:sym w:font="Symbol" w:char="F052"/></w:r>`,
  ),
  paragraph(
    field('HYPERLINK "a.md" \\l "b"') +
      field("FORMDROPDOWN", `<w:ddList>${val("result", 0)}${val("listEntry", "No")}</w:ddList>`),
  ),
  paragraph(
    '<w:r><w:footnoteReference w:id="2"/><w:commentReference w:id="0"/><w:br w:type="page"/></w:r>',
  ),
  paragraph(
    `<w:hyperlink r:id="r0" w:anchor="top">${run("Link", val("rStyle", "Sub"))}</w:hyperlink><w:del>${run("x")}</w:del>`,
  ),
  paragraph(
    `<mc:AlternateContent><mc:Choice Requires="wps"><w:r><w:drawing><wp:docPr descr="A map"/><a:blip/><w:txbxContent>${paragraph(run("Box"))}</w:txbxContent></w:drawing></w:r></mc:Choice></mc:AlternateContent>`,
  ),
  `<w:sdt><w:sdtPr><w14:checkbox><w14:checked w14:val="1"/></w14:checkbox></w:sdtPr><w:sdtContent>${paragraph(run("☐"))}</w:sdtContent></w:sdt>`,
  `<w:tbl><w:tr>${cell(paragraph(run("A")), val("gridSpan", 2))}</w:tr><w:tr><w:trPr>${val("gridBefore", 1)}</w:trPr>${cell(paragraph(run("b"), inList(1, 1)), val("vMerge", "restart"))}</w:tr></w:tbl>`,
  `<w:sectPr><w:headerReference r:id="r1"/><w:footnotePr>${val("numStart", 4)}${val("numFmt", "lowerRoman")}</w:footnotePr></w:sectPr>`,
];

const WORD = docxOf([{ xml: WORD_BODY.join("") }], {
  "word/_rels/document.xml.rels": relationships([
    ["hyperlink", "a.md"],
    ["header", "header1.xml"],
  ]),
  "word/header1.xml": `<w:hdr>${paragraph(run("Draft"))}</w:hdr>`,
  "word/numbering.xml": `<w:numbering><w:abstractNum w:abstractNumId="1">${levels.join("")}</w:abstractNum><w:abstractNum w:abstractNumId="2">${val("numStyleLink", "Clause")}</w:abstractNum><w:num w:numId="1">${val("abstractNumId", 1)}</w:num><w:num w:numId="2">${val("abstractNumId", 2)}<w:lvlOverride w:ilvl="0">${val("startOverride", 7)}</w:lvlOverride></w:num></w:numbering>`,
  "word/styles.xml": `<w:styles><w:style w:styleId="Clause">${val("name", "List Bullet 2")}${val("basedOn", "Normal")}<w:pPr>${inList(1, 0)}</w:pPr></w:style><w:style w:styleId="Sub">${val("basedOn", "Clause")}<w:rPr><w:i/></w:rPr></w:style></w:styles>`,
  "word/footnotes.xml": `<w:footnotes><w:footnote w:id="2">${paragraph(`${run("Net")}<w:r><w:commentReference w:id="0"/></w:r>`)}</w:footnote></w:footnotes>`,
  "word/comments.xml": `<w:comments><w:comment w:id="0" w:author="Ana">${paragraph(run("Why?"))}</w:comment></w:comments>`,
});

const line = (text, format = "", look = "") =>
  `<a:p>${format}<a:r>${look}<a:t>${text}</a:t></a:r></a:p>`;
const place = (x, y) => `<a:xfrm><a:off x="${x}" y="${y}"/><a:ext cx="10" cy="10"/></a:xfrm>`;
const shape = (content, transform = "", placeholder = "") =>
  `<p:sp><p:nvSpPr><p:nvPr>${placeholder}</p:nvPr></p:nvSpPr><p:spPr>${transform}</p:spPr><p:txBody>${content}</p:txBody></p:sp>`;
const slide = (...shapes) =>
  `<p:sld show="1"><p:cSld><p:spTree>${shapes.join("")}</p:spTree></p:cSld></p:sld>`;
const numbered = (type, level) =>
  line("Step", `<a:pPr lvl="${level}"><a:buAutoNum type="${type}" startAt="3"/></a:pPr>`);

const PRESENTATION = {
  "ppt/presentation.xml":
    '<p:presentation><p:sldIdLst><p:sldId id="256" r:id="r0"/></p:sldIdLst></p:presentation>',
  "ppt/_rels/presentation.xml.rels": relationships([["slide", "slides/slide1.xml"]]),
  "ppt/slides/slide1.xml": slide(
    shape(line("Plan"), place(0, 90), '<p:ph type="title"/>'),
    shape(
      line("Point", "", '<a:rPr baseline="30000"><a:hlinkClick r:id="r0"/></a:rPr>'),
      "",
      '<p:ph idx="1"/>',
    ),
    shape(
      ["arabicPeriod", "alphaLcParenBoth", "romanUcPeriod"].map(numbered).join(""),
      place(20, 20),
    ),
    `<p:grpSp><p:grpSpPr>${place(0, 0)}</p:grpSpPr>${shape(line("Tick", '<a:pPr><a:buFont typeface="Wingdings"/><a:buChar char="þ"/></a:pPr>'), place(0, 9))}<p:pic><a:blip/></p:pic></p:grpSp>`,
    `<p:graphicFrame><a:graphic><a:graphicData><a:tbl><a:tr><a:tc gridSpan="2" rowSpan="1"><a:txBody>${line("a")}</a:txBody></a:tc><a:tc hMerge="1"/></a:tr></a:tbl></a:graphicData></a:graphic></p:graphicFrame>`,
  ),
  "ppt/slides/_rels/slide1.xml.rels": relationships([
    ["hyperlink", "a.md"],
    ["slideLayout", "../layout.xml"],
    ["notesSlide", "/ppt/notes.xml"],
  ]),
  "ppt/layout.xml": slide(shape(line("Edit"), place(0, 50), '<p:ph idx="1"/>')),
  "ppt/_rels/layout.xml.rels": relationships([["slideMaster", "master.xml"]]),
  "ppt/master.xml":
    '<p:sldMaster><p:txStyles><p:bodyStyle><a:lvl1pPr><a:buChar char="•"/></a:lvl1pPr></p:bodyStyle></p:txStyles></p:sldMaster>',
  "ppt/notes.xml": slide(shape(line("Say hello"), "", '<p:ph type="body"/>')),
};

const WORKBOOK = xlsxOf({
  Plan: [
    ["Title", "Priority", "Due", "Done"],
    ["Pay", 3, new Date(1.8e12), true],
    ["Ship", 1.5, null, new Error("#N/A")],
  ],
  Other: [["a"]],
});

const PAGE = `<!doctype html><html><head><meta charset="utf-8"><base href="/b/"><title>Plan</title></head><body>
<h1 id="top">Plan</h1><p hidden="">No</p><p style="display:block">A <b>bold <i>step</i></b>, 10<sup>6</sup>, <s>old</s>, <code>a*b</code>&#8364;<br></p>
<ol start="3" type="a"><li value="7">One<ul><li><input type="checkbox" checked="">Two</li></ul></li></ol>
<ol reversed="" start="4" style="list-style-type: upper-roman"><li>Four</li></ol><ol start="2"><li value="5"><p>Five</p></li></ol>
<table><caption>Sums</caption><thead><tr><th colspan="2">A</th></tr></thead><tbody><tr><td rowspan="2">b</td><td><pre>c</pre></td></tr><tr><td>d</td></tr></tbody></table>
<blockquote><a href="/a?b=1" title="t"><img src="a.png" alt="A map"></a></blockquote><pre><code class="language-js">x</code></pre>
<dl><dt>Term</dt><dd>Meaning</dd></dl><details><summary>More</summary><select><option selected="">Yes</option></select></details><hr><svg><text>5</text></svg><math><mi>x</mi></math></body></html>`;

const write = (x, y, text) => `BT /F 10 Tf ${x} ${y} Td (${text}) Tj ET`;
const prose = (x) =>
  `BT /F 10 Tf 12 TL 100 Tz ${x} 600 Td (It starts here, and it is equip-) Tj T* (ment of about the same length) Tj T* [(to the) -300 (end of its column.)] TJ 4 Ts (2) Tj 0 Ts ET`;

/** The content of the page, and then the objects from the first on. */
const PDF = {
  content: [
    "q 1 0 0 1 0 0 cm 1 w 40 670 160 40 re S 120 670 m 120 710 l S 40 690 160 0.5 re f",
    ...[
      write(44, 696, "Item"),
      write(124, 696, "Cost"),
      write(44, 676, "Rent"),
      write(124, 676, "10"),
    ],
    ...[prose(40), prose(260), "60 502 3.6 3.6 re f", write(70, 500, "Point")],
    "BT /F 18 Tf 1 0 0 1 150 760 Tm 0 Tc 0 Tw 0 Tr (Plan) Tj ET Q /X Do BI /W 1 /H 1 /BPC 8 /CS /G ID x EI",
  ].join("\n"),
  catalogue: "<< /Type /Catalog /Pages 2 0 R >>",
  pages: "<< /Type /Pages /Count 1 /Kids [ 3 0 R ] /MediaBox [ 0 0 842 842 ] >>",
  page: "<< /Type /Page /Parent 2 0 R /Contents 8 0 R /Rotate 0 /UserUnit 1 /Annots [ 5 0 R 6 0 R ] /Resources << /Font << /F 4 0 R >> /XObject << /X 7 0 R >> >> >>",
  font: "<< /Type /Font /Subtype /Type1 /BaseFont /Courier /FirstChar 32 /LastChar 33 /Widths [ 600 600 ] /Encoding << /BaseEncoding /WinAnsiEncoding /Differences [ 35 /bullet ] >> >>",
  widget: "<< /Subtype /Widget /FT /Tx /T (a) /V (Ann) /Rect [ 120 496 220 510 ] >>",
  comment:
    "<< /Subtype /StrikeOut /Contents (Late) /QuadPoints [ 40 710 60 710 40 696 60 696 ] /Rect [ 40 696 60 710 ] >>",
  form: `<< /Subtype /Form /BBox [ 0 0 842 842 ] /Matrix [ 1 0 0 1 0 0 ] /Length 37 >>\nstream\n${write(40, 40, "Footer")} \nendstream`,
};

function pdfFrom({ content, ...objects }) {
  const data = strFromU8(zlibSync(bytesOf(content)), true);
  const stream = `<< /Length ${data.length} /Filter /FlateDecode >>\nstream\n${data}\nendstream`;
  return pdfOfObjects([...Object.values(objects), stream]);
}

const partsOf = (zip) =>
  Object.fromEntries(Object.entries(unzipSync(zip)).map(([path, part]) => [path, strFromU8(part)]));

const EXTREMES = [
  ...["0", "-1", "0.0001", "9", "4000", "99999", "99999999", "2147483648", "-99999999"],
  ...["9007199254740991", `1${"0".repeat(40)}`],
];

/** Replaces one match of a pattern. `change` gets it, and the texts of all matches. */
function replaceOne(text, pattern, d, change) {
  const matches = [...text.matchAll(pattern)];
  if (matches.length === 0) return d.scramble(text);
  const { index, 0: found } = d.pick(matches);
  const replacement = change(
    found,
    matches.map(([one]) => one),
  );
  return text.slice(0, index) + replacement + text.slice(index + found.length);
}

const ATTRIBUTE_VALUE = /(?<==")[^"]*/g;
const NUMBER = /(?<=[\s">A-Z])-?\d[\d.]*/g;
const TEXT = /(?<=>)[^<]+/g;
/** The pattern looks ahead, so that it finds the elements inside others too. */
const ELEMENT = /(?=(<([\w:]+)[^>]*?(?:\/>|>.*?<\/\2>)))/gs;

/** Changes a value, or drops, repeats, replaces or nests an element. Most results are still well formed. */
function bendMarkup(xml, d) {
  const escaped = () => d.text().replace(/[<&"]/g, (sign) => `&#${sign.charCodeAt(0)};`);
  const elements = [...xml.matchAll(ELEMENT)];
  if (elements.length === 0) return d.scramble(xml);
  const { index, 1: element } = d.pick(elements);
  const instead = (other) => xml.slice(0, index) + other + xml.slice(index + element.length);
  const wrapper = d.pick(elements)[2];
  const depth = d.pick([1, 1, 3, 40]);
  return d.pick([
    () => replaceOne(xml, NUMBER, d, () => d.pick(EXTREMES)),
    () => replaceOne(xml, NUMBER, d, () => d.pick(EXTREMES)),
    () => replaceOne(xml, ATTRIBUTE_VALUE, d, (_, all) => d.pick(all)),
    () => replaceOne(xml, d.pick([ATTRIBUTE_VALUE, TEXT]), d, escaped),
    () => instead(element.repeat(d.pick([0, 0, 2, 30]))),
    () => instead(d.pick(elements)[1] + (d.oneIn(2) ? element : "")),
    () => instead(`<${wrapper}>`.repeat(depth) + element + `</${wrapper}>`.repeat(depth)),
    () => d.scramble(xml),
  ])();
}

/** Changes a number, or drops, repeats or replaces an operator, a name or a line. */
function bendPdfSyntax(source, d) {
  return d.pick([
    () => replaceOne(source, NUMBER, d, () => d.pick(EXTREMES)),
    () => replaceOne(source, NUMBER, d, () => d.pick([...EXTREMES, "2", "3", "7", "8"])),
    () => replaceOne(source, /\S+/g, d, (_, all) => d.pick(["", "null", ...all])),
    () => replaceOne(source, /(?<=\()[^)]*/g, d, d.text),
    () => replaceOne(source, /.+\n/g, d, (found) => found.repeat(d.pick([0, 2, 30]))),
    () => d.scramble(source),
  ])();
}

const office = (parts, main) => ({ parts, main, bend: bendMarkup, pack: zipOf });

/** `main` names the part that holds most of the content. */
export const FILES = {
  docx: office(partsOf(WORD), "word/document.xml"),
  pptx: office(PRESENTATION, "ppt/slides/slide1.xml"),
  xlsx: office(partsOf(WORKBOOK), "xl/worksheets/sheet1.xml"),
  pdf: { parts: PDF, main: "content", bend: bendPdfSyntax, pack: pdfFrom },
  html: {
    parts: { page: PAGE },
    main: "page",
    bend: bendMarkup,
    pack: ({ page }) => new TextEncoder().encode(page),
  },
};

/** A file with up to three faults in its parts. Its zip or its table of objects is sound, so they reach the converter. */
export function damaged({ parts, main, bend, pack }, d) {
  const changed = { ...parts };
  for (let faults = 1 + d.below(3); faults > 0; faults--) {
    const name = d.oneIn(2) ? main : d.pick(Object.keys(parts));
    changed[name] = bend(changed[name], d);
  }
  return pack(changed);
}
