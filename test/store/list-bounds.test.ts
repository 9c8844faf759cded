import * as fc from "fast-check";
import { expect, test } from "vitest";
import { createMany, times } from "../support/clients.ts";
import { http, workspace } from "../support/workspace.ts";

/** A log of several blocks: an import, batches in and out of a project, and a few rare entries. */
async function longLog() {
  const w = await workspace();
  await w.call("create_task", { title: "Project", is_project: true });
  const body = `title\n${times(3300, (n) => `Row ${n}`).join("\n")}`;
  const headers = { "content-type": "text/csv" };
  const imported = await http("POST", "/v1/import", { token: w.key, body, headers });
  expect(imported.status).toBe(200);
  await w.call("claim_task", { agent: "scout" });
  await w.call("delete_task", { task_id: 1500, permanent: true });
  await createMany(w, 1200, (n) => ({ title: `Inside ${n}`, parent_id: 1 }));
  await w.call("delete_task", { task_id: 20 });
  await createMany(w, 1000, (n) => ({ title: `Outside ${n}` }));
  await w.call("claim_task", { agent: "scout", under: "T-1" });
  return w;
}

/** What the pages should hold, from every entry of the log. */
function plainAnswer(log, query) {
  const matching = log.filter(
    ({ action, agent, change, project }) =>
      (!query.action || action === query.action) &&
      (!query.actor || query.actor === "me" || agent === query.actor) &&
      (!query.change_id || change === query.change_id) &&
      (!query.under || project === 1),
  );
  const rows = [];
  let run = 0;
  for (const { change, item } of query.newest_first ? matching.toReversed() : matching) {
    run = change === rows.at(-1)?.[0] ? run + 1 : 1;
    if (run > query.rows_per_change) {
      rows.at(-1)[2]++;
      continue;
    }
    // A run that a page cuts short begins again on the next.
    if (rows.length % 10 === 0) run = 1;
    rows.push([change, `T-${item}`, 0]);
  }
  return rows;
}

test("the summary of the log changes no answer, and spares a rare filter the reading of it", async () => {
  const w = await longLog();
  const log = await w.sql(
    "SELECT change, action, agent, item, project FROM log JOIN tasks ON id = item ORDER BY seq",
  );
  const query = fc.record(
    {
      action: fc.constantFrom("created", "claimed", "deleted", "purged", "renamed"),
      actor: fc.constantFrom("me", "scout", "nobody"),
      change_id: fc.constantFrom(log[2].change, log[3500].change),
      under: fc.constant("T-1"),
      rows_per_change: fc.constantFrom(1, 3),
      newest_first: fc.boolean(),
    },
    { requiredKeys: [] },
  );
  const whole = [true, false].map((newest_first) => ({ rows_per_change: 2, newest_first }));
  const samples = await fc.sample(query, { seed: 20, numRuns: 200 });
  const sparse = samples.filter((args) => Object.keys(args).length <= 4).slice(0, 60);
  for (const args of [...whole, ...sparse]) {
    const rows = [];
    let page = { has_more: true };
    for (let pages = 0; page.has_more && pages < 3; pages++) {
      page = await w.call("list_changes", { ...args, limit: 10, cursor: page.next_cursor });
      rows.push(...page.changes.map(({ id, target, more_rows = 0 }) => [id, target, more_rows]));
    }
    expect(rows, JSON.stringify(args)).toEqual(plainAnswer(log, args).slice(0, 30));
  }

  const cheap = [{ actor: "nobody" }, { action: "renamed" }, { action: "deleted" }];
  for (const args of [...cheap, { change_id: log[3500].change, newest_first: true }]) {
    const { read } = await w.rowsOf(() => w.call("list_changes", args));
    expect(read, JSON.stringify(args)).toBeLessThan(1600);
  }
});

test("a page of documents reads nothing of the trash, and a page of the trash nothing of the rest", async () => {
  const w = await workspace();
  for (const doc_id of ["live.md", "trashed.md"])
    await w.call("write_document", { doc_id, content: "Text" });
  await w.call("delete_document", { doc_id: "trashed.md" });
  const addDocuments = (deletedAt) =>
    w.sql(
      `INSERT INTO documents (path, path_key, version, oldest_version, bytes, created_at, updated_at, deleted_at, last_entry, layout)
       SELECT value, value, 1, 1, 0, 0, 0, ${deletedAt}, 0, '[]' FROM json_each(?)`,
      JSON.stringify(times(3000, (n) => `${deletedAt}/${n}.md`)),
    );
  const rowsRead = async (args) => (await w.rowsOf(() => w.call("list_documents", args))).read;

  await addDocuments("key");
  expect(await rowsRead({})).toBeLessThan(20);
  await addDocuments("NULL");
  // The total counts up to 1,001 rows.
  expect(await rowsRead({ trash: true })).toBeLessThan(1200);
});
