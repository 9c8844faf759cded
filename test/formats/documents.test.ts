import { unzipSync } from "fflate";
import { describe, expect, it } from "vitest";
import { convertFile } from "../../src/formats/documents/convert.ts";
import { readSheets } from "../../src/formats/sheets.ts";
import { bytesOf, docxOf, pdfOf, xlsxOf, zipOf } from "../support/files.ts";

const utf8 = (text) => new TextEncoder().encode(text);
const textOf = async (bytes, charset) => (await convertFile(bytes, charset)).text;
const page = (body) => utf8(`<!DOCTYPE html><html><body>${body}</body></html>`);

describe("a PDF", () => {
  it("has a section for each page, and its bytes stay intact", async () => {
    const bytes = pdfOf(["Café (one)\nsecond line", "# not a heading"]);
    const before = bytes.slice();
    expect(await convertFile(bytes)).toEqual({
      text: "## Page 1\n\nCafé (one)\nsecond line\n\n## Page 2\n\n\\# not a heading\n",
      mediaType: "application/pdf",
      warnings: [],
    });
    expect(bytes).toEqual(before);
  });

  it("names the pages that have no text layer", async () => {
    const { warnings } = await convertFile(pdfOf(["", "text", ""]));
    expect(warnings).toEqual([expect.stringContaining("no text layer on pages 1, 3")]);
  });
});

describe("a Word document", () => {
  it("keeps headings, nested lists, tables and links", async () => {
    const file = docxOf([
      { heading: "Plan" },
      "Costs < 5 & rising 東京",
      { heading: "Steps", level: 2 },
      { item: "First", numbered: true },
      { item: "Detail", level: 2 },
      { item: "Second", numbered: true },
      {
        table: [
          ["Name", "Cost"],
          ["a|b", "-"],
        ],
      },
      { link: "Site", url: "https://example.com/a" },
    ]);
    expect((await textOf(file)).split("\n\n")).toEqual([
      "# Plan",
      "Costs < 5 & rising 東京",
      "## Steps",
      "1. First\n   - Detail\n2. Second",
      "| Name | Cost |\n| --- | --- |\n| a\\|b | - |",
      "[Site](https://example.com/a)\n",
    ]);
  });

  it("keeps emphasis and spaces, and accepts tracked changes", async () => {
    const bold =
      '<w:r><w:rPr><w:b/><w:sz w:val="9"/></w:rPr><w:t xml:space="preserve">Pay </w:t></w:r>';
    const changes =
      "<w:del><w:r><w:delText>10</w:delText></w:r></w:del><w:ins><w:r><w:t>20</w:t></w:r></w:ins>";
    expect(await textOf(docxOf([{ xml: `<w:p>${bold}${changes}</w:p>` }]))).toBe("**Pay** 20\n");
  });

  it("says when equations are left out", async () => {
    const xml =
      '<w:p><m:oMath xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"/></w:p>';
    const { warnings } = await convertFile(docxOf(["Text", { xml }]));
    expect(warnings).toEqual([expect.stringContaining("equations")]);
  });
});

describe("a workbook", () => {
  it("has a heading and a table for each sheet", async () => {
    const file = xlsxOf({ "Q1 & Q2": [["Item", "Cost"], [], ["two\nlines", 5]], Blank: [] });
    expect(await textOf(file)).toBe(
      "## Q1 & Q2\n\n| Item | Cost |\n| --- | --- |\n| two<br>lines | 5 |\n\n## Blank\n\n(This sheet is empty.)\n",
    );
  });

  it.each([
    [new Date("2026-03-04T00:00:00Z"), "2026-03-04"],
    [new Date("2026-03-04T10:20:31Z"), "2026-03-04T10:20:31"],
    [new Date("1899-12-30T09:30:00Z"), "09:30:00"],
    [0.1 + 0.2, "0.3"],
    [1234567890123456, "1234567890123456"],
    [true, "TRUE"],
    [new Error("#DIV/0!"), "#DIV/0!"],
  ])("shows %s as %s", async (value, text) => {
    expect(await readSheets(xlsxOf({ A: [[value]] }))).toEqual([{ name: "A", rows: [[text]] }]);
  });

  it("keeps each row at its number", async () => {
    const [{ rows }] = await readSheets(xlsxOf({ A: [[], [null, "b"], [null], ["c"], [null]] }));
    expect(rows).toEqual([
      ["", ""],
      ["", "b"],
      ["", ""],
      ["c", ""],
    ]);
  });

  it("is read when its sheet is large", async () => {
    const rows = Array.from({ length: 20_000 }, (_, row) => [`Task é ${row}`, row / 7]);
    const [sheet] = await readSheets(xlsxOf({ A: rows }));
    expect(sheet.rows.map(([title]) => title)).toEqual(rows.map(([title]) => title));
  });
});

describe("an HTML page", () => {
  it.each([
    ["<style>p{}</style><script>alert(1)</script><h2>A\n &amp; B</h2>", "## A & B"],
    ["<p>one<br>two<p><b>bold </b>and <code>code</code>", "one\ntwo\n\n**bold** and `code`"],
    ["<ol start=3><li>a<ul><li>b</ul><li>c</ol>", "3. a\n   - b\n4. c"],
    ["<pre><code>if (a) {\n  b\n}</code></pre>", "```\nif (a) {\n  b\n}\n```"],
    ["<blockquote>said</blockquote>", "> said"],
    ['<a href="/a b">x</a> <a href="javascript:go()">y</a>', "[x](/a%20b) y"],
    ['<img alt="Chart" src="data:image/png;base64,AAAA">', "[Image: Chart]"],
    ["<table><tr><td><h1>Layout</h1></table>", "# Layout"],
    [
      "<table><tr><th rowspan=2>a<th colspan=2>b<tr><td>c<td>d</table>",
      "| a | b |  |\n| --- | --- | --- |\n|  | c | d |",
    ],
  ])("turns %j into Markdown", async (html, markdown) => {
    expect(await convertFile(page(html))).toEqual({
      text: `${markdown}\n`,
      mediaType: "text/html",
      warnings: html.startsWith("<img") ? [expect.stringContaining("images (1)")] : [],
    });
  });

  it("is read in the charset it declares, unless it is valid UTF-8", async () => {
    const head = '<html><meta charset="windows-1251">';
    expect(await textOf(bytesOf(`${head}\xec\xe8\xf0`))).toBe("мир\n");
    expect(await textOf(utf8(`${head}мир`))).toBe("мир\n");
  });
});

describe("plain text", () => {
  it.each(["a,b\r\n1,2", '<p align="center">Logo</p>\n\n# Readme', "Files start with %PDF-1.4"])(
    "is unchanged: %j",
    async (text) => {
      expect(await convertFile(utf8(text))).toEqual({
        text,
        mediaType: "text/plain",
        warnings: [],
      });
    },
  );

  it("loses its BOM, and follows the charset", async () => {
    expect(await textOf(bytesOf("\xff\xfea\0"))).toBe("a");
    expect(await textOf(bytesOf("\x8d\xb2\x93\xa1"), "shift_jis")).toBe("佐藤");
  });

  it("says when its encoding was a guess", async () => {
    const { text, warnings } = await convertFile(bytesOf("caf\xe9"));
    expect([text, warnings]).toEqual(["café", [expect.stringContaining("Windows-1252")]]);
  });
});

describe("text that is easily lost", () => {
  const run = (text, properties = "") => `<w:r>${properties}<w:t>${text}</w:t></w:r>`;
  const raised = '<w:rPr><w:vertAlign w:val="superscript"/></w:rPr>';

  it.each([
    [`<w:fldSimple w:instr="IF 2 > 1">${run("Acme")}</w:fldSimple>`, "Acme\n"],
    [run("10") + run("6", raised), "10^6\n"],
    [`${run("end")}<w:r><w:br w:type="page"/></w:r>${run("start")}`, "end\nstart\n"],
  ])("stays in Word: %s", async (xml, text) => {
    expect(await textOf(docxOf([{ xml: `<w:p>${xml}</w:p>` }]))).toBe(text);
  });

  it("stays raised in HTML", async () => {
    const html = "10<sup>6</sup> 2<sup>n+1</sup> 1<sup>st</sup> so<sup>[1]</sup>";
    expect(await textOf(page(html))).toBe("10^6 2^(n+1) 1st so[1]\n");
  });

  it("stays in Excel: durations, and formulas that were never computed", async () => {
    const cells = [
      '<c r="A1" s="1"><v>1.5</v></c>',
      '<c r="B1" s="2"><f>A1/3</f><v>0.5</v></c>',
      '<c r="C1"><f>SUM(A1:B1)</f><v></v></c>',
      '<c r="D1" t="str"><f>A1&amp;B1</f></c>',
      '<c r="E1" t="str"><f>""</f><v></v></c>',
      '<c r="F1"><f>1+1</f><v>2</v></c>',
    ];
    const file = zipOf({
      ...unzipSync(xlsxOf({ Hours: [] })),
      "xl/styles.xml":
        '<styleSheet><numFmts><numFmt numFmtId="164" formatCode="[h]:mm"/></numFmts><cellXfs><xf numFmtId="0"/><xf numFmtId="164"/><xf numFmtId="46"/></cellXfs></styleSheet>',
      "xl/worksheets/sheet1.xml": `<worksheet><sheetData><row r="1">${cells.join("")}</row></sheetData></worksheet>`,
    });
    const [{ rows }] = await readSheets(file);
    expect(rows).toEqual([["36:00:00", "12:00:00", "=SUM(A1:B1)", "=A1&B1", "", "2"]]);
  });
});
