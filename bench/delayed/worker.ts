// Docket on a slow network. `/trips` gives the counts so far, and makes it forget all that it has cached.
import { coldDocket } from "./cold.ts";

export { Account, Directory, Metrics, Throttle, Workspace } from "../../src/index.ts";

let docket = coldDocket();

export default {
  fetch(request, env, ctx) {
    if (!request.url.endsWith("/trips")) return docket.fetch(request, env, ctx);
    const { trips } = docket;
    docket = coldDocket();
    return Response.json(trips);
  },
} satisfies ExportedHandler<object>;
