import { env } from "cloudflare:workers";
import { expect, test } from "vitest";
import { messageOf as forTerminal } from "../../src/cli/failure.ts";
import { messageOf as forConsole } from "../../src/console/ui/failure.ts";
import { readSecret } from "../../src/edge/auth/key.ts";
import { ERAS } from "../support/clients.ts";
import { clientFor, filing } from "../support/transfer.ts";
import { admin, workspace } from "../support/workspace.ts";

test.each(ERAS)("a %s result has a failure's code and details in _meta", async (era) => {
  const w = await workspace({ era });
  await w.call("create_task", { title: "One" });
  const metaOf = async (name, args) => (await w.raw(name, args))._meta;
  expect(
    await metaOf("update_task", { task_id: 1, title: "x", expected_version: 7 }),
  ).toMatchObject({ code: "conflict", details: { current_version: 1 } });
  expect(
    (await metaOf("create_tasks", { tasks: [{ title: "x", priority: 9 }] })).details.argument,
  ).toBe("tasks[0].priority");
  expect((await metaOf("get_task", { task_id: 1, verbose: true })).details.argument).toBe(
    "verbose",
  );
  expect((await metaOf("create_tasks", { tasks: [{ title: "x", parent_id: "T-9" }] })).code).toBe(
    "not_found",
  );
});

test("failures reach programs with details, and people in their own terms", async () => {
  const w = await filing();
  const { docket } = w;
  await w.call("write_document", { doc_id: "a.md", content: "one one" });
  await w.call("write_document", { doc_id: "gone.md", content: "x" });
  await w.call("delete_document", { doc_id: "gone.md" });
  await w.call("create_tasks", {
    tasks: [
      { ref: "held", title: "Held", docs: ["a.md"] },
      { title: "Gone" },
      { title: "Blocked", blocked_by: ["held"] },
    ],
  });
  await w.call("delete_task", { task_id: 2 });
  const { claim } = await w.call("claim_task", { agent: "bot" });
  await w.call("write_document", { doc_id: "a.md", content: " two", mode: "append" });
  const reader = clientFor((await w.newKey("reader", "read")).key);
  await admin("PATCH", `/${w.id}`, { disabled_tools: ["show_board"] });

  const call = (name, args) => () => docket.call(name, args);
  const cases = [
    [call("get_task", { task_id: 9 }), { reason: "no_such_task", task_id: "T-9" }],
    [call("get_task", { task_id: 2 }), { reason: "in_trash", task_id: "T-2" }],
    [call("read_doc_contents", { doc_id: "zzzzzzzzzz" }), { reason: "no_such_document" }],
    [call("read_doc_contents", { doc_id: "gone.md" }), { reason: "in_trash", doc_id: "gone.md" }],
    [call("create_task", { title: "x", parent_id: "soon" }), { argument: "parent_id" }],
    [call("update_task", { task_id: 3, add_blocked_by: ["x"] }), { argument: "add_blocked_by[0]" }],
    [
      call("update_task", { task_id: 3, add_labels: ["x"], remove_labels: ["x"] }),
      { argument: "add_labels" },
    ],
    [call("update_task", { task_id: 1, status: "completed" }), { reason: "held", holder: "bot" }],
    [call("update_task", { task_id: 1, status: "completed", claim }), { reason: "spec_changed" }],
    [call("update_task", { task_id: 1, claim: "C-1" }), { reason: "bad_claim_token" }],
    [call("claim_task", { task_id: 3 }), { reason: "not_claimable" }],
    [call("write_document", { doc_id: "a.md", content: "x" }), { reason: "name_taken" }],
    [
      call("write_document", {
        doc_id: "a.md",
        content: "x",
        mode: "replace",
        expected_version: 1,
      }),
      { current_version: 2 },
    ],
    [
      call("edit_document", { doc_id: "a.md", old_str: "three", new_str: "" }),
      { reason: "text_not_found" },
    ],
    [
      call("edit_document", { doc_id: "a.md", old_str: "one", new_str: "" }),
      { reason: "text_repeated" },
    ],
    [call("undo", {}), { reason: "bad_selection" }],
    [call("undo", { of_claim: "C-99" }), { argument: "of_claim" }],
    [call("undo", { change_ids: [999] }), {}],
    [call("show_board", {}), { reason: "tool_disabled", tool: "show_board" }],
    [() => reader.call("create_task", { title: "x" }), { needed_scope: "write" }],
    [() => w.upload("a.md", "new"), { reason: "would_lose_edits", current_version: 2 }],
    [() => w.import("title,due\nA,03/04/2026\n"), { needs_option: "date_order" }],
    [() => w.import("title\nA\n", { charset: "nonsense" }), { needs_option: "charset" }],
    [async () => w.import(await w.export()), { reason: "workspace_not_empty" }],
  ];
  for (const [fail, details] of cases) {
    const error = await fail().catch((thrown) => thrown);
    expect(error.details, error.message).toMatchObject(details);
    for (const words of [forConsole(error), forTerminal(error).replace("shift_jis", "")])
      expect(words).not.toMatch(/[a-z]_[a-z]|undefined/);
    expect(forConsole(error)).not.toMatch(/--\w|docket |\dT\d/);
  }
});

test("an object refuses an argument that only a newer Worker knows", async () => {
  const w = await workspace();
  const { credential } = await readSecret(env, "key", w.key);
  const call = { tool: "create_task", args: { title: "x", from_the_future: true } };
  const { failure } = JSON.parse(await w.stub().call(JSON.stringify([credential, call])));
  expect(failure.code).toBe("unavailable");
  expect((await w.call("list_tasks")).total).toBe(0);
});
