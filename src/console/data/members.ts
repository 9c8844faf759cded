import type { Named } from "../../model/access.ts";
import type { MemberPage, MemberView } from "../../model/member.ts";
import type { Suggestion } from "../ui/suggestions.tsx";
import { queryClient } from "./query.ts";
import { docket } from "./session.ts";

export async function loadMembers(removed = false): Promise<MemberView[]> {
  const members: MemberView[] = [];
  for (let cursor: string | undefined = ""; cursor !== undefined; ) {
    const query = new URLSearchParams({ removed: `${removed}`, ...(cursor && { cursor }) });
    const page: MemberPage = await docket.request("GET", `/v1/members?${query}`);
    members.push(...page.members);
    cursor = page.next_cursor;
  }
  return members;
}

/** What to send as an assignee in order to mean one member: their name, or their id if they share it. */
export function assigneeFor({ id, name }: Named, members: MemberView[]): string {
  return members.some((other) => other.id !== id && other.name.toLowerCase() === name.toLowerCase())
    ? id
    : name;
}

export async function suggestMembers(typed: string): Promise<Suggestion[]> {
  const members = await queryClient.fetchQuery({
    queryKey: ["assignees"],
    queryFn: () => loadMembers(),
    staleTime: 10_000,
    gcTime: 10_000,
  });
  const matching = members.filter(({ name }) =>
    name.toLowerCase().includes(typed.trim().toLowerCase()),
  );
  return matching.slice(0, 8).map((member) => {
    const value = assigneeFor(member, members);
    const apart = member.email ?? `joined ${member.created_at.slice(0, 10)}`;
    return value === member.name ? { value } : { value, detail: `${member.name}, ${apart}` };
  });
}
