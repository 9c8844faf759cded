import { describe, expect, test } from "vitest";
import { times } from "../support/clients.ts";
import { travel, workspace } from "../support/workspace.ts";

describe("arguments are read as models send them", () => {
  test.each([
    [
      { labels: '["a"]', priority: "3" },
      { labels: ["a"], priority: 3 },
    ],
    [
      { labels: "a", priority: "Urgent" },
      { labels: ["a"], priority: 5 },
    ],
    [
      { labels: "[WIP]", priority: 0 },
      { labels: ["[WIP]"], priority: 1 },
    ],
    [{ labels: ["", "a", "A", 7] }, { labels: ["a", "7"] }],
    [
      { title: '["not a list"]', description: "null" },
      { title: '["not a list"]', description: "null" },
    ],
    [
      { title: 2026, assignee: "me" },
      { title: "2026", assignee: "admin" },
    ],
  ])("%j", async (sent, stored) => {
    const w = await workspace();
    expect((await w.call("create_task", { title: "x", ...sent })).task).toMatchObject(stored);
  });

  test("every spelling of an id, an enum and a boolean", async () => {
    const w = await workspace();
    await w.call("create_task", { title: "x" });
    for (const task_id of ["T-1", "t-1", "#1", "1", 1]) {
      for (const status of ["In Progress", "in-progress", "IN_PROGRESS"]) {
        expect((await w.call("update_task", { task_id, status })).task.status).toBe("in_progress");
      }
    }
    await w.call("delete_task", { task_id: 1, permanent: "False" });
    expect(await w.fail("get_task", { task_id: 1 })).toContain("trash");
  });

  test.each(["", null, []])(
    "an update whose other optionals are all %j wipes nothing",
    async (empty) => {
      const w = await workspace();
      const fields = {
        title: "Keep",
        description: "all",
        labels: ["of"],
        assignee: "it",
        due: "2030-01-01",
        priority: 4,
      };
      await w.call("create_task", fields);
      const { inputSchema } = (await w.client.listTools()).tools.find(
        ({ name }) => name === "update_task",
      );
      const blanks = Object.fromEntries(
        Object.keys(inputSchema.properties).map((name) => [name, empty]),
      );
      const { task } = await w.call("update_task", { ...blanks, task_id: 1, status: "waiting" });
      expect(task).toMatchObject({ ...fields, status: "waiting", version: 2 });
    },
  );
});

test.each([
  [{}, "invalid_argument: title is required, and must be a string."],
  [{ title: "  " }, 'invalid_argument: title must not be blank; got "".'],
  [
    { title: "x", due: "12/03/2026" },
    /^invalid_argument: due must be YYYY-MM-DD .*; got "12\/03\/2026"\.$/,
  ],
  [{ title: "x", due: "2026-02-30" }, /^invalid_argument: due must be/],
  [{ title: "x", priority: 9 }, /from 1 to 5, where 5 is the most urgent; got 9\.$/],
  [
    { title: "x", prority: 2 },
    /^invalid_argument: Unknown argument "prority". Did you mean "priority"\?/,
  ],
  [{ title: "x", tags: null }, /Unknown argument "tags". Did you mean "labels"/],
  [{ title: "x", constructor: 1 }, /Unknown argument "constructor"/],
  [{ title: "x", labels: [{}] }, /labels\[0\] must be a string; got \{\}/],
  [{ title: "a\0b" }, /title must be valid Unicode text; it holds a NUL/],
  [{ title: "x", labels: ["\ud83d"] }, /labels\[0\] .* half of a surrogate pair/],
  [{ title: "😀".repeat(501) }, /^limit_exceeded: title must be at most 500 characters; got 501/],
  [
    { title: "x", description: "é".repeat(32_769) },
    /^limit_exceeded: description must be at most 64 KiB/,
  ],
  [
    { title: "x", labels: times(51, String) },
    "limit_exceeded: labels must hold at most 50; got 51.",
  ],
])("a bad call says how to mend it, and stores nothing: case %#", async (args, message) => {
  const w = await workspace();
  expect(await w.fail("create_task", args)).toMatch(message);
  expect((await w.call("list_tasks")).total).toBe(0);
});

describe("an idempotency key", () => {
  test("returns the first result, even when the calls arrive at once or after an eviction", async () => {
    const w = await workspace();
    const create = () => w.call("create_task", { title: "Once", idempotency_key: "k" });
    const results = await Promise.all(times(8, create));
    await w.evict();
    for (const result of [...results, await create()]) expect(result).toEqual(results[0]);
    expect((await w.call("list_tasks")).total).toBe(1);
  });

  test("is an error with other arguments, belongs to one credential, and lasts a day", async () => {
    const w = await workspace();
    await w.call("create_task", { title: "One", idempotency_key: "k" });
    const other = { title: "Two", idempotency_key: "k" };
    expect(await w.fail("create_task", other)).toMatch(/^conflict: .*other arguments/);
    expect((await (await w.agent("second")).call("create_task", other)).task.id).toBe("T-2");
    travel(25 * 3600_000);
    expect((await w.call("create_task", other)).task.id).toBe("T-3");
  });

  test("is not used up by a refusal", async () => {
    const w = await workspace();
    const update = { task_id: 1, priority: 3, idempotency_key: "k" };
    await w.fail("update_task", update);
    await w.call("create_task", { title: "x" });
    expect((await w.call("update_task", update)).task.priority).toBe(3);
  });
});
