import * as tanstack from "@tanstack/preact-query";
import type { Inbox } from "../../model/inbox.ts";
import { CLOCK_MARGIN_MS, type Query, queryClient, queryOf, retryInterval } from "./query.ts";
import { docket } from "./session.ts";

const queryKey = ["inbox"];

/** A hidden tab may get no events, and its title still shows the count. */
const POLL_MS = 60_000;

/** No event says that a lease has run out, which may stall a task. */
function msUntilNextLook(inbox: Inbox | undefined, loadedAt: number): number {
  if (!inbox?.next_lease_expiry) return POLL_MS;
  const leaseLeft = Math.max(Date.parse(inbox.next_lease_expiry) - loadedAt, 0);
  return Math.min(leaseLeft + CLOCK_MARGIN_MS, POLL_MS);
}

export function useInbox(): Query<Inbox> {
  const result = tanstack.useQuery({
    queryKey,
    queryFn: () => docket.request<Inbox>("GET", "/v1/inbox"),
    refetchIntervalInBackground: true,
    refetchInterval: ({ state }) =>
      retryInterval(state.error) || msUntilNextLook(state.data, state.dataUpdatedAt),
  });
  return queryOf(result.data, result);
}

export function refreshInbox(): Promise<void> {
  return queryClient.invalidateQueries({ queryKey });
}

export async function dismissMention(noteId: number): Promise<void> {
  await docket.request("DELETE", `/v1/inbox/mentions/${noteId}`);
}
