// The part of csv-parse that we use. tsconfig.json points here, because the package's own types
// would bring all of Node's globals into the Worker's code.

export function parse(
  input: Uint8Array,
  options: {
    delimiter: string;
    record_delimiter: string[];
    relax_column_count: boolean;
    relax_quotes: boolean;
    ltrim: boolean;
    info: true;
    skip_records_with_error: boolean;
    on_skip(): void;
  },
): { record: string[]; info: { bytes: number } }[];
