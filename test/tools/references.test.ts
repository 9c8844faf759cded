import { expect, test } from "vitest";
import { ids } from "../support/clients.ts";
import { planned } from "../support/workspace.ts";

const PULL = "https://example.com/pull/7";

test("a linked log is no part of the spec, and follows a rename", async () => {
  const w = await planned({ build: {} });
  await w.call("write_document", { doc_id: "log.txt", content: "3 failed" });
  await w.update(1, { add_links: [PULL, "log.txt"] });
  const { claim, linked_text } = await w.call("claim_task");
  expect(linked_text).toBeUndefined();

  await w.call("write_document", { doc_id: "log.txt", content: "All passed", mode: "append" });
  await w.call("rename_document", { doc_id: "log.txt", new_doc_id: "ci.txt" });
  const { task } = await w.update(1, { claim, status: "completed" });
  expect(task.links).toEqual([PULL, "ci.txt"]);
  expect((await w.update(1, { remove_links: "ci.txt" })).task.links).toEqual([PULL]);
});

test.each(["javascript://%0Aalert(1)", "example.com/pull/7"])(
  "%s is refused as a link",
  async (link) => {
    const w = await planned({ build: {} });
    expect(await w.fail("update_task", { task_id: 1, add_links: link })).toContain("URL");
  },
);

test("metadata merges, can be filtered on, and is undone key by key", async () => {
  const w = await planned({
    a: { metadata: { team: "web", seats: 4 } },
    b: { metadata: { team: "api" } },
  });
  const { change, task } = await w.update(1, { metadata: { team: "", tier: "gold" } });
  expect(task.metadata).toEqual({ seats: "4", tier: "gold" });
  await w.update(1, { metadata: { tier: "silver" } });
  await w.call("undo", { change_ids: change });
  expect((await w.task(1)).metadata).toEqual({ seats: "4", team: "web", tier: "silver" });

  const found = async (metadata) => ids((await w.call("list_tasks", { metadata })).tasks);
  expect(await found({ team: "web", seats: 4 })).toEqual(["T-1"]);
  expect(await found({ team: "api", seats: 4 })).toEqual([]);
  expect(await found({ tier: "" })).toEqual(["T-2"]);
});

test("a label with a comma is said to be one label", async () => {
  const w = await planned({ a: {} });
  const { notice } = await w.call("create_task", { title: "b", labels: "bug,ui" });
  expect(notice).toContain('["bug","ui"]');
});
