import { Download, LogOut } from "lucide-preact";
import type { SessionView } from "../../model/access.ts";
import { useBackend } from "../data/backend.ts";
import { draftNames } from "../data/drafts.ts";
import { signInState, signOut } from "../data/session.ts";
import { serverUrl } from "../data/site.ts";
import { ask } from "../ui/questions.tsx";
import { toastFailure } from "../ui/toasts.tsx";
import { Credentials } from "./credentials.tsx";
import { Import } from "./import.tsx";
import { Usage } from "./usage.tsx";

const ACCESS = { read: "can read", write: "can read and write", admin: "are an admin" };

async function leave(): Promise<void> {
  const body =
    "Some text that you typed has not been saved. Signing out removes it from this browser.";
  if (
    draftNames.value.length === 0 ||
    (await ask({ title: "Sign out?", body, yes: "Discard it and sign out" }))
  )
    await signOut();
}

export function SettingsPage({ session }: { session: SessionView }) {
  const { can } = useBackend();
  const { name, scope, manages_keys, workspace } = session;
  return (
    <>
      <header class="bar">
        <h1>Settings</h1>
        {!signInState.value?.signed_in_by_vendor && (
          <button type="button" class="end" onClick={() => leave().catch(toastFailure)}>
            <LogOut />
            Sign out
          </button>
        )}
      </header>
      <div class="scroll">
        <div class="page stack spacious">
          <p>
            You are signed in to <b>{workspace.name}</b> as <b>{name}</b>, and {ACCESS[scope]}.
            {scope === "admin" &&
              !manages_keys &&
              " To manage keys and invitations, sign in with an admin key."}
          </p>
          {manages_keys && (
            <>
              <Credentials kind="key" />
              <Credentials kind="invitation" />
            </>
          )}
          {scope === "admin" && (
            <>
              <Credentials kind="grant" />
              <Usage />
            </>
          )}
          {can("create_task") && <Import />}
          <section class="stack" aria-label="Export">
            <div>
              <h2>Export</h2>
              <p class="faint">
                The archive holds tasks, documents, files and history, and restores into a new
                workspace.
              </p>
            </div>
            <div class="inline">
              <a class="button" href={`${serverUrl}/v1/export`} download>
                <Download />
                Everything
              </a>
              <a class="button" href={`${serverUrl}/v1/export?format=csv`} download>
                <Download />
                Tasks as CSV
              </a>
            </div>
          </section>
        </div>
      </div>
    </>
  );
}
