import { Refusal } from "../../model/failure.ts";
import { sha256 } from "../../model/sha256.ts";
import type { Context } from "../context.ts";

const PLACEHOLDER =
  /^(dk_)?([<{$%]|your|x{4}|\.{3}|…|placeholder|example|change.?me|undefined$|null$)/i;

/** The request's bearer token. `wanted` names what belongs there. No message repeats the token. */
export function bearerToken(request: Request, wanted: string): string {
  const header = request.headers.get("authorization") ?? "";
  const token = /^Bearer\s+(.+)$/i.exec(header)?.[1];
  if (token) return token;
  const fault = /^(Bearer)?$/i.test(header)
    ? "No credential was sent."
    : 'The Authorization header must start with "Bearer ".';
  throw new Refusal(
    "unauthorized",
    `${fault} Send the header "Authorization: Bearer <${wanted}>".`,
  );
}

export function refusePlaceholder(token: string): void {
  // A real key is long, and may start like a placeholder by chance.
  if (token.length > 64 || !PLACEHOLDER.test(token)) return;
  const message =
    "The credential is a placeholder, or a variable that was not expanded. Put the real key in your client's setting.";
  throw new Refusal("unauthorized", message);
}

type Setting = "ADMIN_TOKEN" | "METRICS_TOKEN";

/** Requires one of the tokens that the operator set. */
export async function requireToken(c: Context, ...settings: Setting[]): Promise<void> {
  const names = settings.join(" or ");
  const tokens = settings.flatMap((setting) => c.config[setting]);
  if (tokens.length === 0) {
    const how = `Locally, "npm run setup" writes an ADMIN_TOKEN to .dev.vars; on Cloudflare, run "npx wrangler secret put ${settings[0]}".`;
    throw new Refusal("forbidden", `This route is shut because no ${names} is set. ${how}`);
  }
  // Comparing digests tells an observer of timing nothing about the tokens.
  const sent = await sha256(bearerToken(c.req.raw, names));
  if ((await Promise.all(tokens.map(sha256))).includes(sent)) return;
  throw new Refusal(
    "unauthorized",
    `This is not the server's ${names}. A workspace's credential does not open this route.`,
  );
}
