import { html } from "hono/html";
import { isRefusal } from "../../model/failure.ts";
import { DAY } from "../../model/limits.ts";
import { SIGN_IN_FRAGMENT } from "../../model/web.ts";
import { signedInAccount } from "../accounts/account.ts";
import { setCookie } from "../auth/cookie.ts";
import { readSecret } from "../auth/key.ts";
import { signIn } from "../auth/sign-in.ts";
import type { Context } from "../context.ts";
import { baseUrl } from "../context.ts";
import { page, providerButtons } from "./pages.ts";

/** Opening a link does not use it up: mail scanners open links too. */
export async function openInvitation(c: Context): Promise<Response> {
  const secret = c.req.param("secret") ?? "";
  const account = await signedInAccount(c);
  const base = baseUrl(c);
  const invited = await signIn(c, () => readSecret(c.env, "invitation", secret)).catch((error) => {
    if (!account || !isRefusal(error, "unauthorized")) throw error;
  });
  if (!invited) {
    const advice = html`<p>If it was you who used it, you are in already.</p><a class="button primary" href="${base}/">Open the console</a>`;
    return page(c, "This invitation is used or has ended", advice, { status: 401 });
  }

  const { person } = invited;
  setCookie(c, "invitation", secret, DAY);
  const providers = account ? [] : providerButtons(c, `/invite/${secret}`);
  const content = html`<p>This link lets you in as <strong>${person.name}</strong>.</p>
${account && html`<p>This browser is signed in as ${account.view.email ?? account.view.name}.</p>`}
${providers.length > 0 && html`<p>Sign in first, so that you can come back from any device.</p>${providers}<div class="or"></div>`}
<p>Add this address to your AI app as a custom connector or MCP server:</p>
<p><strong>${base}/mcp</strong></p>
<p>When the app opens a sign-in page in this browser, you will be recognised.</p>
<p>Or, to see the tasks and documents yourself: <a class="button ${providers.length > 0 ? "" : "primary"}" href="${base}/${SIGN_IN_FRAGMENT}${secret}">open the console</a></p>
<small>The invitation works once. After that this browser stays signed in, for the console and for more apps.</small>`;
  return page(c, `You are invited to ${person.workspace}`, content);
}
