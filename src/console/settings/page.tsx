import { Download, LogOut } from "lucide-preact";
import type { SessionView } from "../../model/access.ts";
import { useBackend } from "../data/backend.ts";
import { signInState } from "../data/session.ts";
import { routeUrl } from "../data/workspace.ts";
import { Import } from "../import/import.tsx";
import { signOutAfterAsking } from "../shell/sign-out.ts";
import { toastFailure } from "../ui/toasts.tsx";
import { YourAccess } from "./account.tsx";
import { Audit } from "./audit.tsx";
import { Credentials } from "./credentials.tsx";
import { Instructions } from "./instructions.tsx";
import { Members } from "./members.tsx";
import { Section } from "./section.tsx";
import { Usage } from "./usage.tsx";

const ACCESS = { read: "can read", write: "can read and write", admin: "are an admin" };

export function SettingsPage({ session }: { session: SessionView }) {
  const { can } = useBackend();
  const { name, scope, manages_keys, makes_keys, tools, workspace } = session;
  const { account } = signInState.value ?? {};
  const isAdmin = scope === "admin" && !tools;
  return (
    <>
      <header class="bar">
        <h1>Settings</h1>
        {!signInState.value?.signed_in_by_vendor && (
          <button
            type="button"
            class="end"
            onClick={() => signOutAfterAsking().catch(toastFailure)}
          >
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
          {session.member_id && <YourAccess session={session} account={account} />}
          <Members session={session} />
          <Instructions canEdit={isAdmin} />
          {manages_keys && <Credentials kind="invitation" />}
          {makes_keys && <Credentials kind="key" />}
          {(isAdmin || makes_keys) && <Credentials kind="grant" />}
          {isAdmin && (
            <>
              <Audit />
              <Usage />
            </>
          )}
          {can("create_task") && <Import />}
          <Section
            title="Export"
            about="The archive holds tasks, documents, files and history, and restores into a new workspace."
          >
            <div class="inline">
              <a class="button" href={routeUrl("/v1/export")} download>
                <Download />
                Everything
              </a>
              <a class="button" href={routeUrl("/v1/export?format=csv")} download>
                <Download />
                Tasks as CSV
              </a>
            </div>
          </Section>
        </div>
      </div>
    </>
  );
}
