import { X } from "lucide-preact";
import { useEffect } from "preact/hooks";
import { amendPage, setParameter } from "../data/address.ts";
import { useBackend } from "../data/backend.ts";
import { assigneeFor, loadMembers } from "../data/members.ts";
import { docket, signInState } from "../data/session.ts";
import { type Picker, taskPicker } from "../task/pickers.ts";
import { Field } from "../ui/field.tsx";

import type { Filters } from "./board.tsx";
import { PRIORITIES, STATUS_ORDER, STATUSES } from "./marks.tsx";

const SORTS = { due: "Due soonest", updated: "Last updated", created: "Newest" } as const;

export function filtersIn({ searchParams, pathname }: URL): Filters {
  const given = (name: string) => searchParams.get(name) || undefined;
  const listed = pathname === "/list";
  return {
    under: given("under"),
    label: given("label"),
    assignee: given("assignee"),
    parent_id: given("parent"),
    priority_min: given("priority"),
    ready: given("ready") ? true : undefined,
    outdated: given("outdated") ? true : undefined,
    doc: given("doc"),
    status_filter: listed ? STATUS_ORDER.find((status) => status === given("status")) : undefined,
    sort: listed
      ? (["due", "updated", "created"] as const).find((sort) => sort === given("sort"))
      : undefined,
  };
}

async function ownAssignee(): Promise<string> {
  const { name = "", member_id: id } = signInState.value?.session ?? {};
  return id
    ? loadMembers(docket).then(
        (members) => assigneeFor({ id, name }, members),
        () => id,
      )
    : name;
}

function clearFilters({ searchParams }: URL): void {
  for (const name of [...searchParams.keys()]) if (name !== "under") searchParams.delete(name);
}

export function FilterBar({ url }: { url: URL }) {
  const backend = useBackend();
  // "me" would mean someone else to each reader of a shared address.
  const isMine = url.searchParams.get("assignee")?.toLowerCase() === "me";
  useEffect(() => {
    if (isMine) ownAssignee().then((assignee) => setParameter("assignee", assignee));
  }, [isMine]);

  const field = (name: string) => ({
    value: url.searchParams.get(name) ?? "",
    class: url.searchParams.has(name) ? "set" : "",
    onChange: (event: { currentTarget: { value: string } }) =>
      setParameter(name, event.currentTarget.value.trim()),
  });
  const typed = (name: string, label: string, picker?: Picker) => {
    const { onChange: _, ...shown } = field(name);
    return (
      <Field
        label={label}
        name={`filter ${name}`}
        placeholder={label}
        {...shown}
        {...picker}
        onCommit={(value) => setParameter(name, value)}
      />
    );
  };
  const choice = (name: string, label: string, none: string, options: [string, string][]) => (
    <select aria-label={label} {...field(name)}>
      <option value="">{none}</option>
      {options.map(([value, words]) => (
        <option value={value}>{words}</option>
      ))}
    </select>
  );
  const toggle = (name: string, label: string) => {
    const isOn = url.searchParams.has(name);
    return (
      <button
        type="button"
        class={isOn ? "set" : ""}
        aria-pressed={isOn}
        onClick={() => setParameter(name, isOn ? "" : "1")}
      >
        {label}
      </button>
    );
  };
  const listed = url.pathname === "/list";
  // The chosen project is not one of these filters, and outlasts clearing them.
  const hasFilters = [...url.searchParams.keys()].some((name) => name !== "under");
  return (
    <search class="filters" aria-label="Filters">
      {typed("label", "Label")}
      {typed("assignee", "Assignee")}
      {typed("parent", "Parent", taskPicker(backend))}
      {url.searchParams.has("doc") && typed("doc", "Document")}
      {choice(
        "priority",
        "Least priority",
        "Any priority",
        PRIORITIES.slice(1).map((name, at) => [`${at + 2}`, at < 3 ? `${name} or more` : name]),
      )}
      {listed &&
        choice(
          "status",
          "Status",
          "Any status",
          STATUS_ORDER.map((status) => [status, STATUSES[status].name]),
        )}
      {listed && choice("sort", "Order", "Most urgent", Object.entries(SORTS))}
      {toggle("ready", "Ready")}
      {toggle("outdated", "Outdated")}
      {hasFilters && (
        <button type="button" class="quiet" onClick={() => amendPage(clearFilters)}>
          <X />
          Clear
        </button>
      )}
    </search>
  );
}
