import { describe, expect, test } from "vitest";
import { readWhole } from "../support/clients.ts";
import { travel, workspace } from "../support/workspace.ts";

const SPEC = `---
title: front matter
---
# Spec

## Auth
Tokens last 1 hour.

\`\`\`sh
# not a heading
\`\`\`

### Errors
401

## Billing ##
Monthly.

### Errors
402

Appendix
========
#hashtag
`;

async function withSpec() {
  const w = await workspace();
  await w.call("write_document", { doc_id: "spec.md", content: SPEC });
  return {
    ...w,
    read: (args) => readWhole(w, "spec.md", args),
    edit: (old_str, new_str, more) =>
      w.call("edit_document", { doc_id: "spec.md", old_str, new_str, ...more }),
  };
}

describe("read_doc_contents", () => {
  test("gives an outline whose every line names one section", async () => {
    const w = await withSpec();
    expect(await w.read({ outline: true })).toBe(
      "# Spec\n## Auth\n### Auth > Errors\n## Billing\n### Billing > Errors\n# Appendix\n",
    );
    expect(await w.read({ section: "### Billing > Errors" })).toBe("### Errors\n402\n\n");
    expect(await readWhole(w, "spec.md#Billing")).toMatch(/^## Billing/);
    expect(await w.read({ section: "auth" })).toMatch(/^## Auth\n.*# not a heading.*401\n\n$/s);
  });

  test("helps with a section that is missing or repeated", async () => {
    const w = await withSpec();
    const refuse = (section) => w.fail("read_doc_contents", { doc_id: "spec.md", section });
    expect(await refuse("Biling")).toMatch(/^not_found: .*Did you mean "Billing"/);
    expect(await refuse("Errors")).toMatch(/^ambiguous: .*"Auth > Errors", "Billing > Errors"/);
    await w.call("write_document", { doc_id: "log.md", content: "# Day\none\n# Day\ntwo\n" });
    expect(await readWhole(w, "log.md", { section: "Day (2)" })).toBe("# Day\ntwo\n");
  });

  test("gives earlier versions, across a rename", async () => {
    const w = await withSpec();
    await w.edit("1 hour", "2 hours");
    await w.call("write_document", {
      doc_id: "spec.md",
      content: "gone",
      mode: "replace",
      expected_version: 2,
    });
    await w.call("rename_document", { doc_id: "spec.md", new_doc_id: "new.md" });
    expect(await readWhole(w, "new.md", { version: 1 })).toBe(SPEC);
    expect(await readWhole(w, "new.md", { version: 2, section: "Auth" })).toContain("2 hours");
    expect(await w.fail("read_doc_contents", { doc_id: "new.md", version: 5 })).toContain(
      "versions 1 to 4",
    );
  });

  test("keeps later pages to the version of the first", async () => {
    const w = await workspace();
    await w.call("write_document", { doc_id: "a", content: `start${"x".repeat(40_000)}` });
    const first = await w.call("read_doc_contents", { doc_id: "a" });
    await w.call("edit_document", { doc_id: "a", old_str: "start", new_str: "" });
    const second = await w.call("read_doc_contents", { doc_id: "a", cursor: first.next_cursor });
    expect([(first.content + second.content).length, second.latest_version]).toEqual([40_005, 2]);
  });
});

test("links are checked, follow a rename, and can be removed after their heading is gone", async () => {
  const w = await withSpec();
  expect(await w.fail("create_task", { title: "x", docs: "spec.md#Oauth" })).toContain(
    'Did you mean "Auth"',
  );
  await w.call("create_task", { title: "x", docs: ["SPEC.md#auth", "spec.md#Billing"] });
  await w.edit("## Billing ##", "## Money");
  await w.call("rename_document", { doc_id: "spec.md", new_doc_id: "c#.md" });
  const { task } = await w.call("update_task", { task_id: 1, remove_docs: "c#.md#billing" });
  expect(task.docs).toEqual(["c#.md#Auth"]);

  const { change } = await w.call("delete_document", { doc_id: "c#.md" });
  await w.call("update_task", { task_id: 1, remove_docs: "c#.md" });
  await w.call("undo", { change_ids: change });
  expect((await w.call("get_task", { task_id: 1 })).task.docs).toEqual([]);
});

describe("drift", () => {
  async function working(docs = "spec.md#Auth") {
    const w = await withSpec();
    await w.call("create_task", { title: "Build auth", docs });
    const { claim, linked_text } = await w.call("claim_task");
    const done = { task_id: 1, claim, status: "completed" };
    return {
      ...w,
      claim,
      linked_text,
      done,
      beat: () => w.call("update_task", { task_id: 1, claim }),
    };
  }

  test("is announced, shown, and stops completion until it is accepted", async () => {
    const w = await working();
    expect(w.linked_text).toMatchObject([
      { doc: "spec.md#Auth", content: expect.stringContaining("1 hour") },
    ]);
    await w.edit("1 hour", "5 minutes");

    expect(await w.beat()).toMatchObject({
      doc_changes: ["spec.md#Auth"],
      notice: expect.stringContaining("has changed"),
    });
    const diff = "@@ line 2 @@\n-Tokens last 1 hour.\n+Tokens last 5 minutes.";
    expect((await w.call("get_task", { task_id: 1 })).task.doc_changes).toEqual([
      { doc: "spec.md#Auth", diff },
    ]);
    expect(await w.fail("update_task", w.done)).toContain(diff);
    await w.call("update_task", { ...w.done, accept_doc_changes: true });
  });

  test("is not raised by an edit elsewhere, a rename, or an edit that was put back", async () => {
    const w = await working(["spec.md#Auth", "spec.md#Appendix"]);
    await w.edit("Monthly", "Yearly");
    await w.call("write_document", {
      doc_id: "spec.md",
      content: "\n# More\n## Auth\nOther\n",
      mode: "append",
    });
    await w.edit("1 hour", "2 hours");
    await w.edit("2 hours", "1 hour");
    await w.call("rename_document", { doc_id: "spec.md", new_doc_id: "new.md" });
    expect(await w.beat()).not.toHaveProperty("notice");
    await w.call("update_task", w.done);
  });

  test("is not raised by the holder's own edits, which do not hide another's either", async () => {
    const w = await working();
    expect(await w.edit("401", "401 only", { claim: w.claim })).not.toHaveProperty("notice");
    expect(await w.beat()).not.toHaveProperty("notice");
    await w.edit("1 hour", "5 minutes");
    await w.edit("401 only", "401", { claim: w.claim });
    expect(await w.fail("update_task", w.done)).toContain("5 minutes");
  });

  test("once accepted, starts again from there", async () => {
    const w = await working("spec.md");
    await w.edit("Monthly", "Yearly");
    await w.call("get_task", { task_id: 1 });
    expect(
      await w.call("update_task", { task_id: 1, claim: w.claim, accept_doc_changes: true }),
    ).not.toHaveProperty("notice");
    await w.call("delete_document", { doc_id: "spec.md" });
    expect(await w.fail("update_task", w.done)).toContain("The document was deleted");
  });

  test("stops a late holder who leaves the token out", async () => {
    const w = await working();
    await w.edit("1 hour", "5 minutes");
    travel(3_600_000);
    expect(await w.fail("update_task", { ...w.done, claim: null })).toContain("5 minutes");
  });

  test("stays with its section when another of the same name is added above it", async () => {
    const w = await withSpec();
    await w.call("write_document", {
      doc_id: "s.md",
      content: "# Billing\n# Auth\n## Errors\n401\n",
    });
    await w.call("create_task", { title: "x", docs: "s.md#Errors" });
    await w.call("edit_document", {
      doc_id: "s.md",
      old_str: "# Auth",
      new_str: "## Errors\n402\n# Auth",
    });
    const { claim, linked_text } = await w.call("claim_task");
    expect(linked_text[0].content).toBe("## Errors\n401\n");
    await w.call("edit_document", { doc_id: "s.md", old_str: "401", new_str: "403" });
    expect(await w.fail("update_task", { task_id: 1, claim, status: "completed" })).toContain(
      "+403",
    );
  });

  test("includes a link that someone adds after the claim", async () => {
    const w = await working();
    await w.call("update_task", { task_id: 1, add_docs: "spec.md#Billing" });
    expect((await w.beat()).doc_changes).toEqual(["spec.md#Billing"]);
  });
});
