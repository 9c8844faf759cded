import type { SessionView } from "../../model/access.ts";
import { useAction } from "../data/action.ts";
import { signInState } from "../data/session.ts";
import { Problem } from "../ui/states.tsx";
import { signOutAfterAsking } from "./sign-out.ts";
import { WorkspaceList } from "./workspaces.tsx";

/** In place of the console, for a key that may not list tasks, which every page does. */
export function LimitedKey({ session }: { session: SessionView }) {
  const { run, busy, error } = useAction();
  const hasOthers = (signInState.value?.workspaces?.length ?? 0) > 1;
  return (
    <div class="stack">
      <p>
        This browser is signed in to <b>{session.workspace.name}</b> with the key{" "}
        <b>{session.name}</b>, which is limited to an agent's tools and may not list tasks.
      </p>
      <p>Sign out, then use an invitation or a key without that limit.</p>
      {hasOthers && <WorkspaceList />}
      <Problem error={error} />
      <button type="button" class="primary" disabled={busy} onClick={() => run(signOutAfterAsking)}>
        Sign out
      </button>
    </div>
  );
}
