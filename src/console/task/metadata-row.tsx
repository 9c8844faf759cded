import { Field } from "../ui/field.tsx";
import { type Form, ListRow } from "./row-kinds.tsx";

/** Reads `key=value`. The value may hold further equals signs. */
function entryOf(text: string): Record<string, string> {
  const [, key, value] = /^([^=]+?)\s*=\s*(.+)$/.exec(text) ?? [];
  if (!key || !value) throw new Error("Write a key and its value, such as customer=Acme.");
  return { [key]: value };
}

function checkEntry(text: string): string {
  entryOf(text);
  return text;
}

/** Each edit names one key, so it leaves alone what an agent writes to the others meanwhile. */
export function MetadataRow({ form }: { form: Form }) {
  const { owner, update } = form;
  const { metadata = {} } = form.values;
  const entry = (key: string) => (
    <>
      <span class="key">{key}</span>
      {update ? (
        <Field
          label={`Value of ${key}`}
          name={`${owner} value of ${key}`}
          value={metadata[key]}
          onCommit={(value) => update({ metadata: { [key]: value } })}
        />
      ) : (
        <span class="verbatim">{metadata[key]}</span>
      )}
    </>
  );
  return (
    <ListRow
      form={form}
      name="Metadata"
      noun="metadata"
      items={Object.keys(metadata)}
      show={entry}
      isStacked
      placeholder="key=value"
      picker={{ read: checkEntry }}
      addition={(text) => ({ metadata: entryOf(text) })}
      removal={(key) => ({ metadata: { [key]: "" } })}
    />
  );
}
