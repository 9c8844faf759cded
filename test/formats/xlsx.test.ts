import { unzipSync } from "fflate";
import { expect, it } from "vitest";
import { convertFile } from "../../src/formats/documents/convert.ts";
import { xlsxOf, zipOf } from "../support/files.ts";
import { shown } from "../support/rendered.ts";

const workbookWith = (parts) => zipOf({ ...unzipSync(xlsxOf({ Sizes: [["a"]] })), ...parts });

it("shows a workbook's cells as they were written", async () => {
  const cells = ["10*20*30 cm", "__init__", "a|b", "one\ntwo", "<b>&amp;"];
  const { text, warnings } = await convertFile(xlsxOf({ "Order #": [cells] }));
  expect(shown(text).map(([, words]) => words)).toEqual(["Order #", ...cells]);
  expect(warnings).toEqual([]);
});

it("keeps a power apart from its base", async () => {
  const power = '<r><rPr><vertAlign val="superscript"/><sz val="11"/></rPr><t>6</t></r>';
  const cell = `<c r="A1" t="inlineStr"><is><r><t>10</t></r>${power}</is></c>`;
  const sheet = `<worksheet><sheetData><row r="1">${cell}</row></sheetData></worksheet>`;
  const { text } = await convertFile(workbookWith({ "xl/worksheets/sheet1.xml": sheet }));
  expect(text).toContain("| 10^6 |");
});

it("names the charts, images and comments that it leaves out", async () => {
  const parts = {
    "xl/charts/chart1.xml": "<c/>",
    "xl/media/a.png": "",
    "xl/drawings/drawing1.xml": "<wsDr/>",
    "xl/comments1.xml": '<comments><comment ref="A1"/><comment ref="A2"/></comments>',
  };
  expect((await convertFile(workbookWith(parts))).warnings).toEqual([
    expect.stringContaining("charts (1), images (1), comments (2)."),
  ]);
});
