import { filing } from "./transfer.ts";
import { connect } from "./workspace.ts";

/** A caller with a key of its own, which the operator made. */
export async function keyed(w, name, scope = "write") {
  const { key, id } = await w.newKey(name, scope);
  const agent = await connect(key);
  return {
    ...agent,
    key,
    id,
    update: (task_id, fields) => agent.call("update_task", { task_id, ...fields }),
  };
}

/** T-1 is a project under review. T-2, in it, has a check and blocks T-3. */
export async function reviewing({ review = "any", scope = "write" } = {}) {
  const w = await filing();
  await w.call("write_document", { doc_id: "spec.md", content: "Charge at once.\n" });
  await w.call("create_tasks", {
    tasks: [
      { ref: "launch", title: "Launch", is_project: true, review },
      {
        ref: "cards",
        title: "Take cards",
        parent_id: "launch",
        checks: ["Tests pass"],
        docs: "spec.md",
      },
      { title: "Announce", blocked_by: "cards" },
    ],
  });
  const ada = await keyed(w, "ada", scope);
  const rex = await keyed(w, "rex");
  async function submit(more) {
    const { claim } = await ada.call("claim_task", { task_id: 2 });
    return ada.update(2, { claim, status: "completed", evidence: ["12 of 12"], ...more });
  }
  return { w, ada, rex, submit };
}
