import { z } from "zod";
import { Named, SessionView } from "./access.ts";

/** A person as a sign-in provider vouches for them. */
export interface ProviderIdentity {
  /** A digest of the issuer and the subject, which together are the identity. */
  key: string;
  /** Such as "GitHub". */
  provider: string;
  name: string;
  /** Only an address that the provider has verified. */
  email: string | null;
}

/** A browser that is about to be signed in. */
export interface NewDevice {
  secretHash: string;
  label: string;
}

export interface Passkey {
  id: string;
  /** In base64url. */
  public_key: string;
  counter: number;
}

/** A workspace that an account has joined. Only the workspace can say whether it is still a member. */
export interface Membership {
  id: string;
  object_id: string;
  name: string;
  /** 1 if the workspace, when last asked, no longer had the account as a member. Otherwise 0. */
  gone: number;
}

const Dated = z.object({
  id: z.string(),
  label: z.string(),
  created_at: z.string(),
  last_used_at: z.string().optional(),
});

export const AccountView = z.object({
  name: z.string(),
  email: z.string().optional(),
  device_id: z.string().describe("Of this browser"),
  devices: z.array(Dated),
  passkeys: z.array(Dated),
  providers: z.array(z.string()).describe("Those that it can be signed in to through"),
  is_only_way_in: z
    .boolean()
    .describe("It has a workspace, and would be lost if this browser were signed out"),
});
export type AccountView = z.infer<typeof AccountView>;

export const ProviderView = z.object({ id: z.string(), name: z.string() });
export type ProviderView = z.infer<typeof ProviderView>;

/** All that the console needs in order to show a workspace, or the ways in. */
export const SignInStatus = z.object({
  session: SessionView.optional().describe("Absent if nobody is signed in to the workspace"),
  refusal: z
    .object({ reason: z.string(), message: z.string() })
    .optional()
    .describe("Why not, if the person was removed or the workspace is suspended"),
  account: AccountView.optional(),
  workspaces: z
    .array(Named)
    .optional()
    .describe("All that this browser can open, the latest first"),
  providers: z.array(ProviderView).optional(),
  can_sign_up: z.boolean().optional().describe("Whoever this is may make a workspace"),
  vendor: z.string().optional().describe("Whose login can be used"),
  signed_in_by_vendor: z
    .boolean()
    .optional()
    .describe("Only the vendor's own site can sign this person out"),
});
export type SignInStatus = z.infer<typeof SignInStatus>;

/** What each of an account's workspaces is told, for its audit log. */
export type AccountAction =
  `account.${"passkey_added" | "passkey_removed" | "device_link_created" | "provider_linked"}`;
