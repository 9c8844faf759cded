import { PRIORITY_OPTIONS } from "../board/marks.tsx";
import { useBackend } from "../data/backend.ts";
import { Check } from "../review/checks.tsx";
import { DocumentLink, Reference } from "../ui/reference.tsx";
import { useMentions } from "./mentions.tsx";
import { MetadataRow } from "./metadata-row.tsx";
import { documentPicker, linkPicker, suggestRepeats, taskPicker } from "./pickers.ts";
import { ChoiceRow, DateRow, type Form, ListRow, TextRow } from "./row-kinds.tsx";

const KIND_OPTIONS = [[false, "Task"] as const, [true, "Project"] as const];

const REVIEW_OPTIONS = [
  ["", "None"] as const,
  ["any", "By anyone but its author"] as const,
  ["person", "By a person"] as const,
];
const reviewOption = (rule = "") => REVIEW_OPTIONS.find(([option]) => option === rule);

/** The fields that a person sets. A row here puts a field in both the panel and the dialog for a new task. */
export function FieldRows(form: Form) {
  const backend = useBackend();
  const { values } = form;
  const parent = useMentions(values.parent_id ? [values.parent_id] : []);
  const blockers = useMentions(values.blocked_by);
  const tasks = taskPicker(backend, form.owner);
  return (
    <>
      <ChoiceRow
        form={form}
        name="Priority"
        value={values.priority}
        options={PRIORITY_OPTIONS}
        edit={(priority) => ({ priority })}
      />
      <ChoiceRow
        form={form}
        name="Kind"
        value={values.is_project ?? false}
        options={KIND_OPTIONS}
        edit={(is_project) => ({ is_project })}
      />
      <TextRow
        form={form}
        name="Assignee"
        field="assignee"
        placeholder="Nobody"
        suggest={backend.suggestMembers}
      />
      <DateRow form={form} name="Start" field="start" />
      <DateRow form={form} name="Due" field="due" />
      <TextRow
        form={form}
        name="Repeat"
        field="repeat"
        placeholder="Never"
        suggest={suggestRepeats}
      />
      <ListRow
        form={form}
        name="Labels"
        noun="label"
        items={values.labels}
        show={(label) => (
          <span class="chip label">
            <span>{label}</span>
          </span>
        )}
        placeholder="Add a label"
        addition={(label) => ({ add_labels: [label] })}
        removal={(label) => ({ remove_labels: [label] })}
      />
      <ListRow
        form={form}
        name="Parent"
        noun="parent"
        items={parent.shown}
        show={parent.mention}
        placeholder="Find a task"
        picker={tasks}
        addition={values.parent_id ? undefined : (id) => ({ parent_id: id })}
        removal={() => ({ clear: ["parent_id"] })}
      />
      <ListRow
        form={form}
        name="Blocked by"
        noun="blocker"
        items={blockers.shown}
        show={blockers.mention}
        more={blockers.more}
        placeholder="Find a task"
        picker={tasks}
        addition={(id) => ({ add_blocked_by: [id] })}
        removal={(id) => ({ remove_blocked_by: [id] })}
      />
      <ListRow
        form={form}
        name="Documents"
        noun="document"
        items={values.docs}
        show={(link) => <DocumentLink link={link} />}
        placeholder="Find a document"
        picker={documentPicker(backend)}
        addition={(link) => ({ add_docs: [link] })}
        removal={(link) => ({ remove_docs: [link] })}
      />
      <ListRow
        form={form}
        name="Links"
        noun="link"
        items={values.links ?? []}
        show={(link) => <Reference link={link} />}
        placeholder="A URL or a document"
        picker={linkPicker(backend)}
        addition={(link) => ({ add_links: [link] })}
        removal={(link) => ({ remove_links: [link] })}
      />
      <ListRow
        form={form}
        name="Checks"
        noun="check"
        items={values.checks ?? []}
        show={(check) => <Check task={values} check={check} />}
        isStacked
        placeholder="What must be shown before it is done"
        addition={(check) => ({ add_checks: [check] })}
        removal={(check) => ({ remove_checks: [check] })}
      />
      <ChoiceRow
        form={form}
        name="Review"
        value={reviewOption(values.review)?.[0] ?? ""}
        options={REVIEW_OPTIONS}
        edit={(review) => (review ? { review } : { clear: ["review"] })}
        remark={
          form.inheritedReview && (
            <span class="faint">
              A task above it needs a review {reviewOption(form.inheritedReview)?.[1].toLowerCase()}
            </span>
          )
        }
      />
      <ListRow
        form={form}
        name="Paths"
        noun="path"
        items={values.paths ?? []}
        show={(path) => <code>{path}</code>}
        placeholder="A file, folder or glob to reserve"
        addition={(path) => ({ add_paths: [path] })}
        removal={(path) => ({ remove_paths: [path] })}
      />
      <MetadataRow form={form} />
    </>
  );
}
