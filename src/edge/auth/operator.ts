import { Refusal } from "../../model/failure.ts";
import { type Context, listed } from "../context.ts";
import { sha256 } from "../digest.ts";
import { bearerToken } from "./bearer.ts";

type Setting = "ADMIN_TOKEN" | "METRICS_TOKEN";

/** Requires one of the tokens that the operator set. */
export async function requireToken(c: Context, ...settings: Setting[]): Promise<void> {
  const names = settings.join(" or ");
  const tokens = settings.flatMap((setting) => listed(c.env[setting]));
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
