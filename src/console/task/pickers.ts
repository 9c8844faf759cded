import type { Backend } from "../data/backend.ts";
import { hasScheme } from "../data/paths.ts";
import type { Suggest } from "../ui/suggestions.tsx";

/** What a field needs in order to take a task or a document by its name. */
export interface Picker {
  suggest: Suggest;
  read?(text: string): string;
}

const MOST = 8;
const TASK_NUMBER = /^(?:t-|#)?(\d+)$/i;
const hasWords = (text: string) => /[\p{L}\p{N}]/u.test(text);

export function taskPicker({ call }: Backend, except?: string): Picker {
  async function find(typed: string) {
    if (TASK_NUMBER.test(typed)) return (await call("list_tasks", { task_ids: [typed] })).tasks;
    if (hasWords(typed))
      return (await call("search", { query: typed, kind: "task", limit: MOST })).results;
    return (await call("list_tasks", { status_filter: "open", sort: "updated", limit: MOST }))
      .tasks;
  }
  return {
    async suggest(typed) {
      const tasks: { id: string; title: string }[] = await find(typed.trim());
      return tasks
        .filter(({ id }) => id !== except)
        .map(({ id, title }) => ({ value: id, detail: title }));
    },
    read(text) {
      const number = TASK_NUMBER.exec(text)?.[1];
      if (!number) throw new Error("Choose a task from the list, or type its id.");
      return `T-${Number(number)}`;
    },
  };
}

/** Suggests documents by their names or words, and the sections of one once it is named. */
export function documentPicker({ call }: Backend): Picker {
  async function sectionsOf(doc_id: string, typed: string) {
    const { content } = await call("read_doc_contents", { doc_id, outline: true });
    const names = content.split("\n").flatMap((line) => /^#+ (.+)/.exec(line)?.[1] ?? []);
    return names
      .filter((name) => name.toLowerCase().includes(typed.toLowerCase()))
      .map((name) => `${doc_id}#${name}`);
  }
  return {
    async suggest(typed) {
      const startingWith = async (prefix: string) =>
        (await call("list_documents", { prefix, limit: MOST })).documents.map(
          ({ doc_id }) => doc_id,
        );
      // A # starts a section's name only if no document's name has it there.
      const whole = await startingWith(typed.trim());
      const [name = "", section] =
        whole.length > 0 ? [typed.trim()] : typed.trim().split(/#([^#]*)$/);
      const named = section === undefined ? whole : await startingWith(name);
      const found =
        named.length === 0 && hasWords(name)
          ? await call("search", { query: name, kind: "document", limit: MOST })
          : undefined;
      const ids = [...new Set([...named, ...(found?.results.map(({ id }) => id) ?? [])])];
      const only = section !== undefined || ids.length === 1 ? ids[0] : undefined;
      const sections = only ? await sectionsOf(only, section ?? "") : [];
      return [...(section === undefined ? ids : []), ...sections]
        .slice(0, 2 * MOST)
        .map((value) => ({ value }));
    },
  };
}

/** Suggests documents, until what is typed is plainly a URL. */
export function linkPicker(backend: Backend): Picker {
  const documents = documentPicker(backend);
  return { suggest: async (typed) => (hasScheme(typed) ? [] : documents.suggest(typed)) };
}

const REPEATS = [
  { value: "daily" },
  { value: "weekdays" },
  { value: "weekly" },
  { value: "monthly" },
  { value: "0 9 * * 1", detail: "Five cron fields: Mondays at 9" },
];

export const suggestRepeats: Suggest = async (typed) =>
  REPEATS.filter(({ value }) => value.startsWith(typed.trim().toLowerCase()));
