import { health } from "./health.ts";
import { keyRoutes } from "./keys.ts";
import type { Route } from "./route.ts";
import { workspaceRoutes } from "./workspaces.ts";

export const ROUTES: Route[] = [health, ...workspaceRoutes, ...keyRoutes];
