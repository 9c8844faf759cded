import { guideWorker } from "./mcp-server.ts";
import { makeSchemas } from "./schemas.ts";

export { Tenant } from "./tenant.ts";
export default guideWorker(makeSchemas);
