import { X } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useAction } from "../data/action.ts";
import { useBackend } from "../data/backend.ts";
import { Choice } from "../ui/choice.tsx";
import { Field } from "../ui/field.tsx";
import { Problem } from "../ui/states.tsx";
import type { Suggest } from "../ui/suggestions.tsx";
import { readDate, wallClock } from "../ui/time.tsx";
import type { Edit, Values } from "./edit.ts";
import type { Picker } from "./pickers.ts";

// The kinds of row that a task's fields are shown and edited in. field-rows.tsx has the rows themselves.

export interface Form {
  /** The task's id, or another name for the fields' drafts. */
  owner: string;
  values: Values;
  /** The review that a task above it demands. */
  inheritedReview: string | undefined;
  /** Absent for a reader. */
  update: ((edit: Edit) => unknown) | undefined;
}

interface RowProps {
  form: Form;
  name: string;
}

/** The fields that hold one text, and can be emptied. */
type TextName = {
  [Name in keyof Values]-?: string | undefined extends Values[Name] ? Name : never;
}[keyof Values];

const NONE = <span class="faint">None</span>;

export function Row({ name, children }: { name: string; children: ComponentChildren }) {
  return (
    <>
      <dt>{name}</dt>
      <dd>
        <div class="items">{children}</div>
      </dd>
    </>
  );
}

interface ChoiceProps<Value> extends RowProps {
  value: Value;
  options: (readonly [value: Value, name: string])[];
  edit(value: Value): Edit;
  /** Said after the value. */
  remark?: ComponentChildren;
}

export function ChoiceRow<Value>({
  form: { update },
  name,
  value,
  options,
  edit,
  remark,
}: ChoiceProps<Value>) {
  const { run, error } = useAction();
  if (!update)
    return (
      <Row name={name}>
        {options.find(([option]) => option === value)?.[1]}
        {remark}
      </Row>
    );
  return (
    <Row name={name}>
      <Choice
        label={name}
        value={value}
        options={options}
        onChoose={(chosen) => run(async () => update(edit(chosen)))}
      />
      {remark}
      <Problem error={error} />
    </Row>
  );
}

const setting = (field: TextName, text: string): Edit =>
  text ? { [field]: text } : { clear: [field] };

interface TextProps extends RowProps {
  field: TextName;
  placeholder: string;
  suggest: Suggest | undefined;
  /** The edit that empties the field, if `clear` does not take it. */
  blank?: Edit;
}

export function TextRow({
  form: { owner, values, update },
  name,
  field,
  blank,
  ...input
}: TextProps) {
  const value = values[field] ?? "";
  if (!update) return <Row name={name}>{value || NONE}</Row>;
  return (
    <Row name={name}>
      <Field
        label={name}
        name={`${owner} ${field}`}
        value={value}
        {...input}
        onCommit={(text) => update(blank && !text ? blank : setting(field, text))}
      />
    </Row>
  );
}

export function DateRow({
  form: { owner, values, update },
  name,
  field,
}: RowProps & { field: TextName }) {
  const { timeZone } = useBackend();
  const value = wallClock(values[field] ?? "", timeZone);
  const hasTime = value.includes(":");
  return (
    <Row name={name}>
      {update ? (
        <Field
          label={name}
          name={`${owner} ${field}`}
          value={value}
          placeholder="YYYY-MM-DD"
          isDate
          read={readDate}
          onCommit={(time) => update(setting(field, time))}
        />
      ) : (
        value || NONE
      )}
      {hasTime && <span class="faint">{timeZone}</span>}
    </Row>
  );
}

interface ListProps extends RowProps {
  /** What one item is called. */
  noun: string;
  items: string[];
  show(item: string): ComponentChildren;
  /** Each item takes a line of its own. */
  isStacked?: boolean;
  /** The control that shows the items which are not among `items` yet. */
  more?: ComponentChildren;
  placeholder: string;
  picker?: Partial<Picker>;
  /** Absent while no more can be added. */
  addition: ((item: string) => Edit) | undefined;
  removal(item: string): Edit;
}

export function ListRow(props: ListProps) {
  const { noun, items, addition } = props;
  const { owner, update } = props.form;
  const { run, error } = useAction();
  return (
    <Row name={props.name}>
      {items.map((item) => (
        <span key={item} class={props.isStacked ? "item entry" : "item"}>
          {props.show(item)}
          {update && (
            <button
              type="button"
              class="icon"
              aria-label={`Remove ${noun} ${item}`}
              onClick={() => run(async () => update(props.removal(item)))}
            >
              <X />
            </button>
          )}
        </span>
      ))}
      {!update && items.length === 0 && NONE}
      {props.more}
      {update && addition && (
        <Field
          label={`Add ${noun}`}
          name={`${owner} ${noun}`}
          placeholder={props.placeholder}
          {...props.picker}
          onCommit={(item) => update(addition(item))}
        />
      )}
      <Problem error={error} />
    </Row>
  );
}
