import { useState } from "preact/hooks";
import type { CredentialKind, CredentialView } from "../../model/access.ts";
import { submitted, useAction } from "../data/action.ts";
import { useBackend } from "../data/backend.ts";
import { useQuery } from "../data/query.ts";
import { docket, signInState } from "../data/session.ts";
import { writeOnce } from "../data/writes.ts";
import { Copyable } from "../ui/copy.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Loaded, Problem } from "../ui/states.tsx";
import { dayOf } from "../ui/time.tsx";

const KINDS = {
  key: {
    title: "Keys",
    about: "Give each agent its own, so that its work can be told apart and undone.",
    create: "Create key",
    ends: "Its agents, and the apps and browsers that signed in with it, lose access at once.",
  },
  invitation: {
    title: "Invitations",
    about: "A link with which one person connects one app, or opens this console.",
    create: "Create link",
    ends: "The link stops working.",
  },
  grant: {
    title: "Connected apps",
    about: "Apps that signed in through OAuth, and browsers that are signed in here.",
    create: "",
    ends: "It loses access at once, and must sign in again.",
  },
};

const isLive = ({ revoked_at, expires_at }: CredentialView) =>
  !revoked_at && (!expires_at || Date.parse(expires_at) > Date.now());

export function Credentials({ kind }: { kind: CredentialKind }) {
  const { title, about, create, ends } = KINDS[kind];
  const { timeZone } = useBackend();
  const path = `/v1/${kind}s`;
  const query = useQuery(["credentials", kind], async () => {
    const listed = await docket.request<Record<string, CredentialView[]>>("GET", path);
    return listed[`${kind}s`]?.filter(isLive) ?? [];
  });
  const { run, busy, error } = useAction();
  const [secret, setSecret] = useState<string>();
  const [doomed, setDoomed] = useState<CredentialView>();

  const mint = submitted((field, form) =>
    run(async () => {
      const wanted = { name: field("name"), scope: field("scope") };
      const made = await writeOnce([path, wanted], (idempotencyKey) =>
        docket.request<{ key?: string; url?: string }>("POST", path, wanted, { idempotencyKey }),
      );
      setSecret(made.key ?? made.url);
      form.reset();
    }),
  );
  function revoke({ id }: CredentialView) {
    setDoomed(undefined);
    run(() => docket.request("DELETE", `${path}/${id}`));
  }
  return (
    <section class="stack" aria-label={title}>
      <div>
        <h2>{title}</h2>
        <p class="faint">{about}</p>
      </div>
      <Loaded query={query}>
        {(all = []) => (
          <ul class="box">
            {all.map((one) => (
              <li key={one.id}>
                <b>{one.client ?? one.name}</b>
                {one.client && <span class="faint">as {one.name}</span>}
                <span class="chip">{one.scope}</span>
                {one.id === signInState.value?.session?.id && (
                  <span class="chip held">This browser</span>
                )}
                <span class="faint end">
                  {one.expires_at
                    ? `Until ${dayOf(one.expires_at, timeZone)}`
                    : `Since ${dayOf(one.created_at, timeZone)}`}
                </span>
                <button
                  type="button"
                  class="quiet"
                  aria-label={`Revoke ${one.client ?? one.name}`}
                  onClick={() => setDoomed(one)}
                >
                  Revoke
                </button>
              </li>
            ))}
            {all.length === 0 && <li class="faint">None</li>}
          </ul>
        )}
      </Loaded>
      {create && (
        <form class="inline" onSubmit={mint}>
          <input
            name="name"
            aria-label="Name"
            placeholder={kind === "key" ? "The agent's name" : "The person's name"}
            required
          />
          <select name="scope" aria-label="Access">
            <option value="write">Read and write</option>
            <option value="read">Read only</option>
            <option value="admin">Administer</option>
          </select>
          <button type="submit" disabled={busy}>
            {create}
          </button>
        </form>
      )}
      <Problem error={error} />
      {secret && (
        <div class="notice stack" role="status">
          <b>Copy it now. It is not shown again.</b>
          <Copyable text={secret} name={`the ${kind}`} />
        </div>
      )}
      {doomed && (
        <Dialog
          title={`Revoke ${doomed.client ?? doomed.name}?`}
          onClose={() => setDoomed(undefined)}
        >
          <div class="stack">
            <p>{ends} This cannot be undone.</p>
            <footer>
              <button
                type="button"
                class="quiet end"
                data-first
                onClick={() => setDoomed(undefined)}
              >
                Cancel
              </button>
              <button type="button" class="primary" onClick={() => revoke(doomed)}>
                Revoke
              </button>
            </footer>
          </div>
        </Dialog>
      )}
    </section>
  );
}
