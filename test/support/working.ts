import { filing } from "./transfer.ts";

export const SPEC = `# Spec

## Auth
Tokens last 1 hour, and are sent in a header.

## Billing
Invoices go out monthly.
`;

/** A person with the admin key, and the agent ada, who holds T-2 on a key of her own. T-1 is its parent. */
export async function working({ parent = {}, task = { docs: "spec.md#Auth" }, spec = SPEC } = {}) {
  const person = await filing();
  await person.call("write_document", { doc_id: "spec.md", content: spec });
  await person.call("create_task", { title: "Release", ...parent });
  await person.call("create_task", { title: "Build auth", parent_id: 1, ...task });
  const agent = await person.agent("agents");
  const claimed = await agent.call("claim_task", { agent: "ada" });
  const own = { task_id: 2, claim: claimed.claim };
  const done = { ...own, status: "completed" };
  return {
    person,
    agent,
    claimed,
    own,
    done,
    accepted: { ...done, accept_doc_changes: true },
    beat: (more) => agent.call("update_task", { ...own, ...more }),
    update: (fields, task_id = 2) => person.call("update_task", { task_id, ...fields }),
    edit: (old_str, new_str) =>
      person.call("edit_document", { doc_id: "spec.md", old_str, new_str }),
  };
}
