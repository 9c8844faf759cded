import { KeyRound } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { DEFAULT_SITE } from "../../model/web.ts";
import { submitted, useAction } from "../data/action.ts";
import { signInWithPasskey } from "../data/passkeys.ts";
import { checkSession, isDeviceLink, signIn, signInState } from "../data/session.ts";
import { serverUrl, site } from "../data/site.ts";
import { workspaceId } from "../data/workspace.ts";
import { detailsOf } from "../ui/failure.ts";
import { Loading, Problem } from "../ui/states.tsx";
import { mayLeaveAccount, signOutAfterAsking } from "./sign-out.ts";
import { NewWorkspace, WorkspaceList } from "./workspaces.tsx";

/** For a browser that cannot open the workspace that it asked for, or has none. */
export function WaysIn() {
  const {
    account,
    refusal,
    workspaces = [],
    providers = [],
    vendor,
    can_sign_up,
    signed_in_by_vendor,
  } = signInState.value ?? {};
  const { run, busy, error } = useAction();
  const to = location.pathname.slice(site.basePath.length) + location.search || "/";
  const logins = [...(vendor ? [{ id: "vendor", name: vendor }] : []), ...providers];
  const lacksAccess =
    workspaceId.value !== undefined && (account !== undefined || workspaces.length > 0);
  const problem =
    refusal?.message ??
    (lacksAccess && `This browser is not signed in to the workspace "${workspaceId.value}".`);
  const signUp = can_sign_up && (
    <section class="stack">
      <h2>{account ? "Make a workspace" : "New here? Make a workspace"}</h2>
      <NewWorkspace />
    </section>
  );
  async function passkey() {
    if (await mayLeaveAccount()) await signInWithPasskey().then(checkSession);
  }
  if (signed_in_by_vendor)
    return (
      <>
        <Problem error={problem} />
        <WorkspaceList />
      </>
    );
  return (
    <>
      <Problem error={error ?? problem} />
      {account && (
        <p>
          You are signed in as <b>{account.email ?? account.name}</b>.{" "}
          {workspaces.length === 0 &&
            !refusal &&
            !can_sign_up &&
            "To join a workspace, ask its admin for an invitation. "}
          <button type="button" class="quiet" onClick={() => run(signOutAfterAsking)}>
            Not you? Sign out
          </button>
        </p>
      )}
      <WorkspaceList />
      {account && signUp}
      {(!account || workspaceId.value) && (
        <div class="stack">
          {logins.map(({ id, name }) => (
            <a
              key={id}
              class="button primary"
              href={`${serverUrl}/sign-in/${id}?${new URLSearchParams({ to })}`}
            >
              Continue with {name}
            </a>
          ))}
          <button type="button" disabled={busy} onClick={() => run(passkey)}>
            <KeyRound />
            Use a passkey
          </button>
        </div>
      )}
      <SecretForm isMainWay={logins.length === 0 && !can_sign_up} />
      {!account && signUp}
    </>
  );
}

export function SecretForm({ isMainWay }: { isMainWay: boolean }) {
  const { run, busy, error } = useAction();
  async function enter(secret: string) {
    if (!isDeviceLink(secret) || (await mayLeaveAccount())) await signIn(secret);
  }
  return (
    <form class="stack" onSubmit={submitted((field) => run(() => enter(field("secret"))))}>
      <Problem error={error} />
      <label class="stack tight">
        A workspace key or an invitation link
        <input type="password" name="secret" required autocomplete="off" placeholder="dk_…" />
      </label>
      <button type="submit" class={isMainWay ? "primary" : ""} disabled={busy}>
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
  );
}

/** Follows a link that signs in. Someone who is signed in is asked first, as anyone can send such a link. */
export function LinkPrompt({ link, onDone }: { link: string; onDone(): void }) {
  const { session, account } = signInState.value ?? {};
  const [isAsking] = useState(Boolean(session ?? account));
  const { run, busy, error } = useAction();
  const follow = (ifMember?: "replace") => run(() => signIn(link, ifMember), onDone);
  useEffect(() => {
    if (!isAsking) follow();
  }, []);

  const { reason } = detailsOf(error);
  const problem =
    reason === "ended"
      ? "That link has been used, or has expired. Get a new one, or sign in another way."
      : error;
  if (!isAsking) {
    if (!error) return <Loading />;
    return (
      <>
        <Problem error={problem} retry={reason ? undefined : () => follow()} />
        <button type="button" onClick={onDone}>
          Sign in another way
        </button>
      </>
    );
  }
  const replaces = reason === "already_member" || isDeviceLink(link);
  async function goOn() {
    if (!replaces || (await mayLeaveAccount())) follow(replaces ? "replace" : undefined);
  }
  return (
    <div class="stack">
      <Problem error={problem} />
      <p>
        You are signed in{" "}
        {session && (
          <>
            to <b>{session.workspace.name}</b>{" "}
          </>
        )}
        already, as <b>{session?.name ?? account?.name}</b>.{" "}
        {replaces
          ? "This link would sign you out, and in as whoever it is for."
          : "Go on only if you trust whoever sent this link."}
      </p>
      <button type="button" class="primary" disabled={busy} onClick={goOn}>
        {replaces ? "Sign out and use it" : "Continue with this link"}
      </button>
      <button type="button" onClick={onDone}>
        Stay as I am
      </button>
      {!replaces && (
        <button
          type="button"
          class="quiet"
          disabled={busy}
          onClick={async () => (await signOutAfterAsking()) && follow()}
        >
          Not you? Sign out first
        </button>
      )}
    </div>
  );
}
