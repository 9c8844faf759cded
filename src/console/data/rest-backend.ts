import type { DocketClient } from "../../client/index.ts";
import type { SessionView } from "../../model/access.ts";
import type { Backend } from "./backend.ts";
import { suggestMembers } from "./members.ts";
import { writeOnce } from "./writes.ts";

/** The backend of a page that calls the server itself. */
export function backendFor(
  docket: DocketClient,
  session: SessionView,
  open: Backend["open"],
): Backend {
  const { scope, disabled_tools, tools, workspace, member_id } = session;
  return {
    call: (name, args) => docket.call(name, args),
    write: (name, args, key) =>
      writeOnce([name, args], (once) => docket.call(name, args, { idempotencyKey: key ?? once })),
    can: (tool) =>
      scope !== "read" && !disabled_tools.includes(tool) && (tools?.includes(tool) ?? true),
    open,
    suggestMembers: (typed) => suggestMembers(docket, member_id, typed),
    timeZone: workspace.timezone,
  };
}
