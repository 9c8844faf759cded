import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readWhole } from "../support/clients.ts";
import { workspace } from "../support/workspace.ts";

async function holding(content) {
  const w = await workspace();
  await w.call("write_document", { doc_id: "a.md", content });
  return {
    ...w,
    append: (more) => w.call("write_document", { doc_id: "a.md", mode: "append", content: more }),
    miss: (old_str) => w.fail("edit_document", { doc_id: "a.md", old_str, new_str: "x" }),
  };
}

describe("an append", () => {
  test.each([
    ["# Log\n- one", "- two\n- three\n"],
    [`${"filler\n".repeat(3000)}${"😀".repeat(100)}.`, `.${"🙂".repeat(100)}`],
    [`${"😀".repeat(100)}`, `${"🙂".repeat(100)}`],
  ])("that joins two lines shows them, with an edit that parts them (%#)", async (text, added) => {
    const w = await holding(text);
    const { notice } = await w.append(added);
    expect(await readWhole(w, "a.md")).toBe(text + added);
    const [old_str, new_str] = notice.match(/"[^"]+"/g).map((quoted) => JSON.parse(quoted));
    await w.call("edit_document", { doc_id: "a.md", old_str, new_str });
    expect(await readWhole(w, "a.md")).toBe(`${text}\n${added}`);
  });

  test.each([
    ["one\n", "two"],
    ["one", "\ntwo"],
    ["one", "\r\ntwo"],
    ["", "two"],
    ["one", ""],
  ])("to %j of %j joins nothing, and has no notice", async (text, added) => {
    expect(await (await holding(text)).append(added)).not.toHaveProperty("notice");
  });
});

describe("an old_str that only looks like the text", () => {
  const PAIRS = [
    ["pay\u00a0now", "pay now", "U+00A0 (no-break space)"],
    ["pay\u200bnow", "paynow", "U+200B (zero-width space)"],
    ["pay \ufeffnow", "pay now", "U+FEFF (byte order mark)"],
    ["pay\u00adment", "payment", "U+00AD (soft hyphen)"],
    ["pay\rnow", "pay\nnow", "U+000D (carriage return)"],
    ["pay\tnow", "pay    now", "U+0009 (tab)"],
    ["pay  \nnow", "pay\nnow", "2 × U+0020 (space)"],
    ["it\u2019s", "it's", "U+2019 (right single quotation mark)"],
    ["\u201cpay\u201d", '"pay"', "U+201D (right double quotation mark)"],
    ["1\u20132", "1-2", "U+2013 (en dash)"],
    ["cafe\u0301s", "caf\u00e9s", "U+0301 (combining acute accent)"],
    ["p\u0430y", "pay", "U+0430 (Cyrillic letter \u0430)"],
    ["\u0441\u043e\u0440\u0443", "copy", "U+0441 (Cyrillic letter \u0441)"],
    ["\ufb01le", "file", "U+FB01 (ligature \ufb01)"],
    ["ok \u2714\ufe0f go", "ok \u2714 go", "U+FE0F (variation selector)"],
    ["pay\u{e0041}now", "paynow", "U+E0041 (invisible character)"],
  ];

  test.each(PAIRS)("%j against %j names %s, on whichever side", async (odd, usual, name) => {
    const sideOf = (message) =>
      message
        .split(name)[0]
        .match(/(document|old_str) has/g)
        .at(-1);
    const inText = await (await holding(`# Title\nSo: ${odd}.\n`)).miss(usual);
    const inOldStr = await (await holding(`# Title\nSo: ${usual}.\n`)).miss(odd);
    for (const message of [inText, inOldStr]) {
      expect(message).toContain(name);
      expect(message).toMatch(/They differ only in .* At line 2, column \d+/);
    }
    expect([sideOf(inText), sideOf(inOldStr)]).toEqual(["document has", "old_str has"]);
  });

  test.each([
    [
      "one\ntwo\n",
      "one ",
      "line 1, column 4, old_str has U+0020 (space), which the document lacks",
    ],
    [
      "one \n\n  two",
      "one\n",
      "line 1, column 4, the document has U+0020 (space), which old_str lacks",
    ],
    ["one\ntwo\n", "\ufeffone", "line 1, column 1, old_str has U+FEFF (byte order mark), which"],
    ["one\ntwo\n", "one\r\ntwo", "line 1, column 4, old_str has U+000D (carriage return), which"],
    [
      "a\r\n\r\n\tb\r\n",
      "  b",
      "line 3, column 1, the document has U+0009 (tab) where old_str has 2 ×",
    ],
    ["table\n😀 a\u00a0b", "a b", "line 2, column 4, the document has U+00A0"],
    ["a\u00a0b\u00a0c\u00a0d", "a b c d", "column 2 (and 2 more like it), the document has U+00A0"],
    ["the total\u00a0is forty", "the total is fifty", "line 1, column 10, the document has U+00A0"],
    ["wait \u2014 no, stop", "wait -- no, stop", "U+2014 (em dash) where old_str has U+002D"],
    ["one two", "\u00a0", "old_str holds U+00A0 (no-break space)"],
  ])("in %j, %j is told: %s", async (text, old_str, told) => {
    expect(await (await holding(text)).miss(old_str)).toContain(told);
  });

  test("is placed exactly, wherever in a long text the character is", async () => {
    const lines = Array.from({ length: 600 }, (_, n) => `Row ${n} of the café's 表 says little.`);
    const unseen = fc.constantFrom("\u200b", "\u00ad", "\u2060", "\u200e", "\ufeff");
    const faults = fc.tuple(fc.nat(599), fc.integer({ min: 1, max: 30 }), unseen);
    for (const [row, at, character] of await fc.sample(faults, { seed: 3, numRuns: 15 })) {
      const marked = lines[row].slice(0, at) + character + lines[row].slice(at);
      const w = await holding(lines.with(row, marked).join("\n"));
      const code = character.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0");
      expect(await w.miss(lines[row])).toContain(
        `At line ${row + 1}, column ${at + 1}, the document has U+${code}`,
      );
    }
  });

  test("is explained to a person too", async () => {
    const w = await holding("pay\u00a0now");
    const { _meta } = await w.raw("edit_document", {
      doc_id: "a.md",
      old_str: "pay now",
      new_str: "",
    });
    expect(_meta.details.summary).toContain("(no-break space) where yours has U+0020 (space)");
  });
});
