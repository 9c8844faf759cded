import type { ConsentDescription } from "@cloudflare/workers-oauth-provider";
import { html } from "hono/html";
import {
  included,
  narrower,
  Scope,
  type SignIn,
  type Visitor,
  widest,
} from "../../model/access.ts";
import { Refusal } from "../../model/failure.ts";
import { sha256 } from "../../model/sha256.ts";
import { joinWorkspace, openAccount, signedInAccount } from "../accounts/account.ts";
import { clearCookie } from "../auth/cookie.ts";
import { redeemedBy, type SignedIn } from "../auth/sign-in.ts";
import { vendorLifetime } from "../auth/vendor.ts";
import type { Context } from "../context.ts";
import { baseUrl } from "../context.ts";
import { callWorkspace, type WorkspaceStub } from "../rpc.ts";
import { appName, type Html, page, redirect, warning } from "./pages.ts";
import { asSent, oauthApi, userIdOf } from "./provider.ts";
import { type AppRequest, ASK_AGAIN, NEW_WORKSPACE, readForm } from "./request.ts";

// The page on which a person picks a workspace and a scope for an app, and what follows from it.

/** One way in which the person could connect the app. */
export interface Choice extends SignedIn {
  /** It is an invitation that someone other than the browser's account is using. */
  isForSomeoneElse?: boolean;
}

/** Stored with the app's request, out of the browser's reach, while the consent page is open. */
interface Pending extends AppRequest {
  client: string;
  choices?: (Omit<Choice, "workspace"> & { objectId: string })[];
}

interface Extras {
  /** Why some other workspace or invitation is not offered. */
  notice?: string | undefined;
  canSignUp?: boolean;
  /** Cookies that the library wants set. */
  headers?: Headers;
}

export async function askConsent(
  c: Context,
  request: AppRequest,
  choices: Choice[],
  extras: Extras = {},
): Promise<Response> {
  const app = await oauthApi(c).describeConsent(request);
  const pending: Pending = {
    ...request,
    client: `${appName(app)} (${app.clientDomain ?? app.redirectHost})`,
    choices: choices.map(({ workspace, ...choice }) => ({ ...choice, objectId: `${workspace}` })),
  };
  const { handle, headers } = await oauthApi(c).beginConsent(pending);
  for (const cookie of extras.headers?.getSetCookie() ?? []) headers.append("set-cookie", cookie);
  return page(
    c,
    `Connect ${appName(app)}?`,
    consentForm(c, { app, request, choices, handle }, extras),
    { headers },
  );
}

const SCOPE_WORDS: Record<Scope, [string, string]> = {
  read: ["Read", "See tasks, documents and their history"],
  write: ["Read and write", "Also create, change and delete them"],
  admin: ["Administer", "Also delete permanently, disconnect apps and remove members"],
};

function radio(
  name: string,
  value: string | number,
  isChecked: boolean,
  [title, detail]: string[],
): Html {
  return html`<label><input type="radio" name="${name}" value="${value}" ${isChecked ? "checked" : ""}>
<span>${title}<small>${detail}</small></span></label>`;
}

function whoIn({ person, credential }: Choice): string {
  const notes = [
    credential.kind === "invitation" && "by invitation",
    person.scope === "read" && "read only",
  ];
  return [`as ${person.name}`, ...notes].filter(Boolean).join(", ");
}

function consentForm(
  c: Context,
  {
    app,
    request,
    choices,
    handle,
  }: { app: ConsentDescription; request: AppRequest; choices: Choice[]; handle: string },
  { notice, canSignUp }: Extras,
): Html {
  const { protocol, host } = new URL(app.redirectUri);
  const isLocal = app.redirectIsLoopback || !protocol.startsWith("http");
  const held = widest(choices.map(({ person }) => person.scope)) ?? "read";
  const scopes = included(narrower(held, widest(request.scope) ?? "write"));
  const only = choices.length === 1 ? choices[0] : undefined;
  const workspaces = choices.map((choice, index) =>
    radio("workspace", index, index === 0, [choice.person.workspace, whoIn(choice)]),
  );
  const here = baseUrl(c) + request.path;
  return html`${warning(notice)}<dl>
<dt>App</dt><dd>${appName(app)}<small>${app.clientDomain ? `Published by ${app.clientDomain}` : "It chose this name itself"}</small></dd>
<dt>Returns to</dt><dd><strong>${protocol}//${host}</strong></dd>
${only && html`<dt>Workspace</dt><dd><strong>${only.person.workspace}</strong><small>${whoIn(only)}</small></dd>`}
</dl>
${isLocal && html`<p class="warning">Access goes to a program on this computer. Allow it only if you just started connecting from one.${request.forKey && " It gets a key that acts as you until you revoke it."}</p>`}
<form method="post" action="${c.docket.site.basePath}/oauth/consent">
<input type="hidden" name="handle" value="${handle}">
${!only && html`<fieldset><legend>Workspace</legend>${workspaces}</fieldset>`}
<fieldset><legend>What the app may do</legend>${scopes.map((scope) => radio("scope", scope, scope === scopes.at(-1), SCOPE_WORDS[scope]))}</fieldset>
<button class="primary" name="decision" value="allow">Allow</button>
<button name="decision" value="deny">Deny</button>
</form>
<p><a href="${here}&${ASK_AGAIN}">Not you?</a>${canSignUp && html` · <a href="${here}&${NEW_WORKSPACE}">New workspace</a>`}</p>`;
}

/**
 * A double click sends this twice, and the browser heeds only the second answer. So allowing leaves the
 * request in place, and the workspace, which can tell a repeat, makes one grant of it.
 */
export async function submitConsent(c: Context): Promise<Response> {
  const form = await readForm(c);
  const handle = form.get("handle") ?? "";
  if (form.get("decision") !== "allow") {
    const { redirectTo, headers } = await oauthApi(c).denyConsent(asSent(c), handle);
    return redirect(redirectTo, headers);
  }

  const approved = await oauthApi(c, { keepsRecords: true }).approveConsent(asSent(c), handle);
  // The library hands back the record that askConsent gave it.
  const { client, choices = [], forKey, path: _, ...request } = approved.request as Pending;
  const chosen = choices[Number(form.get("workspace"))];
  if (!chosen)
    throw new Refusal(
      "invalid_argument",
      "That workspace was not offered. Start again from the app.",
    );
  const choice = { ...chosen, workspace: c.env.WORKSPACES.idFromString(chosen.objectId) };
  const grant = await createGrant(c, choice, {
    client,
    scope: narrower(Scope.catch("read").parse(form.get("scope")), widest(request.scope) ?? "write"),
    lifetime: vendorLifetime(c, choice.credential),
    request: await sha256(handle),
    forKey,
  });
  if (grant.isConnected)
    return page(
      c,
      "Connected",
      html`<p>${client} is connected already. You can close this page.</p>`,
    );

  const { redirectTo } = await oauthApi(c).completeAuthorization({
    request,
    userId: userIdOf(choice.workspace, grant.id),
    scope: included(grant.scope),
    metadata: {},
    props: {},
    revokeExistingGrants: false,
  });
  return redirect(redirectTo);
}

type NewGrant = Parameters<WorkspaceStub["createGrant"]>[1];

async function createGrant(c: Context, choice: Choice, grant: NewGrant) {
  const { workspace, credential, person, isForSomeoneElse } = choice;
  const create = (signIn: SignIn, visitor?: Visitor) =>
    callWorkspace(c, workspace, (stub) => stub.createGrant(signIn, grant, visitor));
  if (
    credential.kind === "member" &&
    (await signedInAccount(c))?.visitor.device !== credential.visitor.device
  )
    throw new Refusal(
      "unauthorized",
      "This browser has been signed out meanwhile. Start again from the app.",
    );
  if (credential.kind !== "invitation") return create(credential);

  if (person.admitsMember && !isForSomeoneElse) {
    const account = (await signedInAccount(c)) ?? (await openAccount(c, person.name, "invitation"));
    return joinWorkspace(c, account, choice, (invitation) => create(invitation, account.visitor));
  }
  clearCookie(c, "invitation");
  return create(redeemedBy(credential, grant.request));
}
