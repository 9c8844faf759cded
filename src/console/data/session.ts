import { signal } from "@preact/signals";
import { type ClientOptions, DocketClient } from "../../client/index.ts";
import type { SignInStatus } from "../../model/account.ts";
import { WORKSPACE_HEADER, WORKSPACE_PARAMETER } from "../../model/web.ts";
import { clearDrafts, loadDrafts } from "./drafts.ts";
import { serverUrl } from "./site.ts";
import { enterWorkspace, workspaceId } from "./workspace.ts";
import { writeOnce } from "./writes.ts";

type SignInState = SignInStatus & { error?: unknown };

/** Nothing until the server has been asked. */
export const signInState = signal<SignInState | undefined>(undefined);

const OPTIONS: ClientOptions = { url: serverUrl, attempts: 3, backoffMs: 200 };

function namingWorkspace(given: HeadersInit | undefined): Headers {
  const headers = new Headers(given);
  if (workspaceId.value) headers.set(WORKSPACE_HEADER, workspaceId.value);
  return headers;
}

/** Calls this tab's workspace. */
export const docket = new DocketClient({
  ...OPTIONS,
  async fetch(url, init) {
    const send = () => fetch(url, { ...init, headers: namingWorkspace(init.headers) });
    const response = await send();
    const mayHaveEnded = response.status === 401 || response.status === 403;
    if (!mayHaveEnded || !signInState.value?.session) return response;
    // A member's session that has run out is renewed by asking about it.
    const { id } = signInState.value.session;
    await checkSession();
    return response.status === 401 && signInState.value.session?.id === id ? send() : response;
  },
});

/** Calls the routes that are about the browser and its account, whatever workspace the tab shows. */
export const server = new DocketClient(OPTIONS);

export async function checkSession(): Promise<void> {
  const query = workspaceId.value ? `?${WORKSPACE_PARAMETER}=${workspaceId.value}` : "";
  try {
    const status = await server.request<SignInStatus>("GET", `/v1/session${query}`);
    if (status.session) await loadDrafts(status.session);
    signInState.value = status;
  } catch (error) {
    signInState.value = { ...signInState.value, error };
  }
}

export function isDeviceLink(secret: string): boolean {
  return /(^|=)dl_/.test(secret.trim());
}

/** Goes to the workspace of a key or an invitation. A device link has none of its own. */
export async function signIn(
  secret: string,
  if_member: "refuse" | "replace" = "refuse",
): Promise<void> {
  await server.request("POST", "/v1/session", { secret, if_member });
  if (isDeviceLink(secret)) return checkSession();
  const { session } = await server.request<SignInStatus>("GET", "/v1/session");
  if (session) enterWorkspace(session.workspace.id);
  await checkSession();
}

export async function signOut(): Promise<void> {
  await server.request("DELETE", "/v1/session");
  await clearDrafts(signInState.value?.workspaces?.map(({ id }) => id) ?? []);
  await checkSession();
}

/** A request that makes something. Sent again after it got no answer, it makes no second one. */
export function create<Result>(
  client: DocketClient,
  path: string,
  body: object = {},
): Promise<Result> {
  return writeOnce([path, body], (idempotencyKey) =>
    client.request<Result>("POST", path, body, { idempotencyKey }),
  );
}

/** A client that says what share of a file it has sent, which `fetch` cannot. */
export function reporting(onProgress: (share: number) => void): DocketClient {
  const send = (url: string, { method = "", headers, body, signal }: RequestInit) =>
    new Promise<Response>((resolve, reject) => {
      const request = new XMLHttpRequest();
      request.open(method, url);
      for (const [name, value] of namingWorkspace(headers)) request.setRequestHeader(name, value);
      request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
      request.onload = () =>
        resolve(new Response(request.responseText, { status: request.status }));
      request.onerror = () => reject(new Error("the connection was lost"));
      request.onabort = () => reject(signal?.reason);
      signal?.throwIfAborted();
      signal?.addEventListener("abort", () => request.abort());
      request.send(body instanceof Blob ? body : null);
    });
  return new DocketClient({ ...OPTIONS, fetch: send });
}
