import * as fc from "fast-check";
import { expect, test } from "vitest";
import { ids } from "../support/clients.ts";
import { workspace } from "../support/workspace.ts";

async function library() {
  const w = await workspace();
  await w.call("create_tasks", {
    tasks: [
      { title: "Finir la Tâche", description: "Don't use foo-bar or a/b testing in Łódź" },
      {
        title: "Other",
        description: "The migration is mentioned only here, among many other words",
      },
      { title: "Migrations" },
      { title: "学习成语故事", description: "東京タワーでデータを集める" },
    ],
  });
  await w.call("update_task", { task_id: 2, note: "Found a zeppelin in the logs" });
  const filler = "Nothing to see in this line.\n".repeat(1000);
  await w.call("write_document", {
    doc_id: "ops/run book.md",
    content: `# Start\n${filler}## Rollback\nPull the ΆΓΚΥΡΑ lever.\n`,
  });
  return {
    ...w,
    find: async (query, more) => ids((await w.call("search", { query, ...more })).results),
  };
}

test("finds words whatever their case, accents, punctuation or script", async () => {
  const w = await library();
  const expected = {
    "T-1": ["tache", "TÂCHE", "don't", "a/b", "foo-bar", '"use foo"', "lodz", "t-1", "tach"],
    "T-2": ["zeppelins", "where did we see a zeppelin flying about the server logs last week?"],
    "T-4": ["成语", "语", "タワー", "ﾃﾞｰﾀ", "我想找关于成语的任务"],
    "ops/run book.md": ["αγκυρα", "run book"],
  };
  for (const [id, queries] of Object.entries(expected)) {
    for (const query of queries) expect((await w.find(query))[0], query).toBe(id);
  }
  expect(await w.find("语成")).toEqual([]);
});

test("ranks titles first, filters by kind, and gives a snippet, the section and a URL", async () => {
  const w = await library();
  expect(await w.find("migration")).toEqual(["T-3", "T-2"]);
  expect(await w.find("migration", { kind: "document" })).toEqual([]);
  const { content, structuredContent } = await w.raw("search", { query: "lever" });
  expect(content).toHaveLength(1);
  expect(structuredContent.results).toEqual([
    {
      id: "ops/run book.md",
      title: "ops/run book.md",
      section: "Rollback",
      snippet: expect.stringMatching(/^….*Pull the ΆΓΚΥΡΑ lever\.$/),
      url: "http://localhost/documents/ops/run%20book.md",
    },
  ]);
  expect(await w.call("search", { query: "zeppelin unicorn" })).toMatchObject({
    partial: true,
    results: [{ snippet: "Found a zeppelin in the logs" }],
  });
});

test("agrees with the last write", async () => {
  const w = await library();
  await w.call("edit_document", { doc_id: "ops/run book.md", old_str: "lever", new_str: "handle" });
  await w.call("update_task", { task_id: 3, title: "Renamed" });
  const { change } = await w.call("delete_task", { task_id: 2 });
  const found = () =>
    Promise.all(["lever", "handle", "migration", "zeppelin"].map((query) => w.find(query)));
  expect(await found()).toEqual([[], ["ops/run book.md"], [], []]);
  await w.call("undo", { change_ids: change });
  expect(await found()).toEqual([[], ["ops/run book.md"], ["T-2"], ["T-2"]]);
});

test("no query is a syntax error", async () => {
  const w = await library();
  const part = fc.constantFrom(
    '"',
    "'",
    "*",
    "(",
    ")",
    "AND",
    "NEAR",
    " ",
    "-",
    "^",
    ":",
    "title:",
    "a",
    "成",
    "＂",
    "😀",
    "\\",
  );
  const queries = fc.array(fc.oneof(part, fc.string({ unit: "grapheme", maxLength: 3 })), {
    maxLength: 8,
  });
  for (const parts of await fc.sample(queries, { seed: 2, numRuns: 150 })) {
    expect(await w.find(parts.join("").replaceAll("\0", ""))).toBeInstanceOf(Array);
  }
  expect(await w.find("word ".repeat(5000))).toEqual(["T-2"]);
});

test("fetch gives an item's text, and names the call that continues it", async () => {
  const w = await library();
  const task = await w.call("fetch", { id: "T-2" });
  expect(task).toMatchObject({
    title: "Other",
    url: "http://localhost/tasks/T-2",
    metadata: { status: "pending" },
  });
  expect(task.text).toMatch(/only here.*zeppelin/s);

  await w.call("write_document", {
    doc_id: "long.txt",
    content: `Intro\n# S\n${"x".repeat(32_764)}rest`,
  });
  const [, args] = /\[Cut here\. read_doc_contents (.*) continues\.\]$/.exec(
    (await w.call("fetch", { id: "long.txt#S" })).text,
  );
  expect((await w.call("read_doc_contents", JSON.parse(args))).content).toBe("rest");
});
