import type { FailureDetails, Reason } from "../model/failure.ts";
import type { DocketError } from "./errors.ts";

/** How one interface, such as the console or the command, speaks to people. */
export interface Vocabulary {
  /** What the person knows an argument as: a flag, or a field's label. */
  nameOf(argument: string): string;
  /** Whole sentences for the cases where the person has a next step. `summary` says what went wrong. */
  cases: Partial<
    Record<
      Reason | NonNullable<FailureDetails["needs_option"]>,
      (summary: string, details: FailureDetails) => string
    >
  >;
}

/** Words a failure for a person. The server's own message is for a model, and names tools and arguments. */
export function explain({ message, details = {} }: DocketError, vocabulary: Vocabulary): string {
  const { summary = message, faults, reason, needs_option } = details;
  if (faults) {
    const sentences = faults.map(({ argument, problem }) => {
      const withoutIndex = argument.replace(/\[\d+\]$/, "");
      return `${vocabulary.nameOf(withoutIndex)} ${problem}`;
    });
    return sentences.join(" ");
  }
  const cases = new Map(Object.entries(vocabulary.cases));
  const word = cases.get(reason ?? needs_option ?? "");
  return word ? word(summary, details) : summary;
}
