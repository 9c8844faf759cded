import { z } from "zod";

/** Eighteen of Docket's tools with their arguments, each described, in plain zod. No output schemas. */
export function makeSchemas(): Record<string, z.ZodObject> {
  const some = (schema: () => z.ZodType, names: string) =>
    Object.fromEntries(
      names.split(" ").map((name) => [name, schema().optional().describe(`The ${name}`)]),
    );
  const texts = (names: string) => some(() => z.string(), names);
  const numbers = (names: string) => some(() => z.int().min(1), names);
  const flags = (names: string) => some(() => z.boolean(), names);
  const lists = (names: string) => some(() => z.array(z.string()), names);
  const status = () =>
    z.enum(["pending", "in_progress", "waiting", "completed", "cancelled"]).optional();
  const task = () => ({
    title: z.string().max(500),
    ...texts("description assignee due parent_id"),
    ...numbers("priority"),
    ...lists("labels blocked_by docs"),
  });

  const shapes = {
    create_task: { ...task(), ...texts("claim") },
    create_tasks: { tasks: z.array(z.object({ ...task(), ...texts("ref") })), ...texts("claim") },
    get_task: texts("task_id cursor"),
    update_task: {
      status: status(),
      ...texts("task_id title description assignee due parent_id note claim"),
      ...numbers("priority expected_version"),
      ...lists(
        "add_labels remove_labels add_blocked_by remove_blocked_by add_docs remove_docs clear",
      ),
      ...flags("accept_doc_changes force"),
    },
    update_tasks: {
      status: status(),
      ...texts("assignee due note claim"),
      ...numbers("priority"),
      ...lists("task_ids add_labels remove_labels clear"),
    },
    list_tasks: {
      status_filter: status(),
      ...texts("label assignee parent_id due_before completed_since sort cursor"),
      ...numbers("priority_min limit"),
      ...flags("ready"),
    },
    delete_task: { ...texts("task_id claim"), ...flags("permanent") },
    claim_task: {
      ...texts("task_id with_label agent"),
      ...numbers("lease_seconds wait_seconds"),
      ...flags("resume"),
    },
    list_documents: { ...texts("prefix cursor"), ...numbers("limit") },
    read_doc_contents: {
      ...texts("doc_id section cursor"),
      ...numbers("version"),
      ...flags("outline"),
    },
    write_document: { ...texts("doc_id content mode claim"), ...numbers("expected_version") },
    edit_document: {
      ...texts("doc_id old_str new_str claim"),
      ...numbers("expected_version"),
      ...flags("replace_all"),
    },
    rename_document: texts("doc_id new_doc_id claim"),
    delete_document: { ...texts("doc_id claim"), ...flags("permanent") },
    search: { ...texts("query kind"), ...numbers("limit") },
    fetch: texts("id"),
    list_changes: { ...texts("target actor since cursor"), ...numbers("limit") },
    undo: { ...lists("change_ids"), ...texts("of_claim actor since claim"), ...flags("dry_run") },
  };
  return Object.fromEntries(Object.entries(shapes).map(([name, shape]) => [name, z.object(shape)]));
}
