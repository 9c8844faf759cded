import { guideWorker } from "./mcp-server.ts";
import { makeSchemas } from "./schemas.ts";

const schemas = makeSchemas();

export { Tenant } from "./tenant.ts";
export default guideWorker(() => schemas);
