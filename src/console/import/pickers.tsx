import type { FailureDetails, ImportOptions } from "../../client/index.ts";
import type { Reading } from "./dry-run.ts";
import { FilePickers } from "./file-pickers.tsx";
import { Columns, Priorities, Statuses } from "./mappings.tsx";

export interface PickerProps {
  reading: Reading;
  /** The option that the last refusal asked for. */
  asked: FailureDetails["needs_option"];
  options: ImportOptions;
  onChange(options: ImportOptions): void;
}

/** Each picker shows the person's own choice, or else how the server has read the file. */
export function Pickers(props: PickerProps) {
  return (
    <>
      <FilePickers {...props} />
      <Columns {...props} />
      <Statuses {...props} />
      <Priorities {...props} />
    </>
  );
}
