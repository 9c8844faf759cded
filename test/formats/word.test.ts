import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { convertFile } from "../../src/formats/documents/convert.ts";
import { createMarkdownParser } from "../../src/model/markdown.ts";
import { docxOf, relationships } from "../support/files.ts";

const setting = (name, value) => `<w:${name} w:val="${value}"/>`;
const run = (text, format = "") => `<w:r><w:rPr>${format}</w:rPr><w:t>${text}</w:t></w:r>`;
const paragraph = (content, format = "") =>
  `<w:p><w:pPr>${format}</w:pPr>${content.startsWith("<") ? content : run(content)}</w:p>`;
const inList = (list, depth = 0) =>
  `<w:numPr>${setting("ilvl", depth)}${setting("numId", list)}</w:numPr>`;
const item = (text, depth = 0, list = 1) => paragraph(text, inList(list, depth));
const level = (depth, format, pattern, more = setting("start", 1)) =>
  `<w:lvl w:ilvl="${depth}">${more}${setting("numFmt", format)}${setting("lvlText", pattern)}</w:lvl>`;
const definition = (id, content) =>
  `<w:abstractNum w:abstractNumId="${id}">${content}</w:abstractNum>`;
const list = (id, from, override = "") =>
  `<w:num w:numId="${id}">${setting("abstractNumId", from)}${override}</w:num>`;
const startingAt = (start) =>
  `<w:lvlOverride w:ilvl="0">${setting("startOverride", start)}</w:lvlOverride>`;
const listOf = (...levels) => definition(1, levels.join("")) + list(1, 1);
const style = (id, content) => `<w:style w:styleId="${id}">${content}</w:style>`;
const cell = (content, format = "") =>
  `<w:tc><w:tcPr>${format}</w:tcPr>${content.startsWith("<") ? content : paragraph(content)}</w:tc>`;
const row = (...cells) => `<w:tr>${cells.join("")}</w:tr>`;
const table = (...rows) => `<w:tbl>${rows.join("")}</w:tbl>`;
const control = (content, properties = "") =>
  `<w:sdt><w:sdtPr>${properties}</w:sdtPr><w:sdtContent>${content}</w:sdtContent></w:sdt>`;
const fieldMark = (type, form = "") =>
  `<w:r><w:fldChar w:fldCharType="${type}"><w:ffData>${form}</w:ffData></w:fldChar></w:r>`;
const field = (instruction, result, form = "") =>
  `${fieldMark("begin", form)}<w:r><w:instrText>${instruction}</w:instrText></w:r>${fieldMark("separate")}${result}${fieldMark("end")}`;
const drawing = (content) => `<w:r><w:drawing>${content}</w:drawing></w:r>`;

const CLAUSES = listOf(
  level(0, "decimal", "%1."),
  level(1, "decimal", "%1.%2"),
  level(2, "lowerLetter", "%1.%2(%3)"),
);

/** Converts a body. `parts` has the content of other parts by their names, such as `numbering`. */
function convert(body, parts = {}, files = {}) {
  const named = Object.entries(parts).map(([name, xml]) => [
    `word/${name}.xml`,
    `<w:${name}>${xml}</w:${name}>`,
  ]);
  const xml = [body].flat().join("");
  return convertFile(docxOf([{ xml }], { ...Object.fromEntries(named), ...files }));
}

/** The lines that a reader sees once the Markdown is rendered, with the numbers of its lists. */
async function shown(body, parts = {}) {
  const { text } = await convert(body, parts);
  const lines: string[] = [];
  const counts: number[] = [];
  let marker = "";
  for (const token of createMarkdownParser().parse(text, {})) {
    if (token.type === "ordered_list_open") counts.push(Number(token.attrGet("start") ?? 1));
    if (token.type === "ordered_list_close") counts.pop();
    if (token.type === "list_item_open" && token.markup !== "-") {
      marker = `${counts[counts.length - 1]++}${token.markup} `;
    }
    if (token.type !== "inline") continue;
    lines.push(marker + token.children?.map(({ content }) => content).join(""));
    marker = "";
  }
  return lines;
}

describe("numbers in Word", () => {
  it("go on after an interruption, and start again under a new parent", async () => {
    const body = [item("a"), item("b", 1), item("c", 2), paragraph("note"), item("d", 2)];
    expect(await shown([...body, item("e"), item("f", 1)], { numbering: CLAUSES })).toEqual([
      ...["1. a", "1.1 b", "1.1(a) c", "note", "1.1(b) d"],
      ...["2. e", "2.1 f"],
    ]);
  });

  it("are shared by the lists of one definition, until one overrides its start", async () => {
    const numbering = CLAUSES + list(2, 1) + list(3, 1, startingAt(7));
    const body = [item("a"), item("b", 0, 2), item("c", 0, 3), item("d", 0, 3)];
    expect(await shown(body, { numbering })).toEqual(["1. a", "2. b", "7. c", "8. d"]);
  });

  it("are rendered as they are, in any order and at any depth", async () => {
    const items = fc.array(fc.tuple(fc.nat(11), fc.nat(2), fc.constantFrom(".", ")", ":")));
    const property = fc.asyncProperty(items, async (entries) => {
      const lists = entries.map(([start, depth, sign], at) => {
        const only = level(depth, "decimal", `%${depth + 1}${sign}`, setting("start", start));
        return definition(at, only) + list(at + 1, at);
      });
      const body = entries.map(([, depth], at) => item("x", depth, at + 1));
      expect(await shown(body, { numbering: lists.join("") })).toEqual(
        entries.map(([start, , sign]) => `${start}${sign} x`),
      );
    });
    await fc.assert(property, { seed: 3, numRuns: 100 });
  });

  it("appear in headings, cells and text boxes", async () => {
    const box = `<wps:wsp><w:txbxContent>${item("box")}</w:txbxContent></wps:wsp>`;
    const twice = `<mc:AlternateContent><mc:Choice Requires="wps">${drawing(box)}</mc:Choice><mc:Fallback>${drawing(box)}</mc:Fallback></mc:AlternateContent>`;
    const heading = paragraph("Scope", setting("pStyle", "Heading1") + inList(1));
    const body = [heading, table(row(cell(item("")), cell("x"))), paragraph(twice)];
    expect(await convert(body, { numbering: CLAUSES })).toMatchObject({
      text: "# 1. Scope\n\n| 2. | x |\n| --- | --- |\n\n3. box\n",
      warnings: [],
    });
  });

  it("come through styles, unless the paragraph leaves the list", async () => {
    const styles = [
      style("Clause", `<w:pPr>${inList(2)}</w:pPr>`),
      style(
        "Sub",
        `${setting("basedOn", "Clause")}<w:pPr><w:numPr>${setting("ilvl", 1)}</w:numPr></w:pPr>`,
      ),
      style("Legal", `<w:pPr>${inList(1)}</w:pPr>`),
    ].join("");
    const numbering = CLAUSES + definition(2, setting("numStyleLink", "Legal")) + list(2, 2);
    const body = [
      paragraph("a", setting("pStyle", "Clause")),
      paragraph("b", setting("pStyle", "Sub")),
      paragraph("c", setting("pStyle", "Clause") + inList(0)),
      item("d"),
    ];
    expect(await shown(body, { styles, numbering })).toEqual(["1. a", "1.1 b", "c", "2. d"]);
  });

  it("may be typed as a bullet, and are nested by Word's own list styles", async () => {
    const styles = style("Inner", `${setting("name", "List Bullet 2")}<w:pPr>${inList(2)}</w:pPr>`);
    const numbering =
      listOf(level(0, "bullet", "4.")) + definition(2, level(0, "bullet", "o")) + list(2, 2);
    const body = [item("a"), paragraph("b", setting("pStyle", "Inner"))];
    expect(await convert(body, { styles, numbering })).toMatchObject({ text: "4. a\n   - b\n" });
  });

  it("can be legal, and can run on through their parents", async () => {
    const more = `${setting("start", 1)}<w:isLgl/>${setting("lvlRestart", 0)}`;
    const numbering = listOf(level(0, "upperRoman", "Part %1"), level(1, "decimal", "%1.%2", more));
    const body = [item("a"), item("b", 1), item("c"), item("d", 1)];
    expect(await shown(body, { numbering })).toEqual(["Part I a", "1.1 b", "Part II c", "2.2 d"]);
  });

  it("skip deleted and hidden paragraphs", async () => {
    const deleted = paragraph(`<w:del>${run("x")}</w:del>`, `${inList(1)}<w:rPr><w:del/></w:rPr>`);
    const hidden = paragraph(run("y", "<w:vanish/>"), `${inList(1)}<w:rPr><w:vanish/></w:rPr>`);
    const body = [item("a"), deleted, hidden, item("b")];
    expect(await shown(body, { numbering: CLAUSES })).toEqual(["1. a", "2. b"]);
  });

  it.each([
    ["upperRoman", 1994, "MCMXCIV"],
    ["lowerLetter", 28, "bb"],
    ["decimalZero", 7, "07"],
    ["ordinal", 112, "112th"],
    ["cardinalText", 42, "Forty-two"],
    ["ordinalText", 9, "Ninth"],
    ["ordinalText", 23, "Twenty-third"],
    ["chineseCounting", 21, "二十一"],
  ])("show %s %i as %s", async (format, start, label) => {
    const numbering = listOf(level(0, format, "%1", setting("start", start)));
    expect(await shown(item("x"), { numbering })).toEqual([`${label} x`]);
  });

  it("are digits, with a warning, in a format that is not known", async () => {
    expect(
      await convert(item("x"), { numbering: listOf(level(0, "hebrew1", "%1.")) }),
    ).toMatchObject({
      text: "1. x\n",
      warnings: [expect.stringContaining("other signs")],
    });
  });

  it("of notes follow the text's order and the section's settings", async () => {
    const refer = (kind, id) => `<w:r><w:${kind}Reference w:id="${id}"/></w:r>`;
    const note = (kind, id, text) => `<w:${kind} w:id="${id}">${paragraph(text)}</w:${kind}>`;
    const body = [
      paragraph(run("5") + refer("footnote", 9) + run("(net)") + refer("endnote", 1)),
      paragraph(run("b") + refer("footnote", 2) + refer("comment", 0)),
      `<w:sectPr><w:footnotePr>${setting("numStart", 4)}</w:footnotePr></w:sectPr>`,
    ];
    const parts = {
      footnotes: note("footnote", 2, "later") + note("footnote", 9, "sooner"),
      endnotes: note("endnote", 1, "last"),
      comments: note("comment", 0, "why?"),
    };
    expect(await shown(body, parts)).toEqual([
      ...["5[4](net)[i]", "b[5][C1]", "Footnote [4]: sooner", "Footnote [5]: later"],
      ...["Endnote [i]: last", "Comment [C1]: why?"],
    ]);
  });
});

describe("a box in Word", () => {
  const state = (value) => `<w14:checkbox><w14:checked w14:val="${value}"/></w14:checkbox>`;
  const legacy = (content) => field("FORMCHECKBOX", "", `<w:checkBox>${content}</w:checkBox>`);
  const wingdings = '<w:rFonts w:ascii="Wingdings"/>';

  it.each([
    ["a ticked control", control(run("R", wingdings), state(1)), "☒"],
    ["an empty control", control(run("☐"), state(0)), "☐"],
    ["a ticked form field", legacy(`${setting("default", 0)}<w:checked/>`), "☒"],
    ["a cleared form field", legacy(setting("default", 1) + setting("checked", 0)), "☐"],
    ["a symbol", '<w:r><w:sym w:font="Wingdings 2" w:char="F052"/></w:r>', "☑"],
    ["letters in a symbol font", run("þý¨", wingdings), "☑☒☐"],
  ])("shows its state as %s", async (_, xml, box) => {
    expect(await shown(paragraph(xml + run(" Paid")))).toEqual([`${box} Paid`]);
  });

  it.each([
    ["\uf0fe", "- ☑ Paid\n"],
    ["\uf0a8", "- ☐ Paid\n"],
    ["\uf0a7", "- Paid\n"],
  ])("shows its state as the bullet %j", async (bullet, text) => {
    const numbering = listOf(level(0, "bullet", bullet, `<w:rPr>${wingdings}</w:rPr>`));
    expect(await convert(item("Paid"), { numbering })).toMatchObject({ text });
  });
});

describe("a cell in Word", () => {
  const header = row(cell("A"), cell("B"), cell("C"));

  it.each([
    [
      "skipped cells",
      row(`<w:trPr>${setting("gridBefore", 1)}</w:trPr>`, cell("b")),
      "|  | b |  |",
    ],
    ["a span", row(cell("a", setting("gridSpan", 2)), cell("c")), "| a |  | c |"],
    ["a merge from above", row(cell("", "<w:vMerge/>"), cell("b")), "|  | b |  |"],
    ["a merge from the left", row(cell("a"), cell("", "<w:hMerge/>"), cell("c")), "| a |  | c |"],
    ["content controls", control(row(control(cell("a")), cell("b"))), "| a | b |  |"],
    ["a deleted row", row("<w:trPr><w:del/></w:trPr>", cell("x")) + row(cell("a")), "| a |  |  |"],
    ["a table", row(cell(table(row(cell("1"), cell("2")))), cell("b")), "| 1 \\| 2 | b |  |"],
  ])("keeps its column after %s", async (_, rows, line) => {
    const { text } = await convert(table(header, rows));
    expect(text).toBe(`| A | B | C |\n| --- | --- | --- |\n${line}\n`);
  });
});

describe("text in Word", () => {
  const raised = setting("vertAlign", "superscript");
  const choices = setting("result", 1) + setting("listEntry", "No") + setting("listEntry", "Yes");

  it.each([
    [run("10") + run("-", raised) + run("6", raised), "10^-6"],
    [run("101") + run("2", setting("vertAlign", "subscript")), "101_2"],
    [run("$10", "<w:dstrike/>") + run("$20", setting("strike", 0)), "~~$10~~$20"],
    [run("10%", "<w:strike/>") + run("20%"), "~~10%~~ 20%"],
    [run("5 ") + run("m", '<w:rFonts w:ascii="Symbol"/>') + run("g"), "5 μg"],
    [run("Figure ") + field("SEQ Figure", run("3")), "Figure 3"],
    [field('HYPERLINK "https://a.example" \\l "b"', run("Site")), "[Site](https://a.example#b)"],
    [field("FORMDROPDOWN", "", `<w:ddList>${choices}</w:ddList>`), "Yes"],
    [`<w:moveFrom>${run("a")}</w:moveFrom>${run("b")}<w:moveTo>${run("a")}</w:moveTo>`, "ba"],
  ])("is written faithfully: %#", async (xml, text) => {
    expect(await convert(paragraph(xml))).toMatchObject({ text: `${text}\n`, warnings: [] });
  });

  it("is rendered as it was typed, however it is split and stressed", async () => {
    const text = fc.string({ unit: fc.constantFrom(..."a1 *_[]()!#.-`\\:"), maxLength: 4 });
    const format = fc.constantFrom("", "<w:b/>", "<w:i/>", "<w:b/><w:i/>", "<w:strike/>");
    const withoutSpaces = (texts) => texts.join("").replaceAll(" ", "");
    const property = fc.asyncProperty(fc.array(fc.tuple(text, format)), async (runs) => {
      const lines = await shown(paragraph(runs.map(([typed, look]) => run(typed, look)).join("")));
      expect(withoutSpaces(lines)).toBe(withoutSpaces(runs.map(([typed]) => typed)));
    });
    await fc.assert(property, { seed: 5, numRuns: 300 });
  });

  it("comes with a count of what was left out", async () => {
    const body = [
      paragraph(drawing('<wp:docPr descr="A map"/><a:blip/>') + drawing("<a:blip/>")),
      paragraph(drawing("<c:chart/>") + drawing("<dgm:relIds/>") + field("SEQ Table", "")),
      paragraph(
        `<w:r><w:object><v:imagedata/><o:OLEObject/></w:object></w:r>${run("x", "<w:vanish/>")}`,
      ),
      '<w:sectPr><w:headerReference r:id="r0"/><w:footerReference r:id="r1"/></w:sectPr>',
    ];
    const related = relationships([
      ["header", "header1.xml"],
      ["footer", "footer1.xml"],
    ]);
    const parts = { header1: paragraph("Draft"), footer1: paragraph("") };
    expect(await convert(body, parts, { "word/_rels/document.xml.rels": related })).toMatchObject({
      text: "[Image: A map][Image]\n\n[Chart][SmartArt diagram]\n\n[Embedded object]\n",
      warnings: [
        "The text leaves out the file's images (2), charts (1), SmartArt diagrams (1), fields with no saved value (1), embedded objects (1), pieces of hidden text (1), page headers (1). They remain in the original.",
      ],
    });
  });
});
