import { lookup } from "node:dns";
import type { LookupFunction } from "node:net";
import ipaddr from "ipaddr.js";
import { fetch, type Request, Response } from "miniflare";
import { Agent } from "undici";

/** Whether an address is on the public Internet, or in one of the ranges that the operator allows. */
export function addressRule(allowed: string[]): (address: string) => boolean {
  const ranges = allowed.map((range) => {
    if (ipaddr.isValidCIDR(range)) return ipaddr.parseCIDR(range);
    if (ipaddr.isValid(range))
      return ipaddr.parseCIDR(`${range}/${range.includes(":") ? 128 : 32}`);
    throw new Error(`"${range}" is not an IP address or a range such as 10.0.0.0/8.`);
  });
  return (text) => {
    const address = ipaddr.process(text);
    return (
      address.range() === "unicast" ||
      ranges.some((range) => range[0].kind() === address.kind() && address.match(range))
    );
  };
}

/** Makes a Worker's requests. The check is on the address that is connected to, so DNS cannot dodge it. */
export function guardedFetch(allowed: string[], onRefusal: (host: string) => void) {
  const mayReach = addressRule(allowed);
  const checkedLookup: LookupFunction = (host, options, done) =>
    lookup(host, { ...options, all: true }, (error, found) => {
      const usable = error ? [] : found.filter(({ address }) => mayReach(address));
      const [first] = usable;
      if (first) return done(null, options.all ? usable : first.address, first.family);
      if (!error) onRefusal(host);
      done(error ?? new Error("Not a public address"), "");
    });
  const dispatcher = new Agent({ connect: { lookup: checkedLookup } });

  return async (request: Request): Promise<Response> => {
    const failed = () => new Response("The request could not be made.", { status: 502 });
    const literal = new URL(request.url).hostname.replace(/^\[|\]$/g, "");
    if (ipaddr.isValid(literal) && !mayReach(literal)) {
      onRefusal(literal);
      return failed();
    }
    // The Worker follows any redirect itself, which brings it back here.
    return fetch(request, {
      dispatcher,
      redirect: "manual",
      signal: AbortSignal.timeout(30_000),
    }).catch(failed);
  };
}
