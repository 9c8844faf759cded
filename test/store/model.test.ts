import * as fc from "fast-check";
import { expect, test } from "vitest";
import { ids, readWhole, times } from "../support/clients.ts";
import { Model } from "../support/model.ts";
import { workspace } from "../support/workspace.ts";

const STATUSES = ["pending", "in_progress", "waiting", "completed", "cancelled"];
const LINES = 6;

// Each operation changes the model and returns the call that should do the same, and whether it is
// accepted. `place` names the one value that it overwrites, if it is that simple.
const OPERATIONS = {
  create(model, { a, b, n, step }) {
    const [parent, blockers] = [n % 3 === 0 ? a : undefined, n % 2 ? [b] : []];
    const fields = { title: `word${step}x`, priority: 1 + (n % 5) };
    const ok = model.create({ ...fields, parent, blockers });
    return { ok, call: ["create_task", { ...fields, parent_id: parent, blocked_by: blockers }] };
  },
  retitle: (model, { a, step }) => ({
    ...update(model, a, { title: `word${step}x` }, (task) =>
      Object.assign(task, { title: `word${step}x` }),
    ),
    place: { key: `title ${a}`, holder: () => model.task(a), field: "title" },
  }),
  status: (model, { a, n }) =>
    update(model, a, { status: STATUSES[n % 5] }, (task) => model.setStatus(task, STATUSES[n % 5])),
  block: (model, { a, b }) =>
    update(
      model,
      a,
      { add_blocked_by: b },
      (task) => Boolean(model.task(b)) && task.blockers.push(b),
    ),
  unblock: (model, { a }) =>
    update(model, a, { clear: "blocked_by" }, (task) => task.blockers.splice(0)),
  move: (model, { a, b }) =>
    update(
      model,
      a,
      { parent_id: b },
      (task) => Boolean(model.task(b)) && Object.assign(task, { parent: b }),
    ),
  delete: (model, { a }) => ({
    ok: Boolean(model.task(a)) && model.try(() => model.delete(model.task(a))),
    call: ["delete_task", { task_id: a }],
  }),
  claim(model) {
    const task = model.next();
    const after = (result) => {
      expect(result.task?.id).toBe(task && `T-${task.id}`);
      if (task) Object.assign(task, { status: "in_progress", claim: result.claim });
    };
    return { ok: true, call: ["claim_task", {}], after, involvesClaim: true };
  },
  finish(model, { n, step }) {
    const held = model.tasks.find(({ claim }) => claim);
    if (!held) return undefined;
    const status = ["completed", "pending", "waiting"][n % 3];
    const blocked = model.blockersOver(held).some((task) => STATUSES.indexOf(task.status) < 3);
    if (status === "pending" && model.isReady({ ...held, status }))
      model.givenBack.set(held.id, step);
    const rule = (task) =>
      !(blocked && status === "completed") && Object.assign(task, { status, claim: undefined });
    return { ...update(model, held.id, { status, claim: held.claim }, rule), involvesClaim: true };
  },
  edit(model, { n, step }) {
    const line = n % LINES;
    const [old_str, new_str] = [
      model.state.lines[line],
      `<${line}> ${String.fromCodePoint(0x4e00 + step)}`,
    ];
    model.state.lines[line] = new_str;
    const place = { key: `line ${line}`, holder: () => model.state.lines, field: line };
    return { ok: true, call: ["edit_document", { doc_id: "a.md", old_str, new_str }], place };
  },
};

function update(model, id, args, rule) {
  const ok = Boolean(model.task(id)) && model.try(() => rule(model.task(id)));
  return { ok, call: ["update_task", { task_id: id, ...args }] };
}

async function expectAgreement(w, model) {
  model.settle();
  const { tasks } = await w.call("list_tasks", { limit: 200 });
  const shown = tasks.map(
    ({ id, title, status, priority, ready, parent_id, blocked_by, claimed_by }) => ({
      ...{ id, title, status, priority, ready, parent_id },
      blocked_by: blocked_by.sort(),
      claimed: Boolean(claimed_by),
    }),
  );
  expect(shown).toEqual(model.listing());
  expect(await readWhole(w, "a.md")).toBe(model.state.lines.join("\n"));
}

const steps = fc.record({
  name: fc.constantFrom("create", "create", "undoOlder", ...Object.keys(OPERATIONS)),
  a: fc.nat(),
  b: fc.nat(),
  n: fc.nat(),
  undos: fc.constantFrom(0, 0, 0, 1, 2, 3),
});

test.each([1, 2, 3, 4])(
  "random operations and undos agree with a simple model (seed %i)",
  async (seed) => {
    const w = await workspace();
    const model = new Model();
    model.state.lines = times(LINES, (line) => `<${line}> start`);
    await w.call("write_document", { doc_id: "a.md", content: model.state.lines.join("\n") });
    /** The simple writes that still stand, oldest first. */
    const standing = [];
    const script = await fc.sample(fc.noBias(steps), { seed, numRuns: 150 });

    for (const [step, { name, n, undos, ...picks }] of script.entries()) {
      if (name === "undoOlder") {
        const write = standing[n % standing.length];
        if (!write) continue;
        const latest =
          standing.findLast(({ key }) => key === write.key) === write && write.holder();
        const { undone } = await w.call("undo", { change_ids: write.change });
        expect(undone.length, `step ${step}`).toBe(latest ? 1 : 0);
        if (latest) {
          write.holder()[write.field] = write.earlier;
          standing.splice(standing.indexOf(write), 1);
        }
        await expectAgreement(w, model);
        continue;
      }

      const before = structuredClone(model.state);
      const [a, b] = [picks.a, picks.b].map((pick) => 1 + (pick % (model.lastId + 1)));
      const operation = OPERATIONS[name](model, { a, b, n, step });
      if (!operation) continue;
      const result = await w.raw(...operation.call);
      expect(
        !result.isError,
        `step ${step}: ${JSON.stringify([operation.call, result.content])}`,
      ).toBe(operation.ok);
      operation.after?.(result.structuredContent);
      await expectAgreement(w, model);

      const first = result.structuredContent?.change;
      if (!first || operation.involvesClaim) continue;
      // Undoing the change, then the undo, and so on, swings between the two states.
      const states = [model.state, before];
      for (let count = 1, change = first; count <= undos; count++) {
        ({ change } = await w.call("undo", { change_ids: change }));
        model.state = states[count % 2];
        await expectAgreement(w, model);
      }
      if (operation.place && undos % 2 === 0) {
        const earlier =
          name === "edit" ? before.lines[operation.place.field] : before.tasks.get(a).title;
        standing.push({ ...operation.place, change: first, earlier });
      }
    }

    for (const { id, title } of model.tasks)
      expect(ids((await w.call("search", { query: title })).results)).toEqual([`T-${id}`]);
    const everything = await w.call("undo", { actor: "me", since: "2020-01-01" });
    expect(everything.skipped).toEqual([]);
    expect([(await w.call("list_tasks")).total, (await w.call("list_documents")).total]).toEqual([
      0, 0,
    ]);
  },
);
