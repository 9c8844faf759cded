import type { ChangeRow } from "../../model/change.ts";
import { IN_REVIEW, PRIORITIES, STATUS_ORDER, STATUSES } from "../board/marks.tsx";
import { useBackend } from "../data/backend.ts";
import { wallClock } from "../ui/time.tsx";

const FIELD_NAMES: Record<string, string> = {
  parent_id: "parent",
  blocked_by: "blocked by",
  doc_id: "name",
  docs: "documents",
  original: "file",
  is_project: "kind",
};

/** Turns metadata from JSON into `key=value` pairs. A text that was cut short stays as it is. */
function pairsOf(json: string): string {
  try {
    const entries = Object.entries(JSON.parse(json));
    return entries.map(([key, value]) => `${key}=${value}`).join(", ");
  } catch {
    return json;
  }
}

/** A logged value in the words that the panel uses for it. */
function shown(field: string, value: string, timeZone: string): string {
  switch (field) {
    case "status": {
      const status = STATUS_ORDER.find((known) => known === value);
      return status ? STATUSES[status].name : value;
    }
    case "priority":
      return PRIORITIES[Number(value) - 1] ?? value;
    case "is_project":
      return "Project";
    case "start":
    case "due":
      return wallClock(value, timeZone);
    case "metadata":
      return pairsOf(value);
    default:
      return value;
  }
}

/** The log has submitted work as the status `waiting` and a second field. A person knows it as one status. */
function withReviewAsStatus(fields: ChangeRow["fields"]): ChangeRow["fields"] {
  const review = fields.find(({ name }) => name === "waiting_for");
  if (!review) return fields;
  const { from = "waiting", to = "waiting" } = fields.find(({ name }) => name === "status") ?? {};
  const status = {
    name: "status",
    from: review.from ? IN_REVIEW.name : from,
    to: review.to ? IN_REVIEW.name : to,
  };
  return [status, ...fields.filter((field) => field !== review && field.name !== "status")];
}

/** Each field with its value before and after. */
export function Edits({ fields }: { fields: ChangeRow["fields"] }) {
  const { timeZone } = useBackend();
  return withReviewAsStatus(fields).map(({ name, from, to }) => (
    <p class="edit">
      <span class="faint">{FIELD_NAMES[name] ?? name}</span>
      {from && <del>{shown(name, from, timeZone)}</del>}
      {to && <ins>{shown(name, to, timeZone)}</ins>}
    </p>
  ));
}
