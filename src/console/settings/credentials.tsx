import { useState } from "preact/hooks";
import type { CredentialKind, CredentialView } from "../../model/access.ts";
import { WORKER_SET } from "../../model/web.ts";
import { submitted, useAction } from "../data/action.ts";
import { useBackend } from "../data/backend.ts";
import { useQuery } from "../data/query.ts";
import { create, docket, signInState } from "../data/session.ts";
import { detailsOf } from "../ui/failure.ts";
import { ask } from "../ui/questions.tsx";
import { Loaded, Problem } from "../ui/states.tsx";
import { dayOf } from "../ui/time.tsx";
import { counted } from "../ui/words.ts";
import { LastUsed, ScopeOptions, Secret, Section } from "./section.tsx";
import { WorkerOption } from "./worker-option.tsx";

const KINDS = {
  key: {
    title: "Keys",
    about: "Give each agent its own, so that its work can be told apart and undone.",
    create: "Create key",
  },
  invitation: {
    title: "Invitations",
    about: "A link with which one person becomes a member. It works once, within a week.",
    create: "Create link",
  },
  grant: {
    title: "Connected apps",
    about: "Apps that signed in through OAuth, and browsers that are signed in here.",
    create: "",
  },
};

const ENDINGS: Record<CredentialView["kind"], string> = {
  key: "Its agents, and the apps and browsers that signed in with it, lose access at once.",
  invitation: "The link stops working.",
  app: "It loses access at once, and must sign in again.",
  session: "That browser loses access to this workspace at once, and must sign in again.",
};

const isLive = ({ revoked_at, expires_at }: CredentialView) =>
  !revoked_at && (!expires_at || Date.parse(expires_at) > Date.now());

export function titleOf({ kind, client, device, name }: CredentialView): string {
  if (kind === "session") return device ?? "A browser";
  return client ?? name;
}

async function revoke(credential: CredentialView): Promise<void> {
  const { id, kind } = credential;
  const path = `/v1/${kind === "key" || kind === "invitation" ? kind : "grant"}s/${id}`;
  const title = `Revoke ${titleOf(credential)}?`;
  if (!(await ask({ title, body: `${ENDINGS[kind]} This cannot be undone.`, yes: "Revoke" })))
    return;
  await docket.request("DELETE", path).catch(async (error) => {
    if (detailsOf(error).reason !== "last_way_in") throw error;
    const body =
      "No other admin key or admin's browser is left. Unless an admin has a passkey or a provider, only the operator can let one back in.";
    if (await ask({ title: "This is the last way in for an admin", body, yes: "Revoke it anyway" }))
      await docket.request("DELETE", `${path}?force`);
  });
}

/** With `isOwnersList`, the rows are of several kinds, and all one member's. */
export function CredentialList({
  credentials,
  isOwnersList,
}: {
  credentials: CredentialView[];
  isOwnersList?: boolean;
}) {
  const { timeZone } = useBackend();
  const { run, error } = useAction();
  const { session } = signInState.value ?? {};
  return (
    <>
      <ul class="box">
        {credentials.map((one) => {
          const { id, kind, name, client, scope, tools, created_by, expires_at } = one;
          const isGrant = kind === "app" || kind === "session";
          return (
            <li key={id}>
              <b>{titleOf(one)}</b>
              {!isOwnersList && client && <span class="faint">as {name}</span>}
              {!isOwnersList && !client && created_by && (
                <span class="faint">by {created_by.name}</span>
              )}
              {isOwnersList && <span class="chip">{kind === "session" ? "device" : kind}</span>}
              <span class="chip">{scope}</span>
              {tools && (
                <span class="chip" title={tools.join(", ")}>
                  {counted(tools.length, "tool")}
                </span>
              )}
              {id === session?.id && <span class="chip held">This browser</span>}
              {!isGrant && expires_at && (
                <span class="chip">Until {dayOf(expires_at, timeZone)}</span>
              )}
              <LastUsed at={one.last_used_at} />
              {(isGrant || session?.makes_keys) && (
                <button
                  type="button"
                  class="quiet"
                  aria-label={`Revoke ${client ?? name}`}
                  onClick={() => run(() => revoke(one))}
                >
                  Revoke
                </button>
              )}
            </li>
          );
        })}
        {credentials.length === 0 && <li class="faint">None</li>}
      </ul>
      <Problem error={error} />
    </>
  );
}

export function Credentials({ kind }: { kind: CredentialKind }) {
  const { title, about, create: verb } = KINDS[kind];
  const path = `/v1/${kind}s`;
  const query = useQuery(["credentials", kind], async () => {
    const listed = await docket.request<Record<string, CredentialView[]>>("GET", path);
    return listed[`${kind}s`]?.filter(isLive) ?? [];
  });
  const { run, busy, error } = useAction();
  const [secret, setSecret] = useState<string>();

  const mint = submitted((field, form) =>
    run(async () => {
      const wanted = {
        name: field("name"),
        scope: field("scope"),
        tools: field("worker") ? [WORKER_SET] : undefined,
      };
      const made = await create<{ key?: string; url?: string }>(docket, path, wanted);
      setSecret(made.key ?? made.url);
      form.reset();
    }),
  );
  return (
    <Section title={title} about={about}>
      <Loaded query={query}>{(all) => <CredentialList credentials={all} />}</Loaded>
      {verb && (
        <form class="inline" onSubmit={mint}>
          <input
            name="name"
            aria-label="Name"
            placeholder={kind === "key" ? "The agent's name" : "The person's name"}
            required
          />
          <select name="scope" aria-label="Access">
            <ScopeOptions most={signInState.value?.session?.scope ?? "read"} />
          </select>
          {kind === "key" && <WorkerOption />}
          <button type="submit" disabled={busy}>
            {verb}
          </button>
        </form>
      )}
      <Problem error={error} />
      {secret && <Secret text={secret} name={`the ${kind}`} />}
    </Section>
  );
}
