import type { OwnFields } from "../../model/import.ts";
import { isUrl } from "../../model/references.ts";
import type { Status } from "../../model/task.ts";
import type { Hold } from "./holds.ts";

/** A status or a priority as the file has it. */
export interface Word {
  value: string;
  known: boolean;
}

/** A task as its source gives it. Dates are still text, links are unchecked, and "" is no value. */
export interface Draft {
  row: number;
  id: string;
  /** A second id by which links may name it. */
  alias: string;
  number: number | undefined;
  title: string;
  description: string;
  /** Lines that have no field of ours, and follow the description. */
  extras: string[];
  status: Status;
  /** What the status was read from, unless something else in the row decided it. */
  statusWord?: Word | undefined;
  /** Set where the task is an exception to what its status holds. */
  holds?: Hold;
  isArchived?: boolean;
  priority: number;
  priorityWord?: Word;
  labels: string[];
  assignee: string;
  due: string;
  start: string;
  own?: OwnFields;
  parent: string;
  blocked_by: string[];
  blocks: string[];
  docs: string[];
  created_at: string;
  updated_at: string;
  completed_at: string;
  notes: { author: string; at: string; text: string }[];
  warnings: string[];
}

export function newDraft(row: number, fields: Partial<Draft>): Draft {
  return {
    row,
    id: "",
    alias: "",
    number: undefined,
    title: "",
    description: "",
    extras: [],
    status: "pending",
    priority: 1,
    labels: [],
    assignee: "",
    due: "",
    start: "",
    parent: "",
    blocked_by: [],
    blocks: [],
    docs: [],
    created_at: "",
    updated_at: "",
    completed_at: "",
    notes: [],
    warnings: [],
    ...fields,
  };
}

/** Keeps a value that has no field of ours in the description. */
export function keep(draft: Draft, name: string, value: string): void {
  if (value === "") return;
  draft.extras.push(value.includes("\n") ? `${name}:\n${value}\n` : `${name}: ${value}`);
}

/** Adds a URL to the task's links. Any other reference, such as a path, is kept in the description. */
export function addLink(draft: Draft, name: string, reference: string): void {
  if (!isUrl(reference)) keep(draft, name, reference);
  else if (draft.own?.links) draft.own.links.push(reference);
  else draft.own = { ...draft.own, links: [reference] };
}

/** Text from another system, without padding and with one kind of line end. */
export function tidy(text: string): string {
  return (text.includes("\r") ? text.replace(/\r\n?/g, "\n") : text).trim();
}
