import { html } from "hono/html";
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
  const { person } = await signIn(c, () => readSecret(c.env, "invitation", secret));
  setCookie(c, "invitation", secret, DAY);
  const account = await signedInAccount(c);
  const providers = account ? [] : providerButtons(c, `/invite/${secret}`);
  const base = baseUrl(c);
  const content = html`<p>This invitation makes you a member, as <strong>${person.name}</strong>.</p>
${account && html`<p>This browser is signed in as ${account.view.email ?? account.view.name}.</p>`}
${providers.length > 0 && html`<p>Sign in first, so that you can come back from any device.</p>${providers}<div class="or"></div>`}
<p>Add this address to your AI app as a custom connector or MCP server:</p>
<p><strong>${base}/mcp</strong></p>
<p>When the app opens a sign-in page in this browser, you will be recognised.</p>
<p>Or <a href="${base}/${SIGN_IN_FRAGMENT}${secret}">open the console</a>, to see the tasks and documents yourself.</p>
<small>The invitation works once. After that this browser stays signed in, for the console and for more apps.</small>`;
  return page(c, `You are invited to ${person.workspace}`, content);
}
