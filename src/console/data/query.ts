import { useEffect, useState } from "preact/hooks";

// There is no cache to keep true. Whatever is on screen asks again when anything may have changed.

const shown = new Set<() => Promise<void>>();

/** Resolves when all that is on screen is up to date. */
export async function refresh(): Promise<void> {
  await Promise.all([...shown].map((reload) => reload()));
}

export interface Query<Value> {
  value?: Value | undefined;
  error?: unknown;
}

/** Loads now, when `key` changes, and on each refresh. `more` loads again without clearing the screen. */
export function useQuery<Value>(
  load: () => Promise<Value>,
  key: unknown,
  more?: unknown,
): Query<Value> {
  const id = JSON.stringify(key);
  const [state, setState] = useState<Query<Value> & { id?: string }>({});

  useEffect(() => {
    let [asked, answered] = [0, 0];
    const reload = async () => {
      const turn = ++asked;
      const outcome: Query<Value> = await load().then(
        (value) => ({ value }),
        (error) => ({ error }),
      );
      if (turn < answered) return;
      answered = turn;
      // What was loaded stays on screen while the server is away, unless it is gone.
      const kept = Object(outcome.error).code !== "not_found";
      setState((last) => ({
        id,
        value: kept && last.id === id ? last.value : undefined,
        ...outcome,
      }));
    };
    shown.add(reload);
    reload();
    return () => {
      answered = Infinity;
      shown.delete(reload);
    };
  }, [id, more]);
  return state.id === id ? state : {};
}

interface Page {
  next_cursor?: string | undefined;
  has_more?: boolean;
}

/** The first pages of a list, and the means to add one. */
export function usePages<Found extends Page>(
  load: (cursor?: string) => Promise<Found>,
  key: unknown,
) {
  const id = JSON.stringify(key);
  const [asked, ask] = useState({ id, count: 1 });
  const count = asked.id === id ? asked.count : 1;
  const goesOn = (page?: Found) => Boolean(page?.has_more ?? page?.next_cursor);
  const query = useQuery(
    async () => {
      const pages = [await load()];
      while (pages.length < count && goesOn(pages.at(-1)))
        pages.push(await load(pages.at(-1)?.next_cursor));
      return pages;
    },
    key,
    count,
  );
  return {
    ...query,
    more: goesOn(query.value?.at(-1)) ? () => ask({ id, count: count + 1 }) : undefined,
  };
}
