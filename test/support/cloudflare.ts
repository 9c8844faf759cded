import { buffer } from "node:stream/consumers";
import { listen } from "./server.ts";

class ApiError extends Error {
  constructor(status, code, message) {
    super(message);
    Object.assign(this, { status, code });
  }
}

export const R2_NOT_ENABLED = new ApiError(
  403,
  10042,
  "Please enable R2 through the Cloudflare Dashboard.",
);
export const NOT_PERMITTED = new ApiError(403, 10000, "Authentication error");
export const OUTAGE = new ApiError(500, 10001, "We encountered an internal error.");

/**
 * Stands in for as much of Cloudflare's API as the real wrangler calls in a deploy. A bearer token's text is
 * the id of its account. `workers` is by "account/name".
 */
export async function cloudflare() {
  const state = { workers: new Map(), buckets: [], namespaces: [], r2Fault: undefined };

  async function upload(key, request) {
    const metadata = JSON.parse((await request.formData()).get("metadata"));
    const worker = state.workers.get(key) ?? {
      tag: crypto.randomUUID(),
      secrets: {},
      bindings: [],
    };
    const bindings = metadata.bindings.map((binding) => {
      if (binding.type !== "inherit") return binding;
      const earlier = worker.bindings.find(({ name }) => name === binding.name);
      if (!earlier) throw new ApiError(400, 10057, `inherit binding '${binding.name}' is invalid`);
      return earlier;
    });
    state.workers.set(key, { ...worker, metadata, bindings });
    return { id: key, tag: worker.tag, deployment_id: crypto.randomUUID() };
  }

  async function aboutWorker(key, below, request) {
    if (request.method === "PUT" && below === "") return upload(key, request);
    const worker = state.workers.get(key);
    if (!worker) throw new ApiError(404, 10007, "This Worker does not exist on your account.");
    const { tag, bindings, secrets } = worker;
    if (below === "/secrets" && request.method === "PUT") {
      const { name, text } = await request.json();
      secrets[name] = text;
    }
    if (below === "/secrets") return Object.keys(secrets).map((name) => ({ name }));
    if (below === "/domains/changeset")
      return { added: [], removed: [], updated: [], conflicting: [] };
    return {
      bindings,
      resources: { bindings },
      subdomain: {
        enabled: true,
        previews_enabled: true,
        url: `https://${key.split("/").reverse().join(".")}.workers.dev`,
      },
      default_environment: { script: { tag, last_deployed_from: "wrangler" } },
      deployments: [{ id: "deployment", versions: [{ version_id: "version", percentage: 100 }] }],
    };
  }

  async function answer(request) {
    const { pathname } = new URL(request.url);
    const own = request.headers.get("authorization").replace("Bearer ", "");
    const self = { id: own, name: own };
    if (pathname === "/accounts") return [self];
    if (pathname === "/memberships") return [{ account: self, roles: [] }];
    const [, account, path] = /^\/accounts\/([^/]+)(.*)/.exec(pathname) ?? [];
    if (!account) return { status: "active" };
    if (account !== own) throw NOT_PERMITTED;

    const [, name, below] =
      /^\/workers\/(?:scripts|services|workers)\/([^/]+)(.*)/.exec(path) ?? [];
    if (name) return aboutWorker(`${account}/${name}`, below, request);
    if (path === "/workers/subdomain") return { subdomain: account };
    if (path === "/r2/buckets") {
      if (state.r2Fault) throw state.r2Fault;
      if (request.method === "POST") state.buckets.push(await request.json());
      return { buckets: state.buckets };
    }
    if (path === "/storage/kv/namespaces" && request.method === "POST") {
      state.namespaces.push({ id: crypto.randomUUID(), ...(await request.json()) });
      return state.namespaces.at(-1);
    }
    return [];
  }

  const url = await listen(async (incoming, response) => {
    const { method, headers } = incoming;
    const body = method === "GET" ? undefined : await buffer(incoming);
    const request = new Request(`http://api${incoming.url}`, { method, headers, body });
    const { status = 200, ...reply } = await answer(request).then(
      (result) => ({ success: true, errors: [], result }),
      ({ status = 500, code, message }) => ({
        status,
        success: false,
        errors: [{ code, message }],
      }),
    );
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(reply));
  });
  return Object.assign(state, { url });
}
