import type { ImportOptions } from "../../client/index.ts";
import { Choice } from "../ui/choice.tsx";
import { ENCODINGS } from "../ui/encodings.ts";
import { UNNAMED } from "./dry-run.ts";
import type { PickerProps } from "./pickers.tsx";

// The choices that hold for a whole file: its source, its encoding, and the order of its dates.

/** The source of a file that was imported without a name. */
const DEFAULT_SOURCE = "default";

const DATE_ORDERS = [
  ["dmy", "Day first (31/12)"],
  ["mdy", "Month first (12/31)"],
] as const;

interface LabelledProps<Value> {
  label: string;
  /** There is none while a question is unanswered. */
  value: Value | undefined;
  options: (readonly [Value, string])[];
  onChoose(value: Value | undefined): void;
}

function Labelled<Value>({ options, ...choice }: LabelledProps<Value>) {
  const isOpen = choice.value === undefined;
  return (
    <div class={isOpen ? "stack tight unsettled" : "stack tight"}>
      <span class="faint" aria-hidden>
        {choice.label}
      </span>
      <Choice {...choice} options={isOpen ? [[undefined, "Choose…"], ...options] : options} />
    </div>
  );
}

function Source({ reading, asked, options, onChange }: PickerProps) {
  const source = options.source ?? (asked === "source" ? undefined : reading.source);
  if (source === undefined && asked !== "source") return null;
  const earlier = [...new Set([DEFAULT_SOURCE, ...(reading.sources ?? [])])];
  const isNew = source !== undefined && !earlier.includes(source);
  return (
    <>
      <Labelled
        label="Source"
        value={isNew ? UNNAMED : source}
        options={[...earlier.map((name) => [name, name] as const), [UNNAMED, "A new name…"]]}
        onChoose={(name) => onChange({ ...options, source: name })}
      />
      {isNew && (
        <label class="stack tight">
          <span class="faint">A name for this backlog</span>
          <input
            defaultValue={source}
            onChange={({ currentTarget }) =>
              onChange({ ...options, source: currentTarget.value.trim() })
            }
          />
        </label>
      )}
    </>
  );
}

/** Another encoding spells other letters differently, so only the corrections of ASCII text still apply. */
function withCharset(options: ImportOptions, charset: string | undefined): ImportOptions {
  const ofAscii = <Meaning,>(corrections: Record<string, Meaning> | undefined) =>
    corrections &&
    Object.fromEntries(Object.entries(corrections).filter(([text]) => !/\P{ASCII}/u.test(text)));
  return {
    ...options,
    charset,
    columns: ofAscii(options.columns),
    statuses: ofAscii(options.statuses),
    priorities: ofAscii(options.priorities),
  };
}

function Encoding({ reading, asked, options, onChange }: PickerProps) {
  const encoding = options.charset ?? reading.encoding?.toLowerCase();
  if (!encoding && asked !== "charset") return null;
  const isListed = ENCODINGS.some(([name]) => name === encoding);
  return (
    <Labelled
      label="Encoding"
      value={encoding}
      options={encoding && !isListed ? [[encoding, encoding], ...ENCODINGS] : ENCODINGS}
      onChoose={(charset) => onChange(withCharset(options, charset))}
    />
  );
}

function DateOrder({ reading, asked, options, onChange }: PickerProps) {
  const order = options.date_order ?? (asked === "date_order" ? undefined : reading.date_order);
  if (!order && asked !== "date_order") return null;
  return (
    <Labelled
      label="Date order"
      value={order}
      options={[...DATE_ORDERS]}
      onChoose={(date_order) => onChange({ ...options, date_order })}
    />
  );
}

export function FilePickers(props: PickerProps) {
  return (
    <div class="file-pickers">
      <Source {...props} />
      <Encoding {...props} />
      <DateOrder {...props} />
    </div>
  );
}
