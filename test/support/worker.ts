// The Worker under test: Docket itself, and the workspace class of a vendor's instance.
import { acme } from "./acme.ts";

export * from "../../src/index.ts";
export { default } from "../../src/index.ts";

// A workspace's objects reach each other through WORKSPACES, which here is the stock instance's.
export class AcmeWorkspace extends acme.objects.Workspace {
  constructor(ctx, env) {
    super(ctx, { ...env, WORKSPACES: env.ACME_WORKSPACES });
  }
}
