import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import {
  escapeStructure,
  escapeText,
  headingOf,
  tableOf,
} from "../../src/formats/documents/markdown.ts";
import { shown } from "../support/rendered.ts";

const paragraphOf = (text) => escapeStructure(escapeText(text));

const PARTS = [
  ..."\\`*_{}[]()<>#+-.!|~&;:=@/\"'^$%     aé1東",
  ...["**", "__", "~~", "```", "---", "1.", "7)", "    ", "\t", "&amp;", "&#35;", "<b>", "<br>"],
  ...["<!--", "[a]", "[a](b)", "[a]: b", "https://example.com/", "ftp://", "a@example.com", "%20"],
];
const line = fc
  .array(fc.constantFrom(...PARTS), { minLength: 1, maxLength: 8 })
  .map((parts) => parts.join(""))
  .filter((text) => text.trim() !== "");
const lines = fc.array(line, { minLength: 1, maxLength: 3 }).map((some) => some.join("\n"));
const trimmed = (text) => text.replace(/^[ \t]+|[ \t]+$/gm, "");
const shownTrimmed = (markdown) => shown(markdown).map(([tag, text]) => [tag, trimmed(text)]);
const check = (texts, holds) => fc.assert(fc.property(texts, holds), { seed: 19, numRuns: 3000 });

describe("any text is shown as it was written", () => {
  it("in a paragraph", () => {
    check(lines, (text) => {
      expect(shownTrimmed(paragraphOf(text))).toEqual([["p", trimmed(text)]]);
    });
  });

  it("in a heading", () => {
    check(line, (text) => {
      const title = text.trim().replace(/\s+/g, " ");
      expect(shown(headingOf(2, escapeText(text)))).toEqual([["h2", title]]);
    });
  });

  it("in a cell", () => {
    check(lines, (text) => {
      expect(shownTrimmed(tableOf([[escapeText(text), "next"]]))).toEqual([
        ["th", trimmed(text)],
        ["th", "next"],
      ]);
    });
  });

  it("as the words of a link", () => {
    check(line, (text) => {
      expect(shown(`[a ${escapeText(text)} b](/c)`)).toEqual([["p", `a ${text} b`]]);
    });
  });
});

it.each([
  ["10*20*30 cm", "10\\*20\\*30 cm"],
  ["__init__", "\\_\\_init\\_\\_"],
  ["&amp; <b>", "\\&amp; \\<b>"],
  ["1. One\n3. Three\n7) Seven", "1\\. One\n3\\. Three\n7\\) Seven"],
  ["- 5\n+ 6\n> 7", "\\- 5\n\\+ 6\n\\> 7"],
  ["See https://example.com/_a_/b.", "See <https://example.com/_a_/b>."],
])("%j is escaped", (text, markdown) => {
  expect(paragraphOf(text)).toBe(markdown);
});

it.each([
  "snake_case and a * b, R&D, x < 5, y <= 6, about ~7",
  "-5 degrees\n3.5 metres\n#12 is open",
  "C:\\Users\\me, as in [12], or https://example.com/a_b?c=1&d=2",
  "Signed: ________",
])("%j needs no escapes", (text) => {
  expect(paragraphOf(text)).toBe(text);
});
