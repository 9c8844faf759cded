import type { Context as HonoContext } from "hono";
import type { Trace } from "./trace.ts";

export interface Surroundings {
  Bindings: Env;
  Variables: { trace: Trace };
}

export type Context = HonoContext<Surroundings>;

/** A setting that holds a comma-separated list. */
export function listed(setting: string | undefined): string[] {
  return (setting?.split(",") ?? []).map((item) => item.trim()).filter(Boolean);
}

/** Where clients reach this server. Behind a proxy, only the operator knows. */
export function publicOrigin(c: Context): string {
  const { PUBLIC_URL } = c.env;
  const { url } = c.req;
  return PUBLIC_URL
    ? new URL(PUBLIC_URL).origin
    : url.slice(0, url.indexOf("/", "https://".length));
}
