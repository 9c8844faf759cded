import { CSRF_HEADER } from "../../src/model/web.ts";
import { authenticator } from "./authenticator.ts";
import { BACKLOGS } from "./backlogs.ts";
import { operatorOf } from "./copies.ts";
import { WEBHOOK_URL } from "./fuzz.ts";
import { oauthApp, REDIRECT } from "./oauth.ts";
import { browser, invite, member } from "./people.ts";
import { vendor } from "./vendor.ts";
import { ADMIN, admin, fetchWith, http, ORIGIN, UNLIMITED } from "./workspace.ts";

// Builds a request that a route accepts: its credential, and something real for each part of its path.

const W = "/admin/v1/workspaces";
const PROVIDER = "https://provider.example";

/** What the stand-in for the network answers as a sign-in provider. */
const PROVIDER_ANSWERS = {
  "/.well-known/openid-configuration": {
    issuer: PROVIDER,
    authorization_endpoint: `${PROVIDER}/auth`,
  },
  "/login/oauth/access_token": { access_token: "a", token_type: "bearer" },
  "/api/v3/user": { id: 1, login: "ana" },
  "/api/v3/user/emails": [],
};

/** These end, replace or reconfigure a workspace, so each gets a new one. */
const DISRUPTIVE = /^(DELETE|PATCH) \S+\/:id$|\/(restore|move|operations|uploads)\b/;

const unique = () => crypto.randomUUID();
const queryOf = (url) => Object.fromEntries(new URL(url, ORIGIN).searchParams);

export async function routeRequests(w, web) {
  web.mockImplementation(async (url) => {
    const answer = PROVIDER_ANSWERS[new URL(url.url ?? url).pathname];
    return Response.json(answer ?? {}, { status: answer ? 200 : 404 });
  });
  const { mint, vars: vendorVars } = await vendor();
  const vars = {
    ...vendorVars,
    SIGNUP: "open",
    FRAME_ANCESTORS: "https://vendor.example",
    OIDC_ISSUER: PROVIDER,
    OIDC_CLIENT_ID: "docket",
    OIDC_CLIENT_SECRET: "s",
    GITHUB_URL: PROVIDER,
    GITHUB_CLIENT_ID: "docket",
    GITHUB_CLIENT_SECRET: "s",
  };
  const made = async (id, what, body) => (await admin("POST", `/${id}/${what}`, body)).body;
  const newMember = () => member(w, unique(), "write", vars);

  async function withPasskey(person) {
    const key = await authenticator(ORIGIN);
    const options = await person.send("POST", "/v1/account/passkey-options");
    return { key, answer: await key.create(options.body) };
  }
  async function addPasskey(person) {
    const { key, answer } = await withPasskey(person);
    await person.send("POST", "/v1/account/passkeys", answer);
    return { key, id: answer.id };
  }
  async function uploadOf(id) {
    const upload = (await made(id, "uploads")).id;
    const body = (await http("GET", `${W}/${id}/export`, { token: ADMIN })).text;
    return { upload, body };
  }

  /** The value of each parameter of a path, for the workspace `id` and the person who asks. */
  const PARAMETERS = {
    id: (id) => id,
    workspace: (id) => id,
    name: () => "list_tasks",
    doc_id: () => "a.md",
    note_id: () => 1,
    secret: async () => (await invite(w, unique())).split("/").at(-1),
    key_id: async () => (await w.newKey("spare")).id,
    invitation_id: async (id) => (await made(id, "invitations", { name: "x", scope: "read" })).id,
    webhook_id: async (id) => (await made(id, "webhooks", { url: WEBHOOK_URL })).id,
    member_id: async () => (await newMember()).id,
    operation: async (id) => (await operatorOf(id).move()).id,
    file: async () => /assets\/([^"]+)"/.exec((await http("GET", "/")).text)[1],
    async grant_id(id) {
      await newMember();
      return (await admin("GET", `/${id}/grants`)).body.grants.find((one) => !one.revoked_at).id;
    },
    async device_id(_, person) {
      await person.otherDevice();
      return (await person.status()).account.devices.find((one) => !one.current).id;
    },
    passkey_id: async (_, person) => (await addPasskey(person)).id,
  };

  /** What a route needs beyond that. `input` goes over the generated one, and `form` sends it as a form. */
  const SPECIAL = {
    "POST /mcp": () => ({ input: { jsonrpc: "2.0", id: 1, method: "tools/list" } }),
    "GET /mcp": () => ({ headers: { accept: "text/event-stream", "mcp-session-id": "fuzz" } }),
    "DELETE /mcp": () => ({ headers: { "mcp-session-id": "fuzz" } }),
    "PUT /v1/files/:doc_id{.+}": ({ argument }) => ({
      parameters: { doc_id: argument === "expected_version" ? "specs/b.html" : unique() },
      input: argument === "expected_version" ? { expected_version: 1 } : {},
      body: "A plan",
    }),
    "POST /v1/import": () => ({ body: BACKLOGS.csv }),
    [`POST ${W}`]: ({ argument }) => ({
      input: { id: unique(), ...(argument === "template" && { template: w.id }) },
    }),
    [`POST ${W}/:id/restore`]: async ({ id, argument }) => {
      if (argument === "at") return {};
      if (argument !== "upload") return { input: { backup: (await made(id, "backups")).id } };
      const { upload, body } = await uploadOf(id);
      await admin("PUT", `/${id}/uploads/${upload}`, body);
      return { input: { upload } };
    },
    [`PUT ${W}/:id/uploads/:upload`]: async ({ id }) => {
      const { upload, body } = await uploadOf(id);
      return { parameters: { upload }, input: { offset: 0 }, body };
    },
    [`GET ${W}/:id/backups`]: async ({ id, argument }) =>
      argument === "cursor" ? { input: { cursor: (await made(id, "backups")).id } } : {},
    "POST /v1/login-key": async () => {
      const { app } = await newMember();
      const consent = await app.visit(await app.authorizeUrl({ for: "key" }));
      const token = (await app.exchange(await app.decide(consent))).access_token;
      return { token, vars: {} };
    },
    "GET /v1/embed/session": async () => ({ token: await mint(w.id) }),
    "POST /oauth/register": () => ({ input: { redirect_uris: [REDIRECT], client_name: "App" } }),
    "GET /authorize": async ({ person }) => ({ input: queryOf(await person.app.authorizeUrl()) }),
    "POST /authorize": async ({ person }) => ({
      path: await person.app.authorizeUrl(),
      input: { secret: w.key },
      form: true,
    }),
    "POST /oauth/consent": async ({ person: { app } }) => {
      const { text } = await app.visit(await app.authorizeUrl(), { secret: w.key });
      const [, handle] = /name="handle" value="([^"]+)"/.exec(text);
      return { input: { handle, scope: "write", decision: "allow" }, form: true };
    },
    "POST /oauth/token": async () => {
      const app = oauthApp(ORIGIN, fetchWith());
      const { refresh_token } = await app.connect(w.key);
      const input = { grant_type: "refresh_token", refresh_token, client_id: app.clientId };
      return { input, form: true };
    },
    "GET /oauth/callback": async ({ person }) => {
      const { state } = queryOf(
        (await person.send("GET", "/sign-in/vendor")).headers.get("location"),
      );
      return { input: { state, token: await mint(w.id, { nonce: state }) } };
    },
    "GET /sign-in/vendor": () => ({ input: { to: "/list" } }),
    "GET /sign-in/oidc": () => ({ input: { to: "/list", again: "" } }),
    "GET /sign-in/github": () => ({ input: { to: "/list", sure: "" } }),
    "GET /sign-in/callback": async ({ person }) => {
      const { state } = queryOf(
        (await person.send("GET", "/sign-in/github")).headers.get("location"),
      );
      return { input: { state, code: "c" } };
    },
    "POST /v1/session": async () => ({ input: { secret: await invite(w, unique()) } }),
    "POST /v1/account/passkeys": async ({ person }) => {
      const { answer } = await withPasskey(person);
      return { input: { ...answer, response: { ...answer.response, userHandle: "AA" } } };
    },
    "POST /v1/session/passkey": async ({ person }) => {
      const { key } = await addPasskey(await newMember());
      const options = await person.send("POST", "/v1/session/passkey-options");
      return { input: await key.get(options.body) };
    },
    "POST /v1/workspaces": async () => ({ person: await newMember() }),
  };

  /** The parts of a request for a route. `argument` names the option that it must hold. */
  async function requestFor(route, argument) {
    const name = `${route.method} ${route.path}`;
    const id = DISRUPTIVE.test(name)
      ? (await admin("POST", "", { id: unique(), limits: UNLIMITED })).body.id
      : w.id;
    const asker = route.credential === "account" ? await newMember() : browser(vars);
    const special = await SPECIAL[name]?.({ id, argument, person: asker });
    const { person = asker, parameters = {}, headers, ...rest } = special ?? {};
    for (const [, parameter] of route.path.matchAll(/:(\w+)/g))
      parameters[parameter] ??= await PARAMETERS[parameter](id, person);

    const cookie = [...person.cookies].map((pair) => pair.join("=")).join("; ");
    return {
      id,
      parameters,
      vars,
      token: { workspace: w.key, operator: ADMIN, metrics: ADMIN }[route.credential],
      headers: { [CSRF_HEADER]: "1", "sec-fetch-site": "same-origin", cookie, ...headers },
      ...rest,
    };
  }

  /** Takes away what a request made, where that would pile up or go on working. */
  async function tidy(route, { id }, reply) {
    const answer = /^\{.*\}$/.test(reply.text) && reply.status < 300 && JSON.parse(reply.text);
    if (answer && /\/(restore|move)$/.test(route.path))
      await operatorOf(id).finished({ status: reply.status, body: answer });
    if (reply.status === 201 && route.path.endsWith("/workspaces"))
      await admin("DELETE", `/${answer.id}`);
    if (id !== w.id) await admin("DELETE", `/${id}`);
    if (!route.path.includes("webhooks")) return;
    for (const webhook of (await admin("GET", `/${id}/webhooks`)).body.webhooks)
      await admin("DELETE", `/${id}/webhooks/${webhook.id}`);
  }
  return { requestFor, tidy };
}
