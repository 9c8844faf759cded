import type { ColumnUse } from "../../client/index.ts";
import { LIST_USES } from "../../model/column-lists.ts";
import { PRIORITY_OPTIONS, STATUS_ORDER, STATUSES } from "../board/marks.tsx";
import { Choice } from "../ui/choice.tsx";
import { counted } from "../ui/words.ts";
import { Part } from "./part.tsx";
import type { PickerProps } from "./pickers.tsx";

// What each of a file's columns, statuses and priorities is read as.

/** A longer list starts folded, as a Jira export may have hundreds of columns. */
const MOST_UNFOLDED = 30;

const USES: Record<ColumnUse, string> = {
  title: "Title",
  description: "Description",
  extra: "In description",
  ignore: "Leave out",
  id: "Id",
  status: "Status",
  priority: "Priority",
  labels: "Labels",
  assignee: "Assignee",
  due: "Due",
  start: "Start",
  parent: "Parent",
  project: "Project",
  blocked_by: "Blocked by",
  blocks: "Blocks",
  checks: "Checks",
  links: "Links",
  docs: "Documents",
  notes: "Notes",
  created_at: "Created",
  updated_at: "Updated",
  completed_at: "Completed",
};

const isUse = (use: string): use is ColumnUse => Object.hasOwn(USES, use);

interface Mapping<Meaning> {
  /** As the file has it. */
  text: string;
  detail: string | undefined;
  meaning: Meaning;
  known: boolean;
}

interface MappingsProps<Meaning> {
  title: string;
  noun: string;
  mappings: Mapping<Meaning>[];
  chosen: Record<string, Meaning> | undefined;
  choices: (readonly [Meaning, string])[];
  isAsked?: boolean;
  onChoose(text: string, meaning: Meaning): void;
}

function Mappings<Meaning>(props: MappingsProps<Meaning>) {
  const { title, noun, mappings, choices, isAsked, onChoose } = props;
  if (mappings.length === 0) return null;
  const chosen = new Map(Object.entries(props.chosen ?? {}));
  const unknown = mappings.filter(({ known }) => !known).length;
  // A tool's export may have a column of its own, such as Jira's Resolution, that no other can be read as.
  const choicesWith = (meaning: Meaning) =>
    choices.some(([choice]) => choice === meaning)
      ? choices
      : [[meaning, `${meaning}`.replaceAll("_", " ")] as const, ...choices];
  return (
    <Part
      title={title}
      note={unknown > 0 ? `${mappings.length}, with ${unknown} not understood` : mappings.length}
      open={mappings.length <= MOST_UNFOLDED || unknown > 0 || isAsked}
    >
      <ul class="box mappings">
        {mappings.map(({ text, detail, meaning, known }) => (
          <li key={text} class={known ? "" : "unsettled"}>
            <p>
              <b>{text || "(empty)"}</b>
              <span class="faint">{detail}</span>
              {!known && <span class="chip warning">Not understood</span>}
            </p>
            <Choice
              label={`Read the ${noun} ${text} as`}
              value={chosen.get(text) ?? meaning}
              options={choicesWith(meaning)}
              onChoose={(choice) => onChoose(text, choice)}
            />
          </li>
        ))}
      </ul>
    </Part>
  );
}

export function Columns({ reading: { columns = [] }, asked, options, onChange }: PickerProps) {
  function choose(heading: string, use: string) {
    const kept = Object.entries(options.columns ?? {}).filter(
      ([other, itsUse]) => other !== heading && (itsUse !== use || LIST_USES.includes(use)),
    );
    if (isUse(use)) kept.push([heading, use]);
    onChange({ ...options, columns: Object.fromEntries(kept) });
  }
  return (
    <Mappings<string>
      title="Columns"
      noun="column"
      mappings={columns.map(({ name, use, example }) => ({
        text: name,
        detail: example,
        meaning: use,
        known: true,
      }))}
      chosen={options.columns}
      choices={Object.entries(USES)}
      isAsked={asked === "columns"}
      onChoose={choose}
    />
  );
}

export function Statuses({ reading: { statuses = [] }, options, onChange }: PickerProps) {
  return (
    <Mappings
      title="Statuses"
      noun="status"
      mappings={statuses.map(({ value, rows, status, known }) => ({
        text: value,
        detail: counted(rows, "row"),
        meaning: status,
        known,
      }))}
      chosen={options.statuses}
      choices={STATUS_ORDER.map((status) => [status, STATUSES[status].name] as const)}
      onChoose={(value, status) =>
        onChange({ ...options, statuses: { ...options.statuses, [value]: status } })
      }
    />
  );
}

export function Priorities({ reading: { priorities = [] }, options, onChange }: PickerProps) {
  return (
    <Mappings
      title="Priorities"
      noun="priority"
      mappings={priorities.map(({ value, rows, priority, known }) => ({
        text: value,
        detail: counted(rows, "row"),
        meaning: priority,
        known,
      }))}
      chosen={options.priorities}
      choices={PRIORITY_OPTIONS}
      onChoose={(value, priority) =>
        onChange({ ...options, priorities: { ...options.priorities, [value]: priority } })
      }
    />
  );
}
