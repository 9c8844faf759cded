import { Refusal } from "../../model/failure.ts";
import { type Context, listed } from "../context.ts";
import { sha256 } from "../digest.ts";
import { bearerToken } from "./bearer.ts";

const SHUT =
  'The admin API is shut because no ADMIN_TOKEN is set. Locally, "npm run setup" writes one to .dev.vars; on Cloudflare, run "npx wrangler secret put ADMIN_TOKEN".';

export async function requireOperator(c: Context): Promise<void> {
  const tokens = listed(c.env.ADMIN_TOKEN);
  if (tokens.length === 0) throw new Refusal("forbidden", SHUT);
  // Comparing digests tells an observer of timing nothing about the tokens.
  const sent = await sha256(bearerToken(c.req.raw, "ADMIN_TOKEN"));
  if ((await Promise.all(tokens.map(sha256))).includes(sent)) return;
  const message =
    "This is not the server's ADMIN_TOKEN. A workspace's key does not open the admin API.";
  throw new Refusal("unauthorized", message);
}
