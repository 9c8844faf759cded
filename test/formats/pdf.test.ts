import { deflateSync, strFromU8, zlibSync } from "fflate";
import { describe, expect, it } from "vitest";
import { convertFile } from "../../src/formats/documents/convert.ts";
import { LIMITS } from "../../src/model/limits.ts";
import { bytesOf, pdfOfObjects } from "../support/files.ts";

/** A PDF of one page, in Courier, whose letters are all 0.6 of its size wide. Extra objects start at 5. */
function pdfWith(content, { page = "", stream = "", resources = "", objects = [] } = {}) {
  const font = "<< /Type /Font /Subtype /Type1 /BaseFont /Courier /Encoding /WinAnsiEncoding >>";
  return pdfOfObjects([
    "<< /Type /Catalog /Pages 2 0 R >>",
    "<< /Type /Pages /Count 1 /Kids [3 0 R] /MediaBox [0 0 842 842] >>",
    `<< /Type /Page /Parent 2 0 R /Contents 4 0 R ${page} /Resources << /Font << /F ${font} >> ${resources} >> >>`,
    streamOf(content, stream),
    ...objects,
  ]);
}

const streamOf = (data, entries) =>
  `<< /Length ${data.length} ${entries} >>\nstream\n${data}\nendstream`;
const at = (x, y, text, size = 10) => `BT /F ${size} Tf ${x} ${y} Td (${text}) Tj ET\n`;
const column = (x, y, lines) => lines.map((line, index) => at(x, y - 12 * index, line));
const stroked = (x1, y1, x2, y2) => `${x1} ${y1} m ${x2} ${y2} l S\n`;
const filled = (x1, y1, x2, y2) => `${x1} ${y1} ${x2 - x1 + 0.5} ${y2 - y1 + 0.5} re f\n`;

async function read(parts, options) {
  const { text, warnings } = await convertFile(pdfWith([parts].flat(3).join(""), options));
  return { text: text.replace("## Page 1\n\n", "").trimEnd(), warnings };
}
const textOf = async (parts, options) => (await read(parts, options)).text;

const prose = (name) => [
  `${name} starts here, and it`,
  "runs on over several lines",
  "of about the same length to",
  "the end of its own column.",
];
const paragraph = (name) => prose(name).join(" ");

describe("the order of reading", () => {
  it("goes down the page, whatever was drawn first", async () => {
    expect(await textOf([at(72, 650, "Total 100"), at(72, 720, "Invoice", 18)])).toBe(
      "Invoice\n\nTotal 100",
    );
  });

  it.each([2, 3])("takes %i columns in turn, between a title and a footer", async (count) => {
    const names = ["One", "Two", "Six"].slice(0, count);
    const columns = names.map((name, index) => column(40 + 180 * index, 700, prose(name)));
    const text = await textOf([
      at(40, 60, "Footer"),
      columns.reverse(),
      at(150, 730, "A wide title", 18),
    ]);
    expect(text.split("\n\n")).toEqual(["A wide title", ...names.map(paragraph), "Footer"]);
  });

  it("finds columns that were drawn a line of each at a time", async () => {
    const right = column(220, 700, prose("Two"));
    const lines = column(40, 700, prose("One")).map((line, index) => line + right[index]);
    expect(await textOf(lines)).toBe(`${paragraph("One")}\n\n${paragraph("Two")}`);
  });

  it("keeps a form's labels beside their values", async () => {
    const labels = column(40, 700, [
      "Name of the buyer",
      "Amount to be paid",
      "Days until it is due",
    ]);
    expect(await textOf([labels, column(220, 700, ["Ann", "100", "30"])])).toBe(
      "Name of the buyer | Ann\nAmount to be paid | 100\nDays until it is due | 30",
    );
  });

  it("keeps the rows and the empty cells of a table without lines", async () => {
    const rows = [
      [at(40, 700, "Rent"), at(100, 700, "100"), at(126, 700, "200")],
      [at(40, 688, "Sale"), at(126, 688, "300")],
    ];
    expect(await textOf(rows)).toBe("Rent | 100 | 200\nSale | | 300");
  });

  it("follows the slope of a scan's lines", async () => {
    const words = [column(40, 700, ["Rent", "Sale"]), column(700, 700, ["100", "200"])];
    expect(await textOf(["1 0.02 -0.02 1 0 0 cm ", words])).toBe("Rent | 100\nSale | 200");
  });

  it("does not make a sign of a dash in the cell before", async () => {
    expect(await textOf([at(40, 700, "-"), at(60, 700, "200")])).toBe("\\- | 200");
  });

  it.each([
    [90, "0 1 -1 0 842 0"],
    [180, "-1 0 0 -1 842 842"],
    [270, "0 -1 1 0 0 842"],
  ])("is the same on a page turned by %i degrees", async (degrees, matrix) => {
    const content = [`${matrix} cm `, at(40, 688, "Second"), at(40, 700, "First")];
    expect(await textOf(content, { page: `/Rotate ${degrees}` })).toBe("First\nSecond");
  });
});

describe("raised and lowered text", () => {
  it.each([
    ["(500) Tj /F 7 Tf 5 Ts (2) Tj 0 Ts /F 10 Tf ( EUR) Tj", "500^2 EUR"],
    ["(10) Tj /F 7 Tf 12 4 Td (-3) Tj", "10^-3"],
    ["(10) Tj 4 Ts (6) Tj", "10^6"],
    ["(2) Tj /F 7 Tf 4 Ts (n+1) Tj", "2^(n+1)"],
    ["(101) Tj /F 7 Tf -2 Ts (2) Tj", "101_2"],
    ["(H) Tj /F 7 Tf -2 Ts (2) Tj 0 Ts /F 10 Tf (O) Tj", "H2O"],
    ["/F 7 Tf 4 Ts (1) Tj 0 Ts /F 10 Tf (20 days) Tj", "^1 20 days"],
  ])("%s is %s", async (operators, text) => {
    expect(await textOf(`BT /F 10 Tf 40 700 Td ${operators} ET`)).toBe(text);
  });
});

describe("a ruled table", () => {
  const grid = (rule, xs, ys) => [
    ys.map((y) => rule(xs[0], y, xs.at(-1), y)),
    xs.map((x) => rule(x, ys[0], x, ys.at(-1))),
  ];

  it.each([
    ["stroked lines", stroked],
    ["thin rectangles", filled],
  ])("of %s keeps empty, merged and tall cells in their columns", async (_, rule) => {
    const text = await textOf([
      grid(rule, [40, 120, 280], [640, 660, 690, 710]),
      rule(200, 640, 200, 690),
      [at(44, 696, "Item"), at(205, 696, "Amount")],
      [column(44, 678, ["Rent", "May"]), at(124, 678, "10")],
      [at(44, 646, "a*b*"), at(204, 646, "20")],
      [at(40, 620, "After"), at(40, 730, "Before")],
    ]);
    expect(text.split("\n")).toEqual([
      ...["Before", ""],
      "| Item | Amount |  |",
      "| --- | --- | --- |",
      "| Rent<br>May | 10 |  |",
      "| a\\*b\\* |  | 20 |",
      ...["", "After"],
    ]);
  });

  it("parts numbers that nearly touch across a line", async () => {
    const cells = [at(44, 696, "A"), at(122, 696, "B"), at(100, 676, "100"), at(122, 676, "200")];
    expect(await textOf([grid(stroked, [40, 120, 200], [670, 690, 710]), cells])).toContain(
      "| 100 | 200 |",
    );
  });

  it("has a row for each line of amounts, where only the columns are ruled", async () => {
    const cells = [
      column(44, 696, ["Item", "", "Rent", "Food"]),
      column(124, 696, ["Cost", "", "10", "20"]),
    ];
    expect(await textOf([grid(stroked, [40, 120, 200], [640, 690, 710]), cells])).toContain(
      "| Rent | 10 |\n| Food | 20 |",
    );
  });

  it("keeps an empty column in a row that has come over from the page before", async () => {
    const cells = [at(44, 696, "Sale"), at(204, 696, "20")];
    const text = await textOf([grid(stroked, [40, 120, 200, 280], [690, 710]), cells]);
    expect(text).toContain("| Sale |  | 20 |");
  });

  it("is not made of a frame around a paragraph", async () => {
    expect(await textOf(["30 650 200 70 re S ", column(40, 700, prose("One"))])).toBe(
      paragraph("One"),
    );
  });
});

describe("a paragraph", () => {
  it("loses a hyphen at a line's end only if the word is used without it", async () => {
    const lines = [
      "The equipment and all equip-",
      "ment lists: we have to re-",
      "sign them on the pages 10-",
      "20 today.",
    ];
    expect(await textOf(column(40, 700, lines))).toBe(
      "The equipment and all equipment lists: we have to re-sign them on the pages 10-20 today.",
    );
  });

  it("keeps its number, its bullet and its signs", async () => {
    const lines = column(40, 700, ["3. Cut 10*20*30", "7. Call __init__", "\x95 Outer"]);
    expect(await textOf([lines, "60 666 3.6 3.6 re f ", at(70, 664, "Inner")])).toBe(
      "3\\. Cut 10\\*20\\*30\n7\\. Call \\_\\_init\\_\\_\n\n- Outer\n  - Inner",
    );
  });
});

describe("the warning of damage", () => {
  const content = bytesOf(at(40, 700, "Pay 10 endstream"));
  const whole = strFromU8(zlibSync(content), true);
  const stream = "/Filter /FlateDecode";

  it.each([
    ["line ends after the data", `${whole}\n\r\n`],
    ["padding", `${whole}\0\0\0\0\0\0\0\0`],
    ["no checksum", `x\x9c${strFromU8(deflateSync(content), true)}`],
    ["the closing word within the data", strFromU8(zlibSync(content, { level: 0 }), true)],
  ])("is not given for %s", async (_, data) => {
    expect(await read(data, { stream })).toEqual({ text: "Pay 10 endstream", warnings: [] });
  });

  it("is given for a stream that is cut short", async () => {
    const objects = [streamOf(whole.slice(0, -12), stream)];
    expect((await read(whole, { stream, objects })).warnings).toEqual([
      expect.stringContaining("damaged"),
    ]);
  });
});

describe("what is not text", () => {
  it("is counted, and images are not decoded", async () => {
    const image = "/Subtype /Image /Width 9000 /Height 9000 /BitsPerComponent 8 /Filter /DCTDecode";
    const objects = [
      streamOf("x", `${image} /SMask 6 0 R`),
      streamOf("x", image),
      streamOf("x", "/Type /EmbeddedFile"),
    ];
    const content = [
      "/I Do BI /W 1 /H 1 /BPC 8 /CS /G ID x EI ",
      stroked(0, 0, 90, 90),
      at(40, 700, "Text"),
    ];
    expect(
      (await read(content, { objects, resources: "/XObject << /I 5 0 R >>" })).warnings,
    ).toEqual([
      expect.stringContaining("2 images"),
      expect.stringContaining("drawings or charts on page 1"),
      expect.stringContaining("1 attached file"),
    ]);
  });

  it("is read where it is a form's value, a comment or a link", async () => {
    const annotations = [
      "/Subtype /Widget /FT /Tx /T (a) /V (Ann) /Rect [120 696 220 710]",
      "/Subtype /Widget /FT /Btn /T (b) /V /Yes /AS /Yes /AP << /N << /Yes 5 0 R >> >> /Rect [120 684 132 698]",
      "/Subtype /StrikeOut /Contents (Too late) /QuadPoints [40 710 60 710 40 696 60 696] /Rect [40 696 60 710]",
      "/Subtype /Link /A << /S /URI /URI (https://example.com/a) >> /Rect [40 696 60 710]",
    ];
    const objects = [
      streamOf("", "/BBox [0 0 9 9]"),
      ...annotations.map((entries) => `<< ${entries} >>`),
    ];
    const page = "/Annots [6 0 R 7 0 R 8 0 R 9 0 R]";
    expect(await read(column(40, 700, ["Name", "Paid"]), { page, objects })).toEqual({
      text: "Name | Ann\nPaid | ☒\n\nComment: Too late\n\nLink: https://example.com/a",
      warnings: [expect.stringContaining("1 annotation on page 1")],
    });
  });

  it("does not keep the text from being read when there is very much of it", async () => {
    expect(await read([stroked(0, 9, 90, 9).repeat(21_000), at(40, 700, "Plan")])).toEqual({
      text: "Plan",
      warnings: [expect.stringContaining("layout of page 1")],
    });
  });
});

describe("a page that would fill the memory", () => {
  const filling = (unit, bytes) => unit.repeat(Math.ceil(bytes / unit.length));
  const form = (content) => ({
    resources: "/XObject << /X 5 0 R >>",
    objects: [streamOf(content, "/Subtype /Form /BBox [0 0 842 842]")],
  });

  it.each([
    ["one path", `0 0 m ${filling("1 9 l ", LIMITS.pdfDrawingBytes)} S\n`],
    ["one drawing many times over", "/X Do\n".repeat(20), form(filling("0 0 m 1 9 l S ", 100_000))],
  ])(
    "with %s keeps its text, and says that drawings were left out",
    async (_, drawing, options) => {
      const { text, warnings } = await read([drawing, at(40, 700, "A map")], options);
      expect(text).toBe("A map");
      expect(warnings).toContain(
        "Left out: any drawings and lines on page 1, whose content is over 1 MiB. The text is kept.",
      );
    },
  );

  it.each([
    ["a string", at(40, 700, filling("a", LIMITS.pdfOperandBytes + 1)), /string or a list/],
    ["a list", `BT [${filling("1 ", LIMITS.pdfOperandBytes + 2)}] TJ ET`, /string or a list/],
    ["much text", at(40, 700, filling("a", 800_000)).repeat(3), /2 MiB of text/],
    ["saved states", "q ".repeat(20_000), /nested/],
  ])("with %s is refused", async (_, content, message) => {
    await expect(read([at(40, 730, "Title"), content])).rejects.toThrow(message);
  });

  it("with too many lines to find its tables by says so", async () => {
    const rules = Array.from({ length: 1600 }, (_, n) => {
      const [x, y] = [20 * (n % 40), 10 * Math.floor(n / 40)];
      return stroked(x, y, x + 10, y);
    });
    const { warnings } = await read([rules, at(40, 700, "Title")]);
    expect(warnings).toEqual([expect.stringMatching(/^The layout of page 1 could not be read/)]);
  });
});
