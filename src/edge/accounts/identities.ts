import type { ProviderIdentity } from "../../model/account.ts";
import { Refusal } from "../../model/failure.ts";
import type { Context } from "../context.ts";
import { callAccount } from "../rpc.ts";
import { auditAccount, signedInAccount, switchAccount } from "./account.ts";

// Which account a provider's identity signs in to. An address plays no part in that.

export async function signInAs(c: Context, identity: ProviderIdentity): Promise<void> {
  const account = await accountOf(c, identity, c.env.ACCOUNTS.newUniqueId());
  await switchAccount(c, account, (stub, device) => stub.signInWithProvider(identity, device));
}

/** Returns the account that an identity signs in to. It is `account` if the identity has none, or has `replacing`. */
async function accountOf(
  c: Context,
  { key }: ProviderIdentity,
  account: DurableObjectId,
  replacing?: DurableObjectId,
) {
  const { ACCOUNTS } = c.env;
  const id = await callAccount(c, ACCOUNTS.idFromName(key), (stub) =>
    stub.accountOfIdentity(`${account}`, replacing?.toString()),
  );
  return ACCOUNTS.idFromString(id);
}

/** Adds an identity to the browser's account, which must still be `linkTo`. */
export async function linkIdentity(
  c: Context,
  identity: ProviderIdentity,
  linkTo: string,
): Promise<void> {
  const account = await signedInAccount(c);
  if (!account || `${account.id}` !== linkTo)
    throw new Refusal(
      "conflict",
      "This browser has been signed out meanwhile. Sign in, and try again.",
    );
  const other = await accountOf(c, identity, account.id);
  if (!other.equals(account.id)) {
    // Someone who tried the provider's button before they linked it has an empty account there.
    const isReleased = await callAccount(c, other, (stub) => stub.releaseIdentity(identity.key));
    if (!isReleased)
      throw new Refusal(
        "conflict",
        `That ${identity.provider} sign-in belongs to another account here, which has workspaces of its own. Accounts are never merged.`,
      );
    await accountOf(c, identity, account.id, other);
  }
  await callAccount(c, account.id, (stub) => stub.addIdentity(account.secretHash, identity));
  await auditAccount(c, account, "account.provider_linked");
}
