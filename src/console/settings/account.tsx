import { KeyRound, MonitorSmartphone } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import type { SessionView } from "../../model/access.ts";
import type { AccountView } from "../../model/account.ts";
import { useAction } from "../data/action.ts";
import { addPasskey, newDeviceLink } from "../data/passkeys.ts";
import { refresh } from "../data/query.ts";
import { checkSession, docket, server, signInState } from "../data/session.ts";
import { serverUrl, site } from "../data/site.ts";
import { isOnlyWayIn } from "../shell/sign-out.ts";
import { Field } from "../ui/field.tsx";
import { ask } from "../ui/questions.tsx";
import { Problem } from "../ui/states.tsx";
import { LastUsed, Secret, Section } from "./section.tsx";

/** A member's own name, and their account's ways in. */
export function YourAccess({
  session,
  account,
}: {
  session: SessionView;
  account: AccountView | undefined;
}) {
  // A vendor's user has no say in either.
  if (!session.makes_keys) return null;
  async function rename(name: string) {
    await docket.request("PATCH", "/v1/members/me", { name });
    await Promise.all([checkSession(), refresh()]);
  }
  return (
    <Section
      title="Your account"
      about="Your name is for this workspace. Passkeys and devices are for all of yours."
    >
      <div class="inline">
        <span class="faint">Your name</span>
        <Field label="Your name" name="own name" value={session.name} onCommit={rename} />
        {account?.email && <span class="faint">{account.email}</span>}
      </div>
      {account && <WaysBackIn account={account} />}
    </Section>
  );
}

function WaysBackIn({ account }: { account: AccountView }) {
  const { providers = [] } = signInState.value ?? {};
  const { run, busy, error } = useAction();
  const [link, setLink] = useState<string>();
  const change = (work: () => Promise<unknown>) => run(() => work().then(checkSession));
  // The link may have been used on the other device by the time the person looks back at this one.
  useEffect(() => {
    addEventListener("focus", checkSession);
    return () => removeEventListener("focus", checkSession);
  }, []);
  useEffect(() => setLink(undefined), [account.devices.length]);

  async function remove(path: string, title: string, body: string, yes: string) {
    if (await ask({ title, body, yes })) await server.request("DELETE", `/v1/account/${path}`);
  }
  const to = location.pathname.slice(site.basePath.length);
  return (
    <>
      {isOnlyWayIn() && (
        <p class="notice warning">
          This browser is your only way in. Add a passkey, so that you can sign in anywhere.
        </p>
      )}
      <ul class="box">
        {account.providers.map((name) => (
          <li key={name}>
            <b>{name}</b>
            <span class="chip">sign-in</span>
          </li>
        ))}
        {account.passkeys.map(({ id, label, last_used_at }) => (
          <li key={id}>
            <b>Passkey</b>
            <span class="faint">made in {label}</span>
            <LastUsed at={last_used_at} />
            <button
              type="button"
              class="quiet"
              aria-label={`Remove the passkey from ${label}`}
              onClick={() =>
                change(() =>
                  remove(
                    `passkeys/${id}`,
                    "Remove this passkey?",
                    "It will no longer sign you in. Browsers that it has signed in stay so.",
                    "Remove",
                  ),
                )
              }
            >
              Remove
            </button>
          </li>
        ))}
        {account.devices.map(({ id, label, last_used_at }) => (
          <li key={id}>
            <b>{label}</b>
            {id === account.device_id ? (
              <span class="chip held">This browser</span>
            ) : (
              <>
                <LastUsed at={last_used_at} />
                <button
                  type="button"
                  class="quiet"
                  aria-label={`Sign out ${label}`}
                  onClick={() =>
                    change(() =>
                      remove(
                        `devices/${id}`,
                        `Sign out ${label}?`,
                        "It loses access to all your workspaces at once.",
                        "Sign it out",
                      ),
                    )
                  }
                >
                  Sign it out
                </button>
              </>
            )}
          </li>
        ))}
      </ul>
      <div class="inline">
        <button type="button" disabled={busy} onClick={() => change(addPasskey)}>
          <KeyRound />
          Add a passkey
        </button>
        <button type="button" disabled={busy} onClick={() => run(newDeviceLink, setLink)}>
          <MonitorSmartphone />
          Link another device
        </button>
        {providers
          .filter(({ name }) => !account.providers.includes(name))
          .map(({ id, name }) => (
            <a
              key={id}
              class="button"
              href={`${serverUrl}/sign-in/${id}?${new URLSearchParams({ to, link: "1" })}`}
            >
              Add sign-in with {name}
            </a>
          ))}
      </div>
      <Problem error={error} />
      {link && (
        <Secret
          text={link}
          name="the device link"
          note="Open it on your other device within ten minutes. Whoever opens it is signed in as you."
        />
      )}
    </>
  );
}
