export { app as default } from "./edge/app.ts";
export { Directory } from "./objects/directory.ts";
export { Metrics } from "./objects/metrics.ts";
export { Throttle } from "./objects/throttle.ts";
export { Workspace } from "./objects/workspace.ts";
