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
  const url = c.env.PUBLIC_URL || c.req.url;
  return /^https?:\/\/[^/]+/.exec(url)?.[0] ?? url;
}
