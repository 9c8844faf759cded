import * as fc from "fast-check";
import { expect, it } from "vitest";
import { createMarkdownParser, isSectionHeading } from "../../src/model/markdown.ts";
import {
  outlineOf,
  outlineOfText,
  sectionsOf,
  sectionText,
} from "../../src/store/documents/sections.ts";
import { sectionFirstLinked, sectionInPlace } from "../../src/store/spec/anchors.ts";

const titlesOf = (text) => sectionsOf(text).map(({ trail }) => trail.at(-1));

it.each([
  ["a comment", "<!--\n# Hidden\n-->"],
  ["a long comment", `<!--\n${"# Hidden\n\n".repeat(1000)}-->`],
  ["a long block of code", `~~~\n${"# Hidden\n".repeat(1000)}~~~`],
  ["a list item", "- item\n\n  # Hidden"],
  ["a quote", "> # Hidden"],
])("finds no section in %s", (_, block) => {
  expect(titlesOf(`# One\n\n${block}\n\n# Two\n`)).toEqual(["One", "Two"]);
});

it("finds the headings that the console shows, wherever the windows of lines end", () => {
  const parser = createMarkdownParser();
  const line = fc.constantFrom(
    ...["", "", "", "# A", "  ## B", "    # C", "text", "Title\n===", "\nTitle\n---", "- item"],
    ...["1. item", "> said", "```", "  ```", "<!--", "-->", "<div>", "\n| a |\n| - |\n| b |\n"],
  );
  const text = fc.array(line, { maxLength: 40, size: "max" }).map((lines) => lines.join("\n"));
  const agrees = fc.property(fc.integer({ min: 220, max: 256 }), text, (blanks, body) => {
    const whole = "\n".repeat(blanks) + body;
    const tokens = parser.parse(whole, {});
    const shown = tokens.flatMap((token, at) => {
      const title = tokens[at + 1]?.content ?? "";
      return isSectionHeading(token, title) ? title.replaceAll("\n", " ") : [];
    });
    expect(titlesOf(whole)).toEqual(shown);
  });
  fc.assert(agrees, { seed: 19, numRuns: 2000 });
});

it("says when a document has too many headings for all to start sections", () => {
  expect(outlineOf("# a\n".repeat(70_000))).toMatch(/\(50000\)\nOnly the first 50000 headings/);
});

it("resolves links that were made when a heading in a comment counted", () => {
  const outline = outlineOfText(
    "# Plan\n<!--\n# Draft\n-->\n## Steps\nOne\n# Other\n## Steps\nTwo\n",
  );
  const place = { name: "Draft > Steps", trail: ["Draft", "Steps"], nth: 0 };
  const textOf = (section) => sectionText(outline, section);
  expect(textOf(sectionInPlace(outline, place))).toBe("## Steps\nOne\n");
  expect(textOf(sectionFirstLinked(outline, [1, place.name, place.trail]))).toBe("## Steps\nOne\n");
  expect(textOf(sectionFirstLinked(outline, [1, "Draft", ["Draft"]]))).toMatch(/^# Draft/);
});
