import { createDocket } from "./library/index.ts";

const docket = createDocket();

export const { Workspace, Directory, Metrics, Throttle } = docket.objects;
export default { fetch: docket.fetch };
