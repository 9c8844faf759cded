import { site } from "../data/site.ts";

// The messages between this frame and the vendor's page around it. docs/embedding-the-board.md describes them.

export type RequestReason = "start" | "expiring" | "rejected";

type Report =
  | { type: "docket:ready"; workspace: string; scope: string }
  | { type: "docket:error"; code: string; message: string };

/** A message from the page. Its fields have not been checked. */
export type Message = Record<string, unknown>;

export const isFramed = window !== parent;

/** Known once the page has sent something. It cannot change while this frame lives. */
let parentOrigin: string | undefined;

function isListed(origin: string): boolean {
  return (site.frameAncestors ?? []).some((listed) => {
    const [scheme = "", domain] = listed.split("*");
    if (domain === undefined) return origin === listed;
    return origin.startsWith(scheme) && origin.endsWith(domain);
  });
}

/** Hears only the page that holds this frame, and only if its origin is listed. */
export function onParentMessage(handle: (message: Message) => void): void {
  addEventListener("message", ({ source, origin, data }) => {
    if (source !== parent || !isListed(origin)) return;
    parentOrigin = origin;
    handle(Object(data));
  });
}

/** The request holds nothing private, so it may go out before the page's origin is known. */
export function requestToken(reason: RequestReason): void {
  parent.postMessage({ type: "docket:token-request", reason }, parentOrigin ?? "*");
}

export function report(message: Report): void {
  if (parentOrigin) parent.postMessage(message, parentOrigin);
}
