import { createDocket } from "../../src/library/index.ts";

// A vendor's Worker with a brand, a base path, and a login that prefers its cookie to its own bearer tokens.

const docket = createDocket({
  name: "Acme Desk",
  basePath: "/desk",
  accent: "#0a7d55",
  logo: "data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 2 2'><circle cx='1' cy='1' r='1' fill='teal'/></svg>",
  createWorkspaces: true,
  authenticate({ headers }) {
    const user =
      /user=(\w+)/.exec(headers.get("cookie"))?.[1] ??
      /^Bearer acme_(\w+)/.exec(headers.get("authorization"))?.[1];
    return user && { workspace: `team-${user}`, subject: user, scope: "write" };
  },
});

export const { Workspace, Directory, Metrics, Throttle, Account } = docket.objects;
export default { fetch: docket.fetch };
