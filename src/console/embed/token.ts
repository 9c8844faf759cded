import { signal } from "@preact/signals";
import { DocketClient, DocketError } from "../../client/index.ts";
import type { EmbedSession } from "../../model/access.ts";
import { isTemporary } from "../data/query.ts";
import { serverUrl } from "../data/site.ts";
import { workspaceId } from "../data/workspace.ts";
import { messageOf } from "../ui/failure.ts";
import { type Message, type RequestReason, report, requestToken } from "./parent.ts";

// The life of the frame's token: asking the page for one, having the server check it, and asking again in time.
// The token is kept in this module's memory, and nowhere else.

/** How long the page may take over a token before the frame says that none came. */
const ANSWER_TIMEOUT_MS = 8000;
/** A request is repeated until a token is accepted, with pauses that double from the first to the longest. */
const FIRST_PAUSE_MS = 2000;
const LONGEST_PAUSE_MS = 60_000;
/** The next token is asked for this long before the last expires, or halfway through a shorter life. */
const RENEWAL_LEAD_MS = 60_000;
/** However little time a token has left, it does not set off a storm of requests. */
const SHORTEST_LIFE_MS = 2000;

export type SignIn =
  | { state: "waiting" | "unanswered" | "signed_out" }
  | { state: "failed"; message: string }
  | { state: "ready"; session: EmbedSession };

export const signIn = signal<SignIn>({ state: "waiting" });

/** The token that the server has accepted, while it is believed to hold. */
const token = signal<string | undefined>(undefined);

/** The user and workspace of the first token that was accepted. This page never shows another's. */
let identity: string | undefined;
/** Counts the page's token messages, so that a slow check cannot overrule a later one. */
let offers = 0;
/** The requests since a token was last accepted. */
let requests = 0;
let requestTimer: number | undefined;
let answerTimer: number | undefined;
let expiryTimer: number | undefined;

export const CLIENT_OPTIONS = { url: serverUrl, attempts: 3, backoffMs: 200 };

/** Without `omit`, the browser would add the console's cookies or the vendor's. */
export function fetchWithToken(bearer: string, url: string, init: RequestInit): Promise<Response> {
  const headers = new Headers(init.headers);
  headers.set("authorization", `Bearer ${bearer}`);
  return fetch(url, { ...init, headers, credentials: "omit" });
}

function loadSession(bearer: string): Promise<EmbedSession> {
  const client = new DocketClient({
    ...CLIENT_OPTIONS,
    fetch: (url, init) => fetchWithToken(bearer, url, init),
  });
  return client.request("GET", "/v1/embed/session");
}

function pauseMs(): number {
  return Math.min(FIRST_PAUSE_MS * 2 ** Math.max(requests - 1, 0), LONGEST_PAUSE_MS);
}

function keepAsking(reason: RequestReason, delayMs: number): void {
  clearTimeout(requestTimer);
  requestTimer = setTimeout(() => {
    requests++;
    requestToken(reason);
    keepAsking(reason, pauseMs());
  }, delayMs);
}

/** Asks at once. What is on screen stays for as long as an answer may fairly take. */
function awaitToken(reason: RequestReason): void {
  keepAsking(reason, 0);
  clearTimeout(answerTimer);
  answerTimer = setTimeout(() => {
    signIn.value = { state: "unanswered" };
  }, ANSWER_TIMEOUT_MS);
}

export function startSignIn(): void {
  signIn.value = { state: "waiting" };
  awaitToken("start");
}

function dropToken(): void {
  clearTimeout(expiryTimer);
  token.value = undefined;
}

/** Gives up a token that has expired or got a 401, unless a newer one has already taken its place. */
export function replaceToken(bearer: string, reason: RequestReason): void {
  if (token.value !== bearer) return;
  dropToken();
  awaitToken(reason);
}

/** Resolves with the token, as soon as there is one. */
export function currentToken(abort?: AbortSignal | null): Promise<string> {
  if (token.value) return Promise.resolve(token.value);
  return new Promise((resolve, reject) => {
    const unsubscribe = token.subscribe((bearer) => {
      if (!bearer) return;
      unsubscribe();
      resolve(bearer);
    });
    abort?.addEventListener("abort", () => {
      unsubscribe();
      reject(abort.reason);
    });
  });
}

/** Takes the page's `docket:token` message. */
export async function receiveToken({ token: offered, expires_in }: Message): Promise<void> {
  const offer = ++offers;
  const wasAskedFor = requests > 0;
  clearTimeout(requestTimer);
  clearTimeout(answerTimer);
  if (offered === null) {
    dropToken();
    signIn.value = { state: "signed_out" };
    return;
  }
  try {
    const bearer = readToken(offered);
    const statedSeconds = readLifetime(expires_in);
    const session = await loadSession(bearer);
    if (offer === offers) accept(bearer, session, Math.min(session.expires_in, statedSeconds));
  } catch (error) {
    if (offer !== offers) return;
    // A renewal that could not be checked leaves the old token in use. One that came unasked may be another user's.
    if (token.value && wasAskedFor && isTemporary(error)) keepAsking("expiring", pauseMs());
    else fail(error);
  }
}

function readToken(offered: unknown): string {
  if (typeof offered === "string" && /^[\x21-\x7e]+$/.test(offered.trim())) return offered.trim();
  const message = 'The message\'s "token" must be the token alone, as text, or null to sign out.';
  throw new DocketError("invalid_argument", message);
}

function readLifetime(seconds: unknown): number {
  if (seconds === undefined || seconds === null) return Infinity;
  if (typeof seconds === "number" && seconds > 0) return seconds;
  const message = 'The message\'s "expires_in" must be a number of seconds, more than 0.';
  throw new DocketError("invalid_argument", message);
}

function accept(bearer: string, session: EmbedSession, lifeSeconds: number): void {
  const { workspace, id, scope } = session;
  const offeredIdentity = JSON.stringify([workspace.id, workspace.created_at, id]);
  identity ??= offeredIdentity;
  dropToken();
  clearTimeout(answerTimer);
  if (identity !== offeredIdentity) {
    startAfresh();
    return;
  }

  const lifeMs = Math.max(lifeSeconds * 1000, SHORTEST_LIFE_MS);
  requests = 0;
  keepAsking("expiring", Math.max(lifeMs - RENEWAL_LEAD_MS, lifeMs / 2));
  expiryTimer = setTimeout(() => replaceToken(bearer, "expiring"), lifeMs);

  token.value = bearer;
  workspaceId.value = workspace.id;
  signIn.value = { state: "ready", session };
  report({ type: "docket:ready", workspace: workspace.id, scope });
}

/** Loads the page anew, so that nothing typed, queued or cached crosses to another user. It then asks for its own token. */
function startAfresh(): void {
  signIn.value = { state: "waiting" };
  // The question about unsaved work must not hold this up.
  addEventListener("beforeunload", (event) => event.stopImmediatePropagation(), { capture: true });
  location.reload();
}

function fail(error: unknown): void {
  const message = messageOf(error);
  dropToken();
  clearTimeout(answerTimer);
  signIn.value = { state: "failed", message };
  report({ type: "docket:error", code: Object(error).code ?? "internal", message });
  keepAsking(isTemporary(error) ? "start" : "rejected", pauseMs());
}

/** Asks the server again what the token may do, since the workspace's settings or members may have changed. */
export async function recheckToken(): Promise<void> {
  const bearer = token.value;
  if (!bearer) return;
  try {
    const session = await loadSession(bearer);
    if (token.value === bearer) signIn.value = { state: "ready", session };
  } catch (error) {
    if (token.value !== bearer || isTemporary(error)) return;
    if (Object(error).code === "unauthorized") replaceToken(bearer, "rejected");
    else fail(error);
  }
}
