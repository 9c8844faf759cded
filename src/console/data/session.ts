import { signal } from "@preact/signals";
import { type ClientOptions, DocketClient } from "../../client/index.ts";
import type { SessionView } from "../../model/access.ts";
import { clearDrafts, loadDrafts } from "./drafts.ts";
import { serverUrl } from "./site.ts";

interface SignInState {
  session?: SessionView;
  vendor?: string;
  signed_in_by_vendor?: boolean;
  error?: unknown;
}

/** Nothing until the server has been asked. */
export const signInState = signal<SignInState | undefined>(undefined);

const OPTIONS: ClientOptions = { url: serverUrl, attempts: 3, backoffMs: 200 };

export const docket = new DocketClient({
  ...OPTIONS,
  async fetch(url, init) {
    const response = await fetch(url, init);
    if (response.status === 401 && signInState.value?.session) checkSession();
    return response;
  },
});

export async function checkSession(): Promise<void> {
  try {
    const state = await docket.request<SignInState>("GET", "/v1/session");
    if (state.session) await loadDrafts(state.session);
    signInState.value = state;
  } catch (error) {
    signInState.value = { ...signInState.value, error };
  }
}

export async function signIn(secret: string): Promise<void> {
  await docket.request("POST", "/v1/session", { secret });
  await checkSession();
}

export async function signOut(): Promise<void> {
  await docket.request("DELETE", "/v1/session");
  await clearDrafts();
  await checkSession();
}

/** A client that says what share of a file it has sent, which `fetch` cannot. */
export function reporting(onProgress: (share: number) => void): DocketClient {
  const send = (url: string, { method = "", headers, body }: RequestInit) =>
    new Promise<Response>((resolve, reject) => {
      const request = new XMLHttpRequest();
      request.open(method, url);
      for (const [name, value] of new Headers(headers)) request.setRequestHeader(name, value);
      request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
      request.onload = () =>
        resolve(new Response(request.responseText, { status: request.status }));
      request.onerror = () => reject(new Error("the connection was lost"));
      request.send(body instanceof Blob ? body : null);
    });
  return new DocketClient({ ...OPTIONS, fetch: send });
}
