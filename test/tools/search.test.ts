import { runDurableObjectAlarm } from "cloudflare:test";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { reindexStep } from "../../src/store/search/reindex.ts";
import { Sql } from "../../src/store/sql.ts";
import { createMany, ids, times } from "../support/clients.ts";
import { eventually, workspace } from "../support/workspace.ts";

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

async function holding(...titles) {
  const w = await workspace();
  await w.call("create_tasks", { tasks: titles.map((title) => ({ title })) });
  const search = (query, more) => w.call("search", { query, ...more });
  const find = async (query, more) => (await search(query, more)).results.map(({ title }) => title);
  return { ...w, search, find };
}

test("every beginning of a word or of its parts finds it, though another task has that very word", async () => {
  const endings = ["", "s", "ies", "ed", "ing", "ational", "ization", "fulness", "ement", "y", "e"];
  const root = fc.oneof(
    fc.constantFrom("authentic", "deploy", "hop", "fil", "agree", "straß", "réserv", "провер"),
    fc.stringMatching(/^[a-z]{3,7}$/),
  );
  const part = fc.tuple(root, fc.constantFrom(...endings)).map((halves) => halves.join(""));
  const capital = (word) => word[0].toUpperCase() + word.slice(1);
  const styles = [
    (parts) => parts.map(capital).join(""),
    (parts) => parts.join("_"),
    (parts) => parts.join("-").toUpperCase(),
  ];
  const names = fc.tuple(fc.array(part, { minLength: 1, maxLength: 2 }), fc.nat(2));
  const beginningsOf = (word) => times(word.length - 1, (n) => word.slice(0, n + 2));

  for (const [parts, style] of await fc.sample(fc.noBias(names), { seed: 16, numRuns: 25 })) {
    const name = styles[style](parts);
    const queries = new Set([name, ...parts].flatMap(beginningsOf));
    const w = await holding(`Mend ${name} today`, [...queries].join(" ").slice(0, 500));
    for (const query of queries) {
      const { results, partial } = await w.search(query);
      expect([ids(results).includes("T-1"), partial], `${query} in ${name}`).toEqual([
        true,
        undefined,
      ]);
    }
  }
});

test("finds the parts of a name in code, however the query joins them", async () => {
  const expected = {
    getUserProfile: [
      "user profile",
      "profiles",
      "getuserprofile",
      "getUserProf",
      "UserProf",
      "get_user",
    ],
    order_total: ["total", "order total", "orderTotal", "order_tot"],
    HTTPServer: ["http", "server", "httpserv", '"http server"'],
    utf8Decode: ["utf", "utf8", "decode", "decoding", "utf8dec"],
    listURLsFor: ["url", "urls"],
    "🧪flaky": ["flaky"],
  };
  const w = await holding(...Object.keys(expected));
  for (const [title, queries] of Object.entries(expected)) {
    for (const query of [title, ...queries]) expect(await w.find(query), query).toEqual([title]);
  }
  expect(await w.find("rofile")).toEqual([]);
});

test("a phrase matches only words that are next to each other", async () => {
  const w = await holding("redFox and blueBird sing");
  for (const query of ['"fox blue"', '"sing red"', "fox-blu", '"bird \ue000 red"'])
    expect(await w.find(query), query).toEqual([]);
});

test("whole words and their stems rank above beginnings, which quotes leave out", async () => {
  const w = await holding("Runway", "Other", "See T-12");
  await w.call("update_task", { task_id: 2, description: `It runs. ${"And so on. ".repeat(50)}` });
  expect(await w.find("run")).toEqual(["Other", "Runway"]);
  expect(await w.find("run", { limit: 1 })).toEqual(["Other"]);
  expect(await w.find('"run"')).toEqual(["Other"]);
  expect(await w.find("running")).toEqual(["Other"]);
  expect(await w.find("T-1")).toEqual(["Runway"]);
  expect(await w.search("runw unicorn")).toMatchObject({ partial: true, results: [{ id: "T-1" }] });
});

test.each([
  ["authenticat", "authentication"],
  ["auth", "auth"],
  ["prof", "getUserProfile"],
  ["user_prof", "getUserProfile"],
  ["running", "runs"],
  ["strasse", "Straße"],
  ["resum", "re\u0301sume\u0301"],
  ["タワー", "東京タワー"],
])("the snippet for %s shows %s, and not a word that only holds it", async (query, shown) => {
  const w = await workspace();
  const words =
    "coauthor unprofitable overrunning authentication auth getUserProfile runs Straße re\u0301sume\u0301 東京タワー";
  const content = words.split(" ").join(`\n${"- ".repeat(150)}\n`);
  await w.call("write_document", { doc_id: "a.md", content });
  expect((await w.call("search", { query })).results[0].snippet).toContain(` ${shown}`);
});

test("an index of an earlier format is rebuilt in steps, and is searched meanwhile", async () => {
  const w = await holding("getUserProfile", "Erased");
  await createMany(w, 2200, (n) => ({ title: `Routine ${n}` }));
  await w.call("create_task", { title: "Late authentication" });
  await w.call("update_task", { task_id: 1, note: "See parseHeader" });
  const content = `${"Nothing to see in this line.\n".repeat(40_000)}closeSocket`;
  await w.call("write_document", { doc_id: "releaseNotes.md", content });
  await w.call("delete_task", { task_id: 2, permanent: true });
  const indexed = () => w.sql("SELECT rowid FROM search");
  const rows = await indexed();
  // No alarm is then due for some seconds, so none starts the work early.
  await runDurableObjectAlarm(w.stub());
  await w.sql(`
    INSERT INTO search (search) VALUES ('delete-all');
    INSERT INTO search (rowid, title, body)
      SELECT id * 4, title, description FROM tasks WHERE purged_at IS NULL
      UNION ALL SELECT id * 4 + 1, '', text FROM notes
      UNION ALL SELECT id * 4 + 2, '', text FROM pieces
      UNION ALL SELECT id * 4 + 3, path, '' FROM documents;
    INSERT INTO reindexing VALUES ('task', 0), ('note', 0), ('piece', 0), ('document', 0)`);

  expect(await w.find("authent")).toEqual(["Late authentication"]);
  expect(await w.find("profile")).toEqual([]);

  // A step ends after so much text, or after so many rows.
  const progress = await w.inside(({ storage }) =>
    times(4, () => {
      reindexStep(new Sql(storage));
      return storage.sql.exec("SELECT * FROM reindexing").toArray()[0];
    }),
  );
  expect(progress.map(({ source }) => source)).toEqual(["piece", "piece", "task", "task"]);
  expect(progress[3].done_through - progress[2].done_through).toBe(500);

  await runDurableObjectAlarm(w.stub());
  await eventually(async () => expect(await w.sql("SELECT * FROM reindexing")).toEqual([]));
  const found = ["profile", "header", "socket", "notes", "authenticat"].map((query) =>
    w.find(query),
  );
  expect((await Promise.all(found)).flat()).toEqual([
    "getUserProfile",
    "getUserProfile",
    "releaseNotes.md",
    "releaseNotes.md",
    "Late authentication",
  ]);
  expect(await indexed()).toEqual(rows);
});

async function twoProjects() {
  const w = await workspace();
  for (const doc_id of ["goal.md", "spec.md", "log.txt", "other.md", "loose.md"])
    await w.call("write_document", { doc_id, content: "# Part\nRefund rules" });
  await w.call("create_tasks", {
    tasks: [
      { ref: "shop", title: "Refund shop", is_project: true, docs: ["goal.md"] },
      { ref: "api", title: "Refund API", parent_id: "shop", docs: ["spec.md#Part"] },
      { title: "Tests", parent_id: "api", links: ["https://example.com/1", "log.txt"] },
      { ref: "blog", title: "Blog", is_project: true },
      { title: "Refund post", parent_id: "blog", docs: ["other.md"] },
    ],
  });
  await w.call("update_task", { task_id: 3, note: "The refund fails" });
  const find = async (args) => ids((await w.call("search", { query: "refund", ...args })).results);
  return { ...w, find: async (args) => (await find(args)).sort() };
}

test("under keeps to the tasks below, their notes, and the documents linked there", async () => {
  const w = await twoProjects();
  const inShop = ["T-2", "T-3", "goal.md", "log.txt", "spec.md"];
  expect(await w.find({ under: "refund shop" })).toEqual(inShop);
  expect(await w.find({ under: "T-2" })).toEqual(["T-3", "log.txt", "spec.md"]);
  expect(await w.find({ under: "Blog", kind: "document" })).toEqual(["other.md"]);
  expect(await w.find({ under: "Blog", kind: "task", limit: 1 })).toEqual(["T-5"]);
  expect(await w.find({ under: "Blog", query: "T-5" })).toEqual(["T-5"]);
  expect(await w.find({ under: "Blog", query: "T-2" })).toEqual([]);
  expect(await w.fail("search", { query: "refund", under: "Blgo" })).toMatch(/no project.*Blog/);

  await w.call("delete_task", { task_id: 3 });
  expect(await w.find({ under: "T-1" })).toEqual(["T-2", "goal.md", "spec.md"]);
});

test("under reads no more rows as the rest of the workspace grows", async () => {
  const w = await twoProjects();
  const rowsRead = async () => (await w.rowsOf(() => w.find({ under: "T-1" }))).read;
  const before = await rowsRead();
  await createMany(w, 400, (n) => ({ title: `Post ${n}`, parent_id: 4, docs: ["other.md"] }));
  expect(await rowsRead()).toBe(before);
});

test("under works below a large task that is no project", async () => {
  const w = await holding("Parent", "Refund elsewhere");
  await createMany(w, 1001, (n) => ({ title: n === 7 ? "Refund here" : "Step", parent_id: 1 }));
  expect(await w.find("refund", { under: "T-1" })).toEqual(["Refund here"]);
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
