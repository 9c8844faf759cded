import type { ImportOptions } from "../../model/import.ts";
import type { FileReading } from "../../model/import-preview.ts";
import type { Status } from "../../model/task.ts";
import { clip, fold, quote, storable } from "../../model/text.ts";
import type { Draft, Word } from "./draft.ts";

const MOST_WORDS = 100;
const WORD_CHARACTERS = 200;

/** A file's statuses and priorities: what each is read as, after the caller's corrections. */
export class Glossary {
  readonly #statuses: Tally<Status>;
  readonly #priorities: Tally<number>;

  constructor({ statuses, priorities }: Pick<ImportOptions, "statuses" | "priorities">) {
    this.#statuses = new Tally("statuses", statuses);
    this.#priorities = new Tally("priorities", priorities);
  }

  /** Corrects and counts the draft's words, and warns of one that is still not known. */
  read(draft: Draft): void {
    const { statusWord, priorityWord } = draft;
    if (statusWord) {
      const { meaning, known } = this.#statuses.read(statusWord, draft.status);
      draft.status = meaning;
      // An archived task has a warning of its own, as it will be cancelled.
      if (!known && !draft.isArchived) {
        draft.warnings.push(
          `The status ${quote(statusWord.value)} is not known, so the task is ${meaning}. The word is in its description.`,
        );
      }
    }
    if (priorityWord) {
      const { meaning, known } = this.#priorities.read(priorityWord, draft.priority);
      draft.priority = meaning;
      if (!known) {
        draft.warnings.push(
          `The priority ${quote(priorityWord.value)} is not known, so the task has priority 1. The value is in its description.`,
        );
      }
    }
  }

  unusedWarnings(): string[] {
    return [...this.#statuses.unusedWarnings(), ...this.#priorities.unusedWarnings()];
  }

  describe(): Pick<FileReading, "statuses" | "priorities"> {
    return {
      statuses: this.#statuses.list().map(({ meaning, ...word }) => ({ ...word, status: meaning })),
      priorities: this.#priorities
        .list()
        .map(({ meaning, ...word }) => ({ ...word, priority: meaning })),
    };
  }
}

/** Counts the words of one field. A correction names a word in any letter case. */
class Tally<Meaning> {
  readonly #option: string;
  readonly #corrections = new Map<string, Meaning>();
  readonly #unused = new Map<string, string>();
  readonly #words = new Map<string, Word & { meaning: Meaning; rows: number }>();

  constructor(option: string, corrections: Record<string, Meaning> = {}) {
    this.#option = option;
    for (const [value, meaning] of Object.entries(corrections)) {
      this.#corrections.set(fold(value.trim()), meaning);
      this.#unused.set(fold(value.trim()), value);
    }
  }

  read(word: Word, uncorrected: Meaning) {
    const value = storable(clip(word.value, WORD_CHARACTERS));
    const name = fold(value);
    const correction = this.#corrections.get(name);
    const meaning = correction ?? uncorrected;
    const known = word.known || correction !== undefined;
    this.#unused.delete(name);

    const counted = this.#words.get(name);
    const rows = (counted?.rows ?? 0) + 1;
    // Other cells may explain a word in some rows only. The rows that need a correction are shown.
    if (counted && known) counted.rows = rows;
    else if (counted || this.#words.size < MOST_WORDS)
      this.#words.set(name, { value, known, meaning, rows });
    return { meaning, known };
  }

  list() {
    return [...this.#words.values()];
  }

  unusedWarnings(): string[] {
    return [...this.#unused.values()].map(
      (value) => `${this.#option} names ${quote(value)}, which decides no row of the file.`,
    );
  }
}
