import type { Context as HonoContext } from "hono";
import type { Trace } from "./log.ts";

export interface Surroundings {
  Bindings: Env;
  Variables: { trace: Trace };
}

export type Context = HonoContext<Surroundings>;

/** A setting that holds a comma-separated list. */
export function listed(setting: string | undefined): string[] {
  return (setting?.split(",") ?? []).map((item) => item.trim()).filter(Boolean);
}
