import { useEffect, useState } from "preact/hooks";
import { DEFAULT_SITE, SIGN_IN_FRAGMENT } from "../../model/web.ts";
import { submitted, useAction } from "../data/action.ts";
import { amendPage, useAddress } from "../data/address.ts";
import { checkSession, signIn, signInState } from "../data/session.ts";
import { serverUrl, site } from "../data/site.ts";
import { Logo } from "../ui/logo.tsx";
import { Loading, Problem } from "../ui/states.tsx";
import { Shell } from "./shell.tsx";

async function follow(link: string): Promise<void> {
  await signIn(link).catch((error) => {
    if (error.code !== "unauthorized") throw error;
    throw new Error(
      "That link has been used, or has expired. Get a new one, or sign in with a key.",
    );
  });
}

/** The console for someone who is signed in, and otherwise the way in. */
export function Gate() {
  const state = signInState.value;
  const { session, vendor, error: unreachable } = state ?? {};
  const { hash } = useAddress().page;
  const path = location.pathname.slice(site.basePath.length) + location.search;
  const { run, busy, error } = useAction();
  const [link, setLink] = useState<string>();

  useEffect(() => void checkSession(), []);
  useEffect(() => {
    if (!state || !hash.startsWith(SIGN_IN_FRAGMENT)) return;
    const secret = hash.slice(SIGN_IN_FRAGMENT.length);
    amendPage((page) => {
      page.hash = "";
    });
    // A link from anyone could otherwise move a person, unnoticed, into another workspace.
    if (session) setLink(secret);
    else run(() => follow(secret));
  }, [hash, Boolean(state)]);

  if (!state || hash.startsWith(SIGN_IN_FRAGMENT)) return <Loading />;
  if (session && !link) return <Shell key={session.id} session={session} />;
  return (
    <main class="gate stack roomy">
      <h1>
        <Logo />
        Sign in to {site.name}
      </h1>
      <Problem error={error} />
      <Problem error={unreachable} retry={checkSession} />
      {session && link ? (
        <div class="stack">
          <p>
            You are signed in to <b>{session.workspace.name}</b> already.
          </p>
          <button
            type="button"
            class="primary"
            disabled={busy}
            onClick={() => run(() => follow(link).then(() => setLink(undefined)))}
          >
            Use this link instead
          </button>
          <button type="button" onClick={() => setLink(undefined)}>
            Stay as I am
          </button>
        </div>
      ) : (
        <form class="stack" onSubmit={submitted((field) => run(() => signIn(field("secret"))))}>
          {vendor && (
            <a
              class="button primary"
              href={`${serverUrl}/sign-in/vendor?${new URLSearchParams({ to: path || "/" })}`}
            >
              Continue with {vendor}
            </a>
          )}
          <label class="stack tight">
            A workspace key or an invitation link
            <input type="password" name="secret" required autocomplete="off" placeholder="dk_…" />
          </label>
          <button type="submit" class={vendor ? "" : "primary"} disabled={busy}>
            Sign in
          </button>
          <p class="faint">
            The key is not kept in this browser.{" "}
            {site.name === DEFAULT_SITE.name && (
              <>
                With the command line, <code>docket console</code> prints a link that signs in.
              </>
            )}
          </p>
        </form>
      )}
    </main>
  );
}
