import { runDurableObjectAlarm } from "cloudflare:test";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { LIMITS } from "../../src/model/limits.ts";
import { forgetDeletedWords, forgetStep } from "../../src/store/search/forget.ts";
import { index, unindex } from "../../src/store/search/index.ts";
import { Sql } from "../../src/store/sql.ts";
import { createMany, ids, times } from "../support/clients.ts";
import { eventually, workspace } from "../support/workspace.ts";

const routine = (n) => ({ title: `Routine ref${n}x`, description: "Empty the cache 缓存" });

async function flooded() {
  const w = await workspace();
  await w.call("write_document", { doc_id: "design.md", content: "How the cache works" });
  await w.call("create_tasks", {
    tasks: [
      { title: "Cache" },
      { ref: "shop", title: "Shop", is_project: true, docs: ["design.md"] },
      { title: "Refund", parent_id: "shop", description: "Cache, cache and cache" },
      { title: "Pay", parent_id: "shop", description: `A cache. ${"And so on. ".repeat(30)}` },
      { title: "Zeppelin" },
    ],
  });
  await createMany(w, 1200, routine);
  return { ...w, search: (query, more) => w.call("search", { query, ...more }) };
}

test("among very many hits, titles lead, documents take turns with tasks, and the result says so", async () => {
  const w = await flooded();
  const many = await w.search("cache", { limit: 4 });
  expect(ids(many.results)).toEqual(["T-1", "design.md", "T-1205", "T-1204"]);
  expect(many.notice).toContain("too many hits");

  const few = await w.search("cache", { under: "Shop", kind: "task" });
  expect([ids(few.results), few.notice]).toEqual([["T-3", "T-4"], undefined]);
  expect(ids((await w.search("cache", { kind: "document" })).results)).toEqual(["design.md"]);

  const loose = await w.search("cache zeppel");
  expect([loose.results[0].id, loose.partial]).toEqual(["T-5", true]);
});

test("a very common beginning stands for some of its words, and a search reads no more as hits grow", async () => {
  const w = await flooded();
  await createMany(w, 5000, (n) => routine(n + 1200));
  const begun = await w.search("ref");
  expect(ids(begun.results)).toContain("T-3");
  expect(begun.notice).toContain("Too many words");
  expect((await w.search("ref77")).notice).toBeUndefined();

  const calls = [["cache"], ["缓"], ["ref"], ['"the cache"'], ["cache zeppelin"], ["rout cach"]];
  const rowsRead = async () =>
    (await w.rowsOf(() => Promise.all(calls.map((call) => w.search(...call))))).read;
  const before = await rowsRead();
  await createMany(w, 3000, (n) => routine(n + 6200));
  expect(await rowsRead()).toBeLessThan(before * 1.15);
});

test("a hit far into a long document is shown from the text near it", async () => {
  const w = await workspace();
  const filler = "# Step\nNothing to see in this line.\n".repeat(12_000);
  const content = `${filler}## Rollback\n\`\`\`sh\n# a comment\npull lever\n\`\`\`\n`;
  await w.call("write_document", { doc_id: "long.md", content });
  const search = () => w.call("search", { query: "lever" });
  expect((await search()).results).toMatchObject([
    { section: "Rollback", snippet: expect.stringContaining("pull lever") },
  ]);
  expect((await w.rowsOf(search)).read).toBeLessThan(40);
});

/** Words enough to make the index too large to merge in one call. */
const manyWords = (seed) => times(6000, (n) => (seed * 7919 + n * 104_729).toString(36)).join(" ");

test("a permanent delete hides the words at once, and the alarm takes them out of a large index", async () => {
  const w = await workspace();
  await w.call("create_task", { title: "zzsecret" });
  await createMany(w, 8, (n) => ({ title: "Large", description: manyWords(n) }));
  const purge = () => w.call("delete_task", { task_id: 1, permanent: true });
  expect((await w.rowsOf(purge)).written).toBeLessThan(40);
  expect((await w.call("search", { query: "zzsecret" })).results).toEqual([]);

  await runDurableObjectAlarm(w.stub());
  await eventually(async () => expect(await w.sql("SELECT * FROM forgetting")).toEqual([]));
  expect(await w.dump()).not.toContain("zsecret");
});

test("deleted words leave the index however writes and other deletes fall between the steps", async () => {
  const w = await workspace();
  await createMany(w, 8, (n) => ({ title: "Large", description: manyWords(n) }));
  const event = fc.constantFrom("write", "delete", "step", "step");
  const runs = await fc.sample(fc.array(event, { minLength: 6, maxLength: 14 }), {
    seed: 20,
    numRuns: 12,
  });
  const left = await w.inside(({ storage }) => {
    const sql = new Sql(storage);
    const live = [];
    const deleted = [];
    let id = 100;
    // Each word starts with its own letters, so that the index stores the rest of it whole.
    const wordOf = (note) => `${note.toString(36)}q${note}secret${note}x`;
    const act = {
      write() {
        index(sql, "note", ++id, { body: wordOf(id) });
        live.push(id);
      },
      delete() {
        deleted.push(live.shift());
        unindex(sql, "note", deleted.at(-1));
        forgetDeletedWords(sql);
      },
      step: () => forgetStep(sql),
    };
    for (let n = 0; n < 100; n++) sql.atomically(act.write);
    return runs.flatMap((events) => {
      for (const name of ["delete", ...events]) sql.atomically(act[name]);
      while (sql.atomically(act.step)) sql.atomically(act.write);
      const blocks = sql.column("SELECT block FROM search_data");
      const stored = blocks.map((block) => new TextDecoder().decode(block)).join();
      expect(stored).toContain(`secret${live[0]}x`);
      return deleted.filter((note) => stored.includes(`secret${note}x`));
    });
  });
  expect(left).toEqual([]);
});

test("among very many titles, the shortest of the newest comes first", async () => {
  const w = await workspace();
  await w.call("create_task", { title: "Cache" });
  await createMany(w, LIMITS.weighedHits, (n) => ({ title: `Empty the cache of shop ${n}` }));
  const { task } = await w.call("create_task", { title: "The cache" });
  await createMany(w, LIMITS.comparedTitles - 1, (n) => ({ title: `Fill the cache of shop ${n}` }));
  const first = async () => (await w.call("search", { query: "cache" })).results[0].id;
  expect(await first()).toBe(task.id);
  await w.call("create_task", { title: "Fill the cache of the last shop" });
  expect(await first()).not.toBe(task.id);
});
