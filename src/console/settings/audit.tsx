import { useState } from "preact/hooks";
import type { AuditEvent, AuditPage } from "../../model/member.ts";
import { useQuery } from "../data/query.ts";
import { docket } from "../data/session.ts";
import { Loaded, More } from "../ui/states.tsx";
import { Ago } from "../ui/time.tsx";
import { Section } from "./section.tsx";

const PAGE = 10;

const VERBS: Record<string, string> = {
  "workspace.created": "made the workspace",
  "workspace.changed": "changed the settings of",
  "member.joined": "joined",
  "member.recovered": "came back by a recovery link",
  "session.signed_in": "signed in on",
  "session.signed_out": "signed out on",
  "account.passkey_added": "added a passkey",
  "account.passkey_removed": "removed a passkey",
  "account.device_link_created": "made a device link",
  "account.provider_linked": "added a sign-in provider",
};

function wordsOf({ action, target, target_name = target, details = {} }: AuditEvent): string {
  if (action === "member.changed" && details.name)
    return `renamed ${target_name} to ${details.name}`;
  const [thing, verb] = action.split(".");
  const isAboutActor = /^(account\.|member\.(joined|recovered))/.test(action);
  const facts = Object.entries(details).filter(
    ([name, value]) =>
      !name.endsWith("_id") && (typeof value !== "object" || thing === "workspace"),
  );
  const more = facts.map(
    ([name, value]) =>
      `${name.replaceAll("_", " ")}: ${typeof value === "object" ? JSON.stringify(value) : value}`,
  );
  const sentence = [VERBS[action] ?? `${verb} the ${thing}`, !isAboutActor && target_name]
    .filter(Boolean)
    .join(" ");
  return more.length > 0 ? `${sentence} (${more.join(", ")})` : sentence;
}

export function Audit() {
  const [pages, setPages] = useState(1);
  async function load() {
    const events: AuditEvent[] = [];
    let cursor: string | undefined = "";
    for (let page = 0; page < pages && cursor !== undefined; page++) {
      const query = new URLSearchParams({
        limit: `${page === 0 ? PAGE : 10 * PAGE}`,
        ...(cursor && { cursor }),
      });
      const loaded: AuditPage = await docket.request("GET", `/v1/audit?${query}`);
      events.push(...loaded.events);
      cursor = loaded.next_cursor;
    }
    return { events, hasMore: cursor !== undefined };
  }
  const query = useQuery(["audit", pages], load, { keepLast: true });
  return (
    <Section title="Audit log" about="Each sign-in, and each change to access or settings.">
      <Loaded query={query}>
        {({ events, hasMore }) => (
          <>
            <ul class="box audit">
              {events.map((event) => (
                <li>
                  <span>
                    <b>{event.actor.name}</b> {wordsOf(event)}
                  </span>
                  <span class="faint end">
                    <Ago at={event.at} />
                  </span>
                </li>
              ))}
            </ul>
            <More onClick={hasMore ? () => setPages(pages + 1) : undefined} />
          </>
        )}
      </Loaded>
    </Section>
  );
}
