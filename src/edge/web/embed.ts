import { EmbedSession } from "../../model/access.ts";
import { Refusal } from "../../model/failure.ts";
import { MINUTE, SECOND } from "../../model/limits.ts";
import type { Context } from "../context.ts";
import { type Route, route } from "../route.ts";
import { callWorkspace } from "../rpc.ts";
import { serveAsset } from "./assets.ts";

// The board that a vendor puts in a frame on its own page. The page's side is in console/embed/.

/** An hour, and a minute for a vendor's clock that is ahead of ours. */
const LONGEST_TOKEN_MS = 61 * MINUTE;

function requireEmbedding({ config }: Context): void {
  if (config.FRAME_ANCESTORS.length > 0) return;
  const message =
    "Embedding the board is off. The server's operator can list the origins that may embed it in FRAME_ANCESTORS.";
  throw new Refusal("not_found", message);
}

function refuseLongLived(problem: string): Refusal {
  const message = `${problem} The embedded board takes only a token that was made for one user, and expires within an hour.`;
  return new Refusal("forbidden", message, { reason: "long_lived" });
}

const pageRoute: Route = {
  method: "GET",
  path: "/embed",
  summary: "The board, for a frame on a page that FRAME_ANCESTORS lists",
  credential: "none",
  produces: "text/html",
  async serve(c) {
    requireEmbedding(c);
    const site = { ...c.docket.site, frameAncestors: c.config.FRAME_ANCESTORS };
    return serveAsset(c, "embed.html", "no-cache", { site });
  },
};

const sessionRoute = route({
  method: "GET",
  path: "/v1/embed/session",
  summary: "Whom a vendor's short-lived token signs in to the embedded board",
  credential: "workspace",
  output: EmbedSession,
  async handle(c) {
    const { workspace, credential } = c.caller;
    const session = await callWorkspace(c, workspace, (stub) => stub.showSession(credential));
    if (credential.kind === "key")
      throw refuseLongLived(
        "This is a key, which anyone who opened this page could copy. Revoke it.",
      );
    if (credential.kind !== "jwt")
      throw refuseLongLived("This is an app's or a browser's sign-in.");
    const leftMs = credential.until - Date.now();
    if (leftMs > LONGEST_TOKEN_MS) throw refuseLongLived("This token lasts too long.");

    // Frames that are already open stop here, at their next token, once embedding is switched off.
    requireEmbedding(c);
    return { ...session, expires_in: leftMs / SECOND };
  },
});

export const embedRoutes: Route[] = [pageRoute, { ...sessionRoute, checkedByItsCall: true }];
