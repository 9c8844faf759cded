import { createDocket } from "../../src/library/index.ts";
import { SlowNetwork } from "./network.ts";

/** A Docket that remembers nothing, as in a new isolate, on a slow network. It takes `Bearer vendor:<workspace>` as a vendor's login. */
export function coldDocket() {
  const network = new SlowNetwork();
  const docket = createDocket({
    authenticate({ headers }) {
      const workspace = /^Bearer vendor:(.+)/.exec(headers.get("authorization") ?? "")?.[1];
      return workspace ? { workspace, subject: "user", scope: "read" } : undefined;
    },
  });
  return {
    trips: network.trips,
    fetch(request: Request, env: object, ctx: ExecutionContext): Promise<Response> {
      const isStream = request.method === "GET" && request.url.endsWith("/mcp");
      return docket.fetch(request, network.around(env, !isStream), ctx);
    },
  };
}
