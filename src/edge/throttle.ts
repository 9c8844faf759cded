import { sha256 } from "../model/sha256.ts";
import type { Context } from "./context.ts";
import { callThrottle } from "./rpc.ts";

export const FAILED_SIGN_INS = { name: "failed sign-ins", perMinute: 10 };
/** Roomier, as a hosted client registers for all its users from a few addresses. */
export const REGISTRATIONS = { name: "client registrations", perMinute: 30 };

export const PASSKEY_PROMPTS = { name: "passkey prompts", perMinute: 60 };
/** Ten an hour. */
export const SIGN_UPS = { name: "new workspaces", perMinute: 10 / 60, minutes: 60 };

/** Off Cloudflare anyone can send any header, so only a proxy that knows the secret is believed. */
async function addressOf({ config, req }: Context): Promise<string> {
  if (!config.PROXY_SECRET) return req.header("cf-connecting-ip") ?? "";
  const trusted =
    (await sha256(req.header("x-docket-proxy") ?? "")) === (await sha256(config.PROXY_SECRET));
  // The proxy adds the last entry. The client chose any before it.
  return (trusted && req.header("x-forwarded-for")?.split(",").at(-1)?.trim()) || "";
}

/** One IPv6 customer has a whole /64. */
function networkOf(address: string): string {
  if (!address.includes(":") || address.includes(".")) return address;
  const [head = [], tail = []] = address.split("::").map((part) => part.split(":").filter(Boolean));
  const zeros = Array.from({ length: 8 - head.length - tail.length }, () => "0");
  return [...head, ...zeros, ...tail].slice(0, 4).join(":");
}

/** Counts one attempt against the caller's address, or refuses it. Returns a way to take that back. */
export async function throttle(
  c: Context,
  quota: typeof REGISTRATIONS,
): Promise<() => Promise<void>> {
  const key = await sha256(`${quota.name} ${networkOf(await addressOf(c))}`);
  // Sixteen objects: no one of them takes a whole flood, and a flood cannot create more.
  const shard = key.slice(0, 1);
  await callThrottle(c, shard, (stub) => stub.take(key, quota));
  return () => callThrottle(c, shard, (stub) => stub.giveBack(key));
}
