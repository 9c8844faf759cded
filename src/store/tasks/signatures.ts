import { metadataEntries } from "../../model/references.ts";
import type { Fields } from "../../model/task-fields.ts";
import { checksum, fold } from "../../model/text.ts";
import { type Clause, clause, type Sql } from "../sql.ts";

// A task's labels are summed up in one number, a Bloom filter, and so is its metadata. The indexes hold
// these signatures, so a walk along one passes over nearly all tasks that lack a label without looking them up.

/** A JavaScript number holds this many exactly, and SQLite stores them in six bytes. */
const BITS = 47;
const STEP_TASKS = 5000;

/** Each text sets two bits. */
function signatureOf(texts: string[]): number {
  const bits = new Set<number>();
  for (const text of texts) {
    const sum = checksum(text);
    bits.add(sum % BITS);
    bits.add(Math.floor(sum / BITS) % BITS);
  }
  return bits.values().reduce((signature, bit) => signature + 2 ** bit, 0);
}

/** A key holds no line break. */
const delimited = (key: string) => `\n${key}\n`;

export function signaturesOf({ labels, metadata }: Pick<Fields, "labels" | "metadata">) {
  return {
    label_bits: signatureOf(labels.map(fold)),
    metadata_bits: signatureOf(metadataEntries(metadata)),
    metadata_keys: Object.keys(metadata).map(delimited).join(""),
  };
}

/** Passes every task that has all the texts, and a few that do not. */
export function mayHave(column: "label_bits" | "metadata_bits", texts: string[]): Clause {
  const signature = signatureOf(texts);
  return clause(`${column} & ${signature} = ${signature}`);
}

/** A Bloom filter cannot tell that a key is there, so the index holds the keys themselves too. */
export function lacksKey(key: string): Clause {
  return clause("instr(metadata_keys, ?) = 0", delimited(key));
}

/** Works out the signatures of tasks that were stored before there were any. */
export function signAllTasks(sql: Sql): void {
  const query = `SELECT id, labels, metadata FROM tasks
    WHERE id > ? AND (labels != '[]' OR metadata != '{}') ORDER BY id LIMIT ${STEP_TASKS}`;
  for (let after: number | undefined = 0; after !== undefined; ) {
    const rows: { id: number; labels: string; metadata: string }[] = sql.all(query, after);
    const signed = rows.map(({ id, labels, metadata }) => ({
      id,
      ...signaturesOf({ labels: JSON.parse(labels), metadata: JSON.parse(metadata) }),
    }));
    sql.run(
      `UPDATE tasks SET label_bits = value ->> 'label_bits', metadata_bits = value ->> 'metadata_bits',
         metadata_keys = value ->> 'metadata_keys'
       FROM json_each(?) WHERE tasks.id = value ->> 'id'`,
      JSON.stringify(signed),
    );
    after = rows.at(-1)?.id;
  }
}
