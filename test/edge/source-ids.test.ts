import { expect, test } from "vitest";
import { ids, times } from "../support/clients.ts";
import { filing, refusalOf } from "../support/transfer.ts";

const JIRA =
  "Summary,Issue key,Description\nShip,WEB-8,After WEB-7\nOther,WEB-70,\nFix login,WEB-7,";
const found = async (w, query) => ids((await w.call("search", { query })).results);

test("a task shows its id in the source, and a search for that id finds it first", async () => {
  const w = await filing();
  await w.import(JIRA);
  expect((await w.task("T-3")).source_id).toBe("WEB-7");
  expect((await w.tasks()).map(({ source_id }) => source_id)).toEqual(["WEB-8", "WEB-70", "WEB-7"]);
  expect((await w.call("list_tasks", { brief: true })).lines[2]).toContain("WEB-7");
  await w.call("update_task", { task_id: "T-3", title: "Repair sign-in" });
  const { results } = await w.call("search", { query: "web-7" });
  expect(results[0]).toMatchObject({ id: "T-3", source_id: "WEB-7", title: "Repair sign-in" });
});

test.each(["csv", undefined])("the id comes through an export as %s", async (format) => {
  const [w, copy] = [await filing(), await filing()];
  await w.import(JIRA);
  await w.call("create_task", { title: "Made here" });
  await copy.import(await w.export(format));
  const sourceIds = (await copy.tasks()).map(({ source_id }) => source_id);
  expect(sourceIds).toEqual(["WEB-8", "WEB-70", "WEB-7", undefined]);
  expect((await copy.task("T-3")).description).toBeUndefined();
  expect((await found(copy, "WEB-7"))[0]).toBe("T-3");
});

test("a row without an id has none, and a repeated id is kept as it was written", async () => {
  const w = await filing();
  await w.import("id,title\n,Paint\nK-1,Sand\nK-1,Dry");
  expect((await w.tasks()).map(({ source_id }) => source_id)).toEqual([undefined, "K-1", "K-1"]);
});

test("a permanent delete erases the id too", async () => {
  const w = await filing();
  await w.import("id,title\nSECRET-1,Paint");
  await w.call("delete_task", { task_id: "T-1", permanent: true });
  expect(await w.dump()).not.toContain("SECRET");
});

test("every row counts towards the question about a source, not a sample", async () => {
  const w = await filing();
  const file = (retitled) =>
    [
      "id,title",
      ...times(2200, (n) => `K-${n},${n >= 2200 - retitled ? "Other" : "Task"} ${n}`),
    ].join("\n");
  await w.import(file(0));
  expect(await refusalOf(w.import(file(1101)))).toMatch(/^ambiguous: .*1101 of the 2200/);
  expect(await w.import(file(1100), { dry_run: true })).toMatchObject({ updated: 1100 });
});

test("tasks that were retitled here do not make their own file look like another", async () => {
  const [w, file] = [await filing(), "id,title\nK-1,Paint"];
  await w.import(file);
  await w.call("update_task", { task_id: "T-1", title: "Varnish" });
  expect(await w.import(file)).toMatchObject({ unchanged: 1, warnings: [] });
});
