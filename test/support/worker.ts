// The Worker under test: Docket itself, and the workspace class of a vendor's instance.
import { acme } from "./acme.ts";

export * from "../../src/index.ts";
export { default } from "../../src/index.ts";
export const AcmeWorkspace = acme.objects.Workspace;
