import { ChevronsUpDown, LogIn, Plus } from "lucide-preact";
import { useState } from "preact/hooks";
import type { SessionView } from "../../model/access.ts";
import { checkSession, signInState } from "../data/session.ts";
import { Dialog } from "../ui/dialog.tsx";
import { Logo } from "../ui/logo.tsx";
import { SecretForm } from "./ways-in.tsx";
import { NewWorkspace, WorkspaceList } from "./workspaces.tsx";

/** The workspace's name, which opens the list of all that this browser can reach. */
export function Switcher({ session }: { session: SessionView }) {
  const { can_sign_up, signed_in_by_vendor } = signInState.value ?? {};
  const [view, setView] = useState<"list" | "new" | "join">();
  const close = () => setView(undefined);
  const name = (
    <>
      <Logo />
      <b>{session.workspace.name}</b>
    </>
  );
  if (signed_in_by_vendor) return <p class="workspace">{name}</p>;
  function open() {
    setView("list");
    // Another tab may have joined one.
    checkSession();
  }
  return (
    <>
      <button
        type="button"
        class="workspace"
        aria-label={`Switch workspace: ${session.workspace.name}`}
        onClick={open}
      >
        {name}
        <ChevronsUpDown class="end" />
      </button>
      {view === "list" && (
        <Dialog title="Workspaces" onClose={close}>
          <div class="stack">
            <WorkspaceList />
            <div class="inline">
              <button type="button" onClick={() => setView("new")}>
                <Plus />
                New workspace
              </button>
              <button type="button" onClick={() => setView("join")}>
                <LogIn />
                Use a key or an invitation
              </button>
            </div>
          </div>
        </Dialog>
      )}
      {view === "new" && (
        <Dialog title="New workspace" onClose={close}>
          {can_sign_up ? (
            <NewWorkspace />
          ) : (
            <p>This server does not let you make a workspace yourself. Ask its operator for one.</p>
          )}
        </Dialog>
      )}
      {view === "join" && (
        <Dialog title="Open another workspace" onClose={close}>
          <SecretForm isMainWay />
        </Dialog>
      )}
    </>
  );
}
