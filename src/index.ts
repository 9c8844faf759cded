import { app } from "./edge/app.ts";

export { Directory } from "./objects/directory.ts";
export { Metrics } from "./objects/metrics.ts";
export { Throttle } from "./objects/throttle.ts";
export { Workspace } from "./objects/workspace.ts";

// Not the app itself: every function on a default export can be called over RPC.
export default { fetch: app.fetch } satisfies ExportedHandler<Env>;
