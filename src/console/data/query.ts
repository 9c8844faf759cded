import { signal } from "@preact/signals";
import * as tanstack from "@tanstack/preact-query";
import type { ToolArguments, ToolName, ToolResult } from "../../client/index.ts";
import { useBackend } from "./backend.ts";

// Whatever is on screen asks again when anything may have changed. Nothing is kept once it is off screen,
// so an old answer is never shown as if it were current.

const RETRY_MS = 5000;

const isGone = (error: unknown) => Object(error).code === "not_found";

export const queryClient = new tanstack.QueryClient({
  defaultOptions: {
    queries: {
      gcTime: 0,
      // The client library retries, and live.ts follows the network and the focus.
      retry: false,
      networkMode: "always",
      refetchOnWindowFocus: false,
      refetchInterval: ({ state }) => retryInterval(state.error),
    },
  },
});

export function isTemporary(error: unknown): boolean {
  const codes = ["network", "timeout", "unavailable", "rate_limited", "internal"];
  return codes.includes(Object(error).code);
}

/** Whether a list failed because of what it was asked for. */
export function isBadFilter(error: unknown): boolean {
  return ["invalid_argument", "not_found", "limit_exceeded"].includes(Object(error).code);
}

export function retryInterval(error: unknown): number | false {
  return isTemporary(error) && RETRY_MS;
}

/** Something on screen could not be brought up to date. */
export const isStale = signal(false);

queryClient.getQueryCache().subscribe(() => {
  const shown = queryClient.getQueryCache().findAll({ type: "active" });
  isStale.value = shown.some(
    ({ state }) => state.data !== undefined && state.error !== null && !isGone(state.error),
  );
});

/** Resolves when all that is on screen is up to date, or has failed to be. */
export async function refresh(): Promise<void> {
  // A first load that is under way would not start again, though it may have read the earlier state.
  const loading = queryClient
    .getQueryCache()
    .findAll({ fetchStatus: "fetching", predicate: ({ state }) => state.data === undefined });
  for (const query of loading)
    query.promise?.then(
      () => queryClient.invalidateQueries({ queryKey: query.queryKey, exact: true }),
      () => {},
    );
  await queryClient.invalidateQueries();
}

/** A timer that is set for longer than this fires at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;
/** Allows for a server whose clock is a little behind the browser's. */
export const CLOCK_MARGIN_MS = 1000;
const scheduledRefreshes = new Set<string>();

/** Refreshes once at a time that no event announces, however many cards ask for it. */
export function refreshAt(time: string): void {
  const delay = Date.parse(time) - Date.now() + CLOCK_MARGIN_MS;
  if (scheduledRefreshes.has(time) || delay > LONGEST_TIMER_MS) return;
  scheduledRefreshes.add(time);
  setTimeout(refresh, delay);
}

export interface Query<Value> {
  value: Value | undefined;
  error: unknown;
  retry(): Promise<unknown>;
}

/** What was loaded stays on screen while the server is away, unless it is gone. */
export function queryOf<Value>(
  value: Value | undefined,
  result: { error: unknown; refetch(): Promise<unknown> },
): Query<Value> {
  return {
    value: isGone(result.error) ? undefined : value,
    error: result.error ?? undefined,
    retry: () => result.refetch(),
  };
}

interface Options {
  /** It is not loaded again on a refresh: it never changes, or it is costly and checked when it is used. */
  once?: boolean;
  /** While another key loads, the last one's answer stays. */
  keepLast?: boolean;
  enabled?: boolean;
}

export function useQuery<Value>(
  queryKey: unknown[],
  load: () => Promise<Value>,
  options: Options = {},
): Query<Value> {
  const result = tanstack.useQuery({
    queryKey,
    queryFn: load,
    staleTime: options.once ? "static" : 0,
    placeholderData: options.keepLast ? tanstack.keepPreviousData : undefined,
    enabled: options.enabled,
  });
  return queryOf(result.data, result);
}

export function useTool<Name extends ToolName>(
  name: Name,
  args: ToolArguments<Name>,
  options?: Options,
) {
  const { call } = useBackend();
  return useQuery([name, args], () => call(name, args), options);
}

type Listing = "list_tasks" | "list_documents" | "list_changes";
type Page = {
  next_cursor?: string | undefined;
  has_more?: boolean;
  next_lease_expiry?: string | undefined;
};

/** The first pages of a list, and the means to add one. */
export function usePages<Name extends Listing>(name: Name, args: ToolArguments<Name> & object) {
  const { call } = useBackend();
  const result = tanstack.useInfiniteQuery({
    queryKey: [name, "pages", args],
    // Each of these tools has a cursor, which the compiler cannot see through the name.
    queryFn: ({ pageParam }) =>
      call(name, { ...args, cursor: pageParam || undefined }) as Promise<ToolResult<Name> & Page>,
    initialPageParam: "",
    getNextPageParam: (page: Page) => (page.has_more === false ? undefined : page.next_cursor),
    // No event says that a lease has run out.
    refetchInterval({ state }) {
      const expiry = state.data?.pages[0]?.next_lease_expiry;
      return (
        retryInterval(state.error) ||
        (expiry !== undefined && Math.max(Date.parse(expiry) - state.dataUpdatedAt, 1000))
      );
    },
  });
  const more = async () => {
    const wanted = (result.data?.pages.length ?? 0) + 1;
    // A refresh cancels the fetch of a next page, and that fetch may cancel a refresh.
    for (
      let next = await result.fetchNextPage();
      next.hasNextPage && !next.isError && (next.data?.pages.length ?? 0) < wanted;
    )
      next = await next.fetchNextPage({ cancelRefetch: false });
    await result.refetch();
  };
  return { ...queryOf(result.data?.pages, result), more: result.hasNextPage ? more : undefined };
}
