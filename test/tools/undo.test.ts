import { describe, expect, test } from "vitest";
import { createMany, readWhole, times } from "../support/clients.ts";
import { working } from "../support/working.ts";
import { planned, workspace } from "../support/workspace.ts";

const LONG_AGO = "2020-01-01";

describe("an undo ends", () => {
  test("when all of a large body of work has been changed back by another", async () => {
    const w = await workspace();
    const rogue = await w.agent("rogue");
    await createMany(w, 5200, (n) => ({ title: `Task ${n}` }));
    for (const [agent, priority] of [
      [rogue, 5],
      [w, 1],
    ]) {
      for (const batch of times(26, (n) => n))
        await agent.call("update_tasks", {
          task_ids: times(200, (n) => batch * 200 + n + 1),
          priority,
        });
    }
    const results = [];
    do results.push(await w.call("undo", { actor: "rogue", since: LONG_AGO }));
    while (results.at(-1).remaining && results.length < 5);
    expect(results.map(({ undone_count }) => undone_count)).toEqual([0, 0]);
    expect(results[0].skipped_count + results[1].skipped_count).toBe(5200);
  });

  test("and reads each entry of a field that two took turns at only once or twice", async () => {
    const w = await planned({ job: {} });
    const rogue = await w.agent("rogue");
    for (const n of times(100, (n) => n)) {
      await rogue.call("update_task", { task_id: 1, description: `theirs ${n}` });
      await w.update(1, { description: `ours ${n}` });
    }
    const rows = await w.rowsOf(async () => {
      expect(await w.call("undo", { actor: "rogue", since: LONG_AGO })).toMatchObject({
        undone_count: 0,
        skipped_count: 100,
      });
    });
    expect(rows.read).toBeLessThan(2000);
  });
});

describe("an undo says what it did", () => {
  test("with a label that was removed and added again", async () => {
    const w = await planned({ job: {} });
    const { change } = await w.update(1, { add_labels: "x" });
    await w.update(1, { remove_labels: "x" });
    await w.update(1, { add_labels: "x" });
    expect(await w.call("undo", { change_ids: change })).toMatchObject({
      undone_count: 0,
      skipped: [
        {
          title: "job",
          reason: expect.stringMatching(/^"x" in its labels was changed afterwards by admin/),
        },
      ],
    });
  });

  test("with a claim that is over, and a creation whose task is in the trash already", async () => {
    const w = await planned({ job: {} });
    const { claim, change } = await w.call("claim_task", { agent: "ada" });
    await w.update(1, { claim, status: "completed" });
    expect((await w.call("undo", { change_ids: change })).skipped[0].reason).toMatch(
      /the claim is over.*ada \(via admin\)/,
    );
    const created = await w.call("create_task", { title: "gone" });
    await w.call("delete_task", { task_id: 2 });
    expect(await w.call("undo", { change_ids: created.change })).toMatchObject({
      undone_count: 0,
      skipped_count: 1,
    });
  });

  test("and keeps a document, or a section, that a task has since been linked to", async () => {
    const w = await working();
    expect((await w.person.call("undo", { change_ids: 1 })).skipped[0].reason).toBe(
      "T-2 has since been linked to it",
    );
    const { change } = await w.edit("## Billing", "## Roles\nAdmins only.\n\n## Billing");
    await w.person.call("create_task", { title: "Roles", docs: "spec.md#Roles" });
    const result = await w.person.call("undo", { change_ids: change });
    expect(result.skipped[0].reason).toContain('T-3 has since been linked to "spec.md#Roles"');
    expect(result).not.toHaveProperty("affects");
    expect(await readWhole(w.person, "spec.md")).toContain("Admins only");
  });

  test("with ten places, one of which was edited since", async () => {
    const w = await workspace();
    const lines = times(10, (n) => `${n} is red`);
    await w.call("write_document", { doc_id: "a.md", content: lines.join("\n") });
    const { change } = await w.call("edit_document", {
      doc_id: "a.md",
      old_str: "red",
      new_str: "blue",
      replace_all: true,
    });
    await w.call("edit_document", { doc_id: "a.md", old_str: "6 is blue", new_str: "6 is green" });
    const { undone_count, skipped } = await w.call("undo", { change_ids: change });
    expect(undone_count).toBe(1);
    expect(skipped[0].reason).toMatch(
      /^1 of its 10 places stayed: line 7 \("6 is green"\) was changed afterwards by admin/,
    );
    expect(await readWhole(w, "a.md")).toBe(lines.with(6, "6 is green").join("\n"));
  });

  test("and does not undo half of a move, which would lose the text", async () => {
    const w = await workspace();
    const write = (lines, expected_version) =>
      w.call("write_document", {
        doc_id: "a.md",
        content: `${lines.join("\n")}\n`,
        mode: expected_version && "replace",
        expected_version,
      });
    await write(["one", "The paragraph that moves.", "two", "three", "four", "five"]);
    const { change } = await write(
      ["one", "two", "three", "four", "five", "The paragraph that moves."],
      1,
    );
    await write(["1 and 2", "three", "four", "five", "The paragraph that moves."], 2);
    expect((await w.call("undo", { change_ids: change })).undone).toEqual([]);
  });

  test.each(["name", "claim"])(
    "and what the credential did meanwhile without that %s",
    async (way) => {
      const w = await working();
      await w.beat({ priority: 4 });
      const { change } = await w.agent.call("create_task", { title: "Unsigned" });
      await w.update({ note: "Not theirs" });
      const selection =
        way === "name" ? { actor: "ada", since: LONG_AGO } : { of_claim: w.own.claim };
      expect(await w.person.call("undo", selection)).toMatchObject({
        undone_count: 2,
        not_selected: [{ change, target: "T-3", title: "Unsigned", action: "created" }],
        notice: expect.stringContaining('The same credential, "agents"'),
      });
    },
  );
});

describe("a preview", () => {
  async function previewed() {
    const w = await working();
    await w.beat({ priority: 4, note: "Hard" });
    await w.agent.call("edit_document", {
      doc_id: "spec.md",
      old_str: "monthly",
      new_str: "yearly",
      claim: w.own.claim,
    });
    const selection = { of_claim: w.own.claim };
    const shown = await w.person.call("undo", { ...selection, dry_run: true });
    return { ...w, shown, held: { ...selection, preview: shown.preview } };
  }

  test("names titles, fields and text, and the undo that is held to it does no more", async () => {
    const w = await previewed();
    expect(w.shown.undone).toMatchObject([
      { target: "spec.md", fields: [{ name: "text", from: "yearly", to: "monthly" }] },
      {
        title: "Build auth",
        fields: [{ name: "priority", from: "4", to: "1" }],
        note: "Hard",
        effect: "sets the fields and hides the note",
      },
      { action: "claimed", fields: [{ name: "status", to: "pending" }] },
    ]);
    await w.agent.call("create_task", { title: "Later", claim: w.own.claim });
    expect((await w.person.call("undo", w.held)).undone).toEqual(w.shown.undone);
    expect((await w.person.task(3)).title).toBe("Later");
  });

  test("that no longer holds is refused, and nothing is undone", async () => {
    const w = await previewed();
    await w.update({ priority: 5 });
    const before = await w.person.dump();
    expect(await w.person.fail("undo", w.held)).toMatch(
      /^conflict: Things have changed since that preview/,
    );
    expect(await w.person.fail("undo", { ...w.held, preview: "yes" })).toMatch(
      /^invalid_argument: preview/,
    );
    expect(await w.person.dump()).toBe(before);
  });
});
