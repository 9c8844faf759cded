import { ChevronRight } from "lucide-preact";
import { useState } from "preact/hooks";
import type { SessionView } from "../../model/access.ts";
import type { MemberView } from "../../model/member.ts";
import { useAction } from "../data/action.ts";
import { labelOf, loadMembers } from "../data/members.ts";
import { useQuery } from "../data/query.ts";
import { checkSession, create, docket } from "../data/session.ts";
import { Loaded, More, Problem } from "../ui/states.tsx";
import { CredentialList } from "./credentials.tsx";
import { RemovalDialog } from "./removal.tsx";
import { LastUsed, ScopeOptions, Secret, Section } from "./section.tsx";

const SHOWN = 50;

export function Members({ session }: { session: SessionView }) {
  const isAdmin = session.scope === "admin" && !session.tools;
  const query = useQuery(["members"], () => loadMembers(docket));
  const removed = useQuery(["members", "removed"], () => loadMembers(docket, true), {
    enabled: isAdmin,
  });
  const erasable = removed.value?.filter(({ erased }) => !erased) ?? [];
  const [most, setMost] = useState(SHOWN);
  const [leaving, setLeaving] = useState<MemberView>();
  return (
    <Section
      title="Members"
      about="The people in this workspace, each with their devices, apps and keys."
    >
      <Loaded query={query}>
        {(present) => {
          const all = [...present, ...erasable];
          const members = all.map((member) => ({ ...member, name: labelOf(member, all) }));
          return (
            <>
              <ul class="box">
                {members.slice(0, most).map((member) => (
                  <MemberRow
                    key={member.id}
                    member={member}
                    session={session}
                    onRemove={isAdmin ? () => setLeaving(member) : undefined}
                  />
                ))}
                {members.length === 0 && (
                  <li class="faint">Nobody has joined yet. An invitation makes a member.</li>
                )}
              </ul>
              <More onClick={members.length > most ? () => setMost(most + SHOWN) : undefined} />
            </>
          );
        }}
      </Loaded>
      {leaving && <RemovalDialog member={leaving} onClose={() => setLeaving(undefined)} />}
    </Section>
  );
}

interface RowProps {
  member: MemberView;
  session: SessionView;
  /** Only an admin has it. */
  onRemove: (() => void) | undefined;
}

function MemberRow({ member, session, onRemove }: RowProps) {
  const { id, name, scope, email, subject, credentials, removed_at } = member;
  const { run, busy, error } = useAction();
  const [link, setLink] = useState<string>();
  const path = `/v1/members/${id}`;
  const patch = (body: object) => run(() => docket.request("PATCH", path, body).then(checkSession));
  const heading = (
    <>
      <b>{name}</b>
      {(email ?? subject) && <span class="faint">{email ?? subject}</span>}
      <span class={removed_at ? "chip danger" : "chip"}>{removed_at ? "removed" : scope}</span>
      {id === session.member_id && <span class="chip held">You</span>}
    </>
  );
  if (!credentials) return <li>{heading}</li>;
  // A vendor manages its own users, and a removed member has nothing left to change.
  const isManagedHere = !subject && !removed_at;
  return (
    <li class="member">
      <details>
        <summary>
          <ChevronRight />
          {heading}
          <LastUsed at={member.last_used_at} />
        </summary>
        <div class="stack">
          {!removed_at && <CredentialList credentials={credentials} isOwnersList />}
          {onRemove && (
            <div class="inline">
              {isManagedHere && (
                <select
                  aria-label={`Access of ${name}`}
                  value={scope}
                  disabled={busy}
                  onChange={({ currentTarget }) => patch({ scope: currentTarget.value })}
                >
                  <ScopeOptions most="admin" />
                </select>
              )}
              {isManagedHere && session.manages_keys && id !== session.member_id && (
                <button
                  type="button"
                  disabled={busy}
                  onClick={() =>
                    run(
                      () => create<{ url: string }>(docket, `${path}/recovery-link`),
                      ({ url }) => setLink(url),
                    )
                  }
                >
                  Recovery link
                </button>
              )}
              {removed_at && subject && (
                <button type="button" disabled={busy} onClick={() => patch({ removed: false })}>
                  Let back in
                </button>
              )}
              <button
                type="button"
                class="end"
                aria-label={`${removed_at ? "Erase" : "Remove"} ${name}`}
                onClick={onRemove}
              >
                {removed_at ? "Erase…" : "Remove…"}
              </button>
            </div>
          )}
          <Problem error={error} />
          {link && (
            <Secret
              text={link}
              name="the recovery link"
              note={`Whoever opens it becomes ${name}, whose other browsers are signed out.`}
            />
          )}
        </div>
      </details>
    </li>
  );
}
