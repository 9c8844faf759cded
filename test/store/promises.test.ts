import * as fc from "fast-check";
import { expect, test } from "vitest";
import { audit } from "../support/audit.ts";
import { readWhole, times } from "../support/clients.ts";
import { workspace } from "../support/workspace.ts";

// Three credentials claim, note, edit, finish and undo at random. The model keeps only what each holder
// has been given and what each task was completed against, and compares that with the whole spec as it
// reads after every step. It knows nothing of how the workspace tracks drift.

const SECTIONS = 3;
const TASKS = 5;

/** Tasks 2 and 3 are under task 1, which links to the first section. */
async function arrange() {
  const w = await workspace();
  const content = times(SECTIONS, (n) => `# Heading ${n}\n<${n}> start\n`).join("");
  await w.call("write_document", { doc_id: "spec.md", content });
  const tasks = times(TASKS, (n) => ({
    ref: `t${n}`,
    title: `Task ${n}`,
    parent_id: n === 1 || n === 2 ? "t0" : undefined,
    docs: `spec.md#Heading ${n % SECTIONS}`,
  }));
  await w.call("create_tasks", { tasks });
  return { w, users: [w, await w.agent("one"), await w.agent("two")] };
}

/** Every task, with its spec as texts by part. A section is known by the mark under its heading. */
async function observe(w) {
  const sections = (await readWhole(w, "spec.md")).split(/^(?=# )/m);
  const tasks = await Promise.all(
    times(TASKS, async (n) => (await w.call("get_task", { task_id: n + 1 })).task),
  );
  for (const task of tasks) {
    const parent = tasks.find(({ id }) => id === task.parent_id);
    const linked = [...task.docs, ...(parent?.docs ?? [])].map((link) => {
      const text = sections.find((section) => section.startsWith(`# ${link.split("#")[1]}\n`));
      expect(text, `${link} leads to a section`).toBeDefined();
      return [/<\d>/.exec(text)[0], text];
    });
    task.linked = Object.fromEntries(linked);
    task.spec = { ...task.linked, title: task.title, description: task.description };
  }
  return { sections, tasks };
}

const differ = (a, b) => Object.keys({ ...a, ...b }).some((part) => a[part] !== b[part]);

/** Writes that carry no token. */
const EDITS = {
  note: ({ task_id, word }) => ["update_task", { task_id, note: word }],
  interrupt: ({ task_id, word }) => ["update_task", { task_id, note: word, interrupt: true }],
  retitle: ({ task_id, word }) => ["update_task", { task_id, title: word }],
  describe: ({ task_id, word }) => ["update_task", { task_id, description: word }],
  link: ({ task_id, heading }) => ["update_task", { task_id, add_docs: `spec.md#${heading}` }],
  reopen: ({ task_id }) => ["update_task", { task_id, status: "pending" }],
  edit: ({ body, word }) => [
    "edit_document",
    { doc_id: "spec.md", old_str: body, new_str: `${body.slice(0, 4)}${word}` },
  ],
  rename: ({ heading, word }) => [
    "edit_document",
    { doc_id: "spec.md", old_str: `# ${heading}\n`, new_str: `# ${word}\n` },
  ],
};
const HOLDER_STEPS = ["heartbeat", "read", "complete", "accept", "accept"];

const steps = fc.record({
  name: fc.constantFrom(
    ...Object.keys(EDITS),
    ...HOLDER_STEPS,
    "claim",
    "claim",
    "claim",
    "reopen",
    "reopen",
    "note",
    "undo",
  ),
  who: fc.nat(),
  n: fc.nat(),
  m: fc.nat(),
});

test.each([1, 2, 3])(
  "the promises to holders and people hold after every step (seed %i)",
  async (seed) => {
    const { w, users } = await arrange();
    /** By task: the holder, the spec that it accepted, whether it has been shown the present one, and its unread notes. */
    const holds = new Map();
    const completedAgainst = new Map();
    const undoable = [];
    const seen = { refused: 0, completed: 0, told: 0, outdated: 0, undone: 0 };
    let now = await observe(w);

    function expectTold(hold, { updates = [] }) {
      const notes = updates.filter(({ kind }) => kind === "note").map(({ text }) => text);
      expect(notes.sort()).toEqual([...hold.untold].sort());
      seen.told += notes.length;
      hold.untold.clear();
      hold.interrupts.clear();
    }

    async function finish(hold, task, accept_doc_changes) {
      const drifted = differ(hold.accepted, task.spec);
      const mayFinish =
        (!drifted || (accept_doc_changes && hold.isShown)) && hold.interrupts.size === 0;
      const result = await hold.user.raw("update_task", {
        ...hold.own,
        status: "completed",
        accept_doc_changes,
      });
      // Showing a change that is then altered and put back may cost one more refusal, but never one less.
      if (!mayFinish) expect(result.isError).toBe(true);
      if (!drifted && mayFinish) expect(result.isError).toBeFalsy();
      if (result.isError) {
        for (const note of hold.interrupts) {
          expect(result.content[0].text).toContain(note);
          hold.untold.delete(note);
        }
        hold.interrupts.clear();
        hold.isShown = true;
        seen.refused++;
        return;
      }
      expectTold(hold, result.structuredContent);
      holds.delete(task.id);
      completedAgainst.set(task.id, task.linked);
      seen.completed++;
    }

    async function actAsHolder(name, hold) {
      const task = now.tasks.find(({ id }) => id === hold.own.task_id);
      if (name === "heartbeat") expectTold(hold, await hold.user.call("update_task", hold.own));
      else if (name !== "read") await finish(hold, task, name === "accept");
      else {
        await hold.user.call("get_task", { task_id: task.id });
        hold.isShown = true;
        for (const note of hold.interrupts) hold.untold.delete(note);
        hold.interrupts.clear();
      }
    }

    async function undo(user, { change, note, hold }) {
      const shown = await user.call("undo", { change_ids: change, dry_run: true });
      const result = await user.call("undo", { change_ids: change, preview: shown.preview });
      expect([result.undone, result.skipped]).toEqual([shown.undone, shown.skipped]);
      expect(result.undone_count > 0, "an undo counts a step only if it changed something").toBe(
        "change" in result,
      );
      hold?.untold.delete(note);
      hold?.interrupts.delete(note);
      seen.undone += result.undone_count;
    }

    for (const [step, { name, who, n, m }] of (
      await fc.sample(fc.noBias(steps), { seed, numRuns: 220 })
    ).entries()) {
      const heldIds = name === "reopen" || n % 4 === 0 ? [] : [...holds.keys()];
      const task_id = heldIds[n % heldIds.length] ?? `T-${1 + (n % TASKS)}`;
      const hold = holds.get(task_id);
      // Only the admin key reads every task after each step, so it never holds one.
      const agent = users[1 + (who % 2)];
      const other = users.filter((user) => user !== hold?.user)[who % 2];

      if (name === "claim") {
        const { task, claim } = await agent.call("claim_task", { agent: "admin" });
        const accepted = now.tasks.find(({ id }) => id === task?.id)?.spec;
        if (task)
          holds.set(task.id, {
            user: agent,
            own: { task_id: task.id, claim },
            accepted,
            untold: new Set(),
            interrupts: new Set(),
          });
      } else if (HOLDER_STEPS.includes(name)) {
        if (holds.size > 0) await actAsHolder(name, [...holds.values()][n % holds.size]);
      } else if (name === "undo") {
        if (undoable.length > 0)
          await undo(users[who % 3], undoable.at(-1 - (n % Math.min(undoable.length, 4))));
      } else if (name === "reopen" ? !hold : name !== "link" || (hold && task_id !== "T-1")) {
        const [heading, body] = now.sections[m % SECTIONS].slice(2).split("\n");
        const word = `word${step}x`;
        const { change } = await other.call(...EDITS[name]({ task_id, word, heading, body }));
        const note = name === "note" || name === "interrupt" ? word : undefined;
        if (note) hold?.untold.add(note);
        if (name === "interrupt") hold?.interrupts.add(note);
        if (name === "reopen") completedAgainst.delete(task_id);
        else if (change && name !== "link") undoable.push({ change, note, hold });
      }

      const before = now;
      now = await observe(w);
      for (const [index, task] of now.tasks.entries()) {
        const held = holds.get(task.id);
        const where = `step ${step}, ${name}, ${task.id}`;
        if (
          held &&
          differ(before.tasks[index].spec, task.spec) &&
          differ(held.accepted, task.spec)
        ) {
          const isNews = (part) =>
            task.spec[part] !== before.tasks[index].spec[part] &&
            task.spec[part] !== held.accepted[part];
          if (Object.keys(task.spec).some(isNews)) held.isShown = false;
        }
        expect(Boolean(task.claimed_by), where).toBe(Boolean(held));
        if (held) expect(task.doc_changes.length > 0, where).toBe(differ(held.accepted, task.spec));
        if (held) expect(task.claimed_by_credential, where).toMatch(/^(one|two)$/);
        const against = completedAgainst.get(task.id);
        expect(Boolean(task.outdated), where).toBe(
          Boolean(against) && differ(against, task.linked),
        );
        seen.outdated += Number(Boolean(task.outdated));
      }
    }
    expect(await audit(w.sql)).toEqual([]);
    for (const [what, count] of Object.entries(seen))
      expect(count, `the run has met: ${what}`).toBeGreaterThan(0);
  },
);
