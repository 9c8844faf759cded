import { keepCookies, oauthApp } from "./oauth.ts";
import { admin, fetchWith, http, ORIGIN } from "./workspace.ts";

/** A browser with the console open: its cookies, an address of its own, and an app that it can connect. */
export function browser(vars, cookies = new Map()) {
  const own = {
    "x-docket-csrf": "1",
    "sec-fetch-site": "same-origin",
    "cf-connecting-ip": crypto.randomUUID(),
  };
  async function send(method, path, body, headers) {
    const cookie = [...cookies].map((pair) => pair.join("=")).join("; ");
    const response = await http(method, path, {
      body,
      vars,
      headers: { ...own, cookie, ...headers },
    });
    keepCookies(cookies, response);
    return response;
  }
  const status = async (id) =>
    (await send("GET", `/v1/session${id ? `?workspace=${id}` : ""}`)).body;
  return {
    cookies,
    send,
    status,
    app: oauthApp(ORIGIN, fetchWith(vars), cookies),
    /** Does as the console does with a key or a link, and returns the answer to that. */
    async signIn(secret, more) {
      await status();
      const response = await send("POST", "/v1/session", { secret, ...more });
      await status();
      return response;
    },
    /** A tab that shows one workspace. */
    tab(id) {
      const request = (method, path, body) =>
        send(method, path, body, { "x-docket-workspace": id });
      return {
        request,
        call: async (tool, args = {}) => (await request("POST", `/v1/tools/${tool}`, args)).body,
      };
    },
  };
}

export async function invite(w, name, scope = "write") {
  return (await admin("POST", `/${w.id}/invitations`, { name, scope })).body.url;
}

/** Someone who has followed an invitation in a browser of their own. */
export async function member(w, name, scope, vars) {
  const own = browser(vars);
  await own.signIn(await invite(w, name, scope));
  const tab = own.tab(w.id);
  return {
    ...own,
    ...tab,
    id: (await own.status(w.id)).session.member_id,
    newKey: async (wanted) =>
      (await tab.request("POST", "/v1/keys", { name: "agent", scope: "write", ...wanted })).body,
    connectApp: async (scope = "write") =>
      own.app.exchange(
        await own.app.decide(await own.app.visit(await own.app.authorizeUrl({ scope })), scope),
      ),
    /** Another browser, signed in by a device link. */
    async otherDevice() {
      const other = browser(vars);
      await other.signIn((await own.send("POST", "/v1/account/device-links")).body.url);
      return { ...other, ...other.tab(w.id) };
    },
  };
}

export const membersOf = async (w, query = "") =>
  (await http("GET", `/v1/members${query}`, { token: w.key })).body.members;

export const auditOf = async (w) =>
  (await http("GET", "/v1/audit", { token: w.key })).body.events.toReversed();
