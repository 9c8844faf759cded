import type { AuthRequest } from "@cloudflare/workers-oauth-provider";
import { readSmallBody } from "../body.ts";
import type { Context } from "../context.ts";
import { isLoopback } from "../origin.ts";
import { asSent, oauthApi } from "./provider.ts";

/** An app's request for access. */
export interface AppRequest extends AuthRequest {
  /** The path at which it is made, without the parameters that our own pages add. */
  path: string;
  /** A program on the person's computer, such as `docket login`, asks for a key to keep. */
  forKey: boolean;
}

/** What our own pages add to the address: to ask who is there, to make a workspace, and to have cookies sent. */
export const ASK_AGAIN = "prompt=login";
export const NEW_WORKSPACE = "new=workspace";
export const RELOADED = "reloaded=1";

export function isAsked(c: Context, parameter: string): boolean {
  const [name = "", value] = parameter.split("=");
  return c.req.query(name) === value;
}

export async function readAppRequest(c: Context): Promise<AppRequest> {
  const request = await oauthApi(c).parseAuthRequest(asSent(c));
  const query = new URL(c.req.url).searchParams;
  for (const parameter of [ASK_AGAIN, NEW_WORKSPACE, RELOADED])
    query.delete(parameter.split("=")[0] ?? "");
  const forKey = query.get("for") === "key" && isLoopback(new URL(request.redirectUri).hostname);
  return { ...request, path: `/authorize?${query}`, forKey };
}

export async function readForm(c: Context): Promise<URLSearchParams> {
  return new URLSearchParams(new TextDecoder().decode(await readSmallBody(c)));
}
