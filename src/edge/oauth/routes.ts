import type { Route, RouteFor } from "../route.ts";
import { submitConsent } from "./consent.ts";
import { register, resourceMetadata, serverMetadata, token } from "./endpoints.ts";
import { openInvitation } from "./invitation.ts";
import { asPage, begin, returnFromVendor, submitSignIn } from "./sign-in.ts";

const json = (
  method: Route["method"],
  path: string,
  summary: string,
  serve: RouteFor<"none">["serve"],
): RouteFor<"none"> => ({
  method,
  path,
  summary,
  credential: "none",
  produces: "application/json",
  serve,
});

const html = (
  method: Route["method"],
  path: string,
  summary: string,
  step: RouteFor<"none">["serve"],
): RouteFor<"none"> => ({
  ...json(method, path, summary, asPage(step)),
  produces: "text/html",
});

export const oauthRoutes: Route[] = [
  json(
    "GET",
    "/.well-known/oauth-protected-resource/mcp",
    "OAuth resource metadata (RFC 9728)",
    resourceMetadata,
  ),
  json(
    "GET",
    "/.well-known/oauth-protected-resource",
    "The same, where some clients look",
    resourceMetadata,
  ),
  json(
    "GET",
    "/.well-known/oauth-authorization-server",
    "OAuth server metadata (RFC 8414)",
    serverMetadata,
  ),
  {
    ...json("POST", "/oauth/register", "Register an OAuth client (RFC 7591)", register),
    status: 201,
  },
  json("POST", "/oauth/token", "Get, refresh or revoke an OAuth token (RFC 6749, RFC 7009)", token),
  html("GET", "/authorize", "Begin an OAuth authorization", begin),
  html("POST", "/authorize", "Sign in, sign up, or go to the vendor's login", submitSignIn),
  html("GET", "/oauth/callback", "Return from the vendor's login", returnFromVendor),
  { ...html("POST", "/oauth/consent", "Allow or deny the app", submitConsent), status: 303 },
  html("GET", "/invite/:secret", "Open an invitation", openInvitation),
];
