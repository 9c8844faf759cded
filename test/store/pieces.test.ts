import * as fc from "fast-check";
import { expect, test } from "vitest";
import { readText, spliceText } from "../../src/store/documents/pieces.ts";
import { applySplices, splicesBetween } from "../../src/store/documents/splices.ts";
import { Sql } from "../../src/store/sql.ts";
import { workspace } from "../support/workspace.ts";

const runs = fc.tuple(
  fc.constantFrom("a", "😀", "😁", "word ", "line\n", "\r\n", "長"),
  fc.nat(1500),
);
const texts = fc
  .array(runs, { maxLength: 12 })
  .map((parts) => parts.map(([unit, n]) => unit.repeat(n)).join(""));
const versions = fc.array(fc.tuple(texts, fc.nat(), fc.nat(9000)), { minLength: 1, maxLength: 6 });

test("pieces hold any series of versions whole, and each difference leads back", async () => {
  const w = await workspace();
  await w.inside(async ({ storage }) => {
    const sql = new Sql(storage);
    const property = fc.property(versions, (steps) => {
      let [text, layout] = ["", []];
      for (const [insert, place, remove] of steps) {
        const characters = [...text];
        const at = place % (characters.length + 1);
        const next = [...characters.slice(0, at), insert, ...characters.slice(at + remove)].join(
          "",
        );
        const spliced = spliceText(sql, 1, layout, splicesBetween(text, next));
        expect(readText(sql, spliced.layout) === next).toBe(true);
        expect(readText(sql, spliced.layout, at, at + remove) === next.slice(at, at + remove)).toBe(
          true,
        );
        expect(applySplices(next, spliced.reverse) === text).toBe(true);
        [text, layout] = [next, spliced.layout];
      }
    });
    await fc.assert(property, { seed: 1, numRuns: 60 });
  });
});
