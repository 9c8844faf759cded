export { app as default } from "./edge/app.ts";
export { Directory } from "./objects/directory.ts";
export { Workspace } from "./objects/workspace.ts";
