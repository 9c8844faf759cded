import { draftNames } from "../data/drafts.ts";
import { signInState, signOut } from "../data/session.ts";
import { ask } from "../ui/questions.tsx";

export function isOnlyWayIn(): boolean {
  return signInState.value?.account?.is_only_way_in === true;
}

export async function mayLeaveAccount(): Promise<boolean> {
  const { session, workspaces = [] } = signInState.value ?? {};
  // Someone who came by a key's link can follow another.
  const hasKey = session?.key_id !== undefined && workspaces.length === 1;
  if (!isOnlyWayIn() || hasKey) return true;
  return ask({
    title: "Sign out of your only device?",
    body: "Your account has no passkey and no other device, so you would need a new link from another admin, or from the operator, to get back in. Add a passkey in Settings first.",
    yes: "Sign out anyway",
  });
}

/** Returns whether the person went through with it. */
export async function signOutAfterAsking(): Promise<boolean> {
  if (!(await mayLeaveAccount())) return false;
  const body =
    "Some text that you typed has not been saved. Signing out removes it from this browser.";
  if (
    draftNames.value.length > 0 &&
    !(await ask({ title: "Sign out?", body, yes: "Discard it and sign out" }))
  )
    return false;
  await signOut();
  return true;
}
