import type { Finding } from "./doctor.ts";

/** The names under which hosted chat apps call a server once they have signed in. */
const CHAT_APPS = ["Claude-User", "ChatGPT-User"];
const TIMEOUT_MS = 4000;

export const ALLOW_BOTS = `In the domain's Cloudflare dashboard, turn off "Block AI bots" and Bot Fight Mode, and allow the chat apps in AI Crawl Control and in any WAF rule.`;

/** Whether something in front of Docket refused the request. Docket puts a request id on all of its own answers. */
export function isBlockedInFront({ status, headers }: Response): boolean {
  return status === 403 && !headers.has("x-request-id");
}

/**
 * Calls `/mcp` under each chat app's name, with no credential, and reports those that do not get through.
 * OAuth still succeeds for such an app, and the server's log shows nothing, so the cause is hard to find
 * otherwise. A rule that goes by the caller's address cannot be seen from here.
 */
export async function findBotBlocking(url: string): Promise<Finding[]> {
  const isBlocked = async (app: string) => {
    const response = await fetch(`${url}/mcp`, {
      method: "POST",
      headers: { "user-agent": app, "content-type": "application/json" },
      body: "{}",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    }).catch(() => undefined);
    await response?.body?.cancel();
    return response !== undefined && isBlockedInFront(response);
  };
  const answers = await Promise.all(CHAT_APPS.map(isBlocked));
  const blocked = CHAT_APPS.filter((_, index) => answers[index]);
  if (blocked.length === 0) return [];
  const detail = `Something in front of the server answers ${blocked.join(" and ")} with 403. Such a chat app will sign in, and then fail to connect.`;
  return [{ step: "chat apps", ok: false, detail, fix: ALLOW_BOTS }];
}
