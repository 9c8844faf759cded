import { expect, test } from "vitest";
import { audit } from "../support/audit.ts";
import { operated } from "../support/copies.ts";
import { browser, member } from "../support/people.ts";
import { filing } from "../support/transfer.ts";
import { vendor } from "../support/vendor.ts";
import { admin, listWith } from "../support/workspace.ts";

test("a new workspace has its template's tasks and documents, and nothing of its past or people", async () => {
  const w = await operated({ pages: true });
  const ana = await member(w, "Ana Quintero");
  await ana.call("update_task", { task_id: 8, assignee: "me", note: "A secret remark" });
  await w.upload("logo.txt", "A secret first upload");
  await w.upload("logo.txt", "The second upload", { expected_version: 1 });
  await w.call("write_document", { doc_id: "secret.md", content: "A secret in the trash" });
  await w.call("update_task", { task_id: 9, add_docs: ["secret.md"] });
  await w.call("delete_document", { doc_id: "secret.md" });
  const { task } = await w.call("create_task", { title: "A secret task", labels: ["secret"] });
  await w.call("delete_task", { task_id: task.id });
  await w.move();

  const copy = await filing({ template: w.id });
  expect(await audit(copy.sql)).toEqual([]);
  const titles = async (one) => (await one.tasks()).map(({ id, title }) => `${id} ${title}`).sort();
  expect(await titles(copy)).toEqual(await titles(w));
  expect(await copy.download("noise.bin")).toEqual(await w.download("noise.bin"));
  expect(await copy.task(3)).toMatchObject({ status: "pending", ready: true, notes: [] });
  expect((await copy.call("list_changes")).changes).toEqual([]);
  expect((await copy.call("search", { query: "declined" })).results).not.toEqual([]);
  expect(await copy.dump()).not.toMatch(
    /secret (remark|first|in|task)|secret\.md|Quintero|backend-1|order ships/,
  );
  expect(await copy.fail("read_doc_contents", { doc_id: "logo.txt", version: 1 })).toBeDefined();

  const { claim } = await copy.call("claim_task", { task_id: 3 });
  const edit = { doc_id: "specs/checkout.md", old_str: "at once", new_str: "later" };
  const { affects, change } = await copy.call("edit_document", edit);
  expect(affects).toMatchObject([{ id: "T-3" }]);
  await copy.call("undo", { change_ids: [change] });
  await copy.call("update_task", { task_id: 3, claim, status: "completed" });
  expect((await w.task(3)).status).toBe("in_progress");
  expect((await (await filing()).import(await copy.export())).created).toBe(42);
});

test("a template that is missing, or too large, makes no workspace", async () => {
  const w = await operated({ pages: true });
  const id = `w-${crypto.randomUUID()}`;
  const refusal = async (more) => (await admin("POST", "", { id, ...more })).body.detail;
  expect(await refusal({ template: "absent" })).toMatch(/template "absent" is no workspace/);
  expect(await refusal({ template: w.id, limits: { storage_bytes: 1e6 } })).toMatch(/larger than/);
  expect((await admin("GET", `/${id}`)).status).toBe(404);
});

test("WORKSPACE_TEMPLATE serves creation on first use, and sign-up", async () => {
  const w = await operated();
  const { vars: jwt, mint } = await vendor();
  const vars = { ...jwt, JWT_CREATE_WORKSPACES: "true", SIGNUP: "open", WORKSPACE_TEMPLATE: w.id };
  const token = await mint(`w-${crypto.randomUUID()}`);
  const firsts = await Promise.all([listWith(token, { vars }), listWith(token, { vars })]);
  for (const { body } of firsts) expect(body.result.structuredContent.total).toBe(12);

  const person = browser(vars);
  await person.status();
  const { body } = await person.send("POST", "/v1/workspaces", { name: "Mine", member_name: "Bo" });
  expect((await admin("GET", `/${body.id}/export?format=csv`)).text).toContain(
    "Take card payments",
  );
});
