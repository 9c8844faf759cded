import { describe, expect, test } from "vitest";
import { allPages, readWhole, times } from "../support/clients.ts";
import { workspace } from "../support/workspace.ts";

async function holding(content) {
  const w = await workspace();
  await w.call("write_document", { doc_id: "a.md", content });
  const args = (old_str, new_str, more) => ({ doc_id: "a.md", old_str, new_str, ...more });
  return {
    ...w,
    text: () => readWhole(w, "a.md"),
    edit: (...edit) => w.call("edit_document", args(...edit)),
    refuse: (...edit) => w.fail("edit_document", args(...edit)),
  };
}

describe("write_document", () => {
  test("never overwrites by accident", async () => {
    const w = await holding("first");
    const write = { doc_id: "A.MD", content: "" };
    expect(await w.fail("write_document", write)).toMatch(/^conflict: "a.md" already exists/);
    expect(await w.fail("write_document", { ...write, mode: "replace" })).toContain(
      "needs expected_version",
    );
    expect(
      await w.fail("write_document", { ...write, mode: "replace", expected_version: 7 }),
    ).toMatch(/^conflict: "a.md" is at version 1/);
    expect(await w.text()).toBe("first");
    expect(
      (await w.call("write_document", { ...write, mode: "replace", expected_version: 1 })).version,
    ).toBe(2);
    expect(await w.text()).toBe("");
  });

  test("keeps 16 parallel appends", async () => {
    const w = await holding("");
    const lines = times(16, (n) => `line ${n}\n`);
    await Promise.all(
      lines.map((content) => w.call("write_document", { doc_id: "a.md", content, mode: "append" })),
    );
    expect((await w.text()).split(/(?<=\n)/).sort()).toEqual(lines.sort());
  });

  test("stores 4 MiB in rows that production allows, and no more", async () => {
    const content = "😀é長x".repeat(419_430).concat("abcd");
    const w = await holding(content);
    expect(await w.text()).toBe(content);
    const more = { doc_id: "a.md", content: "x", mode: "append" };
    expect(await w.fail("write_document", more)).toMatch(/^limit_exceeded: .*4 MiB/);

    await w.call("write_document", { ...more, mode: "replace", expected_version: 1 });
    const [{ largest }] = await w.sql(
      "SELECT max(length(CAST(json AS BLOB))) AS largest FROM deltas",
    );
    expect(largest).toBeLessThan(2_000_000);
  });

  test.each(["T-1", "#4", "12", "a//b", "../a", "a/", "a\tb"])(
    "refuses the id %j",
    async (doc_id) => {
      const w = await workspace();
      expect(await w.fail("write_document", { doc_id, content: "" })).toMatch(
        /^invalid_argument: doc_id must be a path/,
      );
    },
  );
});

test("read_doc_contents sends the content verbatim, then the rest", async () => {
  const w = await holding('{"a": 1}\n');
  const { content } = await w.raw("read_doc_contents", { doc_id: "/a.md" });
  expect(content.map(({ text }) => text)).toEqual(['{"a": 1}\n', '{"doc_id":"a.md","version":1}']);
});

describe("edit_document", () => {
  test("is literal, and shows what it changed", async () => {
    const w = await holding("one\ncost: (a+)\nthree\n");
    expect(await w.edit("(a+)", "$& $1")).toMatchObject({
      version: 2,
      replacements: 1,
      diff: "@@ line 2 @@\n-cost: (a+)\n+cost: $& $1",
    });
    expect((await w.edit("one\n", "")).diff).toBe("@@ line 1 @@\n-one");
    expect(await w.text()).toBe("cost: $& $1\nthree\n");
  });

  test("shows only the start of many changes in one huge line", async () => {
    const w = await holding('{"k":"v","name":1},'.repeat(40_000));
    const { replacements, diff } = await w.edit("name", "nome", { replace_all: true });
    expect([replacements, diff.length < 5000, diff.endsWith("and more changes")]).toEqual([
      40_000,
      true,
      true,
    ]);
  });

  test("keeps parallel edits of different lines", async () => {
    const w = await holding(times(20, (n) => `<${n}>\n`).join(""));
    await Promise.all(times(20, (n) => w.edit(`<${n}>`, `[${n}]`)));
    expect(await w.text()).toBe(times(20, (n) => `[${n}]\n`).join(""));
  });

  test("lists the lines of several matches, unless replace_all", async () => {
    const w = await holding("a cat\ndog\ncat food\naaa");
    expect(await w.refuse("cat", "x")).toMatch(
      /^ambiguous: .* 2 times.*\nline 1: a cat\nline 3: cat food$/,
    );
    expect(await w.refuse("aa", "x")).toMatch(/^ambiguous/);
    expect((await w.edit("cat", "catcat", { replace_all: "true" })).replacements).toBe(2);
    expect(await w.text()).toBe("a catcat\ndog\ncatcat food\naaa");
  });

  test.each([
    [
      "if (ready) {\n  start();",
      /only in white space.*line 3, column 1.*\(tab\).*2 × U\+0020.*\nline 2: if \(ready\) \{\nline 3: \tstart\(\);$/,
    ],
    ["the Quick brown fox", /only in letter case.*\nline 5: /],
    ["it's over", /only in quotes or dashes/],
    [
      "quick brown fix jumps",
      /has "k brown fox .*old_str has "k brown fix jumps"|brown fox.*brown fix/,
    ],
    ["zzzzzzzz", /Nothing in it is similar/],
  ])("says where %j nearly matches, and what differs", async (old_str, message) => {
    const w = await holding(
      "# Notes\nif (ready) {\n\tstart();\n}\nthe quick brown fox jumps, and it’s over\n",
    );
    const refusal = await w.refuse(old_str, "x");
    expect(refusal).toMatch(/^not_found: old_str is not in "a.md"/);
    expect(refusal).toMatch(message);
  });

  test("refuses an empty old_str, and growth past the limit", async () => {
    const w = await holding("x".repeat(5000));
    expect(await w.refuse("", "x")).toMatch(
      /^invalid_argument: old_str must be the text to replace/,
    );
    expect(await w.refuse("x", "y".repeat(100_000), { replace_all: true })).toMatch(
      /^limit_exceeded/,
    );
  });

  test("matches LF against CRLF, and the document keeps its line ends", async () => {
    const w = await holding("one\r\ntwo\r\nthree\nfour\r\nfive");
    await w.edit("one\ntwo", "1\n2");
    await w.edit("\nthree", "\n3");
    await w.edit("five", "5\n6");
    expect(await w.text()).toBe("1\r\n2\r\n3\nfour\r\n5\r\n6");
  });

  test("on a missing document changes nothing, and suggests near names", async () => {
    const w = await workspace();
    for (const doc_id of ["specs/auth.md", "plan.md"])
      await w.call("write_document", { doc_id, content: "x" });
    const before = await w.dump();
    for (const doc_id of ["auth.md", "spec/auht.md"]) {
      const message = await w.fail("edit_document", { doc_id, old_str: "x", new_str: "y" });
      expect(message).toMatch(/^not_found: .*Did you mean "specs\/auth.md"/);
    }
    expect(await w.dump()).toBe(before);
  });

  test("costs as few rows in a large document as in a small one", async () => {
    const written = [];
    for (const lines of [300, 30_000]) {
      const w = await holding(
        times(lines, (n) => `This is line number ${n} of the text.\n`).join(""),
      );
      written.push((await w.rowsOf(() => w.edit("number 20 ", "no. 20 "))).written);
    }
    expect(written[1]).toBeLessThanOrEqual(written[0]);
    expect(written[1]).toBeLessThan(15);
  });
});

test("ids compare without regard to case or Unicode form, and list by prefix", async () => {
  const w = await workspace();
  const folder = `${"très-long-".repeat(8)}/`;
  const names = [
    "100%_a.md",
    "100x.md",
    ...times(30, (n) => `${folder}${n + 10}.md`),
    "文档/说明.md",
  ];
  for (const doc_id of names) await w.call("write_document", { doc_id, content: doc_id });
  expect(await readWhole(w, names[2].toUpperCase().normalize("NFD"))).toBe(names[2]);

  const under = async (prefix) =>
    (await allPages(w, "list_documents", { prefix })).flatMap((page) =>
      page.documents.map(({ doc_id }) => doc_id),
    );
  expect(await under()).toEqual(names);
  expect(await under(folder.toUpperCase())).toEqual(names.slice(2, -1));
  expect(await under("100%")).toEqual(["100%_a.md"]);
});

test("rename_document moves a document, but not onto another", async () => {
  const w = await holding("text");
  await w.call("write_document", { doc_id: "b.md", content: "other" });
  expect(await w.fail("rename_document", { doc_id: "a.md", new_doc_id: "B.md" })).toMatch(
    /^conflict/,
  );
  await w.call("rename_document", { doc_id: "a.md", new_doc_id: "A.md" });
  expect((await w.call("rename_document", { doc_id: "a.md", new_doc_id: "c.md" })).version).toBe(3);
  expect(await readWhole(w, "c.md")).toBe("text");
  expect(await w.fail("read_doc_contents", { doc_id: "a.md" })).toMatch(/^not_found/);
});

describe("delete_document", () => {
  test("frees the name, and no version comes round twice", async () => {
    const w = await holding("old");
    await w.call("delete_document", { doc_id: "a.md" });
    expect(await w.fail("read_doc_contents", { doc_id: "a.md" })).toContain("in the trash");
    expect((await w.call("list_documents")).total).toBe(0);
    expect((await w.call("write_document", { doc_id: "a.md", content: "new" })).version).toBe(3);
    expect(await w.text()).toBe("new");
  });

  test("when permanent, leaves no trace of any version or name", async () => {
    const w = await holding("zzsecret one");
    await w.edit("zzsecret one", "zzsecret two", { idempotency_key: "k" });
    await w.call("rename_document", { doc_id: "a.md", new_doc_id: "zzsecret.md" });
    await w.call("delete_document", {
      doc_id: "zzsecret.md",
      permanent: true,
    });
    expect(await w.dump()).not.toContain("zsecret");
  });
});
