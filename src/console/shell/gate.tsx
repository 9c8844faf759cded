import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { SIGN_IN_FRAGMENT } from "../../model/web.ts";
import { useAction } from "../data/action.ts";
import { amendPage, useAddress } from "../data/address.ts";
import { signInWithPasskey } from "../data/passkeys.ts";
import { checkSession, signInState } from "../data/session.ts";
import { serverUrl, site } from "../data/site.ts";
import { enterWorkspace, workspaceId } from "../data/workspace.ts";
import { Logo } from "../ui/logo.tsx";
import { Questions } from "../ui/questions.tsx";
import { Loading, Problem } from "../ui/states.tsx";
import { LimitedKey } from "./limited-key.tsx";
import { Shell } from "./shell.tsx";
import { mayLeaveAccount } from "./sign-out.ts";
import { LinkPrompt, WaysIn } from "./ways-in.tsx";

const isLink = (hash: string) => hash.startsWith(SIGN_IN_FRAGMENT);

/** The console for someone who is signed in, and otherwise the way in. */
export function Gate() {
  const state = signInState.value;
  const { page, task } = useAddress();
  const [link, setLink] = useState<string>();

  useEffect(() => void checkSession(), []);
  // The server gives a member from before there were accounts one when it is asked a second time.
  useEffect(
    () => void (state?.session?.needs_account && checkSession()),
    [state?.session?.needs_account],
  );
  useEffect(() => {
    if (!isLink(page.hash)) return;
    setLink(page.hash.slice(SIGN_IN_FRAGMENT.length));
    amendPage((amended) => {
      amended.hash = "";
    });
  }, [page.hash]);

  const { session, workspaces = [] } = state ?? {};
  const isPasskeyPage = page.pathname === "/sign-in";
  // Every workspace has a T-1, so an address that names none is not guessed at.
  const isInDoubt =
    workspaces.length > 1 &&
    (task !== undefined || page.pathname.startsWith("/documents/") || page.search !== "");
  const mayEnter = session && !link && !isLink(page.hash) && !isPasskeyPage && !isInDoubt;
  useEffect(() => {
    if (mayEnter) enterWorkspace(session.workspace.id);
  }, [mayEnter]);

  if (!state || isLink(page.hash)) return <Loading />;
  if (isPasskeyPage)
    return (
      <Door>
        <PasskeyPrompt to={page.searchParams.get("to")} />
      </Door>
    );
  if (link)
    return (
      <Door>
        <LinkPrompt key={link} link={link} onDone={() => setLink(undefined)} />
      </Door>
    );
  if (!session)
    return (
      <Door>
        <WaysIn />
      </Door>
    );
  if (workspaceId.value && session.tools?.includes("list_tasks") === false)
    return (
      <Door title="This key cannot use the console">
        <LimitedKey session={session} />
      </Door>
    );
  if (workspaceId.value) return <Shell key={session.id} session={session} />;
  if (!isInDoubt) return <Loading />;
  const choose = (id: string) => {
    enterWorkspace(id);
    signInState.value = undefined;
    checkSession();
  };
  return (
    <Door title="Which workspace is this link for?">
      <div class="stack">
        {workspaces.map(({ id, name }) => (
          <button key={id} type="button" onClick={() => choose(id)}>
            {name}
          </button>
        ))}
      </div>
    </Door>
  );
}

function Door({
  title = `Sign in to ${site.name}`,
  children,
}: {
  title?: string;
  children: ComponentChildren;
}) {
  return (
    <main class="gate stack roomy">
      <h1>
        <Logo />
        {title}
      </h1>
      <Problem error={signInState.value?.error} retry={checkSession} />
      {children}
      <Questions />
    </main>
  );
}

/** For an app's sign-in page, which runs no script of its own. */
function PasskeyPrompt({ to }: { to: string | null }) {
  const back = serverUrl + (to?.startsWith("/") ? to : "/");
  const { run, busy, error } = useAction();
  const prompt = () =>
    run(async () => {
      if ((await mayLeaveAccount()) && (await signInWithPasskey())) location.assign(back);
    });
  useEffect(() => void prompt(), []);
  return (
    <div class="stack">
      <Problem error={error} />
      <button type="button" class="primary" disabled={busy} onClick={prompt}>
        Sign in with a passkey
      </button>
      <a class="button" href={back}>
        Sign in another way
      </a>
    </div>
  );
}
