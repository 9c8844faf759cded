import { createDocket } from "./library/index.ts";

const docket = createDocket();

export const { Workspace, Directory, Metrics, Throttle, Account } = docket.objects;
export default { fetch: docket.fetch };
