import type { DocketClient } from "../../client/index.ts";
import { pagesOf } from "../../client/pages.ts";
import type { Named } from "../../model/access.ts";
import type { MemberPage, MemberView } from "../../model/member.ts";
import type { Suggestion } from "../ui/suggestions.tsx";
import { queryClient } from "./query.ts";

export async function loadMembers(docket: DocketClient, removed = false): Promise<MemberView[]> {
  const get = (path: string) => docket.request<MemberPage>("GET", path);
  const members: MemberView[] = [];
  for await (const page of pagesOf(get, "/v1/members", { removed: `${removed}` }))
    members.push(...page.members);
  return members;
}

/** What to send as an assignee in order to mean one member: their name, or their id if they share it. */
export function assigneeFor({ id, name }: Named, members: MemberView[]): string {
  return members.some((other) => other.id !== id && other.name.toLowerCase() === name.toLowerCase())
    ? id
    : name;
}

/** A member's name, with the end of their id if another has the same. */
export function labelOf(member: Named, members: MemberView[]): string {
  return assigneeFor(member, members) === member.name
    ? member.name
    : `${member.name} (${member.id.slice(-4)})`;
}

export async function suggestMembers(
  docket: DocketClient,
  ownId: string | undefined,
  typed: string,
): Promise<Suggestion[]> {
  const members = await queryClient.fetchQuery({
    queryKey: ["assignees"],
    queryFn: () => loadMembers(docket),
    staleTime: 10_000,
    gcTime: 10_000,
  });
  const matching = members.filter(({ name }) =>
    name.toLowerCase().includes(typed.trim().toLowerCase()),
  );
  return matching.slice(0, 8).map((member) => {
    const value = assigneeFor(member, members);
    const isMe = member.id === ownId;
    const details = [
      value !== member.name && labelOf(member, members),
      isMe && "you",
      member.email,
    ];
    return { value, detail: details.filter(Boolean).join(", ") };
  });
}
