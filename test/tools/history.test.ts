import { runDurableObjectAlarm } from "cloudflare:test";
import { describe, expect, test } from "vitest";
import { createMany, readWhole } from "../support/clients.ts";
import { planned, travel, workspace } from "../support/workspace.ts";

const DAY = 86_400_000;
const LONG_AGO = "2020-01-01";

const write = (agent, content, more) =>
  agent.call("write_document", { doc_id: "a.md", content, ...more });
const edit = (agent, old_str, new_str, more) =>
  agent.call("edit_document", { doc_id: "a.md", old_str, new_str, ...more });
const undo = (agent, ...results) =>
  agent.call("undo", { change_ids: results.map(({ change }) => change) });

describe("list_changes", () => {
  test("gives an item's history, with who did what", async () => {
    const w = await planned({ a: {}, b: {} });
    const { claim } = await w.call("claim_task", { agent: "ada" });
    await w.update(1, { claim, priority: 4, note: "Harder than it looks" });
    const { changes } = await w.call("list_changes", { target: "#1" });
    expect(changes.map(({ action }) => action)).toEqual(["created", "claimed", "updated"]);
    expect(changes[2]).toMatchObject({
      actor: { id: w.key_id, name: "admin" },
      agent: "ada",
      claim_id: claim.split(".")[0],
      fields: [{ name: "priority", from: "1", to: "4" }],
      note: "Harder than it looks",
    });
    expect((await w.call("list_changes", { actor: "Ada" })).changes).toEqual(changes.slice(1));
  });

  test("is a feed that a cursor follows, in either direction, from a time", async () => {
    const w = await planned({ a: {}, b: {}, c: {} });
    const targets = ({ changes }) => changes.map(({ target }) => target);
    const first = await w.call("list_changes", { limit: 2 });
    const rest = await w.call("list_changes", { cursor: first.next_cursor });
    expect([targets(first), first.has_more, targets(rest), rest.has_more]).toEqual([
      ["T-1", "T-2"],
      true,
      ["T-3"],
      false,
    ]);

    travel(2 * DAY);
    await write(w, "x");
    await w.call("rename_document", { doc_id: "a.md", new_doc_id: "b.md" });
    expect(targets(await w.call("list_changes", { cursor: rest.next_cursor }))).toEqual([
      "b.md",
      "b.md",
    ]);
    expect(targets(await w.call("list_changes", { since: "today" }))).toEqual(["b.md", "b.md"]);
    const latest = await w.call("list_changes", { newest_first: true, limit: 3 });
    expect(
      targets(await w.call("list_changes", { newest_first: true, cursor: latest.next_cursor })),
    ).toEqual(["T-2", "T-1"]);
  });
});

describe("undo", () => {
  test("reverses all the work of one claim, after a preview that changes nothing", async () => {
    const w = await planned({ job: {} });
    await write(w, "one\ntwo\n");
    const { claim } = await w.call("claim_task");
    await edit(w, "one", "ONE", { claim });
    await edit(w, "ONE", "1", { claim });
    await w.call("create_task", { title: "follow-up", claim });
    await edit(w, "two", "two, by a person");
    await w.update(1, { claim, status: "completed", note: "Done" });

    const before = await w.dump();
    const preview = await w.call("undo", { of_claim: claim, dry_run: true });
    expect(await w.dump()).toBe(before);
    const result = await w.call("undo", { of_claim: claim.split(".")[0] });
    expect(result).toMatchObject({ undone: preview.undone, undone_count: 5, skipped: [] });
    expect(await readWhole(w, "a.md")).toBe("one\ntwo, by a person\n");
    expect(await w.ready()).toEqual(["job"]);
    expect((await w.task(1)).notes).toEqual([]);

    await undo(w, result);
    expect(await readWhole(w, "a.md")).toBe("1\ntwo, by a person\n");
    expect(await w.task(1)).toMatchObject({ status: "completed", notes: [{ text: "Done" }] });
    expect(await w.ready()).toEqual(["follow-up"]);
  });

  test("keeps later changes by others, and says what it skipped and why", async () => {
    const w = await planned({ job: { labels: "old" } });
    await write(w, "red\n");
    const rogue = await w.agent("rogue");
    await rogue.call("update_task", {
      task_id: 1,
      title: "bad",
      priority: 5,
      add_labels: "bad",
      remove_labels: "old",
    });
    await rogue.call("create_tasks", {
      tasks: [{ title: "adopted" }, { title: "leaned on" }, { title: "junk" }],
    });
    await edit(rogue, "red", "blue");
    await w.update(1, { priority: 3, add_labels: "new", add_blocked_by: 3 });
    await w.update(2, { note: "Worth keeping" });
    await edit(w, "blue", "bluer");

    const { skipped } = await w.call("undo", { actor: "rogue", since: LONG_AGO });
    expect(
      skipped.map(({ target, reason }) => `${target}: ${reason}`.replace(/ \(change \d+\)/, "")),
    ).toEqual([
      "a.md: the same text was changed afterwards by admin",
      "T-3: T-1 has since been linked to it",
      "T-2: it was changed afterwards by admin",
      "T-1: its priority was changed afterwards by admin",
    ]);
    expect(await w.task(1)).toMatchObject({ title: "job", priority: 3, labels: ["old", "new"] });
    expect((await w.call("list_tasks")).total).toBe(3);
    expect(await readWhole(w, "a.md")).toBe("bluer\n");
    expect((await w.call("undo", { actor: "rogue", since: LONG_AGO })).undone).toEqual([]);
  });

  test("restores a task from the trash with its links, but makes no cycle", async () => {
    const w = await planned({
      top: {},
      mid: { parent_id: "top" },
      leaf: { parent_id: "mid" },
      next: { blocked_by: "mid" },
    });
    await undo(w, await w.call("delete_task", { task_id: 2 }));
    expect(await w.task(2)).toMatchObject({
      parent_id: "T-1",
      subtasks: [{ id: "T-3" }],
      blocks: ["T-4"],
    });

    const unlinked = await w.update(4, { clear: "blocked_by" });
    await w.update(2, { add_blocked_by: 4 });
    const result = await undo(w, unlinked);
    expect(result).toMatchObject({
      undone: [],
      skipped: [{ reason: expect.stringContaining("cycle") }],
    });
    expect(result).not.toHaveProperty("change");
  });

  test("restores a document, unless its name is taken", async () => {
    const w = await workspace();
    await write(w, "first");
    const deleted = await w.call("delete_document", { doc_id: "a.md" });
    const again = await write(w, "second");
    expect((await undo(w, deleted)).skipped).toHaveLength(1);
    await undo(w, deleted, again);
    expect(await readWhole(w, "a.md")).toBe("first");

    const renamed = await w.call("rename_document", { doc_id: "a.md", new_doc_id: "b.md" });
    await write(w, "squatter");
    expect((await undo(w, renamed)).skipped[0].reason).toContain('now named "a.md"');
  });

  test.each([
    ["limit 100", "limit 200", "limit 205"],
    ["кот", "собака", "собаками"],
  ])("never mixes two edits of one word: %s, %s, %s", async (first, second, third) => {
    const w = await workspace();
    await write(w, first);
    const change = await write(w, second, { mode: "replace", expected_version: 1 });
    await write(w, third, { mode: "replace", expected_version: 2 });
    expect((await undo(w, change)).skipped).toHaveLength(1);
    expect(await readWhole(w, "a.md")).toBe(third);
  });

  test("does not restore a later document of the same name in place of the one deleted", async () => {
    const w = await workspace();
    await write(w, "original");
    const deleted = await w.call("delete_document", { doc_id: "a.md" });
    await write(w, "other");
    await w.call("delete_document", { doc_id: "a.md" });
    expect((await undo(w, deleted)).skipped[0].reason).toContain("created or restored again");
  });

  test("keeps a link that someone has since made within a plan", async () => {
    const w = await planned({ a: {}, b: {} });
    await w.update(1, { add_blocked_by: 2 });
    expect((await w.call("undo", { change_ids: 1 })).undone).toEqual([]);
    expect((await w.task(1)).blocked_by).toEqual(["T-2"]);
  });

  test("takes a long history of one item in several calls", async () => {
    const w = await planned({ job: {} });
    for (let n = 0; n < 800; n++) await w.update(1, { note: `${n}` });
    const request = { actor: "me", since: LONG_AGO };
    expect((await w.call("undo", request)).remaining).toBeGreaterThan(0);
    expect(await w.call("undo", request)).not.toHaveProperty("remaining");
    expect((await w.call("list_tasks")).total).toBe(0);
  });

  test("ends a claim that it reverses, and never leaves a task in progress with no holder", async () => {
    const w = await planned({ job: {} });
    const first = await w.call("claim_task");
    await undo(w, first);
    expect(await w.fail("update_task", { task_id: 1, claim: first.claim })).toMatch(
      /^claim_ended: .*undid the claim/,
    );
    const { claim } = await w.call("claim_task");
    await undo(w, await w.update(1, { claim, status: "completed" }));
    expect(await w.ready()).toEqual(["job"]);
  });

  test("goes through a large body of work in bounded calls", async () => {
    const w = await workspace();
    await createMany(w, 5100, (n) => ({ title: `Junk ${n}` }));
    const request = { actor: "me", since: LONG_AGO };
    expect(await w.call("undo", request)).toMatchObject({ undone_count: 5000, remaining: 100 });
    expect((await w.call("undo", request)).undone_count).toBe(100);
    expect((await w.call("list_tasks")).total).toBe(0);
  });

  test("refuses a request that is unclear", async () => {
    const w = await planned({ job: {} });
    for (const priority of [2, 3])
      await (await w.agent("twin")).call("update_task", { task_id: 1, priority });
    expect(await w.fail("undo", { actor: "twin", since: LONG_AGO })).toMatch(
      /^ambiguous: .*key_\w+, key_/,
    );
    for (const request of [{}, { actor: "twin" }, { change_ids: 1, of_claim: "C-1" }]) {
      expect(await w.fail("undo", request)).toContain("exactly one of");
    }
    expect((await w.call("undo", { actor: "twni", since: LONG_AGO })).notice).toContain(
      "Nothing matches",
    );
    expect(await w.fail("undo", { change_ids: 99 })).toMatch(/^not_found/);
  });
});

describe("the alarm", () => {
  test("prunes history, trash and replies when they expire, and then rests", async () => {
    const w = await planned({ kept: {}, zztrash: { labels: "zztrash" } });
    const { next_cursor } = await w.call("list_changes", { limit: 1 });
    await write(w, "zzold", { idempotency_key: "k" });
    await edit(w, "zzold", "current");
    await w.call("write_document", { doc_id: "zztrash.md", content: "zztrash" });
    await w.call("delete_document", { doc_id: "zztrash.md" });
    const { change } = await w.call("delete_task", { task_id: 2 });

    travel(89 * DAY);
    expect(await runDurableObjectAlarm(w.stub())).toBe(true);
    expect(await w.sql("SELECT * FROM replies")).toEqual([]);
    expect(await readWhole(w, "a.md", { version: 1 })).toBe("zzold");

    travel(2 * DAY);
    await runDurableObjectAlarm(w.stub());
    expect((await w.dump()).replace(/"search_\w+",\[.*?\]\]/g, "")).not.toMatch(/zztrash|zzold/);
    expect(await w.inside(({ storage }) => storage.getAlarm())).toBeNull();
    expect(await w.fail("list_changes", { cursor: next_cursor })).toContain("expired");
    expect(await w.fail("read_doc_contents", { doc_id: "a.md", version: 1 })).toContain(
      "versions 2 to 2",
    );
    expect(await w.call("create_task", { title: "new" })).toMatchObject({
      task: { id: "T-3" },
      change: change + 1,
    });
    expect((await w.call("list_changes", { target: "T-1" })).changes).toEqual([]);
  });

  test("keeps what a live claim needs", async () => {
    const w = await planned({ job: {} });
    const { claim } = await w.call("claim_task");
    await w.update(1, { claim, priority: 5 });
    travel(100 * DAY);
    await w.update(1, { claim });
    await runDurableObjectAlarm(w.stub());
    expect((await w.call("list_changes")).changes.map(({ action }) => action)).toEqual([
      "claimed",
      "updated",
    ]);
  });
});
