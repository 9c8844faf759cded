import type { DocketClient } from "../client/client.ts";

/** A link that signs one browser in to the console, as the client's key. */
export async function consoleLink(docket: DocketClient): Promise<string> {
  return (await docket.request<{ url: string }>("POST", "/v1/sign-in-links")).url;
}
