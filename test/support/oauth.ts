export const REDIRECT = "http://127.0.0.1:9999/callback";
const VERIFIER = "a-verifier-of-at-least-forty-three-characters-in-all";
const base64url = (bytes) =>
  btoa(String.fromCharCode(...new Uint8Array(bytes)))
    .replace(/\+/g, "-")
    .replace(/\//g, "_")
    .replace(/=/g, "");

export function keepCookies(cookies, { headers }) {
  for (const line of headers.getSetCookie()) {
    const [name, value] = line.split(";")[0].split("=");
    if (line.includes("Max-Age=0")) cookies.delete(name);
    else cookies.set(name, value);
  }
}

/** An app, and a person's browser at an address of its own, going through OAuth step by step. */
export function oauthApp(origin, fetch, cookies = new Map()) {
  const address = crypto.randomUUID();
  const visit = async (url, form, headers) => {
    const cookie = [...cookies].map((pair) => pair.join("=")).join("; ");
    const init = {
      redirect: "manual",
      headers: { cookie, "cf-connecting-ip": address, ...headers },
    };
    const response = await fetch(
      new URL(url, origin),
      form ? { ...init, method: "POST", body: new URLSearchParams(form) } : init,
    );
    keepCookies(cookies, response);
    const { status } = response;
    return {
      status,
      headers: response.headers,
      text: await response.text(),
      to: URL.parse(response.headers.get("location") ?? ""),
    };
  };

  const app = {
    visit,
    clientId: "",
    async register(metadata) {
      const body = {
        client_name: "Test app",
        redirect_uris: [REDIRECT],
        token_endpoint_auth_method: "none",
        ...metadata,
      };
      const headers = { "content-type": "application/json", "cf-connecting-ip": address };
      const response = await fetch(new URL("/oauth/register", origin), {
        method: "POST",
        headers,
        body: JSON.stringify(body),
      });
      app.clientId = (await response.json()).client_id ?? app.clientId;
      return response;
    },
    async authorizeUrl(more) {
      if (!app.clientId) await app.register();
      const query = {
        response_type: "code",
        client_id: app.clientId,
        redirect_uri: REDIRECT,
        scope: "read write",
        state: "app-state",
        code_challenge: base64url(
          await crypto.subtle.digest("SHA-256", new TextEncoder().encode(VERIFIER)),
        ),
        code_challenge_method: "S256",
        ...more,
      };
      return `/authorize?${new URLSearchParams(query)}`;
    },
    decide: ({ text }, scope = "write", decision = "allow", more = {}) =>
      visit("/oauth/consent", {
        handle: /name="handle" value="([^"]+)"/.exec(text)[1],
        scope,
        decision,
        ...more,
      }),
    async token(form) {
      const { text } = await visit("/oauth/token", { client_id: app.clientId, ...form });
      return text && JSON.parse(text);
    },
    exchange: ({ to }, more) =>
      app.token({
        grant_type: "authorization_code",
        code: to.searchParams.get("code"),
        redirect_uri: REDIRECT,
        code_verifier: VERIFIER,
        ...more,
      }),
    refresh: ({ refresh_token }, more) =>
      app.token({ grant_type: "refresh_token", refresh_token, ...more }),
    /** All of it, with a key or an invitation. */
    async connect(secret, scope = "write") {
      const consent = await visit(await app.authorizeUrl({ scope }), { secret });
      return app.exchange(await app.decide(consent, scope));
    },
  };
  return app;
}
