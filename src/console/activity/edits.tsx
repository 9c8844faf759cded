import type { ChangeRow } from "../../model/change.ts";
import { PRIORITIES, STATUS_ORDER, STATUSES } from "../board/marks.tsx";

const FIELD_NAMES: Record<string, string> = {
  parent_id: "parent",
  blocked_by: "blocked by",
  doc_id: "name",
  docs: "documents",
  original: "file",
};

function shown(field: string, value: string): string {
  const status = field === "status" && STATUS_ORDER.find((known) => known === value);
  if (status) return STATUSES[status].name;
  return (field === "priority" && PRIORITIES[Number(value) - 1]) || value;
}

/** Each field with its value before and after. */
export function Edits({ fields }: { fields: ChangeRow["fields"] }) {
  return fields.map(({ name, from, to }) => (
    <p class="edit">
      <span class="faint">{FIELD_NAMES[name] ?? name}</span>
      {from && <del>{shown(name, from)}</del>}
      {to && <ins>{shown(name, to)}</ins>}
    </p>
  ));
}
